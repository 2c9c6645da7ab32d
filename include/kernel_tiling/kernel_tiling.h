// The tiling structs of the vendor's libraries, as a kernel reads them. An MC2 operator's own struct starts with blobs
// that AscendC::Mc2CcTilingConfig fills.
#ifndef NPUSHIM_KERNEL_TILING_KERNEL_TILING_H
#define NPUSHIM_KERNEL_TILING_KERNEL_TILING_H

#include <cstdint>

#include "../npushim/kit/tiling_fields.h"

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

#define NPUSHIM_PLAIN_FIELD(type, name) type name = 0;
#define NPUSHIM_PLAIN_STRUCT(name, fields) struct name { fields(NPUSHIM_PLAIN_FIELD) };
NPUSHIM_TILINGS(NPUSHIM_PLAIN_STRUCT)
#undef NPUSHIM_PLAIN_STRUCT
#undef NPUSHIM_PLAIN_FIELD

}  // namespace tiling
}  // namespace AscendC

using AscendC::tiling::Mc2CcTiling;
using AscendC::tiling::Mc2InitTiling;

#define NPUSHIM_USE_STRUCT(name, fields) using AscendC::tiling::name;
NPUSHIM_TILINGS(NPUSHIM_USE_STRUCT)
#undef NPUSHIM_USE_STRUCT

#endif
