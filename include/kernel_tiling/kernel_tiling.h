// The blobs that an MC2 operator's tiling struct starts with. AscendC::Mc2CcTilingConfig fills them.
#ifndef NPUSHIM_KERNEL_TILING_KERNEL_TILING_H
#define NPUSHIM_KERNEL_TILING_KERNEL_TILING_H

#include <cstdint>

namespace AscendC {
namespace tiling {

// Must be the struct's first member.
struct Mc2InitTiling {
    uint8_t reserved[64] = {};
};

// One for each communication task, in the same struct.
struct Mc2CcTiling {
    uint8_t reserved[512] = {};
};

}  // namespace tiling
}  // namespace AscendC

using AscendC::tiling::Mc2CcTiling;
using AscendC::tiling::Mc2InitTiling;

#endif
