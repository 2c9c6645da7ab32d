#include "kernel_operator.h"

// The preprocessor tests the key, so each is compiled apart. The second has C's layout, and not the host's.
struct Own {
    uint32_t count;
#if TILING_KEY_VAR == 1
    uint32_t padding;
#endif
    struct {
        float scale, padding;
    } line;
    int32_t shifts[2];
};

extern "C" __global__ __aicore__ void positives(GM_ADDR x, GM_ADDR xRef, GM_ADDR y, GM_ADDR shapes, GM_ADDR, GM_ADDR tiling)
{
    TILING_KEY_IS(1);
    TILING_KEY_IS(2);
    REGISTER_TILING_DEFAULT(Own);
    GET_TILING_DATA(given, tiling);
    uint64_t kept = 0;
    for (uint32_t index = 0; index < given.count; index++) {
        if (const float value = reinterpret_cast<DTYPE_X *>(x)[index]; value > 0) {
            reinterpret_cast<float *>(y)[kept++] = value;
            reinterpret_cast<DTYPE_X_REF *>(xRef)[index] = 0;
        }
    }
    reinterpret_cast<uint64_t *>(shapes)[0] = 1;
    reinterpret_cast<uint64_t *>(shapes)[1] = kept;
}
