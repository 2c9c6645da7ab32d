// The host's side of the high-level library: the shapes that its kernels' functions read, and their scratch space.
//
// npushim's functions use no scratch space. So that a kernel's buffers take a likely share of UB, the least size is one
// repeat, and the greatest is the source's. These are not the vendor's numbers.
#ifndef NPUSHIM_KIT_LIBRARY_TILING_H
#define NPUSHIM_KIT_LIBRARY_TILING_H

#include "../../tiling/platform/platform_ascendc.h"
#include "library_types.h"
#include "tiling_data.h"

namespace npushim_tiling {

constexpr uint32_t kLeastScratch = 256;

// The product of the sizes from `first` up to `last`, where a negative one counts from the end.
inline uint32_t Volume(const ge::Shape &shape, size_t first, int last)
{
    uint32_t volume = 1;
    const int end = last < 0 ? static_cast<int>(shape.GetDimNum()) + last + 1 : last;
    for (int axis = static_cast<int>(first); axis < end; axis++) volume *= static_cast<uint32_t>(shape.GetDim(axis));
    return volume;
}
inline uint32_t LastDim(const ge::Shape &shape) { return static_cast<uint32_t>(shape.GetDim(shape.GetDimNum() - 1)); }

inline uint32_t MostScratch(const ge::Shape &shape)
{
    return (Volume(shape, 0, -1) * 4 / kLeastScratch + 1) * kLeastScratch;
}

inline bool Scratch(const ge::Shape &shape, uint32_t &most, uint32_t &least)
{
    most = MostScratch(shape);
    least = kLeastScratch;
    return true;
}

inline uint8_t *BytesOf(optiling::TilingDef *tiling) { return tiling->NpushimBytes(); }
inline uint8_t *BytesOf(void *plain) { return static_cast<uint8_t *>(plain); }

// Writes `words` from word `first` on, in a plain struct or in its class of namespace optiling.
template <class Tiling>
bool SetWords(Tiling &tiling, std::initializer_list<uint32_t> words, size_t first = 0)
{
    std::memcpy(BytesOf(&tiling) + 4 * first, words.begin(), 4 * words.size());
    return true;
}

// A shape of B, S and H, with the unpadded H of `original` or else in its own fourth place.
template <class Tiling>
bool SetRows(Tiling &tiling, const ge::Shape &shape, const ge::Shape *original = nullptr, size_t first = 0)
{
    const auto size = [&](size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); };
    const uint32_t used = original != nullptr ? LastDim(*original) : LastDim(shape);
    return SetWords(tiling, {size(0), size(1), size(2), used}, first);
}

template <class Tiling>
void SetSoftmax(Tiling &tiling, const ge::Shape &shape, uint32_t statisticBytes)
{
    const uint32_t m = Volume(shape, 0, -2), k = LastDim(shape), width = statisticBytes == 2 ? 16 : 8;
    SetWords(tiling, {m, k, m * k, m, width, m * width, m, k, m * k, m, width, m * width, 1, 0, 0, 0});
}

}  // namespace npushim_tiling

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// Each takes the source's shape, the given parameters, and the two results.
#define NPUSHIM_SCRATCH(name, ...) \
    inline bool Get##name##MaxMinTmpSize(const ge::Shape &shape, __VA_ARGS__, uint32_t &most, uint32_t &least, \
                                         bool = false, bool = false) \
    { \
        return npushim_tiling::Scratch(shape, most, least); \
    }
#define NPUSHIM_ELEMENTWISE(name) \
    NPUSHIM_SCRATCH(name, uint32_t, bool) \
    inline void Get##name##TmpBufferFactorSize(uint32_t, uint32_t &copies, uint32_t &more) { copies = 1, more = 0; }
#define NPUSHIM_EACH_OF(F, a, b, c, d, e) F(a) F(b) F(c) F(d) F(e)
NPUSHIM_EACH_OF(NPUSHIM_ELEMENTWISE, Acos, Acosh, Asin, Asinh, Atan)
NPUSHIM_EACH_OF(NPUSHIM_ELEMENTWISE, Atanh, Axpy, Ceil, Clamp, Cos)
NPUSHIM_EACH_OF(NPUSHIM_ELEMENTWISE, Cosh, Digamma, Erf, Erfc, Exp)
NPUSHIM_EACH_OF(NPUSHIM_ELEMENTWISE, Floor, Fmod, Frac, GeGLU, Lgamma)
NPUSHIM_EACH_OF(NPUSHIM_ELEMENTWISE, Log, Log2, Log10, ReGlu, Sigmoid)
NPUSHIM_EACH_OF(NPUSHIM_ELEMENTWISE, Sign, Sin, Sinh, Tan, Tanh)
NPUSHIM_EACH_OF(NPUSHIM_ELEMENTWISE, Trunc, Xor, ReduceXorSum, DropOut, LayerNorm)
NPUSHIM_ELEMENTWISE(LayerNormGrad) NPUSHIM_ELEMENTWISE(LayerNormGradBeta) NPUSHIM_ELEMENTWISE(WelfordFinalize)
#define NPUSHIM_OF_TYPE(name) NPUSHIM_SCRATCH(name, uint32_t)
NPUSHIM_EACH_OF(NPUSHIM_OF_TYPE, SwiGLU, Gelu, Pad, RmsNorm, AscendDequant)
NPUSHIM_OF_TYPE(AscendQuant) NPUSHIM_OF_TYPE(Quantize) NPUSHIM_OF_TYPE(Dequantize)
#define NPUSHIM_OF_PATTERN(name) NPUSHIM_SCRATCH(Reduce##name, ge::DataType, ReducePattern, bool, bool)
NPUSHIM_EACH_OF(NPUSHIM_OF_PATTERN, Sum, Mean, Prod, Max, Min) NPUSHIM_OF_PATTERN(Any) NPUSHIM_OF_PATTERN(All)
NPUSHIM_SCRATCH(Power, const ge::Shape &, bool, uint32_t, bool)
NPUSHIM_SCRATCH(SoftMaxFlashV3, uint32_t, uint32_t)
NPUSHIM_SCRATCH(DeepNorm, uint32_t, bool, bool)
NPUSHIM_SCRATCH(BatchNorm, const ge::Shape &, uint32_t, bool)
NPUSHIM_SCRATCH(GroupNorm, uint32_t, bool, uint32_t)
NPUSHIM_SCRATCH(LayerNorm, uint32_t, bool, bool, bool)
NPUSHIM_SCRATCH(Normalize, uint32_t, uint32_t, bool, bool, bool)
NPUSHIM_SCRATCH(WelfordUpdate, uint32_t, uint32_t, bool, bool)
NPUSHIM_SCRATCH(AscendAntiQuant, const ge::Shape &, bool, ge::DataType, ge::DataType)
NPUSHIM_SCRATCH(AntiQuantize, const ge::Shape &, bool, ge::DataType, ge::DataType)
NPUSHIM_SCRATCH(Transpose, uint32_t, uint32_t)
NPUSHIM_SCRATCH(ConfusionTranspose, uint32_t, uint32_t)
NPUSHIM_SCRATCH(Select, const ge::Shape &, uint32_t, const ge::Shape &, uint32_t, bool)
NPUSHIM_SCRATCH(SelectWithBytesMask, const ge::Shape &, uint32_t, const ge::Shape &, uint32_t, bool)
NPUSHIM_SCRATCH(Sort, ge::DataType, ge::DataType, bool, const SortConfig &)

// These take the platform first.
#define NPUSHIM_ON_PLATFORM(name, ...) \
    inline bool Get##name##MaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &shape, \
                                         __VA_ARGS__, uint32_t &most, uint32_t &least) \
    { \
        return npushim_tiling::Scratch(shape, most, least); \
    }
NPUSHIM_ON_PLATFORM(BroadCast, const ge::Shape &, uint32_t, bool)
NPUSHIM_ON_PLATFORM(UnPad, uint32_t)
NPUSHIM_ON_PLATFORM(Round, uint32_t, bool)

// These give one size.
#define NPUSHIM_ONE_SIZE(name) \
    template <class... More> \
    uint32_t Get##name##MaxTmpSize(const ge::Shape &shape, const More &...) \
    { \
        return npushim_tiling::MostScratch(shape); \
    } \
    template <class... More> \
    uint32_t Get##name##MinTmpSize(const ge::Shape &, const More &...) \
    { \
        return npushim_tiling::kLeastScratch; \
    }
NPUSHIM_EACH_OF(NPUSHIM_ONE_SIZE, SoftMax, LogSoftMax, SoftMaxFlash, SoftMaxFlashV2, SoftMaxGrad)
NPUSHIM_EACH_OF(NPUSHIM_ONE_SIZE, Gelu, DropOut, Select, SelectWithBytesMask, AscendAntiQuant)

#undef NPUSHIM_SCRATCH
#undef NPUSHIM_ELEMENTWISE
#undef NPUSHIM_EACH_OF
#undef NPUSHIM_OF_TYPE
#undef NPUSHIM_OF_PATTERN
#undef NPUSHIM_ON_PLATFORM
#undef NPUSHIM_ONE_SIZE

inline void GetSiluTmpSize(const ge::Shape &, uint32_t, bool, uint32_t &most, uint32_t &least) { most = least = 0; }
inline void GetSwishTmpSize(const ge::Shape &, uint32_t, bool, uint32_t &most, uint32_t &least) { most = least = 0; }
inline void GetArangeMaxMinTmpSize(uint32_t &most, uint32_t &least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t &most, uint32_t &least) { most = least = 0; }
inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t, bool, uint32_t &most, uint32_t &least)
{
    npushim_tiling::Scratch(ge::Shape(std::vector<int64_t>{n}), most, least);
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t size, uint32_t, bool reuse, uint32_t &most, uint32_t &least)
{
    GetSumMaxMinTmpSize(n, size, reuse, most, least);
}
inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, int32_t inner, int32_t, bool, bool,
                                 TopKMode, bool, uint32_t, uint32_t &most, uint32_t &least)
{
    return npushim_tiling::Scratch(ge::Shape(std::vector<int64_t>{inner}), most, least);
}
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC &, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC &, uint32_t count, uint32_t)
{
    return 8 * count;
}

// Each tiling is a plain struct, or its class of namespace optiling.
template <class Tiling>
void SoftMaxTilingFunc(const ge::Shape &shape, uint32_t size, uint32_t, Tiling &tiling)
{
    npushim_tiling::SetSoftmax(tiling, shape, size);
}
template <class Tiling>
void LogSoftMaxTilingFunc(const ge::Shape &shape, uint32_t size, uint32_t, Tiling &tiling)
{
    npushim_tiling::SetSoftmax(tiling, shape, size);
}
template <class Tiling>
void SoftMaxFlashTilingFunc(const ge::Shape &shape, uint32_t size, uint32_t, Tiling &tiling, bool = false)
{
    npushim_tiling::SetSoftmax(tiling, shape, size);
}
template <class Tiling>
void SoftMaxGradTilingFunc(const ge::Shape &shape, uint32_t size, uint32_t, Tiling &tiling, bool = false)
{
    npushim_tiling::SetSoftmax(tiling, shape, size);
}
template <class Tiling>
void SoftMaxFlashV2TilingFunc(const ge::Shape &shape, uint32_t, uint32_t size, uint32_t, Tiling &tiling, bool,
                              bool = false, bool = false)
{
    npushim_tiling::SetSoftmax(tiling, shape, size);
}
template <class Tiling>
void SoftMaxFlashV3TilingFunc(const ge::Shape &shape, uint32_t, uint32_t size, uint32_t, Tiling &tiling, bool,
                              bool = false)
{
    npushim_tiling::SetSoftmax(tiling, shape, size);
}
template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape &shape, uint32_t, uint32_t, bool, Tiling &tiling)
{
    npushim_tiling::SetRows(tiling, shape);
}
template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape &shape, uint32_t, uint32_t, bool, bool, Tiling &tiling)
{
    npushim_tiling::SetWords(tiling, {npushim_tiling::Volume(shape, 0, -2), npushim_tiling::LastDim(shape)});
}
template <class Tiling>
void GetLayerNormGradNDTilingInfo(const ge::Shape &shape, uint32_t, uint32_t, bool, Tiling &tiling)
{
    npushim_tiling::SetRows(tiling, shape, nullptr, 1);
}
template <class Tiling>
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape &shape, uint32_t, uint32_t, bool, Tiling &tiling)
{
    npushim_tiling::SetRows(tiling, shape, nullptr, 1);
}
template <class Tiling>
bool GetDeepNormTilingInfo(const ge::Shape &shape, const ge::Shape &original, uint32_t, uint32_t, bool, bool,
                           Tiling &tiling)
{
    return npushim_tiling::SetRows(tiling, shape, &original);
}
template <class Tiling>
bool GetRmsNormTilingInfo(const ge::Shape &shape, const ge::Shape &original, uint32_t, uint32_t, Tiling &tiling,
                          bool = false)
{
    return npushim_tiling::SetRows(tiling, shape, &original);
}
template <class Tiling>
bool GetBatchNormNDTilingInfo(const ge::Shape &shape, const ge::Shape &original, uint32_t, uint32_t, bool,
                              Tiling &tiling, bool = false)
{
    using npushim_tiling::Volume;
    return npushim_tiling::SetWords(tiling, {Volume(original, 0, 1), Volume(shape, 1, -1)});
}
template <class Tiling>
void GetGroupNormNDTilingInfo(const ge::Shape &shape, uint32_t, uint32_t size, bool, uint32_t groups, Tiling &tiling)
{
    using npushim_tiling::Volume;
    const uint32_t channels = Volume(shape, 1, 2), area = Volume(shape, 2, -1), block = size == 2 ? 16 : 8;
    npushim_tiling::SetWords(tiling, {Volume(shape, 0, 1), channels, area, groups, groups == 0 ? 0 : channels / groups,
                                      (area + block - 1) / block * block});
}
template <class Tiling>
void PadTilingFunc(const ge::Shape &shape, const ge::Shape &original, uint32_t, uint32_t, Tiling &tiling)
{
    using namespace npushim_tiling;
    SetWords(tiling, {Volume(shape, 0, 1), LastDim(shape), LastDim(original)});
}
template <class Tiling>
void UnPadTilingFunc(const ge::Shape &shape, uint32_t, uint32_t, Tiling &tiling)
{
    npushim_tiling::SetWords(tiling, {npushim_tiling::Volume(shape, 0, 1), npushim_tiling::LastDim(shape)});
}
template <class Tiling>
void GetTransposeTilingInfo(const ge::Shape &shape, uint32_t, uint32_t, uint32_t, Tiling &tiling)
{
    npushim_tiling::SetRows(tiling, shape);
}
template <class Tiling>
void GetConfusionTransposeTilingInfo(const ge::Shape &shape, uint32_t, uint32_t, uint32_t, Tiling &tiling)
{
    npushim_tiling::SetRows(tiling, shape);
}
template <class Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC &, int32_t inner, int32_t, int32_t k, uint32_t, bool,
                    TopKMode, bool, Tiling &tiling)
{
    return k > 0 && k <= inner && npushim_tiling::SetWords(tiling, {npushim_tiling::kLeastScratch / 4});
}

}  // namespace AscendC

#endif
