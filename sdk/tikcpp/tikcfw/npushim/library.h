// The high-level library: mathematics, activations, quantization, reductions along an axis, and changes of shape.
#pragma once

#include <kernel_tiling/kernel_tiling.h>
#include <npushim/kit/library_types.h>
#include <npushim/rearrange.h>
#include <npushim/reduce.h>

// Declares a function with and without the temporary buffer, which stands between two lists of parameters.
#define NPUSHIM_LIBRARY(name, types, before, after, ...) \
    template <NPUSHIM_LIST types> \
    void name(NPUSHIM_LIST before, shim_::Scratch, NPUSHIM_LIST after) { __VA_ARGS__; } \
    template <NPUSHIM_LIST types> \
    void name(NPUSHIM_LIST before, NPUSHIM_LIST after) { __VA_ARGS__; }

namespace npushim::device {

// How many elements a function works on. If it is not given, all of its source.
struct Count {
    int64_t given = -1;

    Count() {}
    template <class T, std::enable_if_t<std::is_integral_v<T>, bool> = true>
    Count(T count) : given(uint32_t(count)) {}
    template <class T>
    int64_t Of(Local<T> source) const { return given < 0 ? source.GetSize() : given; }
};

}  // namespace npushim::device

namespace AscendC {

#define NPUSHIM_PAIR shim_::Local<T> to, shim_::Local<T> from
#define NPUSHIM_ELEMENTWISE(name, instruction, scalar) \
    NPUSHIM_LIBRARY(name, (class T, bool = false, bool = false), (NPUSHIM_PAIR), (shim_::Count count = {}), \
                    shim_::Vector(instruction, {to, from}, shim_::First(count.Of(from)), shim_::Scalar(scalar)))
#define NPUSHIM_MATH(name) NPUSHIM_ELEMENTWISE(name, #name, 0)
#define NPUSHIM_OF_TWO(name) \
    NPUSHIM_LIBRARY(name, (class T, bool = false), (NPUSHIM_PAIR, shim_::Local<T> other), (shim_::Count count = {}), \
                    shim_::Vector(#name, {to, from, other}, shim_::First(count.Of(from))))
NPUSHIM_MATH(Sin)
NPUSHIM_MATH(Cos)
NPUSHIM_MATH(Tan)
NPUSHIM_MATH(Asin)
NPUSHIM_MATH(Acos)
NPUSHIM_MATH(Atan)
NPUSHIM_MATH(Sinh)
NPUSHIM_MATH(Cosh)
NPUSHIM_MATH(Tanh)
NPUSHIM_MATH(Asinh)
NPUSHIM_MATH(Acosh)
NPUSHIM_MATH(Atanh)
NPUSHIM_MATH(Erf)
NPUSHIM_MATH(Erfc)
NPUSHIM_MATH(Lgamma)
NPUSHIM_MATH(Digamma)
NPUSHIM_MATH(Floor)
NPUSHIM_MATH(Ceil)
NPUSHIM_MATH(Trunc)
NPUSHIM_MATH(Round)
NPUSHIM_MATH(Frac) NPUSHIM_MATH(Sign) NPUSHIM_MATH(Log2) NPUSHIM_MATH(Log10) NPUSHIM_MATH(Sigmoid) NPUSHIM_MATH(Gelu)
NPUSHIM_MATH(FasterGeluV2)
NPUSHIM_ELEMENTWISE(Log, "Ln", 0)
NPUSHIM_ELEMENTWISE(Silu, "Swish", 1.0)
NPUSHIM_ELEMENTWISE(FasterGelu, "Swish", 1.702)
NPUSHIM_OF_TWO(Fmod) NPUSHIM_OF_TWO(Power) NPUSHIM_OF_TWO(Xor) NPUSHIM_OF_TWO(GeGLU) NPUSHIM_OF_TWO(ReGlu)
#undef NPUSHIM_OF_TWO
#undef NPUSHIM_MATH
#undef NPUSHIM_ELEMENTWISE

NPUSHIM_LIBRARY(Exp, (class T, uint8_t, bool = false), (NPUSHIM_PAIR), (shim_::Count count),
                Exp(to, from, count.Of(from)))
NPUSHIM_LIBRARY(Power, (class T, bool = false), (NPUSHIM_PAIR, const shim_::Same<T> &exponent),
                (shim_::Count count = {}),
                shim_::Vector("Power", {to, from}, shim_::First(count.Of(from)), shim_::Scalar(exponent)))
NPUSHIM_LIBRARY(Power, (class T, bool = false), (shim_::Local<T> to, const shim_::Same<T> &base, shim_::Local<T> from),
                (shim_::Count count = {}),
                shim_::Vector("Power.exponents", {to, from}, shim_::First(count.Of(from)), shim_::Scalar(base)))
NPUSHIM_LIBRARY(ClampMin, (class T, bool = false), (NPUSHIM_PAIR), (shim_::Same<T> least, uint32_t count),
                shim_::Vector("ClampMin", {to, from}, shim_::First(count), shim_::Scalar(least)))
NPUSHIM_LIBRARY(ClampMax, (class T, bool = false), (NPUSHIM_PAIR), (shim_::Same<T> most, uint32_t count),
                shim_::Vector("ClampMax", {to, from}, shim_::First(count), shim_::Scalar(most)))
NPUSHIM_LIBRARY(SwiGLU, (class T, bool = false), (NPUSHIM_PAIR, shim_::Local<T> gate, float beta),
                (shim_::Count count = {}),
                shim_::Vector("SwiGLU", {to, from, gate}, shim_::First(count.Of(from)), shim_::Scalar(beta)))
template <class T, bool = false>
void Swish(NPUSHIM_PAIR, uint32_t count, shim_::Same<T> beta)
{
    shim_::Vector("Swish", {to, from}, shim_::First(count), shim_::Scalar(beta));
}
template <class T, class U, bool = false>
void Axpy(shim_::Local<T> to, shim_::Local<U> from, shim_::Same<U> scale, shim_::Scratch, uint32_t count)
{
    Axpy(to, from, scale, count);
}

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = {};
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};
struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
using MeanParams = SumParams;
struct TopKInfo {
    int32_t outter = 1, inner = 0, n = 0;
};
namespace Pattern::Reduce {
using AR = std::false_type;
using RA = std::true_type;
}  // namespace Pattern::Reduce

NPUSHIM_LIBRARY(CumSum, (class T, const CumSumConfig &config = defaultCumSumConfig),
                (shim_::Local<T> to, shim_::Local<T> last, shim_::Local<T> from), (const CumSumInfo &it),
                shim_::Issue("CumSum", {to, from, config.outputLastRow ? last.operand_ : shim_::kNoTensor},
                             {it.outter, it.inner, config.isLastAxis}))
NPUSHIM_LIBRARY(Sum, (class T, int32_t = -1, bool = false, bool = false), (NPUSHIM_PAIR), (const SumParams &it),
                shim_::Issue("Sum", {to, from}, {it.outter, it.inner, it.n}))
NPUSHIM_LIBRARY(Mean, (class T, class = T, bool = false, bool = false, int32_t = -1), (NPUSHIM_PAIR),
                (const MeanParams &it), shim_::Issue("Mean", {to, from}, {it.outter, it.inner, it.n}))
NPUSHIM_LIBRARY(ReduceXorSum, (class T, bool = false), (NPUSHIM_PAIR, shim_::Local<T> other), (uint32_t count),
                shim_::Issue("ReduceXorSum", {to, from, other}, {count}))
#define NPUSHIM_ALONG(name, instruction) \
    NPUSHIM_LIBRARY(name, (class T, class Axis, bool = false), (NPUSHIM_PAIR), \
                    (const uint32_t shape[], bool isPadded), \
                    shim_::Issue(instruction, {to, from}, \
                                 {shape[0], AlignUp(shape[1], isPadded ? 32 / sizeof(T) : 1), shape[1], Axis::value}))
NPUSHIM_ALONG(ReduceSum, "Sum") NPUSHIM_ALONG(ReduceMean, "Mean") NPUSHIM_ALONG(ReduceProd, "ReduceProd")
NPUSHIM_ALONG(ReduceMax, "ReduceMax.axis") NPUSHIM_ALONG(ReduceAny, "ReduceMax.axis")
NPUSHIM_ALONG(ReduceMin, "ReduceMin.axis") NPUSHIM_ALONG(ReduceAll, "ReduceMin.axis")
#undef NPUSHIM_ALONG
NPUSHIM_LIBRARY(TopK,
                (class T, bool hasIndices = false, bool hasFinished = false, bool = false,
                 TopKMode mode = TopKMode::TOPK_NORMAL),
                (shim_::Local<T> to, shim_::Local<int32_t> toIndices, shim_::Local<T> from,
                 shim_::Local<int32_t> indices, shim_::Local<bool> finished),
                (int32_t k, const TopkTiling &, const TopKInfo &it, bool isLargest = true),
                shim_::Issue("TopK",
                             {to, toIndices, from, hasIndices ? indices.operand_ : shim_::kNoTensor,
                              hasFinished ? finished.operand_ : shim_::kNoTensor},
                             {it.outter, it.inner, it.n, k, isLargest, mode}))

struct AscendQuantConfig {
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
    uint32_t m, n, calCount;
};
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

#define NPUSHIM_QUANT(after, ...) \
    NPUSHIM_LIBRARY(AscendQuant, (class T, bool = false, const AscendQuantConfig & = ASCEND_QUANT_DEFAULT_CFG), \
                    (shim_::Local<int8_t> to, shim_::Local<T> from), after, shim_::Issue("AscendQuant", __VA_ARGS__))
NPUSHIM_QUANT((float scale, float offset, shim_::Count count = {}), {to, from},
              {count.Of(from), 0, 0, shim_::Scalar(scale), shim_::Scalar(offset)})
NPUSHIM_QUANT((shim_::Local<T> scales, shim_::Same<T> offset, shim_::Count ofScales = {}, shim_::Count count = {}),
              {to, from, scales}, {count.Of(from), ofScales.Of(scales), 0, 0, shim_::Scalar(offset)})
NPUSHIM_QUANT((shim_::Local<T> scales, shim_::Local<T> offsets, shim_::Count ofScales = {}, shim_::Count ofOffsets = {},
               shim_::Count count = {}),
              {to, from, scales, offsets}, {count.Of(from), ofScales.Of(scales), ofOffsets.Of(offsets)})
#undef NPUSHIM_QUANT
#define NPUSHIM_DEQUANT(scale, after, ...) \
    NPUSHIM_LIBRARY(AscendDequant, (class T, class S, DeQuantMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW), \
                    (shim_::Local<T> to, shim_::Local<int32_t> from, scale), after, \
                    shim_::Issue("AscendDequant", __VA_ARGS__))
NPUSHIM_DEQUANT(shim_::Local<S> scales, (DequantParams it), {to, from, scales}, {it.m, it.n, it.calCount})
NPUSHIM_DEQUANT(shim_::Local<S> scales, (shim_::Count count = {}), {to, from, scales},
                {from.GetSize() / scales.GetSize(), scales.GetSize(), count.Of(scales)})
NPUSHIM_DEQUANT(S scale, (DequantParams it), {to, from}, {it.m, it.n, it.calCount, shim_::Scalar(scale)})
#undef NPUSHIM_DEQUANT
#define NPUSHIM_ANTIQUANT(parameters, scales, offsets, count, scale, offset) \
    NPUSHIM_LIBRARY( \
        AscendAntiQuant, (class S, class T, bool isTransposed), \
        (shim_::Local<T> to, shim_::Local<S> from, NPUSHIM_LIST parameters), \
        (uint32_t k, const AntiQuantShapeInfo &it = {}), \
        shim_::Issue("AscendAntiQuant", {to, from, scales, offsets}, \
                     {from.GetSize(), k, isTransposed, it.scaleWidth != 0 ? it.scaleHeight * it.scaleWidth : count, \
                      it.scaleWidth, shim_::Scalar(scale), shim_::Scalar(offset)}))
NPUSHIM_ANTIQUANT((shim_::Local<T> offsets, shim_::Local<T> scales), scales, offsets, scales.GetSize(), 1.0, 0.0)
NPUSHIM_ANTIQUANT((shim_::Local<T> scales), scales, shim_::kNoTensor, scales.GetSize(), 1.0, 0.0)
NPUSHIM_ANTIQUANT((shim_::Same<T> offset, shim_::Same<T> scale), shim_::kNoTensor, shim_::kNoTensor, 1, scale, offset)
NPUSHIM_ANTIQUANT((shim_::Same<T> scale), shim_::kNoTensor, shim_::kNoTensor, 1, scale, 0.0)
#undef NPUSHIM_ANTIQUANT

struct PadParams {
    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;
};
struct UnPadParams {
    uint16_t leftPad = 0, rightPad = 0;
};
struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

#define NPUSHIM_BROADCAST(name) \
    template <class T, int32_t axes, int32_t, bool = false> \
    void name(NPUSHIM_PAIR, const uint32_t toShape[], const uint32_t fromShape[], shim_::Scratch = {}) \
    { \
        static_assert(axes == 1 || axes == 2, "Atlas A2 and A3 broadcast one or two axes"); \
        const uint32_t width = fromShape[axes - 1]; \
        shim_::Issue("Broadcast", {to, from}, \
                     {axes == 1 ? 1 : toShape[0], fromShape[0] == 1 ? 0 : width, toShape[axes - 1], width != 1}); \
    }
NPUSHIM_BROADCAST(Broadcast) NPUSHIM_BROADCAST(BroadCast)
#undef NPUSHIM_BROADCAST
NPUSHIM_LIBRARY(Pad, (class T), (NPUSHIM_PAIR, const PadParams &pad), (const PadTiling &it),
                shim_::Issue("Pad", {to, from},
                             {it.srcHeight, it.srcWidth, it.srcOriWidth, AlignUp(it.srcWidth, 32 / sizeof(T)),
                              pad.leftPad, pad.rightPad, shim_::BitsOf(T(pad.padValue))}))
NPUSHIM_LIBRARY(UnPad, (class T), (NPUSHIM_PAIR, const UnPadParams &pad), (const UnPadTiling &it),
                shim_::Issue("Pad", {to, from},
                             {it.srcHeight, it.srcWidth, it.srcWidth - pad.rightPad, it.srcWidth - pad.rightPad}))
NPUSHIM_LIBRARY(DropOut, (class T, bool = false, uint32_t mode = 0), (NPUSHIM_PAIR, shim_::Local<uint8_t> mask),
                (float kept, const DropOutShapeInfo &it),
                shim_::Issue("DropOut", {to, from, mask},
                             {it.firstAxis, it.srcLastAxis, it.maskLastAxis, mode, shim_::Scalar(kept)}))
#define NPUSHIM_SELECT(name, first, second, isFirst) \
    template <class T, class U, bool = true> \
    void name(shim_::Local<T> to, first, second, shim_::Local<U> mask, shim_::Scratch, \
              const SelectWithBytesMaskShapeInfo &it) \
    { \
        shim_::Issue("Select.bytes", {to, from, mask}, \
                     {it.firstAxis, it.srcLastAxis, it.maskLastAxis, isFirst, shim_::BitsOf(value)}); \
    }
NPUSHIM_SELECT(Select, shim_::Local<T> from, shim_::Same<T> value, false)
NPUSHIM_SELECT(Select, shim_::Same<T> value, shim_::Local<T> from, true)
NPUSHIM_SELECT(SelectWithBytesMask, shim_::Local<T> from, shim_::Same<T> value, false)
NPUSHIM_SELECT(SelectWithBytesMask, shim_::Same<T> value, shim_::Local<T> from, true)
#undef NPUSHIM_SELECT

// After a block's length, the tiling has B, N, the length of a head and S; or a matrix's height and width.
NPUSHIM_LIBRARY(Transpose, (class T), (NPUSHIM_PAIR), (TransposeType type, const ConfusionTransposeTiling &it),
    const uint32_t b = it.param1, n = it.param2, h = it.param3, s = it.param4;
    if (type == TransposeType::TRANSPOSE_NZ2ND_0213) {
        shim_::Issue("Transpose.axes", {to, from}, {b, n * s * h, s, 16, n, s * h, h / 16, 16 * s, 16, 1});
    } else if (type == TransposeType::TRANSPOSE_NZ2NZ_0213) {
        shim_::Issue("Transpose.axes", {to, from}, {b, n * s * h, s, 16, h / 16, 16 * s, n, s * h, 16, 1});
    } else {
        shim_::Issue("Transpose", {to, from}, {1, b, n});
    })

}  // namespace AscendC
