// Fills the communication blobs of an operator that gathers its input and scatters its reduced output,
// then reads them back as the launch would.
// Link with: -ltiling_api
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "hccl/hccl_types.h"
#include "tiling/tiling_api.h"

struct TilingData {
    Mc2InitTiling init;
    Mc2CcTiling gather;
    Mc2CcTiling scatter;
};

static uint32_t WordAt(const uint8_t *bytes, size_t offset)
{
    uint32_t word;
    std::memcpy(&word, bytes + offset, sizeof word);
    return word;
}

int main()
{
    TilingData tiling;
    AscendC::Mc2CcTilingConfig config("tp_group", HCCL_CMD_ALLGATHER, "AllGather=level0:doublering", HCCL_REDUCE_SUM,
                                      HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_FP16);
    if (config.GetTiling(tiling.init) || config.GetTiling(tiling.gather) || config.SetOpType(HCCL_CMD_REDUCE_SCATTER) ||
        config.SetAlgConfig("ReduceScatter=level0:doublering") || config.GetTiling(tiling.scatter)) {
        return 1;
    }

    const auto *bytes = reinterpret_cast<const uint8_t *>(&tiling);
    std::printf("%u communication tasks in %zu bytes of tiling data\n", WordAt(bytes, 4), sizeof tiling);
    for (uint32_t task = 0; task < WordAt(bytes, 4); task++) {
        const uint32_t offset = WordAt(bytes, 8 + 4 * task);
        const auto *text = reinterpret_cast<const char *>(bytes + offset);
        std::printf("  at %3u: op %u on %s with %s\n", offset, WordAt(bytes, offset + 272), text + 16, text + 144);
    }
    const bool linked = WordAt(bytes, 4) == 2 && WordAt(bytes, 8) == offsetof(TilingData, gather) &&
                        WordAt(bytes, 12) == offsetof(TilingData, scatter);
    return linked ? 0 : 1;
}
