// The platform tables, against the vendor's published numbers.
#include "../stderr_of.h"
#include "acl/acl.h"
#include "npushim/tiling_case.h"

using namespace platform_ascendc;

static uint64_t Bytes(const PlatformAscendC &platform, CoreMemType type)
{
    uint64_t bytes = 1;
    platform.GetCoreMemSize(type, bytes);
    return bytes;
}

TEST(each_soc_has_the_vendors_numbers)
{
    const struct {
        const char *soc, *shortName;
        SocVersion version;
        uint32_t arch, cube, vector, l2MiB, ub, l0c, l1, workspaceMiB;
    } rows[] = {
        {"Ascend910B2C", "Ascend910B", SocVersion::ASCEND910B, 2201, 24, 48, 192, 196352, 131072, 524032, 16},
        {"Ascend910B4", "Ascend910B", SocVersion::ASCEND910B, 2201, 20, 40, 96, 196352, 131072, 524032, 16},
        {"Ascend910_9362", "Ascend910_93", SocVersion::ASCEND910B, 2201, 20, 40, 168, 196352, 131072, 524032, 16},
        {"Ascend950PR_9599", "Ascend950", SocVersion::ASCEND950, 3510, 36, 72, 128, 253952, 262144, 524288, 16},
        {"Ascend350_355e", "Ascend350", SocVersion::ASCEND350, 3510, 16, 32, 64, 253952, 262144, 524288, 16},
        {"Ascend310P1", "Ascend310P", SocVersion::ASCEND310P, 2002, 10, 10, 16, 262144, 262144, 1048576, 2},
        {"Ascend310B3", "Ascend310B", SocVersion::ASCEND310B, 3002, 1, 1, 4, 253952, 131072, 1048576, 2},
        {"Ascend910B", "Ascend910", SocVersion::ASCEND910, 1001, 30, 30, 32, 262144, 262144, 1048576, 2},
    };
    for (const auto &row : rows) {
        npushim::ProductScope scope(row.soc);
        const PlatformAscendC platform(scope.Platform());
        std::string shortName;
        EXPECT(scope.Platform()->GetPlatformResWithLock("version", "Short_SoC_version", shortName));
        EXPECT(shortName == row.shortName);
        EXPECT_EQ(platform.GetSocVersion(), row.version);
        EXPECT_EQ(platform.GetCurNpuArch(), row.arch);
        EXPECT_EQ(platform.GetCoreNum(), row.cube);
        EXPECT_EQ(platform.GetCoreNumAic(), row.cube);
        EXPECT_EQ(platform.GetCoreNumAiv(), row.vector);
        EXPECT_EQ(Bytes(platform, CoreMemType::L2), row.l2MiB << 20);
        EXPECT_EQ(Bytes(platform, CoreMemType::UB), row.ub);
        EXPECT_EQ(Bytes(platform, CoreMemType::L0_A) + Bytes(platform, CoreMemType::L0_B), 2 * 65536);
        EXPECT_EQ(Bytes(platform, CoreMemType::L0_C), row.l0c);
        EXPECT_EQ(Bytes(platform, CoreMemType::L1), row.l1);
        EXPECT_EQ(Bytes(platform, CoreMemType::RESERVED), 0);
        EXPECT_EQ(platform.GetLibApiWorkSpaceSize(), row.workspaceMiB << 20);
    }
}

TEST(a_scope_without_a_name_agrees_with_the_runtime)
{
    setenv("NPUSHIM_MACHINE", SMALL_MEMORY, 1);
    const auto device = [](aclrtDevAttr attribute) {
        int64_t value = -1;
        EXPECT_OK(aclrtGetDeviceInfo(0, attribute, &value));
        return value;
    };
    npushim::ProductScope scope;
    const PlatformAscendC platform(scope.Platform());
    EXPECT_EQ(Bytes(platform, CoreMemType::HBM), 3LL << 30);
    EXPECT_EQ(Bytes(platform, CoreMemType::HBM), device(ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE));
    EXPECT_EQ(Bytes(platform, CoreMemType::L2), device(ACL_DEV_ATTR_L2_CACHE_SIZE));
    EXPECT_EQ(platform.GetCoreNumAic(), device(ACL_DEV_ATTR_CUBE_CORE_NUM));
    EXPECT_EQ(platform.GetCoreNumAiv(), device(ACL_DEV_ATTR_VECTOR_CORE_NUM));
}

TEST(a_table_is_filled_section_by_section)
{
    fe::PlatFormInfos table;
    const PlatformAscendC platform(&table);
    EXPECT_CONTAINS(STDERR_OF(table.SetPlatformRes("SoCInfo", {{"ai_core_cnt", "3"}})), "until Init");
    EXPECT(platform.GetCoreNumAic() == 0 && platform.GetSocVersion() == SocVersion::RESERVED_VERSION);
    EXPECT(platform.GetCurNpuArch() == NpuArch::DAV_RESV && platform.GetLibApiWorkSpaceSize() == UINT32_MAX);

    EXPECT(table.Init());
    table.SetPlatformRes("SoCInfo", {{"l2_size", "5"}});
    table.SetPlatformResWithLock("SoCInfo", {{"ai_core_cnt", "3"}, {"vector_core_cnt", "6"}});
    std::string value = "untouched";
    EXPECT(!table.GetPlatformRes("SoCInfo", "l2_size", value) && value == "untouched");
    EXPECT(platform.GetCoreNumAiv() == 3 && platform.GetCoreNum() == 0);
    table.SetCoreNumByCoreType("AIV");
    EXPECT_EQ(platform.GetCoreNum(), 6);
    EXPECT_CONTAINS(STDERR_OF(PlatformAscendC(nullptr).GetCoreNum()), "platform info is null");
}

TEST(a_block_is_a_cube_core_with_its_vector_cores)
{
    const PlatformAscendC platform(nullptr);
    EXPECT_EQ(platform.CalcTschBlockDim(47, 24, 48), 24);
    EXPECT_EQ(platform.CalcTschBlockDim(49, 24, 48), 0);
    EXPECT_EQ(platform.CalcTschBlockDim(100, 8, 24), 34);
    EXPECT_EQ(platform.CalcTschNumBlocks(49, 0, 48), 49);
    EXPECT_EQ(platform.CalcTschNumBlocks(49, 24, 0), 49);
}
