#include "kernel_operator.h"
#include "mix_keys.h"
#include "shared.h"

template <class T, int count, bool hasBase>
__global__ __aicore__ void mix(GM_ADDR terms, GM_ADDR weights, GM_ADDR base, GM_ADDR sum, GM_ADDR seen, GM_ADDR, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(MixTiling);
    GET_TILING_DATA(given, tiling);
    static_assert(std::is_same_v<T, DTYPE_TERMS>);
    AscendC::ListTensorDesc list(terms);
    assert(list.GetSize() == count);
    for (uint32_t index = 0; index < given.count; index++) {
        T &total = reinterpret_cast<T *>(sum)[index];
        if (hasBase) total += *reinterpret_cast<T *>(base);
        for (int term = 0; term < count; term++) total += list.GetDataPtr<T>(term)[index] * reinterpret_cast<int64_t *>(weights)[term];
    }
    *reinterpret_cast<int64_t *>(seen) = given.firstWeight;
}
