// Fills the communication blobs of an operator that gathers its input and scatters its reduced output: once with the
// vendor's C++ class, and once with the C ABI under it. Then it reads them back as the launch would.
// Order: 1
// Link with: -ltiling_api -lnpushim
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <string>

#include "hccl/hccl_types.h"
#include "npushim/hccl_tiling.h"
#include "tiling/tiling_api.h"

struct TilingData {
    Mc2InitTiling init;
    Mc2CcTiling gather;
    Mc2CcTiling scatter;
};

const std::string kGroup = "tp_group";
const std::string kGather = "AllGather=level0:doublering";
const std::string kScatter = "ReduceScatter=level0:doublering";

// Every method and function returns 0 on success.
static bool FillWithTheClass(TilingData &tiling)
{
    AscendC::Mc2CcTilingConfig config(kGroup, HCCL_CMD_ALLGATHER, kGather, HCCL_REDUCE_SUM, HCCL_DATA_TYPE_FP16,
                                      HCCL_DATA_TYPE_FP16);
    return config.GetTiling(tiling.init) == 0 &&
           config.GetTiling(tiling.gather) == 0 &&
           config.SetOpType(HCCL_CMD_REDUCE_SCATTER) == 0 &&
           config.SetAlgConfig(kScatter) == 0 &&
           config.GetTiling(tiling.scatter) == 0;
}

static bool FillWithTheCAbi(TilingData &tiling)
{
    const uint8_t defaultEngine = 0;
    hccl_tiling_config config;
    return hccl_tiling_init(&config, kGroup.data(), kGroup.size(), HCCL_CMD_ALLGATHER, kGather.data(), kGather.size(),
                            HCCL_REDUCE_SUM, HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_FP16, defaultEngine) == 0 &&
           hccl_tiling_get_init(&config, &tiling.init) == 0 &&
           hccl_tiling_get_cc(&config, &tiling.gather) == 0 &&
           hccl_tiling_set_op_type(&config, HCCL_CMD_REDUCE_SCATTER) == 0 &&
           hccl_tiling_set_alg_config(&config, kScatter.data(), kScatter.size()) == 0 &&
           hccl_tiling_get_cc(&config, &tiling.scatter) == 0;
}

static bool Is(const hccl_tiling_task &task, size_t offset, uint32_t opType, const std::string &algorithm)
{
    return task.offset == offset && task.op_type == opType && task.group_name == kGroup && task.alg_config == algorithm;
}

int main()
{
    TilingData fromClass = {};
    TilingData fromC = {};
    if (!FillWithTheClass(fromClass) || !FillWithTheCAbi(fromC)) return 1;
    const bool same = std::memcmp(&fromClass, &fromC, sizeof fromC) == 0;
    std::printf("Mc2CcTilingConfig and hccl_tiling_* give %s %zu bytes\n", same ? "the same" : "different", sizeof fromC);

    hccl_tiling_blobs blobs;
    if (hccl_tiling_decode(&fromClass, sizeof fromClass, &blobs) != 0) return 1;
    for (uint32_t i = 0; i < blobs.task_count; i++) {
        const hccl_tiling_task &task = blobs.tasks[i];
        std::printf("  at %3u: op %u on %s with %s\n", task.offset, task.op_type, task.group_name, task.alg_config);
    }
    const bool right = blobs.task_count == 2 &&
                       Is(blobs.tasks[0], offsetof(TilingData, gather), HCCL_CMD_ALLGATHER, kGather) &&
                       Is(blobs.tasks[1], offsetof(TilingData, scatter), HCCL_CMD_REDUCE_SCATTER, kScatter);
    return same && right ? 0 : 1;
}
