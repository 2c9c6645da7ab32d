// Flags and barriers, between pipes and between cores.
#pragma once

#include <npushim/scalar.h>

namespace AscendC {

// The second pipe waits for the first. A value is 8 times the first, plus the second.
enum class HardEvent : uint8_t {
#define NPUSHIM_BOTH(a, b) a##_##b = 8 * PIPE_##a + PIPE_##b, b##_##a = 8 * PIPE_##b + PIPE_##a,
    NPUSHIM_BOTH(MTE2, MTE1) NPUSHIM_BOTH(MTE1, M) NPUSHIM_BOTH(MTE2, V) NPUSHIM_BOTH(MTE3, V) NPUSHIM_BOTH(M, V)
        NPUSHIM_BOTH(MTE3, MTE1) NPUSHIM_BOTH(MTE1, V) NPUSHIM_BOTH(MTE2, M) NPUSHIM_BOTH(M, FIX)
            NPUSHIM_BOTH(MTE3, MTE2) NPUSHIM_BOTH(S, V) NPUSHIM_BOTH(S, MTE2) NPUSHIM_BOTH(S, MTE3)
                NPUSHIM_BOTH(MTE2, FIX) NPUSHIM_BOTH(MTE1, FIX)
#undef NPUSHIM_BOTH
                    V_V = 9 * PIPE_V,
    FIX_FIX = 9 * PIPE_FIX,
    FIX_S = 8 * PIPE_FIX,
    M_S = 8 * PIPE_M,
    FIX_MTE3 = 8 * PIPE_FIX + PIPE_MTE3,
    MAX = 255,
};
enum class MemDsbT { ALL, DDR, UB, SEQ };
enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

}  // namespace AscendC

inline void set_flag(pipe_t from, pipe_t to, int id) { npushim::device::Issue("SetFlag", {}, {from, to, id}); }
inline void wait_flag(pipe_t from, pipe_t to, int id) { npushim::device::Issue("WaitFlag", {}, {from, to, id}); }
// The simulator keeps each pipe's own work in order.
inline void pipe_barrier(pipe_t pipe)
{
    if (pipe == PIPE_ALL) npushim::device::Issue("PipeBarrier");
}

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t id) { set_flag(pipe_t(int(event) / 8), pipe_t(int(event) % 8), id); }
template <HardEvent event>
void WaitFlag(int32_t id) { wait_flag(pipe_t(int(event) / 8), pipe_t(int(event) % 8), id); }
template <pipe_t pipe>
void PipeBarrier() { pipe_barrier(pipe); }
template <MemDsbT>
void DataSyncBarrier() { pipe_barrier(PIPE_ALL); }

template <pipe_t from, pipe_t to>
struct TQueSync {
    void SetFlag(TEventID id) { set_flag(from, to, id); }
    void WaitFlag(TEventID id) { wait_flag(from, to, id); }
};

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id) { shim_::Issue("CrossCoreSetFlag", {}, {mode, pipe, id}); }
template <uint8_t = 0, pipe_t = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) { shim_::Issue("CrossCoreWaitFlag", {}, {id}); }
inline void WaitEvent(uint16_t id) { CrossCoreWaitFlag(id); }
inline void SetSyncBaseAddr(uint64_t) {}

template <bool isForVectors = true>
void SyncAll(shim_::Global<int32_t>, shim_::Local<int32_t>, int32_t usedCores = 0)
{
    shim_::Issue("SyncAll.arrive", {}, {isForVectors, usedCores});
    shim_::Issue("SyncAll", {}, {isForVectors, usedCores});
}
template <bool isForVectors = true>
void SyncAll() { SyncAll<isForVectors>({}, {}); }

template <bool = true>
void IBSet(shim_::Global<int32_t> flags, shim_::Local<int32_t>, int32_t block, int32_t event)
{
    shim_::Issue("IBSet", {}, {flags.GetPhyAddr(), int64_t(block) << 32 | event, 1, 0});
}
template <bool = true>
void IBWait(shim_::Global<int32_t> flags, shim_::Local<int32_t>, int32_t block, int32_t event)
{
    shim_::Issue("IBWait", {}, {flags.GetPhyAddr(), int64_t(block) << 32 | event, 0});
}

inline void InitDetermineComputeWorkspace(shim_::Global<int32_t>, shim_::Local<int32_t>) { PipeBarrier<PIPE_ALL>(); }
inline void NotifyNextBlock(shim_::Global<int32_t> flags, shim_::Local<int32_t>)
{
    shim_::Issue("NotifyNextBlock", {}, {flags.GetPhyAddr(), GetBlockIdx() + 1, 1, 0});
}
inline void WaitPreBlock(shim_::Global<int32_t> flags, shim_::Local<int32_t>)
{
    if (GetBlockIdx() == 0) return PipeBarrier<PIPE_ALL>();
    shim_::Issue("WaitPreBlock", {}, {flags.GetPhyAddr(), GetBlockIdx(), 0});
}

template <PipeMode>
class GroupBarrier {
public:
    GroupBarrier(GM_ADDR workspace, uint32_t arrivals, uint32_t waiters)
        : workspace_(workspace), arrivals_(arrivals), waiters_(waiters)
    {
    }
    void Arrive(uint32_t index) { if (!shim_::IsCube()) shim_::Issue("Arrive", {}, {workspace_, 0, arrivals_, index}); }
    void Wait(uint32_t index) { if (!shim_::IsCube()) shim_::Issue("Wait", {}, {workspace_, 0, index}); }
    uint64_t GetWorkspaceLen() const { return 1024 * Std::max(arrivals_, waiters_); }

private:
    uint8_t *workspace_;
    uint32_t arrivals_, waiters_;
};

// Tasks of a stream never overlap here.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart() {}
template <bool = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
