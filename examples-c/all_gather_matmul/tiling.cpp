// The operator's tiling function. It uses only the vendor's API.
#include "hccl/hccl_types.h"
#include "hcom/hcom_topo_info.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "tiling_data.h"

namespace {

// The cube unit works on 16 rows at once.
constexpr uint64_t kRowMultiple = 16;
constexpr uint32_t kColumnsPerCore = 128;
// AllGather's `repeat` has 8 bits.
constexpr uint32_t kMaxTiles = 255;
constexpr int64_t kMaxDim = 1 << 24;
constexpr uint8_t kDefaultEngine = 0, kCcuEngine = 6;

// The tiling key is the HcclDataType.
const std::map<ge::DataType, HcclDataType> kTypes = {
    {ge::DT_FLOAT16, HCCL_DATA_TYPE_FP16},
    {ge::DT_FLOAT, HCCL_DATA_TYPE_FP32},
    {ge::DT_BF16, HCCL_DATA_TYPE_BFP16},
};

ge::graphStatus Refuse(const gert::TilingContext *context, const char *reason)
{
    std::fprintf(stderr, "%s: %s\n", context->GetNodeName(), reason);
    return ge::GRAPH_FAILED;
}

bool IsMatrix(const gert::StorageShape *shape)
{
    const auto fits = [&](size_t axis) {
        return shape->GetStorageShape()[axis] > 0 && shape->GetStorageShape()[axis] <= kMaxDim;
    };
    return shape != nullptr && shape->GetStorageShape().GetDimNum() == 2 && fits(0) && fits(1);
}

ge::graphStatus Tile(gert::TilingContext *context)
{
    if (!IsMatrix(context->GetInputShape(0)) || !IsMatrix(context->GetInputShape(1))) {
        return Refuse(context, "x and w must be matrices");
    }
    const gert::Shape &x = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape &w = context->GetInputShape(1)->GetStorageShape();
    if (x[1] != w[0]) return Refuse(context, "x has not as many columns as w has rows");
    const auto type = kTypes.find(context->GetInputDesc(0)->GetDataType());
    if (type == kTypes.end() || type->first != context->GetInputDesc(1)->GetDataType()) {
        return Refuse(context, "x and w must both be float16, bfloat16 or float");
    }
    const char *group = context->GetAttrs()->GetStr(0);
    int64_t ranks = 0;
    if (ge::HcomTopoInfo::Instance().GetGroupRankSize(group, ranks) != ge::GRAPH_SUCCESS) {
        return Refuse(context, "the group has no communicator");
    }

    // L1 holds two tiles: one that is being multiplied, and one that is being loaded.
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t l1Bytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::L1, l1Bytes);
    const uint64_t rowBytes = x[1] * ge::GetSizeByDataType(type->first);
    const uint64_t tileRows = std::min<uint64_t>(x[0], l1Bytes / 2 / rowBytes / kRowMultiple * kRowMultiple);
    if (tileRows == 0 || x[0] / tileRows > kMaxTiles) return Refuse(context, "x is too large");

    auto *tiling = context->GetTilingData<AllGatherMatmulTiling>();
    size_t *workspaces = context->GetWorkspaceSizes(1);
    if (tiling == nullptr || workspaces == nullptr) return Refuse(context, "there is no room for the results");
    tiling->ranks = ranks;
    tiling->m = x[0];
    tiling->k = x[1];
    tiling->n = w[1];
    tiling->tileRows = tileRows;
    tiling->tiles = tiling->m / tileRows;
    tiling->tailRows = tiling->m % tileRows;
    tiling->gatheredOffset = platform.GetLibApiWorkSpaceSize();
    workspaces[0] = tiling->gatheredOffset + ranks * tiling->m * rowBytes;
    context->SetTilingKey(type->second);
    context->SetBlockDim(std::min(platform.GetCoreNumAic(), (tiling->n + kColumnsPerCore - 1) / kColumnsPerCore));

    const uint8_t engine = platform.GetCurNpuArch() == NpuArch::DAV_3510 ? kCcuEngine : kDefaultEngine;
    AscendC::Mc2CcTilingConfig config(group, HCCL_CMD_ALLGATHER, "AllGather=level0:doublering", HCCL_REDUCE_SUM,
                                      type->second, type->second, engine);
    return config.GetTiling(tiling->init) || config.GetTiling(tiling->gather) ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
}

}  // namespace

IMPL_OP_OPTILING(AllGatherMatmul).Tiling(Tile);
