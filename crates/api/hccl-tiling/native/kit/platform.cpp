// PlatformAscendC: core counts and memory sizes, read from a platform table.
#include "support.h"
#include "tiling/platform/platform_ascendc.h"

using namespace npushim::kit;

bool fe::PlatFormInfos::Init()
{
    sections_.clear();
    ready_ = true;
    return true;
}

namespace platform_ascendc {
namespace {

// In the order of CoreMemType.
constexpr struct {
    const char *section;
    const char *key;
    // What Atlas A2 and A3 keep for themselves.
    uint64_t reserved = 0;
} kMemories[] = {
    {"AICoreSpec", "l0_a_size"},    {"AICoreSpec", "l0_b_size"}, {"AICoreSpec", "l0_c_size"},
    {"AICoreSpec", "l1_size", 256}, {"SoCInfo", "l2_size"},      {"AICoreSpec", "ub_size", 256},
    {"SoCInfo", "memory_size"},     {"AICoreSpec", "fb0_size"},  {"AICoreSpec", "bt_size"},
};

constexpr std::pair<const char *, SocVersion> kVersions[] = {
    {"Ascend910", SocVersion::ASCEND910},     {"Ascend910B", SocVersion::ASCEND910B},
    {"Ascend910_93", SocVersion::ASCEND910B}, {"Ascend310P", SocVersion::ASCEND310P},
    {"Ascend310B", SocVersion::ASCEND310B},   {"Ascend950", SocVersion::ASCEND950},
    {"Ascend910_95", SocVersion::ASCEND950},  {"Ascend350", SocVersion::ASCEND350},
};

uint32_t CoreCount(const fe::PlatFormInfos *table, const char *keyIfSplit)
{
    const bool split = TextOf(table, "SoCInfo", "core_type_list") == "CubeCore,VectorCore";
    return NumberOf(table, "SoCInfo", split ? keyIfSplit : "ai_core_cnt");
}

}  // namespace

uint32_t PlatformAscendC::GetCoreNumAic() const { return CoreCount(table_, "cube_core_cnt"); }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return CoreCount(table_, "vector_core_cnt"); }
uint32_t PlatformAscendC::GetCoreNum() const { return table_ == nullptr ? GetCoreNumAic() : table_->GetCoreNum(); }

uint32_t PlatformAscendC::GetCoreNumVector() const
{
    return GetSocVersion() == SocVersion::ASCEND310P ? NumberOf(table_, "SoCInfo", "vector_core_cnt") : 0;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType &type, uint64_t &bytes) const
{
    bytes = 0;
    if (static_cast<size_t>(type) >= std::size(kMemories)) return;
    const auto &[section, key, reserved] = kMemories[static_cast<size_t>(type)];
    bytes = NumberOf(table_, section, key);
    if (GetSocVersion() == SocVersion::ASCEND910B) bytes -= std::min(bytes, reserved);
}

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t aicCores, uint32_t aivCores) const
{
    if (aicCores == 0 || aicCores > aivCores) return slices;
    const uint32_t ratio = aivCores / aicCores;
    const uint32_t blocks = slices / ratio + (slices % ratio != 0);
    return ratio == 2 && blocks > aicCores ? 0 : blocks;
}

SocVersion PlatformAscendC::GetSocVersion() const
{
    const std::string name = TextOf(table_, "version", "Short_SoC_version");
    for (const auto &[known, version] : kVersions) {
        if (name == known) return version;
    }
    return SocVersion::RESERVED_VERSION;
}

NpuArch PlatformAscendC::GetCurNpuArch() const
{
    const uint64_t number = NumberOf(table_, "version", "NpuArch");
    return number == 0 ? NpuArch::DAV_RESV : static_cast<NpuArch>(number);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const
{
    const NpuArch arch = GetCurNpuArch();
    if (arch == NpuArch::DAV_RESV) return UINT32_MAX;
    return (arch == NpuArch::DAV_2201 || arch == NpuArch::DAV_3510 ? 16 : 2) << 20;
}

}  // namespace platform_ascendc
