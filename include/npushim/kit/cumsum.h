// The scratch space that the kernel-side CumSum needs.
#ifndef NPUSHIM_KIT_CUMSUM_H
#define NPUSHIM_KIT_CUMSUM_H

#include "types.h"

namespace AscendC {

// Leaves the results untouched unless the shape has two dimensions and a row is a positive multiple of 32 bytes.
inline void GetCumSumMaxMinTmpSize(const ge::Shape &shape, uint32_t typeSize, bool lastAxis, bool /* reuseSource */,
                                   uint32_t &maxBytes, uint32_t &minBytes)
{
    const auto rows = static_cast<uint32_t>(shape.GetDim(0)), columns = static_cast<uint32_t>(shape.GetDim(1));
    const bool half = typeSize == 2;
    if (shape.GetDimNum() != 2 || (!half && typeSize != 4) || shape.GetDim(1) <= 0 || columns * typeSize % 32 != 0) {
        return;
    }
    if (lastAxis) {
        const uint32_t rowBytes = columns * (half ? 6 : 8);
        minBytes = 16 * rowBytes;
        maxBytes = (rows + 15) / 16 * minBytes;
    } else {
        minBytes = maxBytes = half ? 4 * rows * columns : 0;
    }
}

}  // namespace AscendC

#endif
