#include "kernel_operator.h"

extern "C" __global__ __aicore__ void doubled(GM_ADDR value, GM_ADDR y, GM_ADDR, GM_ADDR)
{
    *reinterpret_cast<int64_t *>(y) = 2 * *reinterpret_cast<DTYPE_VALUE *>(value);
}
