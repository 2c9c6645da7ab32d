// The platform table as fe::PlatformInfo. Compiled once for each string ABI.
#include "platform/platform_info.h"

#include "npushim/tiling_case.h"
#include "support.h"

using namespace npushim::kit;

uint32_t fe::PlatformInfoManager::GetPlatformInfo(const std::string &soc, PlatformInfo &info, OptionalInfo &optional)
{
    npushim::ProductScope scope(soc);
    const PlatFormInfos *table = scope.Platform();
    if (table == nullptr) return ge::FAILED;
    const auto count = [&](const char *key) { return static_cast<uint32_t>(NumberOf(table, "SoCInfo", key)); };
    const auto bytes = [&](const char *key) { return NumberOf(table, "AICoreSpec", key); };
    info.str_info = {TextOf(table, "version", "Short_SoC_version")};
    info.soc_info = {count("ai_core_cnt"), count("vector_core_cnt"), count("ai_cpu_cnt"),
                     NumberOf(table, "SoCInfo", "memory_size"), NumberOf(table, "SoCInfo", "l2_size")};
    info.ai_core_spec = {bytes("l0_a_size"), bytes("l0_b_size"), bytes("l0_c_size"), bytes("l1_size"), bytes("ub_size"),
                         TextOf(table, "SoCInfo", "core_type_list") == "CubeCore,VectorCore"};
    optional = {TextOf(table, "version", "SoC_version"), count("ai_core_cnt")};
    return ge::SUCCESS;
}
