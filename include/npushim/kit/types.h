// The graph engine's value types. No type of the kit holds a std::string, so both string ABIs can share them.
#ifndef NPUSHIM_KIT_TYPES_H
#define NPUSHIM_KIT_TYPES_H

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../../graph/c_types.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;

constexpr int64_t UNKNOWN_DIM = -1;
// The one dimension of a shape whose rank is unknown.
constexpr int64_t UNKNOWN_DIM_NUM = -2;
static const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
static const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

#define NPUSHIM_GE_NAME(name, value) name = value,
enum DataType : uint32_t { NPUSHIM_GE_TYPES(NPUSHIM_GE_NAME) };
// Bits 8 to 23 may carry a sub-format.
enum Format : uint32_t { NPUSHIM_GE_FORMATS(NPUSHIM_GE_NAME) };
#undef NPUSHIM_GE_NAME

constexpr int32_t kDataTypeSizeBitOffset = 1000;

// Bytes; 1000 plus the bits for a type narrower than a byte; -1 for a type with no fixed size.
inline int GetSizeByDataType(DataType type)
{
    switch (type) {
        case DT_INT8: case DT_UINT8: case DT_BOOL: case DT_DUAL_SUB_INT8: case DT_DUAL_SUB_UINT8: case DT_QINT8:
        case DT_QUINT8: case DT_HIFLOAT8: case DT_FLOAT8_E5M2: case DT_FLOAT8_E4M3FN: case DT_FLOAT8_E8M0:
            return 1;
        case DT_FLOAT16: case DT_INT16: case DT_UINT16: case DT_QINT16: case DT_QUINT16: case DT_BF16:
            return 2;
        case DT_FLOAT: case DT_INT32: case DT_UINT32: case DT_QINT32: case DT_COMPLEX32:
            return 4;
        case DT_DUAL:
            return 5;
        case DT_INT64: case DT_UINT64: case DT_DOUBLE: case DT_COMPLEX64: case DT_RESOURCE: case DT_VARIANT:
            return 8;
        case DT_COMPLEX128:
            return 16;
        case DT_UINT1:
            return 1001;
        case DT_INT2: case DT_UINT2:
            return 1002;
        case DT_INT4: case DT_FLOAT4_E2M1: case DT_FLOAT4_E1M2: case DT_HIFLOAT4:
            return 1004;
        case DT_FLOAT6_E3M2: case DT_FLOAT6_E2M3:
            return 1006;
        default:
            return -1;
    }
}

// -1 for a negative count, a type with no fixed size, or an overflow.
inline int64_t GetSizeInBytes(int64_t elements, DataType type)
{
    const int size = GetSizeByDataType(type);
    const bool isNarrow = size > kDataTypeSizeBitOffset;
    int64_t total = 0;
    if (elements < 0 || size < 0 || __builtin_mul_overflow(elements, size % kDataTypeSizeBitOffset, &total)) return -1;
    return isNarrow ? total / 8 + (total % 8 != 0) : total;
}

inline int32_t GetPrimaryFormat(int32_t format)
{
    return format & 0xFF;
}

inline int32_t GetSubFormat(int32_t format)
{
    return format >> 8 & 0xFFFF;
}

class AscendString {
public:
    AscendString() = default;
    AscendString(const char *text) : AscendString(text, text == nullptr ? 0 : std::strlen(text)) {}
    AscendString(const char *text, size_t length)
    {
        if (text == nullptr || length == 0) return;
        text_.reserve(length + 1);
        text_.assign(text, text + length);
        text_.push_back('\0');
    }

    const char *GetString() const { return text_.empty() ? "" : reinterpret_cast<const char *>(text_.data()); }
    size_t GetLength() const { return text_.empty() ? 0 : text_.size() - 1; }
    bool operator==(const AscendString &other) const { return text_ == other.text_; }
    bool operator!=(const AscendString &other) const { return text_ != other.text_; }
    bool operator<(const AscendString &other) const { return text_ < other.text_; }

private:
    // Unsigned, so that the order is the same on every architecture.
    std::vector<unsigned char> text_;
};

// Not gert::Shape.
class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t> &dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    // 0 past the end.
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    graphStatus SetDim(size_t index, int64_t dim)
    {
        return index < dims_.size() ? (dims_[index] = dim, GRAPH_SUCCESS) : GRAPH_FAILED;
    }
    // 0 for no dimensions or an overflow, and -1 if one is unknown.
    int64_t GetShapeSize() const
    {
        int64_t size = dims_.empty() ? 0 : 1;
        for (const int64_t dim : dims_) {
            if (dim < 0) return UNKNOWN_DIM;
            if (__builtin_mul_overflow(size, dim, &size)) return 0;
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

#endif
