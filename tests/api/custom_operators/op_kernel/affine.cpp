#include "kernel_operator.h"

#define STAGED 20

extern "C" __global__ __aicore__ void affine(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(given, tiling);
    GET_TILING_DATA_MEMBER(AffineTiling, line, line, tiling);
    static_assert(std::is_same_v<DTYPE_X, float> == (ORIG_DTYPE_Y == DT_FLOAT) && FORMAT_X == FORMAT_ND);
    for (uint32_t index = 0; index < given.count; index++) {
        DTYPE_X value = reinterpret_cast<DTYPE_X *>(x)[index] * line.scale + given.shifts[0] - given.shifts[1];
        value += bias == nullptr ? 0 : *reinterpret_cast<DTYPE_BIAS *>(bias);
        if (TILING_KEY_IS(10)) {
            reinterpret_cast<DTYPE_Y *>(y)[index] = value;
        } else if constexpr (TILING_KEY_IS(STAGED)) {
            KERNEL_TASK_TYPE(STAGED, KERNEL_TYPE_MIX_AIC_1_1);
            if ASCEND_IS_AIC {
                auto *stage = reinterpret_cast<DTYPE_X *>(AscendC::GetUserWorkspace(workspace)) + given.shifts[0];
                *stage = value;
                reinterpret_cast<DTYPE_Y *>(y)[index] = -*stage;
            }
        }
    }
}
