// The members that take a std::string, compiled once for each string ABI.
#include "config_state.h"

namespace AscendC {

Mc2CcTilingConfig::Mc2CcTilingConfig(const std::string &groupName, uint32_t opType, const std::string &algConfig,
                                     uint32_t reduceType, uint8_t dstDataType, uint8_t srcDataType, uint8_t commEngine)
    : state_(new State())
{
    NPUSHIM_CORE(hccl_tiling_init, state_, groupName.data(), groupName.size(), opType, algConfig.data(),
                 algConfig.size(), reduceType, dstDataType, srcDataType, commEngine);
}

uint32_t Mc2CcTilingConfig::SetGroupName(const std::string &groupName)
{
    return NPUSHIM_CORE(hccl_tiling_set_group_name, state_, groupName.data(), groupName.size());
}

uint32_t Mc2CcTilingConfig::SetAlgConfig(const std::string &algConfig)
{
    return NPUSHIM_CORE(hccl_tiling_set_alg_config, state_, algConfig.data(), algConfig.size());
}

}  // namespace AscendC
