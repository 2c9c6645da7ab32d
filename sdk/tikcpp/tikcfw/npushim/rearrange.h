// The vector instructions that move elements about.
#pragma once

#include <npushim/vector.h>

namespace AscendC {

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_ND2ND_ONLY = 7, TRANSPOSE_ND2ND_B16 = 10,
    TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW,
};

struct CopyRepeatParams {
    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};
struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1, dstRepStride = 8;
};
using GatherRepeatParams = BrcbRepeatParams;
struct GatherMaskParams {
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};
struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};
struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

template <class T, bool setsMask = true>
void Copy(shim_::Local<T> to, shim_::Local<T> from, shim_::Mask mask, uint8_t repeats, const CopyRepeatParams &it)
{
    shim_::Vector("Copy", {to, from}, mask.Repeated(setsMask, repeats), 0, 0,
                  {it.dstStride, it.dstRepeatSize, it.srcStride, it.srcRepeatSize});
}

template <class T>
void Brcb(shim_::Local<T> to, shim_::Local<T> from, uint8_t repeats, const BrcbRepeatParams &it)
{
    shim_::Issue("Brcb", {to, from}, {repeats, it.dstBlkStride, it.dstRepStride});
}

template <class T>
void Gather(shim_::Local<T> to, shim_::Local<T> from, shim_::Local<uint32_t> offsets, uint32_t base, uint32_t count)
{
    shim_::Vector("Gather", {to, from, offsets}, shim_::First(count), base);
}
template <class T>
void Gather(shim_::Local<T> to, shim_::Local<T> from, shim_::Local<uint32_t> offsets, uint32_t base, shim_::Mask mask,
            uint8_t repeats, uint16_t repeatStride)
{
    shim_::Vector("Gather", {to, from, offsets}, mask.Repeated(true, repeats), base, 0, {1, repeatStride});
}
template <class T>
void Gatherb(shim_::Local<T> to, shim_::Local<T> from, shim_::Local<uint32_t> offsets, uint8_t repeats,
             const GatherRepeatParams &it)
{
    shim_::Issue("Gatherb", {to, from, offsets}, {repeats, it.dstBlkStride, it.dstRepStride});
}

#define NPUSHIM_GATHER_MASK(tensor, number) \
    kept = shim_::Issue("GatherMask", {to, from, tensor}, \
                        {number, isCounter ? int64_t(mask) : -1, it.src0BlockStride, it.repeatTimes, \
                         it.src0RepeatStride, it.src1RepeatStride})[0]
template <class T, class U, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(shim_::Local<T> to, shim_::Local<T> from, shim_::Local<U> bits, bool isCounter, uint32_t mask,
                const GatherMaskParams &it, uint64_t &kept)
{
    NPUSHIM_GATHER_MASK(bits, 0);
}
template <class T, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(shim_::Local<T> to, shim_::Local<T> from, uint8_t pattern, bool isCounter, uint32_t mask,
                const GatherMaskParams &it, uint64_t &kept)
{
    NPUSHIM_GATHER_MASK(shim_::kNoTensor, pattern);
}
#undef NPUSHIM_GATHER_MASK

template <class T>
void Arange(shim_::Local<T> to, shim_::Same<T> first, shim_::Same<T> step, int32_t count)
{
    shim_::Vector("CreateVecIndex", {to}, shim_::First(count), shim_::Scalar(first), shim_::Scalar(step));
}
template <class T>
void ArithProgression(shim_::Local<T> to, shim_::Same<T> first, shim_::Same<T> step, int32_t count)
{
    Arange(to, first, step, count);
}
template <class T>
void CreateVecIndex(shim_::Local<T> to, const shim_::Same<T> &first, uint32_t count) { Arange(to, first, 1, count); }
template <class T>
void CreateVecIndex(shim_::Local<T> to, const shim_::Same<T> &first, shim_::Mask mask, uint8_t repeats,
                    uint16_t blockStride, uint8_t repeatStride)
{
    shim_::Vector("CreateVecIndex", {to}, mask.Repeated(true, repeats), shim_::Scalar(first), shim_::Scalar(T(1)),
                  {blockStride, repeatStride});
}

template <class T>
void Transpose(shim_::Local<T> to, shim_::Local<T> from) { shim_::Issue("Transpose", {to, from}, {1, 16, 16}); }
template <class T>
void Transpose(shim_::Local<T> to, shim_::Local<T> from, shim_::Scratch, const TransposeParamsExt &it)
{
    const int area = it.hSize * it.wSize;
    if (it.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC)
        shim_::Issue("Transpose", {to, from}, {it.nSize, it.cSize, area});
    else if (it.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW)
        shim_::Issue("Transpose", {to, from}, {it.nSize, area, it.cSize});
    else Transpose(to, from);
}

template <class T>
void TransDataTo5HD(const uint64_t to[16], const uint64_t from[16], const TransDataTo5HDParams &it)
{
    int64_t numbers[38] = {it.dstHighHalf, it.srcHighHalf, it.repeatTimes, it.dstRepStride, it.srcRepStride, sizeof(T)};
    for (int index = 0; index < 16; index++) numbers[6 + index] = to[index], numbers[22 + index] = from[index];
    shim_::Issue("TransDataTo5HD", nullptr, 0, reinterpret_cast<shim_::Number *>(numbers), 38);
}
template <class T>
void TransDataTo5HD(const LocalTensor<T> (&to)[16], const LocalTensor<T> (&from)[16], const TransDataTo5HDParams &it)
{
    uint64_t addresses[32];
    for (int index = 0; index < 16; index++)
        addresses[index] = to[index].operand_.address, addresses[16 + index] = from[index].operand_.address;
    TransDataTo5HD<T>(addresses, addresses + 16, it);
}
template <class T>
void TransDataTo5HD(shim_::Local<uint64_t> to, shim_::Local<uint64_t> from, const TransDataTo5HDParams &it)
{
    uint64_t addresses[32];
    for (int index = 0; index < 16; index++)
        addresses[index] = to.GetValue(index), addresses[16 + index] = from.GetValue(index);
    TransDataTo5HD<T>(addresses, addresses + 16, it);
}

}  // namespace AscendC
