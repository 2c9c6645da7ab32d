// A SoC's description as structs, for code that has no context. Link with -ltiling_api.
#ifndef NPUSHIM_PLATFORM_PLATFORM_INFO_H
#define NPUSHIM_PLATFORM_PLATFORM_INFO_H

#include <array>
#include <unordered_set>

#include "platform_infos_def.h"

namespace fe {

// These have those of the vendor's fields whose values are known.
struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt = 0, vector_core_cnt = 0, ai_cpu_cnt = 0;
        uint64_t memory_size = 0, l2_size = 0;
    } soc_info;
    struct {
        uint64_t l0_a_size = 0, l0_b_size = 0, l0_c_size = 0, l1_size = 0, ub_size = 0;
        uint8_t cube_vector_split = 0;
    } ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version;
    uint32_t ai_core_num = 0;
};

class PlatformInfoManager {
public:
    static PlatformInfoManager &Instance();
    static PlatformInfoManager &GeInstance() { return Instance(); }

    // Each gives 0, or 0xFFFFFFFF if there is no such SoC.
    uint32_t InitializePlatformInfo() { return 0; }
    uint32_t GetPlatformInfo(const std::string &soc, PlatformInfo &info, OptionalInfo &optional);
    // Of the SoC in use.
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo &info, OptionalInfo &optional)
    {
        return GetPlatformInfo("", info, optional);
    }
};

}  // namespace fe

#endif
