// An operator's library, seen from outside: its inference and tiling, from C++ and from C.
#include <dlfcn.h>

#include "../stderr_of.h"
#include "npushim/op_definition.h"
#include "npushim/op_host.h"
#include "npushim/tiling_case.h"

namespace {

using Dims = std::vector<int64_t>;
using npushim::TilingCase;

struct ScaleTiling {
    uint32_t count;
    float factor;
    int64_t axis;
};

void *Library()
{
    void *library = dlopen(SCALE_OP, RTLD_NOW);
    EXPECT(library != nullptr);
    return library;
}
#define EXPORTED(name) reinterpret_cast<decltype(name) *>(dlsym(Library(), #name))

TilingCase Scale()
{
    Library();
    return TilingCase("Scale").Input(ge::DT_FLOAT16, {2, 3, 5}).Inputs({});
}

}  // namespace

TEST(inference_takes_functions_and_follow_and_marks_the_rest)
{
    const auto result = Scale().Attr(1).Infer();
    EXPECT_OK(result.status);
    EXPECT_EQ(result.outputs.size(), 3);
    EXPECT(result.outputs[0].type == ge::DT_FLOAT16 && result.outputs[0].dims == Dims({2, 3, 5}));
    EXPECT(result.outputs[1].type == ge::DT_DOUBLE && result.outputs[1].dims == Dims({2, 5}));
    EXPECT(result.outputs[2].type == ge::DT_UNDEFINED && result.outputs[2].dims == ge::UNKNOWN_RANK);
    EXPECT_EQ(Scale().Attr(3).Infer().status, ge::GRAPH_FAILED);
    EXPECT_CONTAINS(Scale().Infer().error.c_str(), "attribute axis is required");
}

TEST(inference_sees_lists_and_absent_inputs)
{
    gert::OpImplRegisterV2("Op").InferOutDataTypeSameWithFirstInput().InferShape([](gert::InferShapeContext *context) {
        const gert::ComputeNodeInfo &node = *context->GetComputeNodeInfo();
        EXPECT(node.GetIrInputsNum() == 3 && node.GetInputsNum() == 3 && node.GetOutputsNum() == 2);
        EXPECT(context->GetOptionalInputShape(1) == nullptr && context->GetOutputShape(2) == nullptr);
        EXPECT(context->GetIrInputInstanceInfo(2)->GetInstanceStart() == 1 && node.GetInputInstanceInfo(3) == nullptr);
        EXPECT_EQ(context->GetOutputDesc(0)->GetDataType(), ge::DT_BF16);
        const auto *second = context->GetAttrs()->GetListListInt(0)->Get(1);
        *context->GetOutputShape(0) = *context->GetDynamicInputShape(2, 1);
        *context->GetOutputShape(1) = {static_cast<const int64_t *>(second->GetData())[second->GetSize() - 1]};
        return ge::GRAPH_SUCCESS;
    });
    auto call = TilingCase("Op").Input(ge::DT_BF16, {1}).Inputs({}).Inputs({{ge::DT_INT8, {2}}, {ge::DT_INT8, {3, 4}}});
    const auto result =
        call.Outputs({{ge::DT_INT8, {}}, {ge::DT_INT8, {}}}).Attr(std::vector<Dims>{{1}, {8, 9}}).Infer();
    EXPECT(result.outputs[0].dims == Dims({3, 4}) && result.outputs[1].dims == Dims({9}));
    EXPECT_EQ(result.outputs[1].type, ge::DT_BF16);
}

TEST(an_exception_of_the_operator_becomes_an_error)
{
    gert::OpImplRegisterV2("Op")
        .InferShape([](gert::InferShapeContext *) -> ge::graphStatus { throw 1; })
        .Tiling([](gert::TilingContext *) -> ge::graphStatus { throw std::out_of_range("no such key"); });
    const auto call = TilingCase("Op").Input(ge::DT_FLOAT, {1}).Output(ge::DT_FLOAT, {1});
    EXPECT(call.Infer().status == ge::GRAPH_FAILED && call.Infer().error == "Op threw an exception");
    EXPECT_CONTAINS(call.Run().error.c_str(), "Op threw an exception: no such key");
}

TEST(tiling_gets_the_defaults_of_the_definition)
{
    const auto result = Scale().Output(ge::DT_FLOAT16, {2, 3, 5}).Attr(2).Run("atlas-a2");
    EXPECT_OK(result.status);
    const ScaleTiling &tiling = *result.As<ScaleTiling>();
    EXPECT(tiling.count == 30 && tiling.factor == 0.5F && tiling.axis == 2 && result.needAtomic);
    EXPECT_EQ(result.tilingKey, 1);
}

TEST(the_library_runs_calls_from_c)
{
    const int64_t dims[] = {4, 6}, axis = 0;
    const float factor = 3;
    const npushim_host_tensor tensors[] = {{0, ge::DT_FLOAT, ge::FORMAT_ND, 2, dims, nullptr},
                                           {1, ge::DT_FLOAT, ge::FORMAT_ND, 1, dims, nullptr}};
    const npushim_host_attribute attributes[] = {{2, 1, &axis}, {1, 1, &factor}, {3, 2, "ab"}};
    const npushim_host_call call = {"Scale", tensors, tensors, attributes, 2, 2, 3, 24, 0};

    const npushim_host_tiling &tiling = *EXPORTED(npushim_host_tile)(&call);
    const ScaleTiling expected = {24, 3, 0};
    EXPECT(tiling.status == 0 && *tiling.error == '\0' && tiling.key == 256 && tiling.block_dim == 3 &&
           tiling.need_atomic);
    EXPECT(tiling.workspace_count == 1 && tiling.workspaces[0] == 64);
    EXPECT(tiling.data_size == sizeof expected && std::memcmp(tiling.data, &expected, sizeof expected) == 0);

    const npushim_host_inference &inferred = *EXPORTED(npushim_host_infer)(&call);
    EXPECT(inferred.status == 0 && inferred.output_count == 2);
    EXPECT(inferred.outputs[1].type == ge::DT_DOUBLE && inferred.outputs[1].rank == 1 &&
           inferred.outputs[1].dims[0] == 6);
}

TEST(the_library_describes_itself)
{
    const char *json = EXPORTED(npushim_host_describe)();
    EXPECT_CONTAINS(json, R"({"format":1,"operators":[{"type":"Scale","inputs":[{"name":"x","kind":"required",)");
    EXPECT_CONTAINS(json, R"("types":[0,1],"formats":[2,2],)");
    EXPECT_CONTAINS(json, R"({"name":"factor","type":"float","required":false,"version":0,"default":0.5,"file":")");
    EXPECT_CONTAINS(json, R"("default":"a \u0022b\u0022\u000a")");
    EXPECT_CONTAINS(json, R"("init_values":[{"type":0,"bits":0}])");
    EXPECT_CONTAINS(json, R"("has_tiling":true,"has_infer_shape":true,"has_infer_data_type":true,"mistakes":[])");
    EXPECT_CONTAINS(json, R"("Scale":{"name":"ScaleTiling","size":16,"library":false,)");
    EXPECT_CONTAINS(json, R"({"name":"axis","type":"int64_t","offset":8,"size":8,"count":0,"struct":null})");
    EXPECT(npushim::host::DefinedOperators() == std::vector<ge::AscendString>{"Scale"});
}
