// The communication contexts of a launch, and the class through which a kernel runs the tasks of its tiling struct.
#pragma once

#include <adv_api/hccl/hccl_common.h>
#include <npushim/scalar.h>

namespace AscendC {

constexpr uint32_t HCCL_MAX_RANK_NUM = 32;

// A card describes the windows of other servers with these. No context here points to one.
struct MemDetails {
    uint64_t size, addr;
    uint32_t key;
};
struct IbVerbsData {
    MemDetails remoteInput, remoteOutput, localInput, localOutput;
    uint8_t res[24];
};

// The context on the A2. The A3's has the same fields up to winSize.
struct HcclCombineOpParam {
    uint64_t workSpace, workSpaceSize;
    uint32_t rankId, rankNum;
    uint64_t winSize, windowsIn[HCCL_MAX_RANK_NUM], windowsOut[HCCL_MAX_RANK_NUM];
    uint8_t res[8328], multiFlag;
    IbVerbsData *data;
};

template <uint32_t index>
uint8_t *GetHcclContext() { return reinterpret_cast<uint8_t *>(shim_::Issue("GetHcclContext", {}, {index})[0]); }
template <uint32_t index>
void SetHcclContext(GM_ADDR context)
{
    if (index <= 1) shim_::Issue("SetHcclContext", {}, {index, context});
}

// A program may also have stand-ins, whose class has the same name.
inline namespace compiled_ {

template <HcclServerType serverType = HCCL_SERVER_TYPE_AICPU, const auto &config = DEFAULT_CFG>
class Hccl {
public:
    void InitV2(GM_ADDR context, const void *initTiling)
    {
        if (serverType == HCCL_SERVER_TYPE_CCU) shim_::Issue("Lacks", {}, {"the CCU, which only the Ascend 950 has"});
        const bool isOfKind = config.type != (shim_::IsCube() ? CoreType::ON_AIV : CoreType::ON_AIC);
        context_ = context, tiling_ = static_cast<const char *>(initTiling);
        Call("Hccl::InitV2", initTiling, isOfKind && GetBlockIdx() == config.blockId);
    }
    void Init(GM_ADDR context, void *initTiling = nullptr) { InitV2(context, initTiling); }
    int32_t SetCcTilingV2(uint64_t offset) { return Call("Hccl::SetCcTilingV2", offset); }
    int32_t SetCcTiling(void *ccOpTilingData) { return SetCcTilingV2(static_cast<char *>(ccOpTilingData) - tiling_); }

    template <bool commit = false>
    HcclHandle AllReduce(GM_ADDR send, GM_ADDR receive, uint64_t count, HcclDataType type, HcclReduceOp op,
                         uint8_t repeat = 1)
    {
        return Call("Hccl::AllReduce", repeat, commit, send, receive, count, 0, type, op);
    }
    template <bool commit = false>
    HcclHandle AllGather(GM_ADDR send, GM_ADDR receive, uint64_t count, HcclDataType type, uint64_t stride,
                         uint8_t repeat = 1)
    {
        return Call("Hccl::AllGather", repeat, commit, send, receive, count, stride, type);
    }
    template <bool commit = false>
    HcclHandle ReduceScatter(GM_ADDR send, GM_ADDR receive, uint64_t count, HcclDataType type, HcclReduceOp op,
                             uint64_t stride, uint8_t repeat = 1)
    {
        return Call("Hccl::ReduceScatter", repeat, commit, send, receive, count, stride, type, op);
    }
    template <bool commit = false>
    HcclHandle AlltoAll(GM_ADDR send, GM_ADDR receive, uint64_t count, HcclDataType type, uint64_t stride = 0,
                        uint8_t repeat = 1)
    {
        return Call("Hccl::AlltoAll", repeat, commit, send, receive, count, stride, type);
    }
    template <bool commit = false>
    HcclHandle AlltoAllV(GM_ADDR send, void *sendCounts, void *sendPlaces, HcclDataType sendType, GM_ADDR receive,
                         void *counts, void *places, HcclDataType type, uint8_t repeat = 1)
    {
        return Call("Hccl::AlltoAllV", repeat, commit, send, receive, sendCounts, sendPlaces, counts, places, sendType,
                    type);
    }
    template <bool = false>
    HcclHandle BatchWrite(GM_ADDR items, uint32_t count, uint16_t queue = 0)
    {
        return Call("Hccl::BatchWrite", 1, true, items, count, queue);
    }
    template <bool = false>
    HcclHandle AlltoAllvWrite(GM_ADDR, GM_ADDR, GM_ADDR, uint64_t, uint64_t)
    {
        return shim_::Issue("Lacks", {}, {"AlltoAllvWrite, which only the Ascend 950 has"})[0];
    }
    void InterHcclGroupSync(int8_t group, HcclHandle handle) { Call("Hccl::InterHcclGroupSync", handle, group); }

    void Commit(HcclHandle handle) { Call("Hccl::Commit", handle); }
    int32_t Wait(HcclHandle handle) { return Call("Hccl::Wait", handle); }
    int32_t Query(HcclHandle handle) { return Call("Hccl::Query", handle); }
    template <bool sync = true>
    int32_t Iterate(HcclHandle handle, uint16_t *peers, uint16_t count)
    {
        for (uint16_t index = 0; index < count; index++) {
            const int64_t peer = Call("Hccl::Iterate", handle, sync);
            if (peer < 0) return 0;
            peers[index] = peer;
        }
        return count;
    }
    template <ScopeType = ScopeType::ALL>
    void QueueBarrier(uint16_t queue) { Call("Hccl::QueueBarrier", queue); }
    template <bool sync = true>
    void Finalize() { Call("Hccl::Finalize", sync); }

    uint32_t GetRankId() { return Describe(0)[0]; }
    uint32_t GetRankDim() { return Describe(0)[1]; }
    uint8_t *GetWindowsInAddr(uint32_t rank) { return reinterpret_cast<uint8_t *>(Describe(rank)[2]); }
    uint8_t *GetWindowsOutAddr(uint32_t rank) { return reinterpret_cast<uint8_t *>(Describe(rank)[3]); }
    uint16_t GetQueueNum() { return Call("Hccl::GetQueueNum"); }

private:
    template <class... Numbers>
    int64_t Call(const char *name, Numbers... numbers) { return shim_::Issue(name, {}, {context_, numbers...})[0]; }
    shim_::Results Describe(uint32_t rank) { return shim_::Issue("Hccl::GetRankId", {}, {context_, rank}); }

    uint8_t *context_ = nullptr;
    const char *tiling_ = nullptr;
};

}  // namespace compiled_
}  // namespace AscendC
