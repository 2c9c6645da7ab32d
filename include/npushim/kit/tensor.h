// Shapes and tensors, as a tiling function sees them.
#ifndef NPUSHIM_KIT_TENSOR_H
#define NPUSHIM_KIT_TENSOR_H

#include <algorithm>
#include <initializer_list>

#include "types.h"

namespace gert {

struct Shape {
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    // More than kMaxDimNum dimensions give none.
    Shape(const std::initializer_list<int64_t> &dims)
    {
        if (dims.size() > kMaxDimNum) return;
        for (int64_t dim : dims) AppendDim(dim);
    }

    size_t GetDimNum() const { return count_; }
    void SetDimNum(size_t count) { count_ = count; }
    bool IsScalar() const { return count_ == 0; }
    // Does not check against GetDimNum.
    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    void SetScalar() { count_ = 0; }
    // As the vendor's does, it raises GetDimNum only to `index`, which leaves this dimension out.
    void SetDim(size_t index, int64_t dim)
    {
        if (index >= kMaxDimNum) return;
        dims_[index] = dim;
        count_ = std::max(count_, index);
    }
    Shape &AppendDim(int64_t dim)
    {
        if (count_ < kMaxDimNum) dims_[count_++] = dim;
        return *this;
    }
    const int64_t &operator[](size_t index) const { return dims_[index]; }
    int64_t &operator[](size_t index) { return dims_[index]; }

    // The number of elements, or kInvalidDimValue if that overflows.
    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (const int64_t *dim = dims_; dim != End(); dim++) {
            if (__builtin_mul_overflow(size, *dim, &size)) return kInvalidDimValue;
        }
        return size;
    }

    bool operator==(const Shape &other) const
    {
        return count_ == other.count_ && std::equal(dims_, End(), other.dims_);
    }
    bool operator!=(const Shape &other) const { return !(*this == other); }

private:
    const int64_t *End() const { return dims_ + (count_ < kMaxDimNum ? count_ : kMaxDimNum); }

    size_t count_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

// The origin shape is the logical one; the storage shape is how the data is laid out.
struct StorageShape {
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t> &origin, const std::initializer_list<int64_t> &storage)
        : origin_(origin), storage_(storage) {}

    const Shape &GetOriginShape() const { return origin_; }
    const Shape &GetStorageShape() const { return storage_; }
    Shape &MutableOriginShape() { return origin_; }
    Shape &MutableStorageShape() { return storage_; }
    const Shape &GetShape() const { return origin_; }
    Shape &MutableShape() { return origin_; }
    bool operator==(const StorageShape &other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape &other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

class ExpandDimsType {};

struct StorageFormat {
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType &) : origin_(origin), storage_(storage) {}

    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }

private:
    ge::Format origin_ = ge::FORMAT_ND, storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
public:
    CompileTimeTensorDesc() = default;
    CompileTimeTensorDesc(const StorageFormat &format, ge::DataType type) : format_(format), type_(type) {}

    ge::DataType GetDataType() const { return type_; }
    const StorageFormat &GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    void SetDataType(ge::DataType type) { type_ = type; }

private:
    StorageFormat format_;
    ge::DataType type_ = ge::DT_FLOAT;
};

enum TensorPlacement : int32_t { kOnDeviceHbm = 0, kOnHost = 1, kFollowing = 2, kOnDeviceP2p = 3 };

struct TensorPlacementUtils {
    static bool IsOnDevice(TensorPlacement placement) { return placement == kOnDeviceHbm || placement == kOnDeviceP2p; }
    static bool IsOnHost(TensorPlacement placement) { return placement == kOnHost || placement == kFollowing; }
};

// Borrows its data.
class Tensor : private CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const StorageShape &shape, const StorageFormat &format, ge::DataType type)
        : Tensor(shape, format, kOnDeviceHbm, type, nullptr) {}
    Tensor(const StorageShape &shape, const StorageFormat &format, TensorPlacement placement, ge::DataType type,
           void *data)
        : CompileTimeTensorDesc(format, type), shape_(shape), placement_(placement), data_(data) {}

    using CompileTimeTensorDesc::GetDataType;
    using CompileTimeTensorDesc::GetFormat;
    using CompileTimeTensorDesc::GetOriginFormat;
    using CompileTimeTensorDesc::GetStorageFormat;

    const StorageShape &GetShape() const { return shape_; }
    const Shape &GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape &GetStorageShape() const { return shape_.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    TensorPlacement GetPlacement() const { return placement_; }
    template <class T> const T *GetData() const { return static_cast<const T *>(data_); }
    const void *GetAddr() const { return data_; }
    // In bytes.
    size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType())); }

private:
    StorageShape shape_;
    TensorPlacement placement_ = kOnDeviceHbm;
    void *data_ = nullptr;
};

// Borrows its two ends.
template <class T> class Range {
public:
    Range() = default;
    Range(T *min, T *max) : min_(min), max_(max) {}
    explicit Range(T *both) : Range(both, both) {}

    const T *GetMin() const { return min_; }
    const T *GetMax() const { return max_; }
    T *GetMin() { return min_; }
    T *GetMax() { return max_; }
    void SetMin(T *min) { min_ = min; }
    void SetMax(T *max) { max_ = max; }

private:
    T *min_ = nullptr, *max_ = nullptr;
};

}  // namespace gert

#endif
