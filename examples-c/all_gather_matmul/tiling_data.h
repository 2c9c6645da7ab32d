// AllGatherMatmul: y = (every rank's x, stacked) * w, with x [m, k], w [k, n] and y [ranks * m, n].
// The rows of x travel in tiles, so that one tile is multiplied while the next is gathered.
#ifndef ALL_GATHER_MATMUL_TILING_DATA_H
#define ALL_GATHER_MATMUL_TILING_DATA_H

#include "kernel_tiling/kernel_tiling.h"

struct AllGatherMatmulTiling {
    Mc2InitTiling init;
    Mc2CcTiling gather;
    uint32_t ranks, m, k, n;
    // m = tiles * tileRows + tailRows.
    uint32_t tiles, tileRows, tailRows;
    // Where the gathered x lies in the workspace, after the system's share.
    uint32_t gatheredOffset;
};

#endif
