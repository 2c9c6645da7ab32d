#pragma once

#include "kernel_tiling/kernel_tiling.h"

struct GatherTiling {
    Mc2InitTiling init;
    Mc2CcTiling task;
    uint64_t count;
};
