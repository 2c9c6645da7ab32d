// The scratch space that the library's functions take on an Atlas A2 or A3. Each call gives the size beyond which more
// does not help, and the least that works.
#ifndef NPUSHIM_KIT_SCRATCH_SIZES_H
#define NPUSHIM_KIT_SCRATCH_SIZES_H

#include <algorithm>

#include "../../tiling/platform/platform_ascendc.h"
#include "library_types.h"

namespace npushim_tiling {

// In bytes.
constexpr uint32_t kBlock = 32, kRepeat = 256;

inline uint32_t Size(const ge::Shape &shape, size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); }
inline uint32_t LastDim(const ge::Shape &shape) { return Size(shape, shape.GetDimNum() - 1); }
// The product of the sizes from `first` up to `last`, where a negative one counts from the end.
inline uint32_t Volume(const ge::Shape &shape, size_t first = 0, int last = -1)
{
    uint32_t volume = 1;
    const int end = last < 0 ? static_cast<int>(shape.GetDimNum()) + last + 1 : last;
    for (int axis = static_cast<int>(first); axis < end; axis++) volume *= Size(shape, axis);
    return volume;
}
inline uint32_t Parts(uint32_t size, uint32_t unit) { return unit == 0 ? 0 : (size + unit - 1) / unit; }
inline uint32_t RoundUp(uint32_t size, uint32_t unit) { return Parts(size, unit) * unit; }

// So many bytes for each element, and no fewer than `floor` in all.
inline bool PerElement(const ge::Shape &shape, uint32_t bytes, uint32_t floor, uint32_t &most, uint32_t &least)
{
    most = std::max(Volume(shape) * bytes, floor);
    least = floor;
    return true;
}

// What adding in halves keeps of `count` values: the greatest power of two that is below it, or at most it.
inline uint32_t Folded(uint32_t count, bool isBelow = true)
{
    uint32_t power = 1;
    while (power <= (count - (isBelow && count > 0)) / 2) power *= 2;
    return power;
}

enum class Reduction { Extreme, Sum, Product, Truth };

inline uint32_t ReduceScratch(Reduction kind, const ge::Shape &shape, ge::DataType type, bool isOfRows, bool reuses)
{
    const uint32_t rows = Size(shape, 0), columns = Size(shape, 1);
    const uint32_t rowBytes = columns * static_cast<uint32_t>(ge::GetSizeInBytes(1, type));
    if (!isOfRows) return reuses ? 0 : Folded(rows) * RoundUp(rowBytes, kBlock);
    if (kind == Reduction::Truth && type == ge::DT_UINT8) return 2 * RoundUp(columns, kBlock) + rows * kBlock;
    if (reuses) return kind == Reduction::Product ? kRepeat : 0;
    const uint32_t foldedBytes = 4 * Folded(columns, rows > 1);
    if (kind == Reduction::Sum) return rowBytes <= kRepeat ? 0 : rows * foldedBytes;
    if (kind == Reduction::Product) return std::max(foldedBytes, kBlock) + rows * kBlock + kRepeat;
    return rowBytes <= kBlock ? 0 : rows * (rowBytes < kRepeat ? kBlock : kRepeat);
}

}  // namespace npushim_tiling

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

#define NPUSHIM_RESULTS uint32_t &most, uint32_t &least
#define NPUSHIM_SIZES(name, bytes, floor) \
    inline bool Get##name##MaxMinTmpSize(const ge::Shape &shape, uint32_t size, bool reuses, NPUSHIM_RESULTS) \
    { \
        return (void)reuses, npushim_tiling::PerElement(shape, bytes, floor, most, least); \
    }
#define NPUSHIM_FACTOR(name, ofHalf, ofFloat) \
    inline void Get##name##TmpBufferFactorSize(uint32_t size, uint32_t &copies, uint32_t &more) \
    { \
        copies = size == 4 ? ofFloat : ofHalf, more = 0; \
    }
// These take so many copies of their source, each of at least one repeat.
#define NPUSHIM_COPIES(name, copies) NPUSHIM_SIZES(name, (copies) * size, (copies) * 256)
#define NPUSHIM_BY_TYPE(name, ofHalf, ofFloat) \
    NPUSHIM_COPIES(name, size == 4 ? ofFloat : ofHalf) NPUSHIM_FACTOR(name, ofHalf, ofFloat)
// In float, the source itself can be one of them.
#define NPUSHIM_REUSING(name, ofHalf, ofFloat) \
    NPUSHIM_COPIES(name, size == 4 ? ofFloat - reuses : ofHalf) NPUSHIM_FACTOR(name, ofHalf, ofFloat)

NPUSHIM_BY_TYPE(Acos, 6, 2) NPUSHIM_BY_TYPE(Asin, 6, 2) NPUSHIM_BY_TYPE(Asinh, 3, 3) NPUSHIM_BY_TYPE(Atan, 12, 5)
NPUSHIM_BY_TYPE(Atanh, 4, 1) NPUSHIM_BY_TYPE(Ceil, 2, 1) NPUSHIM_BY_TYPE(Cosh, 6, 2) NPUSHIM_BY_TYPE(Erf, 8, 3)
NPUSHIM_BY_TYPE(Erfc, 16, 7) NPUSHIM_BY_TYPE(Floor, 2, 0) NPUSHIM_BY_TYPE(Fmod, 8, 1) NPUSHIM_BY_TYPE(Frac, 4, 0)
NPUSHIM_BY_TYPE(GeGLU, 4, 0) NPUSHIM_BY_TYPE(Log, 0, 0) NPUSHIM_BY_TYPE(Log10, 0, 0) NPUSHIM_BY_TYPE(Sigmoid, 1, 1)
NPUSHIM_BY_TYPE(Sign, 3, 3) NPUSHIM_BY_TYPE(Sinh, 4, 1) NPUSHIM_BY_TYPE(Tan, 10, 4) NPUSHIM_BY_TYPE(Tanh, 4, 1)
NPUSHIM_BY_TYPE(Trunc, 2, 1) NPUSHIM_BY_TYPE(Xor, 1, 1)
NPUSHIM_REUSING(Cos, 8, 3) NPUSHIM_REUSING(Sin, 8, 3) NPUSHIM_REUSING(Digamma, 16, 7)
NPUSHIM_COPIES(Axpy, size == 4 ? 0 : 4) NPUSHIM_FACTOR(Axpy, 4, 1)
NPUSHIM_COPIES(Lgamma, size == 4 ? 8 - reuses : 26) NPUSHIM_FACTOR(Lgamma, 13, 8)
NPUSHIM_SIZES(Exp, size == 4 ? 12 - 4 * reuses : 16, size == 4 ? 768 - 256 * reuses : 1024) NPUSHIM_FACTOR(Exp, 8, 3)
NPUSHIM_SIZES(Clamp, 1, npushim_tiling::Parts(256, size)) NPUSHIM_FACTOR(Clamp, 1, 1)
NPUSHIM_SIZES(Log2, size == 2 ? 4 : 0, size == 2 ? 256 : 0) NPUSHIM_FACTOR(Log2, 2, 0)
NPUSHIM_SIZES(ReGlu, size == 4 ? 0 : 12, size == 4 ? 256 : 1536) NPUSHIM_FACTOR(ReGlu, 6, 0)
NPUSHIM_FACTOR(Acosh, 2, 1) NPUSHIM_FACTOR(SwiGLU, 6, 0)

inline bool GetAcoshMaxMinTmpSize(const ge::Shape &shape, uint32_t size, bool, NPUSHIM_RESULTS)
{
    npushim_tiling::PerElement(shape, 4, size == 4 ? 1024 : 512, most, least);
    return least = size == 4 ? 256 : 512, true;
}
inline bool GetSwiGLUMaxMinTmpSize(const ge::Shape &shape, uint32_t size, NPUSHIM_RESULTS, bool = false)
{
    return npushim_tiling::PerElement(shape, size == 4 ? 0 : 12, size == 4 ? 0 : 1536, most, least);
}
inline bool GetGeluMaxMinTmpSize(const ge::Shape &shape, uint32_t, NPUSHIM_RESULTS)
{
    return npushim_tiling::PerElement(shape, 12, 768, most, least);
}
inline uint32_t GetGeluMaxTmpSize(const ge::Shape &shape, uint32_t)
{
    return std::max(12 * npushim_tiling::Volume(shape), 768U);
}
inline uint32_t GetGeluMinTmpSize(const ge::Shape &, uint32_t) { return 768; }
inline void GetSiluTmpSize(const ge::Shape &, uint32_t, bool, NPUSHIM_RESULTS) { most = least = 0; }
inline void GetSwishTmpSize(const ge::Shape &, uint32_t, bool, NPUSHIM_RESULTS) { most = least = 0; }
inline void GetArangeMaxMinTmpSize(NPUSHIM_RESULTS) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(NPUSHIM_RESULTS) { most = least = 0; }

inline bool GetAscendQuantMaxMinTmpSize(const ge::Shape &shape, uint32_t, NPUSHIM_RESULTS)
{
    npushim_tiling::PerElement(shape, 2, 512, most, least);
    return most = npushim_tiling::RoundUp(most, npushim_tiling::kBlock), true;
}
// As floats: the source or one row of it, a row of scales, a block and a repeat.
inline bool GetAscendDequantMaxMinTmpSize(const ge::Shape &shape, uint32_t, NPUSHIM_RESULTS)
{
    using namespace npushim_tiling;
    const uint32_t row = 4 * LastDim(shape), fixed = row + kBlock + kRepeat;
    return most = 4 * Volume(shape) + fixed, least = row + fixed, true;
}

// One partial sum for each repeat.
inline void GetSumMaxMinTmpSize(uint32_t count, uint32_t size, bool, NPUSHIM_RESULTS)
{
    using namespace npushim_tiling;
    most = least = RoundUp(Parts(count * size, kRepeat) * size, kBlock);
}
inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t size, uint32_t sumSize, bool, NPUSHIM_RESULTS)
{
    using namespace npushim_tiling;
    const bool widens = size == 2 && sumSize == 4;
    most = least =
        RoundUp(Parts(count * (widens ? 4 : size), kRepeat), kBlock) + (widens ? 2 * RoundUp(2 * count, kBlock) : 0);
}

#define NPUSHIM_REDUCE(name, kind) \
    inline bool GetReduce##name##MaxMinTmpSize(const ge::Shape &shape, ge::DataType type, ReducePattern pattern, bool, \
                                               bool reuses, NPUSHIM_RESULTS) \
    { \
        using namespace npushim_tiling; \
        return most = least = ReduceScratch(Reduction::kind, shape, type, pattern == ReducePattern::AR, reuses), true; \
    }
NPUSHIM_REDUCE(Max, Extreme) NPUSHIM_REDUCE(Min, Extreme) NPUSHIM_REDUCE(Sum, Sum) NPUSHIM_REDUCE(Mean, Sum)
NPUSHIM_REDUCE(Prod, Product) NPUSHIM_REDUCE(Any, Truth) NPUSHIM_REDUCE(All, Truth)

// The shape is B, S and H.
inline bool GetLayerNormMaxMinTmpSize(const ge::Shape &shape, uint32_t size, bool reuses, NPUSHIM_RESULTS)
{
    using namespace npushim_tiling;
    const uint32_t copies = reuses && size == 4 ? 2 : 3, statistics = 2 * RoundUp(4 * Volume(shape, 0, 2), kBlock);
    most = copies * RoundUp(4 * Volume(shape, 0, 3), kBlock) + statistics;
    return least = copies * RoundUp(4 * Size(shape, 2), kBlock) + statistics, true;
}

inline bool GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &from,
                                      const ge::Shape &to, uint32_t size, bool, NPUSHIM_RESULTS)
{
    using namespace npushim_tiling;
    // Bytes are broadcast as halves.
    const uint32_t widened = size == 1 ? RoundUp(2 * Volume(from), kBlock) + RoundUp(2 * Volume(to), kBlock) : 0;
    const bool isPlain = Volume(from) == Volume(to) || Volume(from) == 1;
    most = least = isPlain && size != 1 ? 0 : widened + kBlock;
    if (isPlain || Size(from, 1) != 1) return true;
    const uint32_t element = std::max(size, 2U), rows = Size(to, 0), rowBytes = Size(to, 1) * element;
    const uint32_t padded = rowBytes % kBlock == 0 ? 0 : RoundUp(rowBytes, kBlock);
    most = widened + RoundUp(rows, 8) * kBlock + rows * padded;
    return least = widened + kBlock / element * (kBlock + padded), true;
}

#undef NPUSHIM_RESULTS
#undef NPUSHIM_SIZES
#undef NPUSHIM_FACTOR
#undef NPUSHIM_COPIES
#undef NPUSHIM_BY_TYPE
#undef NPUSHIM_REUSING
#undef NPUSHIM_REDUCE

}  // namespace AscendC

#endif
