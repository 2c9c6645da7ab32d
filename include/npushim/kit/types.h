// The graph engine's value types. No type of the kit holds a std::string, so both string ABIs can share them.
#ifndef NPUSHIM_KIT_TYPES_H
#define NPUSHIM_KIT_TYPES_H

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace ge {

using char_t = char;
using float32_t = float;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;

enum DataType : uint32_t {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_DOUBLE = 11,
    DT_BOOL = 12,
    DT_STRING = 13,
    DT_DUAL_SUB_INT8 = 14,
    DT_DUAL_SUB_UINT8 = 15,
    DT_COMPLEX64 = 16,
    DT_COMPLEX128 = 17,
    DT_QINT8 = 18,
    DT_QINT16 = 19,
    DT_QINT32 = 20,
    DT_QUINT8 = 21,
    DT_QUINT16 = 22,
    DT_RESOURCE = 23,
    DT_STRING_REF = 24,
    DT_DUAL = 25,
    DT_VARIANT = 26,
    DT_BF16 = 27,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_UINT1 = 30,
    DT_INT2 = 31,
    DT_UINT2 = 32,
    DT_COMPLEX32 = 33,
    DT_HIFLOAT8 = 34,
    DT_FLOAT8_E5M2 = 35,
    DT_FLOAT8_E4M3FN = 36,
    DT_FLOAT8_E8M0 = 37,
    DT_FLOAT6_E3M2 = 38,
    DT_FLOAT6_E2M3 = 39,
    DT_FLOAT4_E2M1 = 40,
    DT_FLOAT4_E1M2 = 41,
    DT_HIFLOAT4 = 42,
    DT_MAX = 43,
};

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

// Bits 8 to 27 may carry a sub-format.
enum Format : uint32_t {
    FORMAT_NCHW = 0,
    FORMAT_NHWC = 1,
    FORMAT_ND = 2,
    FORMAT_NC1HWC0 = 3,
    FORMAT_FRACTAL_Z = 4,
    FORMAT_HWCN = 16,
    FORMAT_NDHWC = 27,
    FORMAT_FRACTAL_NZ = 29,
    FORMAT_NCDHW = 30,
    FORMAT_RESERVED = 40,
    FORMAT_NCL = 47,
    FORMAT_FRACTAL_NZ_C0_16 = 50,
    FORMAT_FRACTAL_NZ_C0_32 = 51,
    FORMAT_MAX = 255,
};

inline int32_t GetPrimaryFormat(int32_t format)
{
    return format & 0xFF;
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

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

#endif
