// npushim::TilingCase, the group table, and the kit's findings.
#include <thread>

#include "../stderr_of.h"
#include "hcom/hcom_topo_info.h"
#include "npushim/tiling_case.h"
#include "tiling/tiling_api.h"

namespace {

using Context = gert::TilingContext;
using npushim::TilingCase;

struct Parsed {
    uint32_t vectorCores;
};

ge::graphStatus Parse(gert::TilingParseContext *context)
{
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    context->GetCompiledInfo<Parsed>()->vectorCores = cores;
    return cores > 1 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

TilingCase Case(const char *op) { return TilingCase(op).Input(ge::DT_FLOAT, {1}).Output(ge::DT_FLOAT, {1}); }

TilingCase CaseOf(ge::graphStatus (*tiling)(Context *), size_t capacity = 2048)
{
    gert::OpImplRegisterV2("Op").Tiling(tiling, capacity);
    return Case("Op");
}

// Attributes: the op type, and how many bytes come before the init blob.
ge::graphStatus Communicate(Context *context)
{
    char *start = *context->GetTilingData<char[1024]>() + *context->GetAttrs()->GetInt(1);
    AscendC::Mc2CcTilingConfig config("tp", *context->GetAttrs()->GetInt(0), "AllGather=level0:doublering");
    return config.GetTiling(*reinterpret_cast<Mc2InitTiling *>(start)) +
           config.GetTiling(*reinterpret_cast<Mc2CcTiling *>(start + 64));
}

void LoadPlugin()
{
    EXPECT_OK(gert::OpImplSpaceRegistryV2().AddSoToRegistry(gert::OppSoDesc({PLUGIN}, "plugin")));
}

void ExpectLastFinding(const npushim::TilingResult &result, size_t count, const char *text)
{
    EXPECT_OK(result.status);
    EXPECT_EQ(result.findings.size(), count);
    EXPECT_CONTAINS(result.findings.back().c_str(), text);
}

}  // namespace

TEST(a_case_passes_everything_in_and_out)
{
    const int32_t values[] = {11, 12};
    const auto tiling = [](Context *context) {
        const gert::RuntimeAttrs &attrs = *context->GetAttrs();
        EXPECT(*attrs.GetInt(0) == 3 && *attrs.GetFloat(1) == 0.25f && *attrs.GetBool(2) && *attrs.GetStr(3) == 's');
        EXPECT(attrs.GetListInt(4)->GetData()[0] == 8 && context->GetDeterministic() == 1);
        EXPECT(!context->GetOptionalInputShape(1) && context->GetDynamicInputShape(2, 1)->GetOriginShape().IsScalar());
        EXPECT_EQ(context->GetRequiredInputDesc(2)->GetStorageFormat(), ge::FORMAT_NCL);
        *context->GetTilingData<int32_t>() = context->GetRequiredInputTensor(2)->GetData<int32_t>()[1];
        context->GetWorkspaceSizes(2)[1] = 5;
        return context->SetTilingKey(6) + context->SetBlockDim(7) + context->SetScheduleMode(1);
    };
    const auto result = CaseOf(tiling).Inputs({})
                            .Inputs({{ge::DT_INT32, {2}, ge::FORMAT_NCL, values}, {ge::DT_INT8, {}}})
                            .Attrs(3U, 0.25, true, std::string("s"), std::vector<int64_t>{8})
                            .Deterministic(1).Run("a3");
    EXPECT(result.status == 0 && result.error.empty() && result.findings.empty() && result.soc == "Ascend910_9391");
    EXPECT(result.tilingKey == 6 && result.blockDim == 7 && result.scheduleMode == 1 && result.blobs.task_count == 0);
    EXPECT(result.workspaces == std::vector<size_t>({0, 5}) && *result.As<int32_t>() == 12 && !result.As<int64_t>());
}

TEST(the_parse_function_fills_the_compile_info)
{
    auto parsed = CaseOf([](Context *context) {
        return context->SetTilingKey(context->GetCompileInfo<Parsed>()->vectorCores);
    });
    gert::OpImplRegisterV2("Op").TilingParse<Parsed>(Parse);
    EXPECT_EQ(parsed.Run("atlas-350").tilingKey, 56);
    EXPECT_CONTAINS(parsed.Run("ascend-310b").error.c_str(), "parse function of Op failed");
    const Parsed given{99};
    EXPECT_EQ(parsed.CompileInfo(&given).Run("ascend-310b").tilingKey, 99);
}

TEST(a_case_that_cannot_run_says_why)
{
    const auto expect = [](const npushim::TilingResult &result, const char *reason) {
        EXPECT_EQ(result.status, ge::GRAPH_FAILED);
        EXPECT_CONTAINS(result.error.c_str(), reason);
    };
    expect(CaseOf(Communicate).Run("atlas-a9"), "atlas-a9");
    expect(Case("Unknown").Run(), "Unknown has no tiling function");
    expect(TilingCase("Op").Run(), "needs an Input and an Output");
    expect(Case("Op").Input(ge::DT_INT8, std::vector<int64_t>(26, 1)).Run(), "more than 25 dimensions");
    expect(Case("Op").Attr(static_cast<const char *>(nullptr)).Run(), "builder refused");
}

TEST(one_soc_serves_the_platform_and_the_blobs)
{
    EXPECT(npushim::Mc2Products() == std::vector<std::string>({"atlas-a2", "atlas-a3", "atlas-350"}));
    EXPECT_EQ(npushim::Products().size(), 6);
    const auto gather = CaseOf(Communicate).Attrs(6, 0);
    npushim::ProductScope outer("atlas-a3");
    for (const auto &product : npushim::Mc2Products()) {
        const auto result = gather.Run(product);
        EXPECT(result.findings.empty() && result.blobs.task_count == 1);
        EXPECT_EQ(result.blobs.dev_type, product == "atlas-a2" ? 1 : 255);
    }
    EXPECT(gather.Run().soc == "Ascend910_9391");
    std::thread([&] { EXPECT(gather.Run().soc == "Ascend910B3"); }).join();
}

TEST(blobs_that_the_launch_would_refuse_are_errors)
{
    ExpectLastFinding(CaseOf(Communicate).Attrs(2, 0).Run("atlas-a3"), 2, "error: on Atlas A3 HCCL refuses algConfig");
    ExpectLastFinding(Case("Op").Attrs(6, 0).Run("ascend-310p"), 2, "error: on Ascend 310P HCCL refuses MC2 tiling");
    ExpectLastFinding(Case("Op").Attrs(6, 4).Run("atlas-a2"), 1, "error: the Mc2InitTiling is at offset 4");
    ExpectLastFinding(Case("Op").Attrs(8, 0).Run("atlas-a2"), 1, "warning: on Atlas A2 the manual does not allow");
    const auto cut = [](Context *context) {
        const ge::graphStatus status = Communicate(context);
        return context->GetRawTilingData()->SetDataSize(100), status;
    };
    ExpectLastFinding(CaseOf(cut).Attrs(6, 0).Run(), 1, "error: the init blob puts a cc blob at offset 64");
}

TEST(a_block_dim_above_the_cores_is_a_finding)
{
    const auto tiling = [](Context *context) { return context->SetBlockDim(*context->GetAttrs()->GetInt(0)); };
    EXPECT(CaseOf(tiling).Attr(48).Run("atlas-a3").findings.empty());
    EXPECT(Case("Op").Attr(8 + 7).Run("Ascend310P3").findings.empty());
    ExpectLastFinding(Case("Op").Attr(48).Run("atlas-a2"), 1, "warning: block dim 48 is above the product's 40 cores");
}

TEST(data_past_the_capacity_is_a_finding)
{
    const auto tiling = [](Context *context) {
        gert::TilingData &data = *context->GetRawTilingData();
        std::memset(data.GetData(), 1, *context->GetAttrs()->GetInt(0));
        return data.SetDataSize(*context->GetAttrs()->GetInt(1)), ge::GRAPH_SUCCESS;
    };
    EXPECT(CaseOf(tiling, 16).Attrs(16, 16).Run().findings.empty());
    ExpectLastFinding(Case("Op").Attrs(17, 16).Run(), 1, "error: the tiling data reaches 17 bytes");
    const auto claimed = Case("Op").Attrs(16, 1 << 30).Run();
    ExpectLastFinding(claimed, 1, "reaches 1073741824 bytes");
    EXPECT_EQ(claimed.data.size(), 16);
}

TEST(a_library_shares_the_registry_and_the_groups)
{
    LoadPlugin();
    EXPECT_OK(ge::HcomTopoInfo::Instance().SetGroupTopoInfo("ep", {8, nullptr, {}}));
    const auto result = Case("Plugin").Attr("ep").Run("atlas-a3");
    EXPECT(result.tilingKey == 8 && result.blockDim == 24 && result.aicpuBlockDim == 3);
    EXPECT_EQ(Case("Plugin").Attr("ep").Group("ep", 2).Run().tilingKey, 2);
    EXPECT_EQ(Case("Plugin").Attr("ep").Run().tilingKey, 8);
    EXPECT_CONTAINS(STDERR_OF(Case("Plugin").Attr("ep").Run("ascend-910")), "[ERROR] Ascend910 is too old\n");
}

TEST(the_rank_count_of_an_unknown_group_is_a_finding)
{
    LoadPlugin();
    const auto result = Case("Plugin").Attr("ep").Group("tp", 2).Run();
    ExpectLastFinding(result, 1, "error: the rank count of group \"ep\" is unknown");
    EXPECT_EQ(result.tilingKey, -1);
    int64_t ranks = 5;
    EXPECT(ge::HcomTopoInfo::Instance().GetGroupRankSize(nullptr, ranks) == ge::GRAPH_FAILED && ranks == 5);
    EXPECT_EQ(ge::HcomTopoInfo::Instance().SetGroupTopoInfo(nullptr, {}), ge::GRAPH_FAILED);
}

TEST(a_library_that_does_not_load_is_named)
{
    ge::graphStatus status = 0;
    const gert::OppSoDesc missing({"/nonexistent/libops.so"}, "ops");
    EXPECT_CONTAINS(STDERR_OF(status = gert::OpImplSpaceRegistryV2().AddSoToRegistry(missing)), "libops.so");
    EXPECT_EQ(status, ge::GRAPH_FAILED);
}
