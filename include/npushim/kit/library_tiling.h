// The host's side of the rest of the high-level library: the shapes that its functions read, and their scratch space.
//
// These sizes are not the vendor's. So that a kernel's buffers take a likely share of UB, the least is one repeat, and
// the greatest is the source's.
#ifndef NPUSHIM_KIT_LIBRARY_TILING_H
#define NPUSHIM_KIT_LIBRARY_TILING_H

#include "row_tiling.h"

namespace npushim_tiling {

constexpr uint32_t kLeastScratch = 256;

inline uint32_t MostScratch(const ge::Shape &shape)
{
    return (Volume(shape) * 4 / kLeastScratch + 1) * kLeastScratch;
}

inline bool Scratch(const ge::Shape &shape, uint32_t &most, uint32_t &least)
{
    most = MostScratch(shape);
    least = kLeastScratch;
    return true;
}

// A shape of B, S and H, with the unpadded H of `original` or else in its own fourth place.
template <class Tiling>
bool SetRows(Tiling &tiling, const ge::Shape &shape, const ge::Shape *original = nullptr, size_t first = 0)
{
    const uint32_t used = original != nullptr ? LastDim(*original) : LastDim(shape);
    return SetWords(tiling, {Size(shape, 0), Size(shape, 1), Size(shape, 2), used}, first);
}

}  // namespace npushim_tiling

namespace AscendC {

// A kernel has its own.
#ifndef __CCE__
constexpr int32_t BLOCK_CUBE = 16;
#endif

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
NPUSHIM_ELEMENTWISE(ReduceXorSum)
NPUSHIM_ELEMENTWISE(DropOut) NPUSHIM_ELEMENTWISE(WelfordFinalize) NPUSHIM_ELEMENTWISE(LayerNormGrad)
    NPUSHIM_ELEMENTWISE(LayerNormGradBeta) NPUSHIM_SCRATCH(Pad, uint32_t) NPUSHIM_SCRATCH(Quantize, uint32_t)
        NPUSHIM_SCRATCH(Dequantize, uint32_t) NPUSHIM_SCRATCH(Power, const ge::Shape &, bool, uint32_t, bool)
            NPUSHIM_SCRATCH(SoftMaxFlashV3, uint32_t, uint32_t) NPUSHIM_SCRATCH(DeepNorm, uint32_t, bool, bool)
                NPUSHIM_SCRATCH(BatchNorm, const ge::Shape &, uint32_t,
                                bool) NPUSHIM_SCRATCH(GroupNorm, uint32_t, bool,
                                                      uint32_t) NPUSHIM_SCRATCH(LayerNorm, uint32_t, bool, bool, bool)
                    NPUSHIM_SCRATCH(Normalize, uint32_t, uint32_t, bool, bool,
                                    bool) NPUSHIM_SCRATCH(WelfordUpdate, uint32_t, uint32_t, bool, bool)
                        NPUSHIM_SCRATCH(AscendAntiQuant, const ge::Shape &, bool, ge::DataType, ge::DataType)
                            NPUSHIM_SCRATCH(AntiQuantize, const ge::Shape &, bool, ge::DataType, ge::DataType)
                                NPUSHIM_SCRATCH(Transpose, uint32_t, uint32_t) NPUSHIM_SCRATCH(ConfusionTranspose,
                                                                                               uint32_t, uint32_t)
                                    NPUSHIM_SCRATCH(Select, const ge::Shape &, uint32_t, const ge::Shape &, uint32_t,
                                                    bool) NPUSHIM_SCRATCH(SelectWithBytesMask, const ge::Shape &,
                                                                          uint32_t, const ge::Shape &, uint32_t, bool)
                                        NPUSHIM_SCRATCH(Sort, ge::DataType, ge::DataType, bool, const SortConfig &)

// These take the platform first.
#define NPUSHIM_ON_PLATFORM(name, ...) \
    inline bool Get##name##MaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &shape, \
                                         __VA_ARGS__, uint32_t &most, uint32_t &least) \
    { \
        return npushim_tiling::Scratch(shape, most, least); \
    }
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
                                                    NPUSHIM_ONE_SIZE(DropOut) NPUSHIM_ONE_SIZE(Select)
                                                        NPUSHIM_ONE_SIZE(SelectWithBytesMask)
                                                            NPUSHIM_ONE_SIZE(AscendAntiQuant)

#undef NPUSHIM_SCRATCH
#undef NPUSHIM_ELEMENTWISE
#undef NPUSHIM_ON_PLATFORM
#undef NPUSHIM_ONE_SIZE

                                                                inline bool GetTopKMaxMinTmpSize(
                                                                    const platform_ascendc::PlatformAscendC &,
                                                                    int32_t inner, int32_t, bool, bool, TopKMode, bool,
                                                                    uint32_t, uint32_t &most, uint32_t &least)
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
void SoftMaxFlashV3TilingFunc(const ge::Shape &shape, uint32_t, uint32_t size, uint32_t, Tiling &tiling, bool,
                              bool = false)
{
    const npushim_tiling::Softmax it(shape, size);
    it.Write(tiling, it.rows);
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
// Kernels also fill this tiling themselves, so each size is where the vendor has it. Type 7 is a plain matrix's.
template <class Tiling>
void GetTransposeTilingInfo(const ge::Shape &shape, uint32_t, uint32_t size, uint32_t type, Tiling &tiling)
{
    using namespace npushim_tiling;
    const uint32_t block = Parts(kBlock, size), first = Size(shape, 0), second = Size(shape, 1);
    if (type == 7) SetWords(tiling, {block, first, second, first / 16, first, second * size / kBlock});
    else SetWords(tiling, {block, first, second, RoundUp(Size(shape, 3), 16), RoundUp(Size(shape, 2), 16)});
}
template <class Tiling>
void GetConfusionTransposeTilingInfo(const ge::Shape &shape, uint32_t bytes, uint32_t size, uint32_t type, Tiling &it)
{
    GetTransposeTilingInfo(shape, bytes, size, type, it);
}
template <class Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC &, int32_t inner, int32_t, int32_t k, uint32_t, bool,
                    TopKMode, bool, Tiling &tiling)
{
    return k > 0 && k <= inner && npushim_tiling::SetWords(tiling, {npushim_tiling::kLeastScratch / 4});
}

}  // namespace AscendC

#endif
