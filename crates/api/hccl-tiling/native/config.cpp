// The members whose symbols are the same under both string ABIs.
#include "config_state.h"

namespace AscendC {

Mc2CcTilingConfig::Mc2CcTilingConfig(const Mc2CcTilingConfig &other) : state_(new State(*other.state_)) {}

Mc2CcTilingConfig &Mc2CcTilingConfig::operator=(const Mc2CcTilingConfig &other)
{
    *state_ = *other.state_;
    return *this;
}

Mc2CcTilingConfig::~Mc2CcTilingConfig()
{
    delete state_;
}

uint32_t Mc2CcTilingConfig::SetOpType(uint32_t opType)
{
    return NPUSHIM_CORE(hccl_tiling_set_op_type, state_, opType);
}

uint32_t Mc2CcTilingConfig::SetReduceType(uint32_t reduceType, uint8_t dstDataType, uint8_t srcDataType)
{
    return NPUSHIM_CORE(hccl_tiling_set_reduce_type, state_, reduceType, dstDataType, srcDataType);
}

uint32_t Mc2CcTilingConfig::SetStepSize(uint8_t stepSize)
{
    return NPUSHIM_CORE(hccl_tiling_set_step_size, state_, stepSize);
}

uint32_t Mc2CcTilingConfig::SetSkipLocalRankCopy(uint8_t skipLocalRankCopy)
{
    return NPUSHIM_CORE(hccl_tiling_set_skip_local_rank_copy, state_, skipLocalRankCopy);
}

uint32_t Mc2CcTilingConfig::SetSkipBufferWindowCopy(uint8_t skipBufferWindowCopy)
{
    return NPUSHIM_CORE(hccl_tiling_set_skip_buffer_window_copy, state_, skipBufferWindowCopy);
}

uint32_t Mc2CcTilingConfig::SetCommEngine(uint8_t commEngine)
{
    return NPUSHIM_CORE(hccl_tiling_set_comm_engine, state_, commEngine);
}

uint32_t Mc2CcTilingConfig::SetDebugMode(uint8_t debugMode)
{
    return NPUSHIM_CORE(hccl_tiling_set_debug_mode, state_, debugMode);
}

uint32_t Mc2CcTilingConfig::SetQueueNum(uint16_t num)
{
    return NPUSHIM_CORE(hccl_tiling_set_queue_num, state_, num);
}

uint32_t Mc2CcTilingConfig::SetCommBlockNum(uint16_t num)
{
    return NPUSHIM_CORE(hccl_tiling_set_comm_block_num, state_, num);
}

uint32_t Mc2CcTilingConfig::GetTiling(::Mc2InitTiling &tiling)
{
    return NPUSHIM_CORE(hccl_tiling_get_init, state_, &tiling);
}

uint32_t Mc2CcTilingConfig::GetTiling(::Mc2CcTiling &tiling)
{
    return NPUSHIM_CORE(hccl_tiling_get_cc, state_, &tiling);
}

}  // namespace AscendC
