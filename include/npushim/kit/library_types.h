// Types of the high-level library that both a kernel and its tiling name.
#ifndef NPUSHIM_KIT_LIBRARY_TYPES_H
#define NPUSHIM_KIT_LIBRARY_TYPES_H

#include <cstdint>

namespace AscendC {

enum class ReducePattern : uint32_t { AR, RA, R };
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};

}  // namespace AscendC

#endif
