// LocalTensor and GlobalTensor.
#pragma once

#include <npushim/basics.h>

namespace AscendC {

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t count, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(count, sizes, count, sizes, format)
    {
    }
    ShapeInfo(uint8_t count, const uint32_t sizes[], uint8_t originalCount, const uint32_t originalSizes[],
              DataFormat format)
        : shapeDim(count), originalShapeDim(originalCount), dataFormat(format)
    {
        for (int axis = 0; axis < count && axis < K_MAX_SHAPE_DIM; axis++) shape[axis] = sizes[axis];
        for (int axis = 0; axis < originalCount && axis < K_MAX_SHAPE_DIM; axis++)
            originalShape[axis] = originalSizes[axis];
    }

    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_SHAPE_DIM] = {}, originalShape[K_MAX_SHAPE_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo &info)
{
    uint64_t size = 1;
    for (int axis = 0; axis < info.shapeDim; axis++) size *= info.shape[axis];
    return size;
}

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    uint8_t *bufferHandle = nullptr;
    uint8_t logicPos = 0;
};

}  // namespace AscendC

namespace npushim::device {

// Stands for a tensor that a call was not given.
constexpr npushim_operand kNoTensor = {0, 0, 0, uint8_t(AscendC::TPosition::MAX), 0, 0};

// `a + b` and the like, which is computed when it is assigned. A comparison has a mode.
struct Expression {
    const char *name;
    npushim_operand left, right;
    uint32_t count;
    int mode;
};

template <class T>
class TensorBase {
public:
    using PrimType = T;

    operator npushim_operand() const { return operand_; }
    T GetValue(uint64_t index) const
    {
        alignas(T) char value[sizeof(T)];
        Issue("GetValue", {At(index)}, {sizeof(T), +value});
        if constexpr (kBits<T> == 4) return T(value[0] >> (index % 2 * 4));
        else return *reinterpret_cast<T *>(value);
    }
    template <class S>
    void SetValue(uint64_t index, S given) const
    {
        T value = static_cast<T>(given);
        if constexpr (kBits<T> == 4) {
            value.storage = index % 2 == 0 ? value.storage : GetValue(index - 1).storage | value.storage << 4;
        }
        Issue("SetValue", {At(index)}, {sizeof(T), &value});
    }
    T &operator()(uint64_t index) const
    {
        return *reinterpret_cast<T *>(Issue("operator()", {At(index)}, {sizeof(T)})[0]);
    }
    void SetShapeInfo(const AscendC::ShapeInfo &info) { shape_ = info; }
    AscendC::ShapeInfo GetShapeInfo() const { return shape_; }

    npushim_operand At(int64_t index) const
    {
        npushim_operand moved = operand_;
        moved.address += Bytes<T>(index);
        return moved;
    }

    // Kernels that lay local memory out themselves set the position through the vendor's name for it.
    struct Address {
        uint64_t bufferAddr, start, end;
        uint8_t logicPos;
    };
    union {
        npushim_operand operand_ = {0, 0, ~0ull, uint8_t(AscendC::TPosition::MAX), ElementCode<T>(), 0};
        Address address_;
    };
    // In bytes.
    int64_t length_ = 0;
    AscendC::ShapeInfo shape_;
};

}  // namespace npushim::device

namespace AscendC {

template <class T>
class LocalTensor : public shim_::TensorBase<T> {
public:
    LocalTensor() = default;
    LocalTensor(TPosition position, uint32_t address, uint32_t count)
    {
        Place(position, address, shim_::Bytes<T>(count), UINT16_MAX);
    }

    // A buffer is whole blocks.
    void Place(TPosition position, uint64_t address, uint64_t bytes, uint16_t slot)
    {
        this->operand_ = {
            address, address, address + (bytes + 31) / 32 * 32, uint8_t(position), shim_::ElementCode<T>(), slot};
        this->length_ = bytes;
    }
    LocalTensor operator[](uint32_t index) const
    {
        LocalTensor part = *this;
        part.operand_.address = uint32_t(part.operand_.address + shim_::Bytes<T>(int32_t(index)));
        part.length_ -= shim_::Bytes<T>(int32_t(index));
        return part;
    }
    template <class U>
    LocalTensor<U> ReinterpretCast() const
    {
        LocalTensor<U> other;
        other.operand_ = this->operand_;
        other.operand_.element = shim_::ElementCode<U>();
        other.length_ = this->length_;
        return other;
    }
    uint64_t GetPhyAddr(uint32_t index = 0) const { return shim_::Issue("GetPhyAddr", {this->At(index)})[0]; }
    int32_t GetPosition() const { return this->operand_.position; }
    uint32_t GetSize() const { return this->length_ * 8 / shim_::kBits<T>; }
    uint32_t GetLength() const { return this->length_; }
    void SetSize(uint32_t count) { this->length_ = shim_::Bytes<T>(count); }
    void SetBufferLen(uint32_t bytes) { this->length_ = bytes; }
    void SetUserTag(int32_t tag) { tag_ = tag; }
    int32_t GetUserTag() const { return tag_; }
    template <class S>
    void SetAddrWithOffset(const LocalTensor<S> &other, uint32_t index)
    {
        *this = other[index].template ReinterpretCast<T>();
    }
    // For kernels that lay local memory out themselves. Such a tensor may reach all of its memory.
    void SetAddr(const TBuffAddr &address)
    {
        Place(TPosition(address.logicPos), address.bufferAddr, address.dataLen, 0);
        this->operand_.start = 0, this->operand_.end = ~0ull;
    }
    void InitBuffer(uint32_t address, uint32_t count)
    {
        SetAddr({uint32_t(shim_::Bytes<T>(count)), address, nullptr, this->operand_.position});
    }

    void operator=(const shim_::Expression &it) const
    {
        shim_::Issue(it.name, {*this, it.left, it.right}, {0, it.mode < 0 ? GetSize() : it.count, 0, 0, it.mode});
    }
#define NPUSHIM_OPERATOR(sign, name, mode) \
    shim_::Expression operator sign(const LocalTensor &other) const { return {name, *this, other, GetSize(), mode}; }
    NPUSHIM_OPERATOR(+, "Add", -1)
    NPUSHIM_OPERATOR(-, "Sub", -1)
    NPUSHIM_OPERATOR(*, "Mul", -1)
    NPUSHIM_OPERATOR(/, "Div", -1)
    NPUSHIM_OPERATOR(|, "Or", -1) NPUSHIM_OPERATOR(&, "And", -1)
    NPUSHIM_OPERATOR(<, "Compare", 0) NPUSHIM_OPERATOR(>, "Compare", 1) NPUSHIM_OPERATOR(==, "Compare", 2)
    NPUSHIM_OPERATOR(<=, "Compare", 3) NPUSHIM_OPERATOR(>=, "Compare", 4) NPUSHIM_OPERATOR(!=, "Compare", 5)
#undef NPUSHIM_OPERATOR

private:
    int32_t tag_ = 0;
};

template <class T>
class GlobalTensor : public shim_::TensorBase<T> {
public:
    GlobalTensor() { this->operand_.position = uint8_t(TPosition::GM); }

    // The count only serves GetSize. What an access must stay inside is the allocation.
    void SetGlobalBuffer(T *pointer, uint64_t count = 0)
    {
        this->operand_.address = this->operand_.start = reinterpret_cast<uint64_t>(pointer);
        this->length_ = shim_::Bytes<T>(count);
    }
    GlobalTensor operator[](uint64_t index) const
    {
        GlobalTensor part = *this;
        part.operand_ = this->At(index);
        part.length_ -= part.length_ == 0 ? 0 : shim_::Bytes<T>(index);
        return part;
    }
    template <class U>
    GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> other;
        other.SetGlobalBuffer(reinterpret_cast<U *>(GetPhyAddr()), this->length_ * 8 / shim_::kBits<U>);
        return other;
    }
    T *GetPhyAddr(uint64_t index = 0) const { return reinterpret_cast<T *>(this->At(index).address); }
    uint64_t GetSize() const { return this->length_ * 8 / shim_::kBits<T>; }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {}
};

template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
public:
    uint32_t GetCurAddr() const { return next_; }
    template <TPosition position, class T, uint32_t count>
    LocalTensor<T> Alloc() { return Alloc<position, T>(count); }
    template <class T, uint32_t count>
    LocalTensor<T> Alloc() { return Alloc<T>(count); }
    template <class T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        constexpr TPosition positions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                           TPosition::B2, TPosition::CO1, TPosition::C2, TPosition::C2PIPE2GM};
        return Alloc<positions[int(memory)], T>(count);
    }
    template <TPosition position, class T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        const LocalTensor<T> tensor(position, next_, count);
        next_ = tensor.operand_.end;
        return tensor;
    }

private:
    uint32_t next_ = 0;
};

// One tensor of a list, with the sizes of its axes in the caller's array.
template <class T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t *sizes) { sizes_ = sizes; }
    uint64_t GetDim() const { return axes_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t axis) const { return sizes_[axis]; }
    T *GetDataPtr() const { return data_; }
    GlobalTensor<T> GetDataObj() const
    {
        uint64_t count = 1;
        for (uint32_t axis = 0; axis < axes_; axis++) count *= sizes_[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, count);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint64_t *sizes_ = nullptr;
    uint32_t axes_ = 0, index_ = 0;
    T *data_ = nullptr;
};

// A list in global memory: the offset of its pointers; for each tensor a word with its axes and index, and its sizes;
// and the pointers.
class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void *list, uint32_t = ~0u, uint32_t = ~0u) { Init(list); }
    void Init(void *list, uint32_t = ~0u, uint32_t = ~0u) { words_ = static_cast<uint64_t *>(list); }
    uint32_t GetSize() const { return (words_[0] / 8 - 1) / Pitch(); }
    template <class T>
    T *GetDataPtr(uint32_t index) const { return reinterpret_cast<T *>(words_[words_[0] / 8 + index]); }
    template <class T>
    void GetDesc(TensorDesc<T> &tensor, uint32_t index) const
    {
        const uint64_t *own = words_ + 1 + index * Pitch();
        tensor.axes_ = uint32_t(own[0]), tensor.index_ = index, tensor.data_ = GetDataPtr<T>(index);
        for (uint32_t axis = 0; axis < tensor.axes_; axis++) tensor.sizes_[axis] = own[1 + axis];
    }

private:
    uint32_t Pitch() const { return 1 + Std::max(uint32_t(words_[1]), 1u); }
    uint64_t *words_ = nullptr;
};

}  // namespace AscendC

namespace npushim::device {

// A tensor among a call's parameters.
template <class T>
using Local = const AscendC::LocalTensor<T> &;
template <class T>
using Global = const AscendC::GlobalTensor<T> &;
// The temporary buffer of a library function. The simulator needs none.
using Scratch = Local<uint8_t>;

}  // namespace npushim::device
