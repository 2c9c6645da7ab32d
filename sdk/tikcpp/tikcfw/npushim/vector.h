// Masks, and the vector instructions that work element by element.
#pragma once

#include <npushim/copies.h>

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

struct BinaryRepeatParams {
    BinaryRepeatParams() {}
    BinaryRepeatParams(uint8_t toBlock, uint8_t firstBlock, uint8_t secondBlock, uint8_t toRepeat, uint8_t firstRepeat,
                       uint8_t secondRepeat)
        : dstBlkStride(toBlock),
          src0BlkStride(firstBlock),
          src1BlkStride(secondBlock),
          dstRepStride(toRepeat),
          src0RepStride(firstRepeat),
          src1RepStride(secondRepeat)
    {
    }
    uint32_t blockNumber = 8;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, dstRepStride = 8, src0RepStride = 8,
            src1RepStride = 8;
};

struct UnaryRepeatParams {
    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t toBlock, uint16_t fromBlock, uint8_t toRepeat, uint8_t fromRepeat, bool isHigh = false)
        : dstBlkStride(toBlock),
          srcBlkStride(fromBlock),
          dstRepStride(toRepeat),
          srcRepStride(fromRepeat),
          halfBlock(isHigh)
    {
    }
    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    bool halfBlock = false;
};

struct VdeqInfo {
    VdeqInfo() {}
    VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[])
    {
        for (int at = 0; at < VDEQ_TENSOR_SIZE; at++)
            vdeqScale[at] = scales[at], vdeqOffset[at] = offsets[at], vdeqSignMode[at] = signs[at];
    }
    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace npushim::device {

// Which elements an instruction works on: the mask's form and words, and the repeats.
struct Lanes {
    int64_t form, low, high, repeats;
};

// A number of elements, or an array with a bit for each.
struct Mask {
    int64_t form, low, high;

    template <class T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, bool> = true>
    Mask(T count) : form(1), low(count), high(0) {}
    Mask(const uint64_t *bits) : form(2), low(bits[0]), high(bits[1]) {}
    Lanes Repeated(bool isSet, int64_t repeats) const { return {isSet ? form : 3, low, high, repeats}; }
};

inline Lanes First(int64_t count) { return {0, count, 0, 0}; }

// The block stride and the repeat stride of each tensor.
struct Strides {
    int64_t of[8] = {};

    Strides() {}
    Strides(int64_t toBlock, int64_t toRepeat, int64_t fromBlock = 0, int64_t fromRepeat = 0)
        : of{toBlock, toRepeat, fromBlock, fromRepeat, toBlock, toRepeat} {}
    Strides(const AscendC::UnaryRepeatParams &it)
        : Strides(it.dstBlkStride, it.dstRepStride, it.srcBlkStride, it.srcRepStride)
    {
    }
    Strides(const AscendC::BinaryRepeatParams &it)
        : of{it.dstBlkStride, it.dstRepStride, it.src0BlkStride, it.src0RepStride, it.src1BlkStride, it.src1RepStride,
             it.dstBlkStride, it.dstRepStride} {}
};

NPUSHIM_UNCHECKED inline void Vector(const char *name, Tensors tensors, Lanes lanes, Number own = 0, Number more = 0,
                                     const Strides &it = {})
{
    Issue(name, tensors,
          {lanes.form, lanes.low, lanes.high, lanes.repeats, own, more, it.of[0], it.of[1], it.of[2], it.of[3],
           it.of[4], it.of[5], it.of[6], it.of[7]});
}

inline uint64_t DequantWord(float scale, int16_t offset, bool isSigned)
{
    return uint32_t(BitsOf(scale)) | uint64_t(offset & 0x1ff) << 37 | uint64_t(isSigned) << 46;
}

}  // namespace npushim::device

namespace AscendC {

inline void SetMaskCount() { shim_::Issue("SetMaskMode", {}, {1}); }
inline void SetMaskNorm() { shim_::Issue("SetMaskMode"); }
template <class T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) { shim_::Issue("SetVectorMask", {}, {2, low, high, 16}); }
template <class T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(int32_t count) { shim_::Issue("SetVectorMask", {}, {1, count, 0, 16}); }
inline void ResetMask() { SetVectorMask<half>(FULL_MASK, FULL_MASK); }
inline void InitSocState() { SetAtomicNone(), SetMaskNorm(), ResetMask(); }

struct AscendCUtils {
    template <class T, bool = true>
    static void SetMask(uint64_t high, uint64_t low) { SetVectorMask<T>(high, low); }
    template <class T, bool = true>
    static void SetMask(int32_t count) { SetVectorMask<T>(count); }
    template <class T>
    static void SetMaskCount() { AscendC::SetMaskCount(); }
    template <class T>
    static void SetMaskNorm() { AscendC::SetMaskNorm(); }
    static void SetOverflow(bool givesInfinity) { shim_::Issue("SetOverflow", {}, {givesInfinity}); }
    static void ResetMask() { AscendC::ResetMask(); }
    static constexpr int32_t GetC0Count(int32_t bytes) { return ONE_BLK_SIZE / bytes; }
    static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
};

#define NPUSHIM_LIST(...) __VA_ARGS__
// Declares the form with a count and the form with a mask. `types` and `parameters` are those that come first, and
// `own` are the instruction's own two numbers.
#define NPUSHIM_VECTOR(name, instruction, Params, types, parameters, tensors, own) \
    template <NPUSHIM_LIST types, bool = true> \
    void name(NPUSHIM_LIST parameters, int32_t count) \
    { \
        shim_::Vector(instruction, {NPUSHIM_LIST tensors}, shim_::First(count), NPUSHIM_LIST own); \
    } \
    template <NPUSHIM_LIST types, bool setsMask = true> \
    void name(NPUSHIM_LIST parameters, shim_::Mask mask, uint8_t repeats, const Params &strides) \
    { \
        shim_::Vector(instruction, {NPUSHIM_LIST tensors}, mask.Repeated(setsMask, repeats), NPUSHIM_LIST own, \
                      strides); \
    }
#define NPUSHIM_UNARY(name) \
    NPUSHIM_VECTOR(name, #name, UnaryRepeatParams, (class T), (shim_::Local<T> to, shim_::Local<T> from), (to, from), \
                   (0, 0))
#define NPUSHIM_WITH_SCALAR(name) \
    NPUSHIM_VECTOR(name, #name, UnaryRepeatParams, (class T), \
                   (shim_::Local<T> to, shim_::Local<T> from, const shim_::Same<T> &scalar), (to, from), \
                   (shim_::Scalar(scalar), 0))
#define NPUSHIM_BINARY(name, instruction, ...) \
    NPUSHIM_VECTOR(name, instruction, BinaryRepeatParams, (class T), \
                   (shim_::Local<T> to, shim_::Local<T> a, shim_::Local<T> b), (to, a, b __VA_OPT__(, ) __VA_ARGS__), \
                   (0, 0))
#define NPUSHIM_CONVERTING(name, instruction, ...) \
    NPUSHIM_VECTOR(name, instruction, BinaryRepeatParams, (class T, class U), \
                   (shim_::Local<T> to, shim_::Local<U> a, shim_::Local<U> b), (to, a, b __VA_OPT__(, ) __VA_ARGS__), \
                   (0, 0))

NPUSHIM_UNARY(Abs) NPUSHIM_UNARY(Exp) NPUSHIM_UNARY(Ln) NPUSHIM_UNARY(Not) NPUSHIM_UNARY(Reciprocal) NPUSHIM_UNARY(Relu)
NPUSHIM_UNARY(Rsqrt) NPUSHIM_UNARY(Sqrt)
NPUSHIM_WITH_SCALAR(Adds) NPUSHIM_WITH_SCALAR(Muls) NPUSHIM_WITH_SCALAR(Maxs) NPUSHIM_WITH_SCALAR(Mins)
NPUSHIM_WITH_SCALAR(LeakyRelu) NPUSHIM_WITH_SCALAR(ShiftLeft) NPUSHIM_WITH_SCALAR(ShiftRight)
NPUSHIM_BINARY(Add, "Add") NPUSHIM_BINARY(Sub, "Sub") NPUSHIM_BINARY(Mul, "Mul") NPUSHIM_BINARY(Div, "Div")
NPUSHIM_BINARY(Max, "Max") NPUSHIM_BINARY(Min, "Min") NPUSHIM_BINARY(And, "And") NPUSHIM_BINARY(Or, "Or")
NPUSHIM_BINARY(AddRelu, "AddRelu") NPUSHIM_BINARY(SubRelu, "SubRelu") NPUSHIM_BINARY(FusedMulAdd, "FusedMulAdd", to)
NPUSHIM_BINARY(MulAddRelu, "MulAddRelu", to) NPUSHIM_BINARY(FusedMulAddRelu, "MulAddRelu", to)
NPUSHIM_CONVERTING(MulAddDst, "MulAddDst", to)
NPUSHIM_CONVERTING(MulCast, "MulCast")
NPUSHIM_CONVERTING(AddDeqRelu, "AddDeqRelu")
NPUSHIM_CONVERTING(AddReluCast, "AddRelu") NPUSHIM_CONVERTING(SubReluCast, "SubRelu")
NPUSHIM_VECTOR(Axpy, "Axpy", UnaryRepeatParams, (class T, class U),
               (shim_::Local<T> to, shim_::Local<U> from, const shim_::Same<U> &scale), (to, from, to),
               (shim_::Scalar(scale), 0))
NPUSHIM_VECTOR(Cast, "Cast", UnaryRepeatParams, (class T, class U),
               (shim_::Local<T> to, shim_::Local<U> from, RoundMode mode), (to, from), (mode, 0))
NPUSHIM_VECTOR(Compare, "Compare", BinaryRepeatParams, (class T, class U),
               (shim_::Local<U> bits, shim_::Local<T> a, shim_::Local<T> b, CMPMODE mode), (bits, a, b), (mode, 0))
#define NPUSHIM_COMPARING(name) \
    NPUSHIM_VECTOR(name, "Compare", UnaryRepeatParams, (class T, class U), \
                   (shim_::Local<U> bits, shim_::Local<T> a, shim_::Same<T> b, CMPMODE mode), (bits, a), \
                   (mode, shim_::Scalar(b)))
NPUSHIM_COMPARING(CompareScalar) NPUSHIM_COMPARING(Compares)
NPUSHIM_VECTOR(Select, "Select", BinaryRepeatParams, (class T, class U),
               (shim_::Local<T> to, shim_::Local<U> bits, shim_::Local<T> a, shim_::Local<T> b, SELMODE mode),
               (to, a, b, bits), (mode, 0))
NPUSHIM_VECTOR(Select, "Select", BinaryRepeatParams, (class T, class U),
               (shim_::Local<T> to, shim_::Local<U> bits, shim_::Local<T> a, shim_::Same<T> b, SELMODE mode),
               (to, a, shim_::kNoTensor, bits), (mode, shim_::BitsOf(b)))
#undef NPUSHIM_COMPARING
#undef NPUSHIM_CONVERTING
#undef NPUSHIM_BINARY
#undef NPUSHIM_WITH_SCALAR
#undef NPUSHIM_UNARY
#undef NPUSHIM_VECTOR

template <class T, bool setsMask = true>
void ShiftRight(shim_::Local<T> to, shim_::Local<T> from, const shim_::Same<T> &bits, shim_::Mask mask, uint8_t repeats,
                const UnaryRepeatParams &strides, bool rounds)
{
    shim_::Vector("ShiftRight", {to, from}, mask.Repeated(setsMask, repeats), bits, rounds && std::is_signed_v<T>,
                  strides);
}

template <class T>
void Duplicate(shim_::Local<T> to, const shim_::Same<T> &value, int32_t count)
{
    shim_::Vector("Duplicate", {to}, shim_::First(count), shim_::BitsOf(value));
}
template <class T, bool setsMask = true>
void Duplicate(shim_::Local<T> to, const shim_::Same<T> &value, shim_::Mask mask, uint8_t repeats, uint16_t blockStride,
               uint8_t repeatStride)
{
    shim_::Vector("Duplicate", {to}, mask.Repeated(setsMask, repeats), shim_::BitsOf(value), 0,
                  {blockStride, repeatStride});
}

// These use the core's register of comparison bits.
template <class T, bool setsMask = true>
void Compare(shim_::Local<T> a, shim_::Local<T> b, CMPMODE mode, shim_::Mask mask, const BinaryRepeatParams &strides)
{
    shim_::Vector("Compare", {shim_::kNoTensor, a, b}, mask.Repeated(setsMask, 1), mode, 0, strides);
}
template <class T, SELMODE mode>
void Select(shim_::Local<T> to, shim_::Local<T> a, shim_::Local<T> b, uint8_t repeats,
            const BinaryRepeatParams &strides)
{
    shim_::Vector("Select", {to, a, b}, {3, 0, 0, repeats}, mode, 0, strides);
}
template <class T, class U>
void Select(shim_::Local<T> to, shim_::Local<U> bits, shim_::Local<T> a, uint8_t repeats,
            const BinaryRepeatParams &strides)
{
    shim_::Vector("Select", {to, a, shim_::kNoTensor, bits}, {3, 0, 0, repeats}, SELMODE::VSEL_TENSOR_SCALAR_MODE, -1,
                  strides);
}
template <class T>
void GetCmpMask(shim_::Local<T> to) { shim_::Issue("GetCmpMask", {to}); }
template <class T>
void SetCmpMask(shim_::Local<T> from) { shim_::Issue("SetCmpMask", {from}); }

inline void SetDeqScale(float scale, int16_t offset, bool isSigned)
{
    shim_::Issue("SetDeqScale", {}, {shim_::DequantWord(scale, offset, isSigned)});
}
inline void SetDeqScale(half scale) { SetDeqScale(scale, 0, false); }
template <class T>
void SetDeqScale(shim_::Local<T> table, const VdeqInfo &it)
{
    for (int at = 0; at < VDEQ_TENSOR_SIZE; at++)
        table.SetValue(at, shim_::DequantWord(it.vdeqScale[at], it.vdeqOffset[at], it.vdeqSignMode[at]));
    shim_::Issue("SetDeqScale", {}, {table.operand_.address});
}
#define NPUSHIM_DEQUANTIZING(name) \
    template <class T, class U, bool hasTable = true, bool isHigh = true> \
    void name(shim_::Local<T> to, shim_::Local<U> from, uint32_t count) \
    { \
        shim_::Vector("CastDeq", {to, from}, shim_::First(count), hasTable, isHigh); \
    } \
    template <class T, class U, bool setsMask = true, bool hasTable = true, bool isHigh = true> \
    void name(shim_::Local<T> to, shim_::Local<U> from, shim_::Mask mask, uint8_t repeats, \
              const UnaryRepeatParams &strides) \
    { \
        shim_::Vector("CastDeq", {to, from}, mask.Repeated(setsMask, repeats), hasTable, isHigh, strides); \
    }
NPUSHIM_DEQUANTIZING(CastDeq) NPUSHIM_DEQUANTIZING(CastDequant)
#undef NPUSHIM_DEQUANTIZING

}  // namespace AscendC
