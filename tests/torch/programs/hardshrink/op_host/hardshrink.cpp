#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext *context)
{
    *context->GetTilingData<int64_t>() = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    return context->SetBlockDim(1);
}

// Its function has the name and the parameters of the one that torch_npu calls.
struct Hardshrink : ops::OpDef {
    explicit Hardshrink(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).AutoContiguous();
        Input("limit").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).Scalar();
        Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Hardshrink);
