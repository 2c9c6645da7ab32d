// The vendor's builder, the context that it makes, and the registry.
#include "../stderr_of.h"
#include "base/context_builder/op_tiling_context_builder.h"
#include "base/registry/op_impl_space_registry_v2.h"
#include "platform/platform_infos_def.h"

namespace {

using Builder = gert::OpTilingContextBuilder;

gert::Tensor Vector(int64_t length, ge::DataType type)
{
    return {{{length}, {length, 1}}, {ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ, {}}, type};
}

gert::Tensor a = Vector(1, ge::DT_INT8), b = Vector(2, ge::DT_BF16), c = Vector(3, ge::DT_BOOL);
fe::PlatFormInfos platform;
const int compileInfo = 42;

Builder &Complete(Builder &&builder)
{
    builder.OpType("Type").OpName("name").IONum(1, 1).InputTensors({&a}).OutputTensors({&b});
    return builder.CompileInfo(&compileInfo).PlatformInfo(&platform);
}

void ExpectRefused(Builder &builder, const char *reason)
{
    bool built = true;
    EXPECT_CONTAINS(STDERR_OF(built = builder.Build().GetContext() != nullptr), reason);
    EXPECT(!built);
}

}  // namespace

TEST(an_absent_input_shifts_flat_indices_only)
{
    const auto holder = Complete({}).IOInstanceNum({1, 0, 2}, {1}).InputTensors({&a, &b, &c}).Deterministic(1).Build();
    const gert::TilingContext &context = *holder.GetContext();
    EXPECT(context.GetComputeNodeInputNum() == 3 && context.GetComputeNodeOutputNum() == 1);
    EXPECT(context.GetInputTensor(1) == &b && context.GetRequiredInputTensor(0) == &a);
    EXPECT(!context.GetOptionalInputTensor(1) && !context.GetOptionalInputDesc(1) && !context.GetOptionalInputShape(1));
    EXPECT(context.GetOptionalInputTensor(2) == &b && context.GetDynamicInputTensor(2, 1) == &c);
    EXPECT(!context.GetDynamicInputShape(2, 2) && !context.GetRequiredInputDesc(3) && !context.GetInputShape(3));
    EXPECT(!context.GetOutputDesc(1) && !context.GetDynamicInputDesc(SIZE_MAX, SIZE_MAX));
    EXPECT(context.GetDynamicInputShape(2, 1)->GetStorageShape() == gert::Shape({3, 1}));
    EXPECT(context.GetOutputShape(0)->GetOriginShape() == gert::Shape({2}));
    EXPECT_EQ(context.GetDynamicInputDesc(2, 1)->GetDataType(), ge::DT_BOOL);
    EXPECT_EQ(context.GetOutputDesc(0)->GetStorageFormat(), ge::FORMAT_FRACTAL_NZ);
    EXPECT(string(context.GetNodeType()) == "Type" && string(context.GetNodeName()) == "name");
    EXPECT(*context.GetCompileInfo<int>() == 42 && context.GetPlatformInfo() == &platform);
    EXPECT(context.GetDeterministic() == 1 && context.GetAttrs()->GetAttrNum() == 0);
}

TEST(attributes_are_read_by_position_through_any_type)
{
    const auto holder = Complete({}).AppendAttr(-7).AppendAttr("ep").AppendAttr(true).AppendAttr(0.5f)
                            .AppendAttr(vector<int64_t>{4, 5}).AppendAttr(vector<bool>{false, true}).Build();
    const gert::RuntimeAttrs &attrs = *holder.GetContext()->GetAttrs();
    EXPECT(*attrs.GetInt(0) == -7 && *attrs.GetAttrPointer<int>(0) == -7 && string(attrs.GetStr(1)) == "ep");
    EXPECT(*attrs.GetBool(2) && *attrs.GetInt(2) == 1 && *attrs.GetFloat(3) == 0.5f);
    EXPECT(attrs.GetListInt(4)->GetSize() == 2 && attrs.GetListInt(4)->GetData()[1] == 5);
    EXPECT(attrs.GetAttrPointer<gert::TypedContinuousVector<bool>>(5)->GetData()[1]);
    EXPECT(attrs.GetAttrNum() == 6 && attrs.GetInt(6) == nullptr);
}

TEST(results_go_to_the_callers_buffers)
{
    const auto data = gert::TilingData::CreateCap(8);
    const auto sizes = gert::ContinuousVector::Create<size_t>(2);
    auto *tilingData = reinterpret_cast<gert::TilingData *>(data.get());
    auto *workspaces = reinterpret_cast<gert::TypedContinuousVector<size_t> *>(sizes.get());
    const auto holder = Complete({}).TilingData(tilingData).Workspace(workspaces).Build();
    gert::TilingContext &context = *holder.GetContext();

    *context.GetTilingData<uint32_t>() = 9;
    EXPECT(tilingData->GetDataSize() == 4 && *context.GetTilingData<uint64_t>() == 9 && tilingData->GetDataSize() == 8);
    const void *refused = &context;
    EXPECT_CONTAINS(STDERR_OF(refused = context.GetTilingData<char[9]>()),
                    "has 9 bytes, and the tiling data's capacity is 8");
    EXPECT(refused == nullptr && tilingData->GetDataSize() == 8);

    context.GetWorkspaceSizes(2)[1] = 77;
    EXPECT(context.GetWorkspaceSizes(3) == nullptr && context.GetWorkspaceNum() == 2 && workspaces->GetData()[1] == 77);
    EXPECT(context.GetTilingKey() == 0 && context.SetTilingKey(1ULL << 40) == 0);
    EXPECT_EQ(context.GetTilingKey(), 1ULL << 40);
    EXPECT(context.SetSimdNumBlocks(500) == 0 && context.SetAicpuNumBlocks(2) == 0 && context.SetScheduleMode(1) == 0);
    EXPECT(context.GetBlockDim() == 500 && context.GetAicpuBlockDim() == 2 && context.GetScheduleMode() == 1);
}

TEST(the_builder_names_what_is_missing)
{
    Builder empty;
    ExpectRefused(empty, "OpType is missing; OpName is missing; IONum or IOInstanceNum declares no Input");
    ExpectRefused(Complete({}).CompileInfo(nullptr), "CompileInfo is null");
    ExpectRefused(Complete({}).PlatformInfo(nullptr), "PlatformInfo is null");
    ExpectRefused(Complete({}).IONum(2, 1), "InputTensors gives 1 tensors, and 2 are declared");
    ExpectRefused(Complete({}).IONum(SIZE_MAX, 1), "IONum is above");
    ExpectRefused(Complete({}).OutputTensors({nullptr}), "OutputTensors[0] is null");
    ExpectRefused(Complete({}).AppendAttr(1).AppendAttr(static_cast<const char *>(nullptr)), "attribute 1 is null");
    ExpectRefused(Complete({}).TilingDataSize(SIZE_MAX), "no memory for TilingDataSize");

    const auto holder = Complete({}).Build();
    EXPECT_CONTAINS(STDERR_OF(holder.GetContext()->GetTilingData<int>()), "neither TilingDataSize nor TilingData");
    EXPECT_CONTAINS(STDERR_OF(holder.GetContext()->GetWorkspaceSizes(1)), "no Workspace");
}

TEST(an_overrun_is_found_though_nobody_asks_for_the_size)
{
    auto holder = Complete({}).TilingDataSize(8).Build();
    std::memset(holder.GetContext()->GetRawTilingData()->GetData(), 0, 20);
    EXPECT_CONTAINS(STDERR_OF(holder = {}), "the tiling data reaches 20 bytes, past its capacity of 8");
}

static ge::graphStatus First(gert::TilingContext *) { return 1; }
static ge::graphStatus Second(gert::TilingContext *) { return 2; }
static ge::graphStatus Parse(gert::TilingParseContext *) { return 3; }
IMPL_OP_OPTILING(Twice).Tiling(First, 100).TilingParse<int>(Parse);
IMPL_OP(Twice).Tiling(Second);
IMPL_OP(Bare);

TEST(a_later_registration_replaces_only_what_it_sets)
{
    const auto registry = gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry();
    const auto *twice = registry->GetOpImpl("Twice");
    EXPECT(twice->tiling == Second && twice->max_tiling_data_size == 2048 && twice->tiling_parse(nullptr) == 3);
    void *info = twice->compile_info_creator();
    EXPECT_EQ(*static_cast<int *>(info), 0);
    twice->compile_info_deleter(info);
    EXPECT(registry->GetOpImpl("Bare")->tiling == nullptr && registry->GetOpImpl(nullptr) == nullptr);
    EXPECT_CONTAINS(STDERR_OF(twice = registry->GetOpImpl("Thrice")), "\"Twice\", \"Bare\"");
    EXPECT(twice == nullptr);
}
