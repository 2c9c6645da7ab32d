// The state of a Mc2CcTilingConfig is the C ABI's own struct.
#ifndef NPUSHIM_CXX_CONFIG_STATE_H
#define NPUSHIM_CXX_CONFIG_STATE_H

#include "core.h"
#include "npushim/hccl_tiling.h"
#include "tiling/hccl/hccl_tiling.h"

struct AscendC::Mc2CcTilingConfig::State : hccl_tiling_config {};

#endif
