// Fills an MC2 operator's communication blobs. Link with -ltiling_api.
#ifndef NPUSHIM_TILING_HCCL_HCCL_TILING_H
#define NPUSHIM_TILING_HCCL_HCCL_TILING_H

#include <cstdint>
#include <string>

#include "hccl_tilingdata.h"

namespace AscendC {

// Each method returns 0, or 1 with the reason on stderr. A setter that fails changes nothing.
class Mc2CcTilingConfig {
public:
    // Checks nothing. opType is an HcclCMDType, reduceType an HcclReduceOp. The destination type comes first.
    explicit Mc2CcTilingConfig(const std::string &groupName, uint32_t opType, const std::string &algConfig,
                               uint32_t reduceType = 0, uint8_t dstDataType = 0, uint8_t srcDataType = 0,
                               uint8_t commEngine = 0);
    // A copy adds its tasks to the same init blob.
    Mc2CcTilingConfig(const Mc2CcTilingConfig &other);
    Mc2CcTilingConfig &operator=(const Mc2CcTilingConfig &other);
    virtual ~Mc2CcTilingConfig();

    // Call this first. The blob must stay in place until the last task is added.
    uint32_t GetTiling(::Mc2InitTiling &tiling);
    // Fills a task's blob and adds it to the init blob, which takes 8.
    uint32_t GetTiling(::Mc2CcTiling &tiling);

    // 1 to 20.
    uint32_t SetOpType(uint32_t opType);
    // The setters take 128 bytes, yet only 127 fit in a blob.
    uint32_t SetGroupName(const std::string &groupName);
    uint32_t SetAlgConfig(const std::string &algConfig);
    // Stores all three values, so leaving the types out resets them.
    uint32_t SetReduceType(uint32_t reduceType, uint8_t dstDataType = 0, uint8_t srcDataType = 0);
    // Fails unless the SoC is an Atlas A2 or A3.
    uint32_t SetStepSize(uint8_t stepSize);
    // 0 or 1.
    uint32_t SetSkipLocalRankCopy(uint8_t skipLocalRankCopy);
    // 0, 1 or 2.
    uint32_t SetSkipBufferWindowCopy(uint8_t skipBufferWindowCopy);
    uint32_t SetCommEngine(uint8_t commEngine);

    // These go in the init blob, so set them before it is filled. debugMode is 1 to 4, or 250 to 255.
    uint32_t SetDebugMode(uint8_t debugMode);
    uint32_t SetQueueNum(uint16_t num);
    uint32_t SetCommBlockNum(uint16_t num);

private:
    // Most symbols are the same under both string ABIs, so the layout must be too.
    struct State;
    State *state_;
};

}  // namespace AscendC

#endif
