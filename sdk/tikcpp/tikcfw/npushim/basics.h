// The API's constants, enums and helpers for types.
#pragma once

#include <algorithm>
#include <cassert>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

#define ASCENDC_MODULE_OPERATOR_H

// bisheng compiles a source that uses these once for each kind of core.
#ifdef __DAV_C220_CUBE__
#define g_coreType npushim_cube_core
#else
#define g_coreType npushim_vector_core
#endif
constexpr int32_t npushim_cube_core = 1, npushim_vector_core = 2;
#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_AIV_SCALAR (g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC_SCALAR (g_coreType == ::AscendC::AIC)

// bisheng finds the type by its name.
enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
};
#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert(type >= 0)
#define PRELOAD(length)
#define ENABLE_PRINTF()
#define ENABLE_PRINTF_DUMP_SIZE()

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// A card reads this from a variable that a kernel may define.
struct OpSystemRunCfg {
    uint64_t l2Cacheoffset;
};

// Two share a byte in a tensor.
struct int4b_t {
    int8_t storage;

    int4b_t() = default;
    constexpr int4b_t(int value) : storage(value & 15) {}
    constexpr operator int() const { return (storage ^ 8) - 8; }
};

namespace AscendC {

// Programs say `using namespace AscendC`, so it has no name that one of theirs may have.
namespace shim_ = npushim::device;
using ::int4b_t;
// Libraries for several chips name it, though only the Ascend 950 has it.
struct fp8_e8m0_t;

using ::npushim_cube_core, ::npushim_vector_core;
constexpr int32_t MIX = 0, AIC = npushim_cube_core, AIV = npushim_vector_core;
constexpr uint8_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8,
                  HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t MAX_REPEAT_TIMES = 255, PAD_SIZE = 4, MRG_SORT_ELEMENT_LEN = 4, NCHW_CONV_ADDR_LIST_SIZE = 16,
                  K_MAX_DIM = 8;
constexpr uint16_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_C0_SIZE = 32, BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256, K_MAX_SHAPE_DIM = 8,
                  ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B32_DATA_NUM_PER_BLOCK = 8,
                  B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64, B16_DATA_NUM_PER_REPEAT = 128, ONE_REPEAT_FLOAT_SIZE = 64,
                  ONE_REPEAT_HALF_SIZE = 128;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8, ONE_BLK_HALF_NUM = 16, BYTE_PER_FRACTAL = 512, C0_NUM_PER_FRACTAL = 16,
                  VDEQ_TENSOR_SIZE = 16;
constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;
constexpr uint32_t TOTAL_UB_SIZE = 192 << 10, TOTAL_VEC_LOCAL_SIZE = 184 << 10, TOTAL_L1_SIZE = (512 << 10) - 128;
constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10, TOTAL_L0C_SIZE = 128 << 10,
                   RESERVED_WORKSPACE = 16 << 20;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint64_t FULL_MASK = ~0ull, MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};

enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    MAX = 16,
};
using QuePosition = TPosition;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };
enum class RoundMode : uint8_t { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
enum class CacheMode : uint8_t { CACHE_MODE_NORMAL, CACHE_MODE_DISABLE = 4, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT };
enum class CacheRwMode { READ = 1, WRITE, RW };
using TEventID = int8_t;

namespace Std {
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::add_rvalue_reference, std::add_rvalue_reference_t, std::add_volatile;
using std::add_volatile_t, std::bool_constant, std::conditional, std::conditional_t, std::decay, std::decay_t,
    std::declval;
using std::enable_if, std::enable_if_t, std::false_type, std::forward, std::get, std::index_sequence,
    std::integral_constant;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v,
    std::is_convertible;
using std::is_convertible_v, std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v,
    std::is_reference;
using std::is_reference_v, std::is_same, std::is_same_v, std::is_void, std::is_void_v, std::make_index_sequence,
    std::make_tuple;
using std::move, std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_pointer;
using std::remove_pointer_t, std::remove_reference, std::remove_reference_t, std::remove_volatile,
    std::remove_volatile_t;
using std::tie, std::true_type, std::tuple, std::tuple_element, std::tuple_size, std::tuple_size_v;

template <class T, class U>
using IsSame = std::is_same<T, U>;
template <class T, class... Others>
constexpr bool is_one_of_v = (std::is_same_v<T, Others> || ...);
template <class T>
constexpr bool is_floating_point_v = is_one_of_v<std::remove_cv_t<T>, half, float, double, long double>;
template <class T>
struct is_floating_point : std::bool_constant<is_floating_point_v<T>> {};
template <class T, class U>
constexpr T min(T a, U b) { return b < a ? T(b) : a; }
template <class T, class U>
constexpr T max(T a, U b) { return a < b ? T(b) : a; }
}  // namespace Std

template <class T>
struct SizeOfBits : std::integral_constant<int, std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T)> {};
template <class T>
using PrimT = T;
template <class T, class U>
using IsSameType = std::is_same<T, U>;
template <bool condition, class T, class U>
using Conditional = std::conditional<condition, T, U>;
template <class T, class... Others>
constexpr bool SupportType() { return Std::is_one_of_v<T, Others...>; }

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
constexpr int32_t Ceil(int32_t a, int32_t b) { return CeilDivision(a, b); }
constexpr int32_t CeilAlign(int32_t a, int32_t b) { return CeilDivision(a, b) * b; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }

}  // namespace AscendC

namespace npushim::device {

// A parameter of this type takes no part in deducing T.
template <class T>
using Same = typename std::enable_if<true, T>::type;

template <class T>
constexpr bool kIsFloat = AscendC::Std::is_one_of_v<std::remove_cv_t<T>, half, bfloat16_t, float, double>;
template <class T>
constexpr int kBits = AscendC::SizeOfBits<T>::value;

// The simulator's number for an element type. A struct counts as bytes.
template <class T>
constexpr uint8_t ElementCode()
{
    constexpr uint8_t width = sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : sizeof(T) == 8 ? 3 : 0;
    if (std::is_same_v<T, int4b_t>) return 19;
    if (kIsFloat<T>) return std::is_same_v<std::remove_cv_t<T>, half> ? 9 : 9 + width;
    return std::is_signed_v<T> ? width : 5 + width;
}

template <class T>
constexpr int64_t Bytes(int64_t count) { return count * kBits<T> / 8; }

template <class T>
int64_t BitsOf(const T &value)
{
    int64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
    return bits;
}

template <class T>
T FromBits(int64_t bits)
{
    T value;
    __builtin_memcpy(static_cast<void *>(&value), &bits, sizeof value);
    return value;
}

// A value that an instruction computes with.
template <class T>
int64_t Scalar(const T &value)
{
    if constexpr (kIsFloat<T>) return BitsOf(static_cast<double>(value));
    else return value;
}

}  // namespace npushim::device
