// What an operator's host code logs, spells and rounds with.
#include "../stderr_of.h"
#include "acl/acl.h"
#include "base/context_builder/op_infer_datatype_context_builder.h"
#include "base/context_builder/op_infer_shape_context_builder.h"
#include "log/error_code.h"
#include "log/log.h"
#include "npushim/tiling_case.h"
#include "platform/platform_info.h"
#include "util/math_util.h"
#include "util/platform_util.h"
#include "util/shape_util.h"

using namespace Ops::Base;
using ge::TypeUtils;

TEST(an_error_is_logged_with_its_operator_and_kept_with_its_code)
{
    gert::OpImplRegisterV2("Op").Tiling([](gert::TilingContext *context) {
        OP_LOGI(context, "hidden");
        OP_CHECK_IF(GetUbSize(context) != 196352, OP_LOGE(context, "other UB"), return ge::GRAPH_FAILED);
        OP_LOGE(context, "%u cores", GetAivCoreNum(context));
        OP_LOGE_FOR_INVALID_SHAPE(std::string("Op"), "x", ToString(context->GetInputShape(0)->GetShape()), "[1]");
        OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON("Op", "y", ToString(ge::DT_BF16).c_str(), "100%s too new");
        OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(1));
        return ge::GRAPH_SUCCESS;
    });
    const auto call = npushim::TilingCase("Op").Input(ge::DT_FLOAT, {2, 3}).Output(ge::DT_FLOAT, {1});
    const std::string log = STDERR_OF(EXPECT_EQ(call.Run("Ascend910B3").status, ge::GRAPH_FAILED));
    EXPECT_CONTAINS(log.c_str(), ": Op:Op: 40 cores\n");
    EXPECT_CONTAINS(log.c_str(), "Op: context->GetInputShape(1) is null\n");
    EXPECT(log.find("hidden") == std::string::npos);
    const char *kept = aclGetRecentErrMsg();
    EXPECT_CONTAINS(kept, "EZ9999: 40 cores");
    EXPECT_CONTAINS(kept, "EZ0008: the shape of x is [2, 3], and should be [1]");
    EXPECT_CONTAINS(kept, "EZ0020: the type of y cannot be DT_BFLOAT16: 100%s too new");
}

TEST(types_and_formats_have_the_vendors_names)
{
    EXPECT(TypeUtils::DataTypeToSerialString(ge::DT_FLOAT16) == "DT_FLOAT16");
    EXPECT(TypeUtils::DataTypeToSerialString(ge::DataType(5)) == "UNDEFINED");
    EXPECT(TypeUtils::FormatToSerialString(ge::Format(29)) == "FRACTAL_NZ");
    EXPECT(TypeUtils::FormatToSerialString(ge::Format(2 << 8 | 4)) == "FRACTAL_Z:2");
    EXPECT(TypeUtils::SerialStringToFormat("FRACTAL_Z:2") == (2 << 8 | 4) &&
           TypeUtils::SerialStringToFormat(":") == 40);
    EXPECT(TypeUtils::SerialStringToDataType("DT_BFLOAT16") == 27 && TypeUtils::SerialStringToDataType("half") == 28);
    EXPECT(ge::GetSizeInBytes(3, ge::DT_INT4) == 2 && ge::GetSizeInBytes(INT64_MAX, ge::DT_FLOAT) == -1);
}

TEST(rounding_agrees_with_real_numbers)
{
    for (int value = -20; value <= 20; value++) {
        for (const int unit : {-3, 1, 4}) {
            EXPECT_EQ(CeilDiv(value, unit), std::ceil(1.0 * value / unit));
            EXPECT_EQ(FloorAlign(value, unit), std::trunc(1.0 * value / unit) * unit);
        }
        EXPECT(CeilDiv(value, 0) == value && FloorDiv(value, 0) == value && CeilAlign(value, 0) == 0);
    }
    EXPECT(CeilAlign(33U, 32U) == 64 && CeilAlign(UINT32_MAX - 1, 32U) == UINT32_MAX);
}

TEST(shapes_can_be_unknown)
{
    gert::Shape shape = {7};
    SetUnknownShape(2, shape);
    EXPECT(shape == gert::Shape({-1, -1}) && IsUnknownShape(shape) && !IsUnknownRank(shape));
    SetUnknownRank(shape);
    EXPECT(shape == gert::Shape({-2}) && IsUnknownRank(shape));
    shape.SetDim(3, 5);
    EXPECT_EQ(shape.GetDimNum(), 3);
}

TEST(the_platform_manager_describes_a_soc)
{
    fe::PlatformInfo info;
    fe::OptionalInfo more;
    auto &manager = fe::PlatformInfoManager::Instance();
    EXPECT_OK(manager.GetPlatformInfo("Ascend910_9391", info, more));
    EXPECT(info.str_info.short_soc_version == "Ascend910_93" && info.soc_info.vector_core_cnt == 48);
    EXPECT(info.ai_core_spec.ub_size == 192 << 10 && more.soc_version == "Ascend910_9391");
    const npushim::ProductScope scope("ascend-310p");
    EXPECT(manager.GetPlatformInfoWithOutSocVersion(info, more) == 0 &&
           info.str_info.short_soc_version == "Ascend310P");
    EXPECT(manager.GetPlatformInfo("Ascend1", info, more) != 0);
}

TEST(the_vendors_builders_make_contexts_for_inference)
{
    gert::Tensor x({{4, 5}, {20}}, {}, ge::DT_INT8);
    gert::ContextHolder<gert::InferShapeContext> shapes;
    {
        gert::OpInferShapeContextBuilder builder;
        builder.OpType("Op").OpName("op").IOInstanceNum({0, 1}, {1}).AppendAttr(int64_t{9}).InputTensors({&x});
        shapes = builder.OutputTensorDesc(0, ge::DT_BOOL, ge::FORMAT_ND, ge::FORMAT_NCHW).Build();
    }
    gert::InferShapeContext &context = *shapes.GetContext();
    EXPECT(*context.GetRequiredInputShape(1) == gert::Shape({4, 5}) && context.GetOutputShape(0)->IsScalar());
    EXPECT(*context.GetAttrs()->GetInt(0) == 9 && context.GetOutputDesc(0)->GetDataType() == ge::DT_BOOL);

    gert::OpInferDataTypeContextBuilder builder;
    builder.OpType("Op").OpName("op").IONum(2, 1).InputTensorDesc(1, ge::DT_BF16, ge::FORMAT_ND, ge::FORMAT_ND);
    const auto types = builder.OutputTensorDesc(0, ge::FORMAT_ND, ge::FORMAT_ND).Build();
    EXPECT(types.GetContext()->GetInputDataType(1) == ge::DT_BF16 &&
           types.GetContext()->GetInputDataType(2) == ge::DT_UNDEFINED);
    EXPECT(types.GetContext()->SetOutputDataType(1, ge::DT_INT8) != 0);
    EXPECT_CONTAINS(
        STDERR_OF(EXPECT(builder.OutputTensorDesc(1, ge::FORMAT_ND, ge::FORMAT_ND).Build().GetContext() == nullptr)),
        "OutputTensors gives 2 tensors, and 1 are declared");
}
