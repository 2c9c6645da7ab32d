// Between them, these have each kind of parameter, of tiling data and of key.
#include <cassert>

#include "mix_keys.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "shared.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Line)
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(LineOp, Line)

// The nested struct starts at byte 8, where C would put it at 4.
BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF(uint32_t, count);
TILING_DATA_FIELD_DEF_STRUCT(Line, line);
TILING_DATA_FIELD_DEF_ARR(int32_t, 2, shifts);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)
REGISTER_TILING_DATA_CLASS(Positives, AffineTiling)

uint32_t Count(gert::TilingContext *context) { return context->GetInputShape(0)->GetStorageShape().GetShapeSize(); }

void Save(gert::TilingContext *context, AffineTiling &tiling)
{
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
}

ge::graphStatus TileAffine(gert::TilingContext *context)
{
    const auto *attributes = context->GetAttrs();
    const int64_t mistake = *attributes->GetInt(3), *given = attributes->GetListInt(2)->GetData();
    int32_t shifts[] = {int32_t(given[0]), int32_t(given[1])};
    AffineTiling tiling;
    tiling.set_count(Count(context) - (mistake == kSkippedTail));
    tiling.line.set_scale(*attributes->GetFloat(0));
    tiling.set_shifts(shifts);
    Save(context, tiling);
    if (mistake == kShortTiling) context->GetRawTilingData()->SetDataSize(16);
    context->SetTilingKey(mistake == kUnknownKey ? 5 : std::string(attributes->GetStr(1)) == "staged" ? 20 : 10);
    if (mistake != kNoBlocks) context->SetBlockDim(1);
    if (context->GetTilingKey() == 20) *context->GetWorkspaceSizes(1) = (mistake == kSmallWorkspace ? 0 : 16 << 20) + 256;
    if (mistake == kLargeWorkspace) *context->GetWorkspaceSizes(1) = 20000000;
    return mistake == kFailure ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
}

ge::graphStatus InferAffine(gert::InferShapeContext *context)
{
    assert(*context->GetAttrs()->GetInt(3) != kAssertingInference);
    const bool crashes = *context->GetAttrs()->GetInt(3) == kCrashingInference;
    *context->GetOutputShape(0) = *context->GetInputShape(crashes ? 9 : 0);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileMix(gert::TilingContext *context)
{
    const gert::Tensor *weights = context->GetRequiredInputTensor(1);
    const int64_t *values = weights->GetData<int64_t>();
    *context->GetTilingData<MixTiling>() = {Count(context), values == nullptr ? -1 : values[0]};
    const uint64_t terms = weights->GetShapeSize(), hasBase = context->GetOptionalInputTensor(2) != nullptr;
    context->SetTilingKey(GET_TPL_TILING_KEY(context->GetInputDesc(0)->GetDataType(), terms, hasBase));
    context->SetNeedAtomic(true);
    return context->SetBlockDim(1);
}

ge::graphStatus TilePositives(gert::TilingContext *context)
{
    AffineTiling tiling;
    tiling.set_count(Count(context));
    Save(context, tiling);
    context->SetTilingKey(*context->GetAttrs()->GetBool(0) ? 2 : 1);
    return context->SetBlockDim(1);
}

}  // namespace optiling

namespace ops {

// y = x * scale + bias + shifts[0] - shifts[1]
struct Affine : OpDef {
    explicit Affine(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND}).AutoContiguous();
        Input("bias").ParamType(OPTIONAL).Follow("x");
        Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        Attr("scale").Float();
        Attr("mode").AttrType(OPTIONAL).String("direct");
        Attr("shifts").AttrType(OPTIONAL).ListInt({3, 2});
        Attr("mistake").AttrType(OPTIONAL).Int(kNone).Version(2);
        SetInferShape(optiling::InferAffine);
        AICore().SetTiling(optiling::TileAffine).AddConfig("ascend910b").AddConfig("ascend910_93");
    }
};
OP_ADD(Affine);

// sum = 100 + base + the weighted terms; seen = the first weight, as tiling saw it
struct Mix : OpDef {
    explicit Mix(const char *name) : OpDef(name)
    {
        Input("terms").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        Input("weights").DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND}).ValueDepend(OPTIONAL);
        Input("base").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND}).Scalar();
        Output("sum").DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND}).InitValue(100);
        Output("seen").DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND});
        AICore().SetTiling(optiling::TileMix).AddConfig("ascend910b");
    }
};
OP_ADD(Mix);

// Moves the positive elements of x to y, and leaves zeros.
struct Positives : OpDef {
    explicit Positives(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).AutoContiguous();
        Output("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).OutputShapeDependOnCompute();
        Attr("misreads").Bool();
        AICore().SetTiling(optiling::TilePositives).AddConfig("ascend910b");
    }
};
OP_ADD(Positives);

// y = 2 * value. No tensor decides between its combinations.
struct Doubled : OpDef {
    explicit Doubled(const char *name) : OpDef(name)
    {
        Input("value").DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND}).Scalar();
        Output("y").DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND});
        AICore().SetTiling([](gert::TilingContext *context) { return context->SetBlockDim(1); }).AddConfig("ascend910b");
    }
};
OP_ADD(Doubled);

}  // namespace ops
