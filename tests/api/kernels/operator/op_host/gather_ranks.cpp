// y is every rank's x. The group is the first attribute, and the second context.
#include "gather_tiling.h"
#include "hccl/hccl_types.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

static ge::graphStatus Tile(gert::TilingContext *context)
{
    auto *tiling = context->GetTilingData<GatherTiling>();
    tiling->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    AscendC::Mc2CcTilingConfig config(context->GetAttrs()->GetStr(0), HCCL_CMD_ALLGATHER, "AllGather=level0:doublering");
    return config.GetTiling(tiling->init) || config.GetTiling(tiling->task) ? ge::GRAPH_FAILED : context->SetBlockDim(3);
}

namespace ops {
class GatherRanks : public OpDef {
public:
    explicit GatherRanks(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Attr("group").String();
        Attr("unused").AttrType(OPTIONAL).String("");
        AICore().SetTiling(Tile).AddConfig("ascend910_93");
        MC2().HcclGroup({"unused", "group"});
    }
};
OP_ADD(GatherRanks);
}  // namespace ops
