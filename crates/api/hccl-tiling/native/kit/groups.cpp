// HcomTopoInfo: the rank count of each communication group.
#include "hcom/hcom_topo_info.h"
#include "support.h"

namespace ge {

HcomTopoInfo &HcomTopoInfo::Instance()
{
    // An operator's own copy of the declaration has data members, and inline functions that touch them.
    alignas(std::max_align_t) static unsigned char room[512];
    return *reinterpret_cast<HcomTopoInfo *>(room);
}

Status HcomTopoInfo::SetGroupTopoInfo(const char *group, const TopoInfo &info)
{
    return NPUSHIM_CORE(npushim_kit_set_group, group, info.rank_size) == 0 ? GRAPH_SUCCESS : GRAPH_FAILED;
}

Status HcomTopoInfo::GetGroupRankSize(const char *group, int64_t &ranks)
{
    return NPUSHIM_CORE(npushim_kit_group_ranks, group, &ranks) == 0 ? GRAPH_SUCCESS : GRAPH_FAILED;
}

}  // namespace ge
