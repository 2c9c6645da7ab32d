// The fields of the libraries' tiling structs, once for the plain structs and for the classes of namespace optiling.
// Each has the vendor's size. A field that only the vendor's own kernels need has no name here.
#ifndef NPUSHIM_KIT_TILING_FIELDS_H
#define NPUSHIM_KIT_TILING_FIELDS_H

// Stands for `count` words that nothing uses.
namespace npushim_tiling {
template <int count>
struct Unused {
    constexpr Unused(int = 0) {}
    int words[count] = {};
};
}  // namespace npushim_tiling

#define NPUSHIM_TCUBE_FIELDS(F) F(int32_t, usedCoreNum) F(int32_t, M) F(int32_t, N) F(int32_t, Ka) F(int32_t, Kb) \
    F(int32_t, singleCoreM) F(int32_t, singleCoreN) F(int32_t, singleCoreK) F(int32_t, baseM) F(int32_t, baseN) \
    F(int32_t, baseK) F(int32_t, depthA1) F(int32_t, depthB1) F(int32_t, stepM) F(int32_t, stepN) F(int32_t, isBias) \
    F(int32_t, transLength) F(int32_t, iterateOrder) F(int32_t, shareMode) F(int32_t, shareL1Size) \
    F(int32_t, shareL0CSize) F(int32_t, shareUbSize) F(int32_t, batchM) F(int32_t, batchN) F(int32_t, singleBatchM) \
    F(int32_t, singleBatchN) F(int32_t, stepKa) F(int32_t, stepKb) F(int32_t, depthAL1CacheUB) \
    F(int32_t, depthBL1CacheUB) F(int32_t, dbL0A) F(int32_t, dbL0B) F(int32_t, dbL0C) F(int32_t, ALayoutInfoB) \
    F(int32_t, ALayoutInfoS) F(int32_t, ALayoutInfoN) F(int32_t, ALayoutInfoG) F(int32_t, ALayoutInfoD) \
    F(int32_t, BLayoutInfoB) F(int32_t, BLayoutInfoS) F(int32_t, BLayoutInfoN) F(int32_t, BLayoutInfoG) \
    F(int32_t, BLayoutInfoD) F(int32_t, CLayoutInfoB) F(int32_t, CLayoutInfoS1) F(int32_t, CLayoutInfoN) \
    F(int32_t, CLayoutInfoG) F(int32_t, CLayoutInfoS2) F(int32_t, BatchNum) F(int32_t, mxTypePara)
#define NPUSHIM_SOFT_MAX_FIELDS(F) F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize) F(uint32_t, outMaxM) \
    F(uint32_t, outMaxK) F(uint32_t, outMaxSize) F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize) \
    F(uint32_t, reduceM) F(uint32_t, reduceK) F(uint32_t, reduceSize) F(uint32_t, rangeM) F(uint32_t, tailM) \
    F(uint32_t, tailSplitSize) F(uint32_t, tailReduceSize)
#define NPUSHIM_LAYER_NORM_FIELDS(F) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) \
    F(uint32_t, originalHLength) F(npushim_tiling::Unused<22>, unused)
#define NPUSHIM_LAYER_NORM_SEPARATE_FIELDS(F) F(uint32_t, aLength) F(uint32_t, rLength) \
    F(npushim_tiling::Unused<24>, unused)
#define NPUSHIM_DEEP_NORM_FIELDS(F) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) \
    F(uint32_t, originalHLength) F(npushim_tiling::Unused<22>, unused)
#define NPUSHIM_RMS_NORM_FIELDS(F) F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) \
    F(uint32_t, originalHLength) F(float, reciprocalOfHLength) F(uint32_t, mainBshLength) F(uint32_t, mainBsLength) \
    F(uint32_t, mainBsLengthAlign) F(uint32_t, loopRound) F(uint32_t, inputTailPos) F(uint32_t, tailBshLength) \
    F(uint32_t, tailBsLength)
#define NPUSHIM_LAYER_NORM_GRAD_FIELDS(F) F(uint32_t, stackBufferSize) F(uint32_t, bLength) F(uint32_t, sLength) \
    F(uint32_t, hLength) F(uint32_t, originalHLength) F(npushim_tiling::Unused<25>, unused)
#define NPUSHIM_LAYER_NORM_GRAD_BETA_FIELDS(F) F(uint32_t, stackBufferSize) F(uint32_t, bLength) \
    F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength) F(npushim_tiling::Unused<15>, unused)
#define NPUSHIM_BATCH_NORM_FIELDS(F) F(uint32_t, originalBLength) F(uint32_t, meanVarSize) \
    F(npushim_tiling::Unused<18>, unused)
#define NPUSHIM_GROUP_NORM_FIELDS(F) F(uint32_t, n) F(uint32_t, c) F(uint32_t, hw) F(uint32_t, g) F(uint32_t, d) \
    F(uint32_t, hwAlignSize) F(npushim_tiling::Unused<24>, unused)
#define NPUSHIM_PAD_FIELDS(F) F(uint32_t, srcHeight) F(uint32_t, srcWidth) F(uint32_t, srcOriWidth) \
    F(npushim_tiling::Unused<23>, unused)
#define NPUSHIM_UN_PAD_FIELDS(F) F(uint32_t, srcHeight) F(uint32_t, srcWidth) F(npushim_tiling::Unused<6>, unused)
#define NPUSHIM_CONFUSION_TRANSPOSE_FIELDS(F) F(uint32_t, param0) F(uint32_t, param1) F(uint32_t, param2) \
    F(uint32_t, param3) F(uint32_t, param4) F(uint32_t, param5) F(uint32_t, param6) F(uint32_t, param7) \
    F(uint32_t, param8) F(uint32_t, param9) F(uint32_t, param10) F(uint32_t, param11) F(uint32_t, param12) \
    F(uint32_t, param13) F(uint32_t, param14) F(uint32_t, param15) F(uint32_t, param16) F(uint32_t, param17)
#define NPUSHIM_TOPK_FIELDS(F) F(int32_t, tmpLocalSize) F(npushim_tiling::Unused<27>, unused)

#define NPUSHIM_TILINGS(S) S(TCubeTiling, NPUSHIM_TCUBE_FIELDS) S(SoftMaxTiling, NPUSHIM_SOFT_MAX_FIELDS) \
    S(LayerNormTiling, NPUSHIM_LAYER_NORM_FIELDS) S(LayerNormSeparateTiling, NPUSHIM_LAYER_NORM_SEPARATE_FIELDS) \
    S(DeepNormTiling, NPUSHIM_DEEP_NORM_FIELDS) S(RmsNormTiling, NPUSHIM_RMS_NORM_FIELDS) \
    S(LayerNormGradTiling, NPUSHIM_LAYER_NORM_GRAD_FIELDS) \
    S(LayerNormGradBetaTiling, NPUSHIM_LAYER_NORM_GRAD_BETA_FIELDS) S(BatchNormTiling, NPUSHIM_BATCH_NORM_FIELDS) \
    S(GroupNormTiling, NPUSHIM_GROUP_NORM_FIELDS) S(PadTiling, NPUSHIM_PAD_FIELDS) \
    S(UnPadTiling, NPUSHIM_UN_PAD_FIELDS) S(ConfusionTransposeTiling, NPUSHIM_CONFUSION_TRANSPOSE_FIELDS) \
    S(TopkTiling, NPUSHIM_TOPK_FIELDS) S(LogSoftMaxTiling, NPUSHIM_SOFT_MAX_FIELDS)

#endif
