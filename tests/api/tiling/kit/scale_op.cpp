// The host side of an operator, built as the vendor's older template builds one: C++11, with the old string ABI.
#include "ascendc/host_api/tiling/template_argument.h"
#include "register/device_op_impl_registry.h"
#include "register/op_def_registry.h"
#include "register/register.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

ASCENDC_TPL_ARGS_DECL(Scale, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16), ASCENDC_TPL_BOOL_DECL(BIAS, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(only the kernel reads this));

namespace optiling {

BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(uint32_t, count);
TILING_DATA_FIELD_DEF(float, factor);
TILING_DATA_FIELD_DEF(int64_t, axis);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleTiling)

static ge::graphStatus Tile(gert::TilingContext *context)
{
    ScaleTiling tiling;
    tiling.set_count(static_cast<uint32_t>(context->GetInputTensor(0)->GetShapeSize()));
    tiling.set_factor(*context->GetAttrs()->GetFloat(1));
    tiling.set_axis(*context->GetAttrs()->GetInt(0));
    gert::TilingData *data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    const bool hasBias = context->GetOptionalInputShape(1) != nullptr;
    ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), hasBias);
    context->GetWorkspaceSizes(1)[0] = 64;
    context->SetNeedAtomic(true);
    return context->SetBlockDim(3);
}
DEVICE_IMPL_OP_OPTILING(Scale).Tiling(Tile);

}  // namespace optiling

namespace ge {

REG_OP(Scale)
    .INPUT(x, TensorType({DT_FLOAT}))
    .OUTPUT(y, TensorType({DT_FLOAT}))
    .ATTR(axis, Int, 0)
    .OP_END_FACTORY_REG(Scale)

    // The sums drop one axis of x. Nothing is said of the last output.
    static graphStatus InferSums(gert::InferShapeContext *context)
{
    const gert::Shape &x = *context->GetInputShape(0);
    const size_t axis = static_cast<size_t>(*context->GetAttrs()->GetInt(0));
    gert::Shape &sums = *context->GetOutputShape(1);
    for (size_t i = 0; i < x.GetDimNum(); i++) {
        if (i != axis) sums.AppendDim(x[i]);
    }
    return axis < x.GetDimNum() ? GRAPH_SUCCESS : GRAPH_FAILED;
}

IMPL_OP_INFERSHAPE(Scale).InferDataType([](gert::InferDataTypeContext *context) {
    return context->SetOutputDataType(1, DT_DOUBLE);
});

}  // namespace ge

namespace domi {
REGISTER_CUSTOM_OP("Scale").FrameworkType(TENSORFLOW).OriginOpType("Scale").ParseParamsByOperatorFn(AutoMappingByOpFn);
}

namespace ops {

class Scale : public OpDef {
public:
    explicit Scale(const char *name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).AutoContiguous();
        Input("bias").ParamType(OPTIONAL).Follow("x");
        Output("y").Follow("x");
        Output("sums").DataTypeList({ge::DT_DOUBLE}).InitValue(0);
        Output("extra").DataTypeList({ge::DT_INT8});
        Attr("axis").Int();
        Attr("factor").AttrType(OPTIONAL).Float(0.5F);
        Attr("note").AttrType(OPTIONAL).String("a \"b\"\n");
        SetInferShape(ge::InferSums).AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Scale);

}  // namespace ops
