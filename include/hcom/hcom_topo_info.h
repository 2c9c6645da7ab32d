// The rank count of each communication group. Link with -ltiling_api.
// The guard is the vendor's, because operators bring their own copy of this header.
#ifndef METADEF_CXX_INC_EXTERNAL_HCOM_HCOM_TOPO_INFO_H_
#define METADEF_CXX_INC_EXTERNAL_HCOM_HCOM_TOPO_INFO_H_

#include "../npushim/kit/kit.h"

namespace ge {

constexpr uint32_t COMM_MESH = 1, COMM_SWITCH = 2, COMM_RING = 4, COMM_PAIRWISE = 8;

class HcomTopoInfo {
public:
    enum class TopoLevel { L0, L1, MAX };
    struct TopoLevelDesc {
        uint32_t comm_sets;
        uint32_t rank_size;
    };
    struct TopoInfo {
        int64_t rank_size;
        void *notify_handle;
        TopoLevelDesc topo_level_descs[2];
    };

    static HcomTopoInfo &Instance();
    // Keeps only rank_size. Creating a communicator does the same for its name.
    Status SetGroupTopoInfo(const char *group, const TopoInfo &info);
    // For an unknown group: GRAPH_FAILED, `ranks` untouched, and a finding.
    Status GetGroupRankSize(const char *group, int64_t &ranks);

private:
    HcomTopoInfo() = default;
};

}  // namespace ge

#endif
