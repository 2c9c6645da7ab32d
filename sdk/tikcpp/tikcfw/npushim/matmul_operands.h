// Where the matrices of a Matmul object are, and their parts.
#pragma once

#include <npushim/matmul_config.h>

namespace npushim::device {

// Part of a core's share of C.
struct Tile {
    int row, column, height, width;
};

// An operand as the kernel has set it.
struct Operand {
    npushim_operand tensor = kNoTensor;
    bool isTransposed = false;
    // The length of a row in memory, if a batch's layout sets it.
    int pitch = 0;
};

constexpr const MatmulConfig &ConfigOf(const MatmulConfig &config) { return config; }
constexpr const MatmulConfig &ConfigOf(const MatmulApiStaticTiling &tiling) { return tiling.cfg; }

// Where matrix `index` of a batch starts, and its pitch. `info` is the layout's B, S, N, G and D.
inline void PlaceInBatch(Operand &operand, int bits, LayoutMode layout, const int32_t *info, int64_t size,
                         int64_t stride, int index)
{
    const int64_t heads = info[2] * info[3];
    if (layout == LayoutMode::BSNGD) operand.pitch = heads * info[4];
    if (layout == LayoutMode::SBNGD) operand.pitch = info[0] * heads * info[4];
    int64_t first = index * (stride != 0 ? stride : operand.pitch != 0 ? info[4] : size);
    if (layout == LayoutMode::BSNGD && stride == 0)
        first = index / heads * info[1] * operand.pitch + index % heads * info[4];
    operand.tensor.address += first * bits / 8;
}

}  // namespace npushim::device
