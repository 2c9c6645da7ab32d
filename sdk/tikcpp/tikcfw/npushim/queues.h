// TPipe, pools, queues and plain buffers.
#pragma once

#include <npushim/sync.h>

namespace AscendC {

using TBufHandle = uint8_t *;

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition from, TPosition to, int32_t depth, auto = 0>
class TQueBind {
public:
    // Where its buffers are.
    static constexpr TPosition position =
        to == TPosition::GM || to == TPosition::CO2 || from == TPosition::CO1 ? from : to;

    template <class T>
    LocalTensor<T> AllocTensor() { return Tensor<T>(shim_::Issue("AllocTensor", {}, {queue_, from, to})); }
    template <class T>
    void AllocTensor(LocalTensor<T> &tensor) { tensor = AllocTensor<T>(); }
    template <TPosition producer, TPosition consumer, class T>
    bool EnQue(const LocalTensor<T> &tensor)
    {
        return shim_::Issue("EnQue", {tensor}, {queue_, producer, consumer, depth}), true;
    }
    template <class T>
    bool EnQue(const LocalTensor<T> &tensor) { return EnQue<from, to>(tensor); }
    template <TPosition producer, TPosition consumer, class T>
    LocalTensor<T> DeQue() { return Tensor<T>(shim_::Issue("DeQue", {}, {queue_, producer, consumer})); }
    template <class T>
    LocalTensor<T> DeQue() { return DeQue<from, to, T>(); }
    template <class T>
    void DeQue(LocalTensor<T> &tensor) { tensor = DeQue<T>(); }
    template <class T>
    void FreeTensor(const LocalTensor<T> &tensor) { shim_::Issue("FreeTensor", {tensor}, {queue_, from, to}); }
    int32_t GetTensorCountInQue() { return shim_::Issue("HasTensorInQue", {}, {queue_})[0]; }
    bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    bool VacantInQue() { return GetTensorCountInQue() < depth; }
    bool HasIdleBuffer() { return shim_::Issue("HasTensorInQue", {}, {queue_})[1] > 0; }
    // Its flags take no event ids here.
    void FreeAllEvent() {}

    // A pool gives a queue its buffers through these two.
    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t)
    {
        queue_ = shim_::Issue("InitBuffer.queue", {}, {this})[0];
    }
    template <class Pool>
    void InitBufHandle(Pool *, uint32_t, TBufHandle, uint32_t address, uint32_t bytes)
    {
        shim_::Issue("InitBuffer.slot", {}, {queue_, address, bytes});
    }

private:
    template <class T>
    static LocalTensor<T> Tensor(shim_::Results slot)
    {
        LocalTensor<T> tensor;
        tensor.Place(position, slot[1], slot[2], slot[0]);
        return tensor;
    }

    int64_t queue_ = 0;
};

template <TPosition at, int32_t depth, auto config = 0>
class TQue : public TQueBind<at == TPosition::VECOUT || at == TPosition::CO1 || at == TPosition::VECCALC ? at
                             : at == TPosition::A2 || at == TPosition::B2 ? TPosition::A1 : TPosition::GM,
                             at == TPosition::VECOUT || at == TPosition::CO1 ? TPosition::GM : at, depth, config> {};

template <TPosition from, int32_t depth = 1, auto config = 0>
using TSCM = TQueBind<from, TPosition::TSCM, depth, config>;

template <TPosition at = TPosition::LCM>
class TBuf {
public:
    static constexpr TPosition position = at;

    template <class T>
    LocalTensor<T> Get() { return GetWithOffset<T>(bytes_ * 8 / shim_::kBits<T>, 0); }
    template <class T>
    LocalTensor<T> Get(uint32_t count) { return GetWithOffset<T>(count, 0); }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset)
    {
        LocalTensor<T> tensor;
        if (isReady_) tensor.Place(at, address_, bytes_, 0);
        tensor.operand_.address += offset;
        tensor.SetSize(count);
        return tensor;
    }
    template <class T>
    LocalTensor<T> AllocTensor() { return Get<T>(); }
    template <class T>
    LocalTensor<T> DeQue() { return Get<T>(); }
    template <class T>
    void EnQue(const LocalTensor<T> &) {}
    template <class T>
    void FreeTensor(const LocalTensor<T> &) {}

    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { isReady_ = true; }
    template <class Pool>
    void InitBufHandle(Pool *, uint32_t, TBufHandle, uint32_t address, uint32_t bytes)
    {
        address_ = address, bytes_ = bytes;
    }

private:
    uint32_t address_ = 0;
    uint64_t bytes_ = 0;
    bool isReady_ = false;
};

}  // namespace AscendC

namespace npushim::device {

// What TPipe and TBufPool have in common. Pool 0 is the core's whole memories.
class Pool {
public:
    template <class Queue>
    bool InitBuffer(Queue &queue, uint8_t count, uint32_t bytes)
    {
        queue.InitStartBufHandle(nullptr, count, bytes);
        for (uint32_t index = 0; index < count; index++) {
            queue.InitBufHandle(this, index, nullptr, Take(Queue::position, bytes), AscendC::AlignUp(bytes, 32));
        }
        return true;
    }
    template <AscendC::TPosition at>
    bool InitBuffer(AscendC::TBuf<at> &buffer, uint32_t bytes) { return InitBuffer(buffer, 1, bytes); }
    template <class Inner>
    bool InitBufPool(Inner &inner, uint32_t bytes) { return inner.Cover(Take(Inner::poolPos, bytes), bytes), true; }
    template <class Inner, class Shared>
    bool InitBufPool(Inner &inner, uint32_t bytes, Shared &shared)
    {
        return inner.Cover(shared.GetStartAddr(), bytes), true;
    }

protected:
    int64_t pool_ = 0;

private:
    uint32_t Take(AscendC::TPosition at, uint32_t bytes)
    {
        return Issue("InitBuffer.bytes", {}, {pool_, at, bytes})[0];
    }
};

}  // namespace npushim::device

namespace AscendC {

template <TPosition at, uint32_t = 4>
class TBufPool : public shim_::Pool {
public:
    static constexpr TPosition poolPos = at;

    void Cover(uint32_t address, uint32_t bytes)
    {
        start_ = address, pool_ = shim_::Issue("InitBufPool", {}, {at, address, bytes})[0];
    }
    uint32_t GetStartAddr() const { return start_; }
    void Reset() { shim_::Issue("Reset.pool", {}, {pool_}); }

private:
    uint32_t start_ = 0;
};

// The members of a pool that cuts its buffers by its own rule.
#define EXTERN_IMPL_BUFPOOL(Class, at, buffers) \
public: \
    static constexpr ::AscendC::TPosition poolPos = at; \
    void Init() {} \
    void Cover(uint32_t address, uint32_t) { npushimStart_ = npushimNext_ = address; } \
    void Reset() { ::AscendC::PipeBarrier<PIPE_ALL>(), npushimNext_ = npushimStart_, npushimCount_ = 0; } \
    uint32_t GetStartAddr() const { return npushimStart_; } \
    ::AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; } \
    uint32_t GetCurAddr() const { return npushimNext_; } \
    void SetCurAddr(uint32_t address) { npushimNext_ = address; } \
    uint8_t GetCurBufSize() const { return npushimCount_; } \
    void SetCurBufSize(uint8_t count) { npushimCount_ = count; } \
    uint32_t npushimStart_ = 0, npushimNext_ = 0, npushimCount_ = 0

class TPipe : public shim_::Pool {
public:
    TPipe() { Init(); }
    void Init() { shim_::Issue("TPipe", {}, {this}); }
    void Reset() { shim_::Issue("Reset"); }
    void Destroy() { Reset(); }

    TEventID FetchEventID(HardEvent event)
    {
        return shim_::Issue("FetchEventID", {}, {int(event) / 8, int(event) % 8})[0];
    }
    template <HardEvent event>
    TEventID FetchEventID() { return FetchEventID(event); }
    template <HardEvent event>
    TEventID AllocEventID() { return shim_::Issue("AllocEventID", {}, {int(event) / 8, int(event) % 8})[0]; }
    template <HardEvent event>
    void ReleaseEventID(TEventID id) { shim_::Issue("ReleaseEventID", {}, {int(event) / 8, int(event) % 8, id}); }
    template <TPosition at, class T>
    LocalTensor<T> GetAbsAddr(int32_t first, int32_t count) const
    {
        return {at, uint32_t(shim_::Bytes<T>(first)), uint32_t(count)};
    }
};

// Gives what no buffer has taken of a memory.
template <class T, TPosition at>
bool PopStackBuffer(LocalTensor<T> &tensor)
{
    const shim_::Results rest = shim_::Issue("PopStackBuffer", {}, {at});
    return tensor.Place(at, rest[0], rest[1], 0), true;
}

}  // namespace AscendC

inline AscendC::TPipe *GetTPipePtr()
{
    return reinterpret_cast<AscendC::TPipe *>(npushim::device::Issue("GetTPipePtr")[0]);
}

namespace AscendC {
using ::GetTPipePtr;
}
