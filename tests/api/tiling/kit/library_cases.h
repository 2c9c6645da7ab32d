// Calls the library's host functions, and lists what they give. Include their declarations first.
#ifndef KIT_LIBRARY_CASES_H
#define KIT_LIBRARY_CASES_H

#include <map>
#include <string>
#include <vector>

// For each function, its results in the order of the calls.
using Results = std::map<std::string, std::vector<uint32_t>>;

template <class Tiling> void AddWords(std::vector<uint32_t> &results, Tiling tiling)
{
    uint32_t words[sizeof tiling / 4];
    std::memcpy(words, &tiling, sizeof words);
    // A sum that any one word changes.
    uint32_t sum = 0;
    for (const uint32_t word : words) sum = sum * 31 + word;
    results.push_back(sum);
}

inline void CallLibrary(Results &results, int64_t rows, int64_t columns, uint32_t size, bool first, bool second)
{
    using namespace AscendC;
    const ge::Shape shape({rows, columns}), cube({1, rows, (columns + 15) / 16 * 16}), original({1, rows, columns});
    const auto &platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    const ge::DataType type = size == 2 ? ge::DT_FLOAT16 : ge::DT_FLOAT;
    const ReducePattern pattern = second ? ReducePattern::AR : ReducePattern::RA;
    const uint32_t room = 40000;
    uint32_t most = 0, least = 0;

#define PAIR(function, ...) \
    most = least = 0, function(__VA_ARGS__), results[#function].insert(results[#function].end(), {most, least});
#define SIZES(name, ...) PAIR(Get##name##MaxMinTmpSize, __VA_ARGS__, most, least)
#define FACTOR(name) \
    if (!first && results["Get" #name "TmpBufferFactorSize"].size() < 4) { \
        PAIR(Get##name##TmpBufferFactorSize, size, most, least) \
    }
#define EACH(name) SIZES(name, shape, size, first) FACTOR(name)
#define TWO(name, ...) \
    results["Get" #name "MaxTmpSize"].push_back(Get##name##MaxTmpSize(shape, size, __VA_ARGS__)); \
    results["Get" #name "MinTmpSize"].push_back(Get##name##MinTmpSize(shape, size, __VA_ARGS__));
#define TILING(Type, function, ...) \
    { \
        AscendC::tiling::Type it; \
        function(__VA_ARGS__); \
        AddWords(results[#function], it); \
    }
    if (!second) {
        EACH(Acos) EACH(Acosh) EACH(Asin) EACH(Asinh) EACH(Atan) EACH(Atanh) EACH(Axpy) EACH(Ceil) EACH(Clamp)
        EACH(Cosh) EACH(Digamma) EACH(Erf) EACH(Erfc) EACH(Exp) EACH(Floor) EACH(Fmod) EACH(Frac) EACH(GeGLU)
        EACH(Lgamma) EACH(Log) EACH(Log2) EACH(Log10) EACH(Sign) EACH(Sinh) EACH(Tan) EACH(Tanh) EACH(Trunc)
        EACH(Xor)
        SIZES(Sin, shape, size, first && size == 4) FACTOR(Sin) SIZES(Cos, shape, size, first && size == 4) FACTOR(Cos)
        SIZES(ReGlu, shape, size, false) SIZES(Sigmoid, shape, size, first) SIZES(Gelu, shape, size)
        PAIR(GetSwiGLUMaxMinTmpSize, shape, size, most, least, first) FACTOR(SwiGLU)
        SIZES(AscendQuant, shape, size) SIZES(AscendDequant, shape, size)
        SIZES(Sum, columns, size, first) SIZES(Mean, columns, size, first ? 4 : size, false)
        SIZES(LayerNorm, ge::Shape({1, rows, columns, columns}), size, first)
        PAIR(GetRmsNormMaxMinTmpSize, cube, size, most, least, first)
        TILING(RmsNormTiling, GetRmsNormTilingInfo, cube, original, room, size, it, first)
        TWO(SoftMax, first) TILING(SoftMaxTiling, SoftMaxTilingFunc, shape, size, room, it)
        TWO(LogSoftMax, first) TILING(LogSoftMaxTiling, LogSoftMaxTilingFunc, shape, size, room, it)
        TWO(SoftMaxFlash, first, false) TILING(SoftMaxTiling, SoftMaxFlashTilingFunc, shape, size, room, it, first)
        TWO(SoftMaxGrad, first, false) TILING(SoftMaxTiling, SoftMaxGradTilingFunc, shape, size, room, it, first)
    }
    TWO(SoftMaxFlashV2, 4, true, first, second)
    TILING(SoftMaxTiling, SoftMaxFlashV2TilingFunc, shape, size, 4, room, it, true, first, second)
    const int64_t wide = second ? columns : 32 * columns;
    SIZES(BroadCast, platform, ge::Shape({second ? rows : 1, second ? 1 : wide}), ge::Shape({rows, wide}),
          first ? 1 : size, false)
    SIZES(ReduceMax, shape, type, pattern, true, first)
    SIZES(ReduceMin, shape, type, pattern, true, first) SIZES(ReduceSum, shape, ge::DT_FLOAT, pattern, true, first)
        SIZES(ReduceMean, shape, ge::DT_FLOAT, pattern, true, first)
            SIZES(ReduceProd, shape, ge::DT_FLOAT, pattern, true, first)
                SIZES(ReduceAny, shape, size == 2 ? ge::DT_UINT8 : type, pattern, true, first)
                    SIZES(ReduceAll, shape, size == 2 ? ge::DT_UINT8 : type, pattern, true, first)
}

// A line for each function.
inline std::vector<std::string> LibraryLines(const std::vector<std::pair<int64_t, int64_t>> &shapes)
{
    Results results;
    for (const auto &[rows, columns] : shapes) {
        for (const int flags : {0, 1, 2, 3, 4, 5, 6, 7})
            CallLibrary(results, rows, columns, flags & 4 ? 4 : 2, flags & 1, flags & 2);
    }
    std::vector<std::string> lines;
    for (const auto &[name, numbers] : results) {
        lines.push_back(name);
        for (const uint32_t number : numbers) lines.back() += " " + std::to_string(number);
    }
    return lines;
}

#endif
