#include "kernel_operator.h"

extern "C" __global__ __aicore__ void hardshrink(GM_ADDR x, GM_ADDR limit, GM_ADDR y, GM_ADDR, GM_ADDR tiling)
{
    GET_TILING_DATA_WITH_STRUCT(int64_t, count, tiling);
    const float bound = *reinterpret_cast<__gm__ float *>(limit);
    for (int64_t index = 0; index < count; index++) {
        const float value = reinterpret_cast<__gm__ float *>(x)[index];
        reinterpret_cast<__gm__ float *>(y)[index] = value > bound || value < -bound ? value : 0;
    }
}
