// The high-level library: softmax, and the normalizations.
#pragma once

#include <npushim/library.h>

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0, oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;
struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};
struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375;
};

}  // namespace AscendC

namespace npushim::device {

// The shape is the one given, or else the source's own, or else the tiling's.
template <bool isFractal, class T, class Tiling>
Results Softmax(const char *name, Tensors tensors, Local<T> from, const Tiling &tiling, AscendC::SoftMaxShapeInfo shape,
                const AscendC::SoftmaxConfig &config = {}, Number a = 0, Number b = 0, Number c = 0, Number d = 0)
{
    static_assert(!isFractal, "npushim lacks the softmax of a matrix in the NZ format");
    const AscendC::ShapeInfo own = from.GetShapeInfo();
    if (shape.srcK == 0 && own.shapeDim > 0) {
        const uint32_t k = own.shape[own.shapeDim - 1], m = GetShapeSize(own) / k;
        shape = {m, k, m, own.originalShapeDim > 0 ? own.originalShape[own.originalShapeDim - 1] : k};
    }
    if (shape.srcK == 0) shape = {tiling.srcM, tiling.srcK, tiling.srcM, tiling.srcK};
    const uint32_t used = config.oriSrcK != 0 ? config.oriSrcK : shape.oriSrcK != 0 ? shape.oriSrcK : shape.srcK;
    return Issue(name, tensors,
                 {shape.oriSrcM != 0 ? shape.oriSrcM : shape.srcM, shape.srcK, used, config.mode, a, b, c, d});
}

}  // namespace npushim::device

namespace AscendC {

#define NPUSHIM_CONFIGURED \
    bool = false, bool = false, bool isFractal = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, class U
#define NPUSHIM_SHAPED const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define NPUSHIM_STATISTICS shim_::Local<U> sums, shim_::Local<U> maxima, shim_::Local<T> from
#define NPUSHIM_EARLIER shim_::Local<T> factors, shim_::Local<U> oldSums, shim_::Local<U> oldMaxima

NPUSHIM_LIBRARY(SoftMax, (class T, NPUSHIM_CONFIGURED), (shim_::Local<T> to, NPUSHIM_STATISTICS), (NPUSHIM_SHAPED),
                shim_::Softmax<isFractal>("SoftMax", {to, from, sums, maxima}, from, tiling, shape, config))
NPUSHIM_LIBRARY(SoftMax, (class T, bool = false, bool = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG),
                (NPUSHIM_PAIR), (NPUSHIM_SHAPED),
                shim_::Softmax<false>("SoftMax", {to, from}, from, tiling, shape, config))
NPUSHIM_LIBRARY(SimpleSoftMax, (class T, NPUSHIM_CONFIGURED), (shim_::Local<T> to, NPUSHIM_STATISTICS),
                (NPUSHIM_SHAPED),
                shim_::Softmax<isFractal>("SimpleSoftMax", {to, from, sums, maxima}, from, tiling, shape, config))
NPUSHIM_LIBRARY(LogSoftMax, (class T, bool = false, bool isFractal = false, class U),
                (shim_::Local<T> to, NPUSHIM_STATISTICS),
                (const LogSoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}),
                shim_::Softmax<isFractal>("LogSoftMax", {to, from, sums, maxima}, from, tiling, shape))
NPUSHIM_LIBRARY(SoftmaxFlash, (class T, bool = false, bool = false, class U),
                (shim_::Local<T> to, NPUSHIM_STATISTICS, NPUSHIM_EARLIER),
                (const SoftMaxTiling &tiling, bool updates = false, const SoftMaxShapeInfo &shape = {}),
                shim_::Softmax<false>("SoftmaxFlash", {to, from, sums, maxima, factors, oldSums, oldMaxima}, from,
                                      tiling, shape, {}, updates))
NPUSHIM_LIBRARY(SoftmaxFlashV2, (class T, bool updates = false, NPUSHIM_CONFIGURED),
                (shim_::Local<T> to, NPUSHIM_STATISTICS, NPUSHIM_EARLIER), (NPUSHIM_SHAPED),
                shim_::Softmax<isFractal>("SoftmaxFlashV2", {to, from, sums, maxima, factors, oldSums, oldMaxima}, from,
                                          tiling, shape, config, updates))
NPUSHIM_LIBRARY(SoftmaxFlashV2, (class T, bool updates = false, NPUSHIM_CONFIGURED),
                (shim_::Local<T> to, shim_::Local<U> ownMaxima, NPUSHIM_STATISTICS, NPUSHIM_EARLIER), (NPUSHIM_SHAPED),
                shim_::Softmax<isFractal>("SoftmaxFlashV2",
                                          {to, from, sums, maxima, factors, oldSums, oldMaxima, ownMaxima}, from,
                                          tiling, shape, config, updates))
NPUSHIM_LIBRARY(SoftmaxFlashV3,
                (class T, class U, bool updates = false, bool = false, bool = false, bool isFractal = false,
                 const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG),
                (shim_::Local<T> to, shim_::Local<U> means, NPUSHIM_STATISTICS, shim_::Local<T> factors,
                 shim_::Local<U> oldMeans, shim_::Local<U> oldSums, shim_::Local<U> oldMaxima),
                (const SoftMaxTiling &tiling, const SoftMaxParams &it),
                shim_::Softmax<isFractal>("SoftmaxFlashV3",
                                          {to, from, sums, maxima, factors, oldSums, oldMaxima, means, oldMeans}, from,
                                          tiling, {it.srcM, it.srcK, it.oriSrcM, it.oriSrcK}, config, updates,
                                          it.loopCnt, it.splitMeanCnt, shim_::Scalar(it.alpha)))
NPUSHIM_LIBRARY(SoftmaxGrad, (class T, bool = false, bool isFractal = false),
                (shim_::Local<T> to, shim_::Local<T> gradients, shim_::Local<T> from),
                (const SoftMaxTiling &tiling, bool isFront = false, const SoftMaxShapeInfo &shape = {}),
                shim_::Softmax<isFractal>("SoftmaxGrad", {to, gradients, from}, from, tiling, shape, {}, isFront))
NPUSHIM_LIBRARY(SoftmaxGradFront, (class T, bool = false, bool isFractal = false),
                (shim_::Local<T> to, shim_::Local<T> gradients, shim_::Local<T> from), (NPUSHIM_SHAPED),
                shim_::Softmax<isFractal>("SoftmaxGrad", {to, gradients, from}, from, tiling, shape, {}, true))
#undef NPUSHIM_CONFIGURED
#undef NPUSHIM_SHAPED
#undef NPUSHIM_STATISTICS
#undef NPUSHIM_EARLIER

template <class T, class U, bool isFractal = false, uint8_t isPacked = 0>
bool AdjustSoftMaxRes(shim_::Local<T> results, shim_::Local<U> maxima, uint32_t bits, shim_::Same<T> value,
                      const SoftMaxShapeInfo &shape)
{
    const SoftmaxConfig config = {true, 0, 0, SoftmaxMode(isPacked != 0)};
    return shim_::Softmax<isFractal>("AdjustSoftMaxRes", {results, maxima}, results, SoftMaxTiling(), shape, config,
                                     bits, shim_::Scalar(value))[0];
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo &shape, uint32_t, uint32_t, uint32_t,
                                                 bool = false, bool = false, bool = false, bool = false)
{
    return {shape.srcM, shape.srcK, shape.srcM * shape.srcK};
}

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
using NormalizePara = LayerNormPara;
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};
struct WelfordUpdateConfig {
    bool isInplace = false;
};
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec;
};
inline constexpr LayerNormConfig LNCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NORM;
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

#define NPUSHIM_MOMENTS shim_::Local<T> to, shim_::Local<T> means, shim_::Local<T> variances, shim_::Local<T> from
#define NPUSHIM_AFFINE(T) shim_::Local<T> gamma, shim_::Local<T> beta
#define NPUSHIM_CHOSEN \
    config.isNoGamma ? shim_::kNoTensor : gamma.operand_, config.isNoBeta ? shim_::kNoTensor : beta.operand_
#define NPUSHIM_ROWS it.bLength * it.sLength, it.hLength, it.originalHLength

NPUSHIM_LIBRARY(LayerNorm, (class T, bool = false), (NPUSHIM_MOMENTS, NPUSHIM_AFFINE(T)),
                (shim_::Same<T> epsilon, const LayerNormTiling &it),
                shim_::Issue("LayerNorm", {to, from, gamma, beta, means, variances},
                             {NPUSHIM_ROWS, shim_::Scalar(epsilon)}))
NPUSHIM_LIBRARY(LayerNorm, (class U, class T, bool = false, const LayerNormConfig &config = LNCFG_NORM),
                (shim_::Local<T> to, shim_::Local<float> means, shim_::Local<float> scales, shim_::Local<T> from,
                 NPUSHIM_AFFINE(U), float epsilon),
                (const LayerNormPara &it, const LayerNormSeparateTiling &),
                shim_::Issue("LayerNorm", {to, from, NPUSHIM_CHOSEN, means, shim_::kNoTensor, scales},
                             {it.aLength, it.rLengthWithPadding, it.rLength, shim_::Scalar(epsilon)}))
NPUSHIM_LIBRARY(Normalize, (class U, class T, bool = false, const NormalizeConfig &config = NLCFG_NORM),
                (shim_::Local<T> to, shim_::Local<float> scales, shim_::Local<float> means,
                 shim_::Local<float> variances, shim_::Local<T> from, NPUSHIM_AFFINE(U)),
                (float epsilon, const NormalizePara &it),
                shim_::Issue("Normalize", {to, from, NPUSHIM_CHOSEN, means, variances, scales},
                             {it.aLength, it.rLengthWithPadding, it.rLength, shim_::Scalar(epsilon)}))
NPUSHIM_LIBRARY(DeepNorm, (class T, bool = false, bool = false),
                (NPUSHIM_MOMENTS, shim_::Local<T> addend, shim_::Local<T> beta, shim_::Local<T> gamma),
                (shim_::Same<T> alpha, shim_::Same<T> epsilon, const DeepNormTiling &it),
                shim_::Issue("LayerNorm", {to, from, gamma, beta, means, variances, shim_::kNoTensor, addend},
                             {NPUSHIM_ROWS, shim_::Scalar(epsilon), shim_::Scalar(alpha)}))
NPUSHIM_LIBRARY(RmsNorm, (class T, bool = false), (NPUSHIM_PAIR, shim_::Local<T> gamma),
                (shim_::Same<T> epsilon, const RmsNormTiling &it),
                shim_::Issue("RmsNorm", {to, from, gamma}, {NPUSHIM_ROWS, shim_::Scalar(epsilon)}))
NPUSHIM_LIBRARY(GroupNorm, (class T, bool = false), (NPUSHIM_MOMENTS, NPUSHIM_AFFINE(T)),
                (shim_::Same<T> epsilon, const GroupNormTiling &it),
                shim_::Issue("GroupNorm", {to, from, gamma, beta, means, variances},
                             {it.n * it.c, it.hwAlignSize, it.hw, shim_::Scalar(epsilon), it.c, it.d}))
NPUSHIM_LIBRARY(BatchNorm, (class T, bool = false, bool = false), (NPUSHIM_MOMENTS, NPUSHIM_AFFINE(T)),
                (shim_::Same<T> epsilon, const BatchNormTiling &it),
                shim_::Issue("BatchNorm", {to, from, gamma, beta, means, variances},
                             {it.originalBLength, it.meanVarSize, 0, shim_::Scalar(epsilon)}))
NPUSHIM_LIBRARY(LayerNormGrad, (class T, bool = false),
                (shim_::Local<T> to, shim_::Local<T> normalized, shim_::Local<T> gradients, shim_::Local<T> from,
                 shim_::Local<T> variances, shim_::Local<T> means, shim_::Local<T> gamma),
                (shim_::Same<T> epsilon, const LayerNormGradTiling &it, const LayerNormGradShapeInfo & = {}),
                shim_::Issue("LayerNormGrad", {to, normalized, gradients, from, variances, means, gamma},
                             {NPUSHIM_ROWS, shim_::Scalar(epsilon)}))
NPUSHIM_LIBRARY(LayerNormGradBeta, (class T, bool = false),
                (NPUSHIM_AFFINE(T), shim_::Local<T> normalized, shim_::Local<T> gradients),
                (const LayerNormGradBetaTiling &it),
                shim_::Issue("LayerNormGradBeta", {gamma, beta, normalized, gradients}, {NPUSHIM_ROWS}))
NPUSHIM_LIBRARY(WelfordUpdate, (class T, class U, bool = false, const WelfordUpdateConfig & = WFUPDATE_DEFAULT_CFG),
                (shim_::Local<U> means, shim_::Local<U> squares, shim_::Local<U> oldMeans, shim_::Local<U> oldSquares,
                 shim_::Local<T> from),
                (const WelfordUpdateParam &it),
                shim_::Issue("WelfordUpdate", {means, squares, oldMeans, oldSquares, from},
                             {it.abComputeLength, shim_::Scalar(it.nRec)}))
#define NPUSHIM_FINALIZE(counts, isEven, ...) \
    NPUSHIM_LIBRARY(WelfordFinalize, (bool = false), \
                    (shim_::Local<float> mean, shim_::Local<float> variance, shim_::Local<float> means, \
                     shim_::Local<float> squares __VA_OPT__(, ) __VA_ARGS__), \
                    (const WelfordFinalizePara &it), \
                    shim_::Issue("WelfordFinalize", {mean, variance, means, squares, counts}, \
                                 {it.abLength, isEven ? it.rnLength : it.headCount, \
                                  isEven ? it.abLength : it.headCountLength, it.tailCount, shim_::Scalar(it.rRec)}))
NPUSHIM_FINALIZE(shim_::kNoTensor, it.tailCount * it.tailCountLength == 0)
NPUSHIM_FINALIZE(counts, false, shim_::Local<int32_t> counts)
#undef NPUSHIM_FINALIZE
#undef NPUSHIM_MOMENTS
#undef NPUSHIM_AFFINE
#undef NPUSHIM_CHOSEN
#undef NPUSHIM_ROWS

}  // namespace AscendC
