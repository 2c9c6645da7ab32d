// AscendC::Hccl, through which a kernel stand-in runs the tasks of its tiling struct. Link with -lnpushim.
// Buffers are device addresses. Where a method gives -1 or null, stderr has the reason.
#ifndef NPUSHIM_ADV_API_HCCL_HCCL_H
#define NPUSHIM_ADV_API_HCCL_HCCL_H

#ifdef __CCE__
// A compiled kernel has a class of its own.
#include <kernel_operator.h>
#else

#include <cstdint>

#include "../../npushim/mc2.h"
#include "hccl_common.h"

#ifndef GM_ADDR
#define GM_ADDR uint8_t *
#endif

namespace AscendC {

template <HcclServerType serverType = HCCL_SERVER_TYPE_AICPU, const HcclServerConfig &config = DEFAULT_CFG>
class Hccl {
public:
    Hccl() = default;
    Hccl(const Hccl &) = delete;
    Hccl &operator=(const Hccl &) = delete;
    ~Hccl() { Close(); }

    // `context` is from HcclAllocComResourceByTiling, and `initTiling` is the start of the tiling struct.
    void InitV2(GM_ADDR context, const void *initTiling) {
        Close();
        tiling_ = initTiling;
        npushim_mc2_open(context, initTiling, &client_);
    }
    void Init(GM_ADDR context, void *initTiling = nullptr) { InitV2(context, initTiling); }

    // Makes a cc blob the one for later tasks of its opType.
    int32_t SetCcTilingV2(uint64_t offset) { return Status(npushim_mc2_bind(client_, offset)); }
    int32_t SetCcTiling(void *ccOpTilingData) {
        return SetCcTilingV2(reinterpret_cast<uintptr_t>(ccOpTilingData) - reinterpret_cast<uintptr_t>(tiling_));
    }

    // Each of these prepares `repeat` rounds and gives their handle. With `commit`, all are released at once.
    template <bool commit = false>
    HcclHandle AllReduce(GM_ADDR sendBuf, GM_ADDR recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                         uint8_t repeat = 1) {
        return Prepare(HcclCMDType::HCCL_CMD_ALLREDUCE, sendBuf, recvBuf, count, 0, dataType, op, repeat, commit);
    }

    template <bool commit = false>
    HcclHandle AllGather(GM_ADDR sendBuf, GM_ADDR recvBuf, uint64_t sendCount, HcclDataType dataType,
                         uint64_t strideCount, uint8_t repeat = 1) {
        return Prepare(HcclCMDType::HCCL_CMD_ALLGATHER, sendBuf, recvBuf, sendCount, strideCount, dataType,
                       HCCL_REDUCE_RESERVED, repeat, commit);
    }

    template <bool commit = false>
    HcclHandle ReduceScatter(GM_ADDR sendBuf, GM_ADDR recvBuf, uint64_t recvCount, HcclDataType dataType,
                             HcclReduceOp op, uint64_t strideCount, uint8_t repeat = 1) {
        return Prepare(HcclCMDType::HCCL_CMD_REDUCE_SCATTER, sendBuf, recvBuf, recvCount, strideCount, dataType, op,
                       repeat, commit);
    }

    template <bool commit = false>
    HcclHandle AlltoAll(GM_ADDR sendBuf, GM_ADDR recvBuf, uint64_t dataCount, HcclDataType dataType,
                        uint64_t strideCount = 0, uint8_t repeat = 1) {
        return Prepare(HcclCMDType::HCCL_CMD_ALLTOALL, sendBuf, recvBuf, dataCount, strideCount, dataType,
                       HCCL_REDUCE_RESERVED, repeat, commit);
    }

    template <bool commit = false>
    HcclHandle AlltoAllV(GM_ADDR sendBuf, void *sendCounts, void *sdispls, HcclDataType sendType, GM_ADDR recvBuf,
                         void *recvCounts, void *rdispls, HcclDataType recvType, uint8_t repeat = 1) {
        HcclHandle handle = INVALID_HANDLE_ID;
        npushim_mc2_prepare_all_to_all_v(client_, sendBuf, sendCounts, sdispls, sendType, recvBuf, recvCounts, rdispls,
                                         recvType, repeat, commit, &handle);
        return handle;
    }

    template <bool commit = false>
    HcclHandle AlltoAllvWrite(GM_ADDR usrIn, GM_ADDR sendOffsets, GM_ADDR sendSizes, uint64_t remoteWinOffset,
                              uint64_t localDataSize) {
        HcclHandle handle = INVALID_HANDLE_ID;
        npushim_mc2_prepare_window_write(client_, usrIn, sendOffsets, sendSizes, remoteWinOffset, localDataSize, commit,
                                         &handle);
        return handle;
    }

    // Always committed at once.
    template <bool commit = false> HcclHandle BatchWrite(GM_ADDR batchWriteInfo, uint32_t itemNum, uint16_t queueID = 0) {
        HcclHandle handle = INVALID_HANDLE_ID;
        npushim_mc2_batch_write(client_, batchWriteInfo, itemNum, queueID, &handle);
        return handle;
    }

    // Releases one round, whose input is read only from now on.
    void Commit(HcclHandle handleId) { npushim_mc2_commit(client_, handleId); }

    // Blocks until one more round is done.
    int32_t Wait(HcclHandle handleId) { return Status(npushim_mc2_wait(client_, handleId)); }

    // The rounds that are done.
    int32_t Query(HcclHandle handleId) {
        uint32_t done = 0;
        return npushim_mc2_query(client_, handleId, &done) ? HCCL_FAILED : static_cast<int32_t>(done);
    }

    // Lists the peers of the next steps: with `sync` the sources, once their data is here, else the destinations.
    template <bool sync = true> int32_t Iterate(HcclHandle handleId, uint16_t *seqSlices, uint16_t seqSliceLen) {
        uint16_t listed = 0;
        return npushim_mc2_iterate(client_, handleId, sync, seqSlices, seqSliceLen, &listed) ? HCCL_FAILED : listed;
    }

    template <ScopeType type = ScopeType::ALL> void QueueBarrier(uint16_t queueID) {
        npushim_mc2_queue_barrier(client_, queueID);
    }

    template <bool sync = true> void Finalize() { npushim_mc2_finalize(client_, sync); }

    uint32_t GetRankId() { return Info().rank; }
    uint32_t GetRankDim() { return Info().ranks; }
    uint16_t GetQueueNum() { return Info().queues; }

    GM_ADDR GetWindowsInAddr(uint32_t rankId) {
        GM_ADDR window = nullptr;
        npushim_mc2_windows(client_, rankId, &window, nullptr);
        return window;
    }

    GM_ADDR GetWindowsOutAddr(uint32_t rankId) {
        GM_ADDR window = nullptr;
        npushim_mc2_windows(client_, rankId, nullptr, &window);
        return window;
    }

private:
    struct Facts {
        uint32_t rank, ranks;
        uint16_t queues;
    };

    static int32_t Status(uint32_t result) { return result ? HCCL_FAILED : HCCL_SUCCESS; }

    Facts Info() {
        Facts facts = {0, 0, 0};
        npushim_mc2_info(client_, &facts.rank, &facts.ranks, &facts.queues);
        return facts;
    }

    HcclHandle Prepare(HcclCMDType kind, GM_ADDR send, GM_ADDR recv, uint64_t count, uint64_t stride,
                       HcclDataType dataType, HcclReduceOp op, uint8_t repeat, bool commit) {
        HcclHandle handle = INVALID_HANDLE_ID;
        npushim_mc2_prepare(client_, static_cast<uint32_t>(kind), send, recv, count, stride, dataType, op, repeat, commit,
                            &handle);
        return handle;
    }

    void Close() {
        if (client_) npushim_mc2_close(client_);
        client_ = nullptr;
    }

    npushim_mc2 client_ = nullptr;
    const void *tiling_ = nullptr;
};

}  // namespace AscendC

#endif
#endif
