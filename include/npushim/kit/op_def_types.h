// The choices and values that an operator's definition is written with.
#ifndef NPUSHIM_KIT_OP_DEF_TYPES_H
#define NPUSHIM_KIT_OP_DEF_TYPES_H

#include <cstdint>
#include <type_traits>

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT, MAX };
enum class DependScope : uint32_t { ALL, TILING, INVALID_SCOPE };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };
enum class CommentSection : uint32_t {
    CATEGORY,
    BRIEF,
    CONSTRAINTS,
    RESTRICTIONS,
    SEE,
    THIRDPARTYFWKCOMPAT,
    SECTION_MAX
};
enum class AttrDataType {
    ATTR_DT_BOOL, ATTR_DT_FLOAT, ATTR_DT_INT, ATTR_DT_STR, ATTR_DT_LIST_BOOL, ATTR_DT_LIST_FLOAT, ATTR_DT_LIST_INT,
    ATTR_DT_LIST_LIST_INT, ATTR_DT_MAX,
};
enum class ScalarType : uint32_t {
    UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16, INVALID_DTYPE = UINT32_MAX,
};

union ScalarNum {
    uint64_t value_u64;
    int64_t value_i64;
    float value_f32;
};

// Both floating-point types keep their number in value_f32.
struct ScalarVar {
    ScalarVar() = default;
    template <class Number> ScalarVar(ScalarType type, Number number) : scalar_type(type)
    {
        if (type == ScalarType::FLOAT32 || type == ScalarType::FLOAT16)
            scalar_num.value_f32 = static_cast<float>(number);
        else if (std::is_unsigned<Number>::value) scalar_num.value_u64 = static_cast<uint64_t>(number);
        else scalar_num.value_i64 = static_cast<int64_t>(number);
    }
    bool operator==(const ScalarVar &other) const
    {
        return scalar_type == other.scalar_type && scalar_num.value_u64 == other.scalar_num.value_u64;
    }

    ScalarType scalar_type = ScalarType::INVALID_DTYPE;
    ScalarNum scalar_num = {0};
};

}  // namespace ops

#endif
