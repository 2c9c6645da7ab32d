// y = x * factor. The blocks take the tiles in turn.
#include "kernel_operator.h"
#include "scale_tiling.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(ScaleTiling);
    GET_TILING_DATA(given, tiling);
    GlobalTensor<DTYPE_X> from, to;
    from.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X *>(x));
    to.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X *>(y));
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, 2, kTile * sizeof(DTYPE_X));
    pipe.InitBuffer(outputs, 2, kTile * sizeof(DTYPE_X));

    for (uint32_t start = GetBlockIdx() * kTile; start < given.count; start += GetBlockNum() * kTile) {
        const uint32_t count = given.count - start < kTile ? given.count - start : kTile;
        const DataCopyExtParams row{1, uint32_t(count * sizeof(DTYPE_X)), 0, 0, 0};
        auto input = inputs.AllocTensor<DTYPE_X>();
        DataCopyPad(input, from[start], row, DataCopyPadExtParams<DTYPE_X>{});
        inputs.EnQue(input);

        input = inputs.DeQue<DTYPE_X>();
        auto output = outputs.AllocTensor<DTYPE_X>();
        Muls(output, input, DTYPE_X(given.factor), count);
        inputs.FreeTensor(input);
        outputs.EnQue(output);

        output = outputs.DeQue<DTYPE_X>();
        DataCopyPad(to[start], output, row);
        outputs.FreeTensor(output);
    }
}
