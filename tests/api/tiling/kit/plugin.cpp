// An operator library in the style of real ones. It defines the names that they define, so it stops compiling
// if the kit takes one of them.
#if __has_include("base/log_types.h")
#include "base/log_types.h"
#endif
#ifndef LOG_TYPES_H_
#define OP 63
#endif

#include "base/alog_pub.h"
#include "base/err_msg.h"
#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "exe_graph/runtime/tiling_parse_context.h"
#include "experiment/platform/platform/platform_infos_def.h"
#include "graph/utils/type_utils.h"
#include "hccl/hccl_types.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"
#include "toolchain/slog.h"

#define OP_LOGE(format, ...) AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, format, __VA_ARGS__)
#define OP_TILING_CHECK(condition, log, action) \
    if (condition) {                            \
        log;                                    \
        action;                                 \
    }
#define HCCL_BUFFSIZE "HCCL_BUFFSIZE"

using Status = int32_t;
[[maybe_unused]] static int npushim;

namespace ge {
[[maybe_unused]] constexpr uint32_t COMM_MESH = 1;
class HcomTopoInfo {
public:
    static HcomTopoInfo &Instance();
    Status GetGroupRankSize(const char_t *group, int64_t &ranks);

private:
    std::mutex mutex_;
};
}  // namespace ge

using namespace ge;
using namespace AscendC;

// The key is the group's rank count, and the block dim the number of cube cores.
static graphStatus Tile(gert::TilingContext *context)
{
    string name;
    context->GetPlatformInfo()->GetPlatformResWithLock("version", "Short_SoC_version", name);
    OP_TILING_CHECK(name == "Ascend910", OP_LOGE("%s is too old\n", name.c_str()), return GRAPH_FAILED);
    int64_t ranks = -1;
    HcomTopoInfo::Instance().GetGroupRankSize(context->GetAttrs()->GetAttrPointer<char>(0), ranks);
    context->SetTilingKey(ranks);
    context->SetAicpuBlockDim(HCCL_SUCCESS + HCCL_DATA_TYPE_FP16);
    return context->SetBlockDim(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic());
}

IMPL_OP_OPTILING(Plugin).Tiling(Tile);
