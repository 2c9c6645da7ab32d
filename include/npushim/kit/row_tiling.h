// The tilers of Softmax and RmsNorm, for an Atlas A2 or A3. They work on as many rows at once as their scratch space
// holds. Each tiling is a plain struct, or its class of namespace optiling.
#ifndef NPUSHIM_KIT_ROW_TILING_H
#define NPUSHIM_KIT_ROW_TILING_H

#include "scratch_sizes.h"
#include "tiling_data.h"

namespace npushim_tiling {

inline uint8_t *BytesOf(optiling::TilingDef *tiling) { return tiling->NpushimBytes(); }
inline uint8_t *BytesOf(void *plain) { return static_cast<uint8_t *>(plain); }

// Writes `words` from word `first` on.
template <class Tiling>
bool SetWords(Tiling &tiling, std::initializer_list<uint32_t> words, size_t first = 0)
{
    std::memcpy(BytesOf(&tiling) + 4 * first, words.begin(), 4 * words.size());
    return true;
}

// Sizes are in floats. A basic block is whole groups of 8 rows, each of whole repeats.
struct Softmax {
    static constexpr uint32_t kRows = 8, kFloats = 64, kMostAtOnce = 16384;

    Softmax(const ge::Shape &shape, uint32_t statisticSize)
        : rows(Volume(shape, 0, -2)), columns(LastDim(shape)), width(Parts(kBlock, statisticSize)) {}

    // What each kind needs for one row.
    uint32_t Plain() const { return width + columns + kFloats; }
    uint32_t Flash(bool updates) const { return updates ? 4 * width + 2 * columns : Plain(); }
    uint32_t Gradient(uint32_t size, bool isFront) const
    {
        return Plain() + (size == 2 ? width + 2 * columns : isFront ? 0 : width);
    }
    uint32_t FlashV2(uint32_t size, bool isBasic) const
    {
        const uint32_t widened = size != 2 ? 0 : isBasic ? columns : columns + width;
        return width + widened + (isBasic && columns == 1024 ? 2 * kFloats : kFloats);
    }

    bool IsBasic() const { return rows % kRows == 0 && columns % kFloats == 0; }
    uint32_t Halved(uint32_t count) const
    {
        while (uint64_t{count} * columns >= kMostAtOnce) count /= 2;
        return count;
    }
    // The numbers of rows at once. In a basic block it divides the rows.
    uint32_t Fitting(uint32_t bytes, uint32_t perRow) const { return std::min(bytes / 4 / perRow, rows); }
    uint32_t Grouped(uint32_t count, uint32_t group) const
    {
        return count > group && count < rows ? count / group * group : count;
    }
    uint32_t Dividing(uint32_t count) const
    {
        if (count <= kRows || !IsBasic()) return count;
        for (count -= count % kRows; rows % count != 0;) count -= kRows;
        return Halved(count);
    }

    template <class Tiling> void Write(Tiling &tiling, uint32_t count) const
    {
        const uint32_t rounds = count == 0 ? 0 : rows / count, tail = count == 0 ? 0 : rows % count;
        SetWords(tiling, {rows, columns, rows * columns, rows, width, rows * width, count, columns, count * columns,
                          count, width, count * width, rounds, tail, tail * columns, tail * width});
    }
    template <class Tiling> void Tile(Tiling &tiling, uint32_t bytes, uint32_t perRow) const
    {
        Write(tiling, Dividing(Grouped(Fitting(bytes, perRow), kRows)));
    }

    uint32_t rows, columns;
    // Of a row's maximum or sum, which fills a block.
    uint32_t width;
};

}  // namespace npushim_tiling

namespace AscendC {

#define NPUSHIM_SOFTMAX(name, perRow) \
    inline uint32_t Get##name##MinTmpSize(const ge::Shape &shape, uint32_t size, bool flag, bool = false) \
    { \
        return (void)flag, 4 * npushim_tiling::Softmax(shape, size).perRow; \
    } \
    inline uint32_t Get##name##MaxTmpSize(const ge::Shape &shape, uint32_t size, bool flag, bool = false) \
    { \
        return npushim_tiling::Softmax(shape, size).rows * Get##name##MinTmpSize(shape, size, flag); \
    } \
    template <class Tiling> \
    void name##TilingFunc(const ge::Shape &shape, uint32_t size, uint32_t bytes, Tiling &tiling, bool flag = false) \
    { \
        npushim_tiling::Softmax(shape, size).Tile(tiling, bytes, Get##name##MinTmpSize(shape, size, flag) / 4); \
    }
NPUSHIM_SOFTMAX(SoftMax, Plain())
NPUSHIM_SOFTMAX(LogSoftMax, Plain())
NPUSHIM_SOFTMAX(SoftMaxFlash, Flash(flag))
NPUSHIM_SOFTMAX(SoftMaxGrad, Gradient(size, flag))
#undef NPUSHIM_SOFTMAX

inline uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape &shape, uint32_t size, uint32_t statisticSize, bool,
                                            bool wantsBasic = false, bool = false)
{
    const npushim_tiling::Softmax it(shape, statisticSize);
    const bool isBasic = wantsBasic && it.IsBasic();
    return 4 * (isBasic ? it.Halved(it.rows) : it.rows) * it.FlashV2(size, isBasic);
}
inline uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape &shape, uint32_t size, uint32_t statisticSize, bool,
                                            bool wantsBasic = false, bool broadcasts = false)
{
    const npushim_tiling::Softmax it(shape, statisticSize);
    const bool isBasic = wantsBasic && it.columns % it.kFloats == 0;
    const uint32_t rows = broadcasts ? std::min(npushim_tiling::Parts(32, size), it.rows) : isBasic ? 8 : 1;
    return 4 * rows * it.FlashV2(size, isBasic);
}
template <class Tiling>
void SoftMaxFlashV2TilingFunc(const ge::Shape &shape, uint32_t size, uint32_t statisticSize, uint32_t bytes,
                              Tiling &tiling, bool, bool wantsBasic = false, bool broadcasts = false)
{
    const npushim_tiling::Softmax it(shape, statisticSize);
    const bool isBasic = wantsBasic && it.IsBasic();
    const uint32_t count = it.Fitting(bytes, it.FlashV2(size, isBasic));
    it.Write(tiling, it.Grouped(isBasic ? it.Dividing(count) : count, broadcasts && size == 2 ? 16 : 8));
}

inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling &it, uint32_t size = 2)
{
    return it.tailM == 0 && it.srcK * size >= npushim_tiling::kRepeat && it.srcK < 2048 && it.srcK % 64 == 0;
}
inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling &it, uint32_t size = 2)
{
    tiling::SoftMaxTiling plain;
    plain.tailM = it.get_tailM(), plain.srcK = it.get_srcK();
    return IsBasicBlockInSoftMax(plain, size);
}

// The shape is B, S and H. False if it is not the basic block that is asked for.
inline bool GetRmsNormMaxMinTmpSize(const ge::Shape &shape, uint32_t size, uint32_t &most, uint32_t &least,
                                    bool isBasic = false)
{
    using namespace npushim_tiling;
    const uint32_t rows = Volume(shape, 0, 2), columns = Size(shape, 2), rowBytes = (size == 2 ? 8 : 4) * columns;
    if (isBasic && (rows % 8 != 0 || columns % 64 != 0 || columns >= 2048)) return false;
    most = rows * rowBytes + 4 * RoundUp(rows, Parts(kBlock, size));
    return least = rowBytes + kBlock, true;
}

// False, too, unless `shape` is `original` with H padded to whole blocks, and one row fits.
template <class Tiling>
bool GetRmsNormTilingInfo(const ge::Shape &shape, const ge::Shape &original, uint32_t bytes, uint32_t size,
                          Tiling &tiling, bool isBasic = false)
{
    using namespace npushim_tiling;
    const uint32_t rows = Volume(shape, 0, 2), columns = Size(shape, 2), used = Size(original, 2);
    const bool isPadded = shape.GetDimNum() == 3 && original.GetDimNum() == 3 && Size(shape, 0) == Size(original, 0) &&
                          Size(shape, 1) == Size(original, 1) && used <= columns && columns * size % kBlock == 0;
    uint32_t most = 0, least = 0;
    if (!isPadded || rows == 0 || used == 0 || !GetRmsNormMaxMinTmpSize(shape, size, most, least, isBasic) ||
        bytes < least)
        return false;
    // Beside its row, each has a float, and those fill whole blocks.
    const uint32_t rowBytes = least - kBlock;
    uint32_t count = std::min(bytes / (rowBytes + 4), rows);
    while (count * rowBytes + RoundUp(4 * count, kBlock) > bytes) count--;
    count = !isBasic ? std::min(count, 255U) : count < 8 ? count : count / 8 * 8;
    const float reciprocal = 1.0F / static_cast<float>(used);
    uint32_t bits = 0;
    std::memcpy(&bits, &reciprocal, sizeof bits);
    const uint32_t tail = rows % count;
    return SetWords(tiling, {Size(shape, 0), Size(shape, 1), columns, used, bits, count * columns, count,
                             RoundUp(count, 8), rows / count, (rows - tail) * columns, tail * columns, tail});
}

}  // namespace AscendC

#endif
