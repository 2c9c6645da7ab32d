// Attributes, and the buffers that a tiling function fills.
#ifndef NPUSHIM_KIT_BUFFERS_H
#define NPUSHIM_KIT_BUFFERS_H

#include <memory>

#include "types.h"

namespace gert {

// The head of a buffer, which its elements follow.
class ContinuousVector {
public:
    // Cast the buffer to a ContinuousVector. Null if there is no memory.
    template <class T> static std::unique_ptr<uint8_t[]> Create(size_t capacity) { return Create(capacity, sizeof(T)); }
    ContinuousVector(const ContinuousVector &) = delete;
    ContinuousVector &operator=(const ContinuousVector &) = delete;

    size_t GetCapacity() const { return capacity_; }
    size_t GetSize() const { return size_; }
    ge::graphStatus SetSize(size_t size);
    const void *GetData() const;
    void *MutableData();

private:
    explicit ContinuousVector(size_t capacity) : capacity_(capacity) {}
    static std::unique_ptr<uint8_t[]> Create(size_t capacity, size_t elementSize);

    size_t capacity_, size_ = 0;
};

template <class T> class TypedContinuousVector : public ContinuousVector {
public:
    const T *GetData() const { return static_cast<const T *>(ContinuousVector::GetData()); }
    T *MutableData() { return static_cast<T *>(ContinuousVector::MutableData()); }
};

// A list of lists.
class ContinuousVectorVector {
public:
    size_t GetSize() const { return lists_.size(); }
    // Null past the end.
    const ContinuousVector *Get(size_t index) const
    {
        return index < lists_.size() ? reinterpret_cast<const ContinuousVector *>(lists_[index].get()) : nullptr;
    }

private:
    friend class OpTilingContextBuilder;

    std::vector<std::unique_ptr<uint8_t[]>> lists_;
};

// The head of a buffer too. The functions for its size report data that is past the capacity.
class alignas(16) TilingData {
public:
    // Cast the buffer to a TilingData. Its data is zero. Null if there is no memory.
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity);
    TilingData(const TilingData &) = delete;
    TilingData &operator=(const TilingData &) = delete;

    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const;
    void SetDataSize(size_t size);
    const void *GetData() const;
    void *GetData();
    // Makes the data longer, and gives the new part. Null if it does not fit, which stderr then explains.
    void *Expand(size_t size);
    template <class T> ge::graphStatus Append(const T &value) { return Append(&value, 1); }
    template <class T> ge::graphStatus Append(const T *values, size_t count)
    {
        void *end = count > SIZE_MAX / sizeof(T) ? nullptr : Expand(count * sizeof(T));
        return end == nullptr ? ge::GRAPH_FAILED : (std::memcpy(end, values, count * sizeof(T)), ge::GRAPH_SUCCESS);
    }

private:
    explicit TilingData(size_t capacity) : capacity_(capacity) {}
    void CheckOverrun() const;

    size_t capacity_, size_ = 0;
    mutable bool reported_ = false;
};

template <class T> TilingData &operator<<(TilingData &data, const T &value)
{
    data.Append(value);
    return data;
}

// An operator's attributes, by position.
class RuntimeAttrs {
public:
    size_t GetAttrNum() const { return values_.size(); }
    // A plain cast, with no check of the type. Null past the end.
    template <class T> const T *GetAttrPointer(size_t index) const
    {
        return index < values_.size() ? static_cast<const T *>(values_[index].get()) : nullptr;
    }
    const int64_t *GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float *GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool *GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char *GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t> *GetListInt(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float> *GetListFloat(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector *GetListListInt(size_t index) const
    {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }

private:
    friend class OpTilingContextBuilder;

    std::vector<std::shared_ptr<const void>> values_;
};

}  // namespace gert

#endif
