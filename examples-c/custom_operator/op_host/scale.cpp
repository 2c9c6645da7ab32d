// The definition, tiling and inference of y = x * factor.
#include "register/op_def_registry.h"
#include "scale_tiling.h"
#include "tiling/platform/platform_ascendc.h"

static ge::graphStatus Tile(gert::TilingContext *context)
{
    auto *tiling = context->GetTilingData<ScaleTiling>();
    tiling->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    tiling->factor = *context->GetAttrs()->GetAttrPointer<float>(0);
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    return context->SetBlockDim(std::min(cores, (tiling->count + kTile - 1) / kTile));
}

static ge::graphStatus InferShape(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class Scale : public OpDef {
public:
    explicit Scale(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND}).AutoContiguous();
        Output("y").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Attr("factor").Float();
        SetInferShape(InferShape);
        AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend910_93");
    }
};
OP_ADD(Scale);
}  // namespace ops
