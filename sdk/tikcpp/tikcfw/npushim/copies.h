// DataCopy, DataCopyPad, and the atomic modes. A parameter struct has constructors, so that braces choose one overload.
#pragma once

#include <npushim/tensors.h>

namespace AscendC {

struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap)
        : blockCount(count), blockLen(length), srcStride(fromGap), dstStride(toGap) {}
    uint16_t blockCount = 1, blockLen = 0;
    union { uint16_t srcStride = 0, srcGap; };
    union { uint16_t dstStride = 0, dstGap; };
};

struct DataCopyExtParams {
    DataCopyExtParams() {}
    DataCopyExtParams(uint16_t count, uint32_t length, uint32_t fromGap, uint32_t toGap, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(fromGap), dstStride(toGap), rsv(reserved) {}
    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool hasValue, uint8_t left, uint8_t right, T value)
        : isPad(hasValue), leftPadding(left), rightPadding(right), paddingValue(value) {}
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = 0;
};

// Its value is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct Nd2NzParams {
    Nd2NzParams() {}
    Nd2NzParams(uint16_t matrices, uint16_t height, uint16_t width, uint16_t fromMatrix, uint16_t fromRow,
                uint16_t toColumn, uint16_t toRow, uint16_t toMatrix)
        : ndNum(matrices),
          nValue(height),
          dValue(width),
          srcNdMatrixStride(fromMatrix),
          srcDValue(fromRow),
          dstNzC0Stride(toColumn),
          dstNzNStride(toRow),
          dstNzMatrixStride(toMatrix)
    {
    }
    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    Nz2NdParamsFull() {}
    Nz2NdParamsFull(uint16_t matrices, uint16_t height, uint16_t width, uint16_t fromMatrix, uint16_t fromColumn,
                    uint16_t toRow, uint16_t toMatrix)
        : ndNum(matrices),
          nValue(height),
          dValue(width),
          srcNdMatrixStride(fromMatrix),
          srcNStride(fromColumn),
          dstDStride(toRow),
          dstNdMatrixStride(toMatrix)
    {
    }
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
             dstNdMatrixStride = 1;
};

struct SliceInfo {
    uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE, shapeValue = 0;
};

// Atlas A2 and A3 ignore it.
enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL };
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

#define NPUSHIM_COPIES(To, From) \
    template <class T> \
    void DataCopy(shim_::To<T> to, shim_::From<T> from, uint32_t count) \
    { \
        shim_::Issue("DataCopy", {to, from}, {shim_::Bytes<T>(count)}); \
    } \
    template <class T, class U> \
    void DataCopy(shim_::To<T> to, shim_::From<U> from, const DataCopyParams &it, const DataCopyEnhancedParams & = {}) \
    { \
        shim_::Issue("DataCopy.blocks", {to, from}, {it.blockCount, it.blockLen, it.srcStride, it.dstStride}); \
    } \
    template <class T> \
    void DataCopy(shim_::To<T> to, shim_::From<T> from, const SliceInfo toSlices[], const SliceInfo fromSlices[], \
                  uint32_t axes = 1) \
    { \
        int64_t numbers[1 + 10 * K_MAX_DIM] = {axes = Std::min(axes, K_MAX_DIM)}; \
        for (uint32_t index = 0; index < 10 * axes; index++) { \
            numbers[1 + index] = (&(index < 5 * axes ? toSlices : fromSlices)->startIndex)[index % (5 * axes)]; \
        } \
        const npushim_operand tensors[] = {to, from}; \
        shim_::Issue("DataCopy.slices", tensors, 2, reinterpret_cast<shim_::Number *>(numbers), 1 + 10 * axes); \
    }
NPUSHIM_COPIES(Local, Global) NPUSHIM_COPIES(Global, Local) NPUSHIM_COPIES(Local, Local)
#undef NPUSHIM_COPIES

template <class T>
void DataCopy(shim_::Local<T> to, const shim_::TensorBase<T> &from, const Nd2NzParams &it)
{
    shim_::Issue("DataCopy.nd2nz", {to, from}, {it.ndNum, it.nValue, it.dValue, it.srcNdMatrixStride, it.srcDValue,
                                                 it.dstNzC0Stride, it.dstNzNStride, it.dstNzMatrixStride});
}

template <class T>
void DataCopy(shim_::Global<T> to, shim_::Local<T> from, const Nz2NdParamsFull &it)
{
    shim_::Issue(
        "DataCopy.nz2nd", {to, from},
        {it.ndNum, it.nValue, it.dValue, it.srcNdMatrixStride, it.srcNStride, it.dstDStride, it.dstNdMatrixStride});
}

#define NPUSHIM_PADDED(Params, Padding) \
    template <class T> \
    void DataCopyPad(shim_::Local<T> to, shim_::Global<T> from, const Params &it, const Padding &pad) \
    { \
        shim_::Issue("DataCopyPad.in", {to, from}, \
                     {it.blockCount, it.blockLen, it.srcStride, it.dstStride, pad.isPad, pad.leftPadding, \
                      pad.rightPadding, shim_::BitsOf(pad.paddingValue)}); \
    } \
    template <class T> \
    void DataCopyPad(shim_::Global<T> to, shim_::Local<T> from, const Params &it) \
    { \
        shim_::Issue("DataCopyPad.out", {to, from}, {it.blockCount, it.blockLen, it.srcStride, it.dstStride}); \
    }
NPUSHIM_PADDED(DataCopyParams, DataCopyPadParams) NPUSHIM_PADDED(DataCopyExtParams, DataCopyPadExtParams<T>)
#undef NPUSHIM_PADDED

template <class T, TPosition = TPosition::MAX>
void SetPadValue(T value) { shim_::Issue("SetPadValue", {}, {shim_::BitsOf(value)}); }

template <class T>
void SetAtomicAdd() { shim_::Issue("SetAtomic", {}, {1, shim_::ElementCode<T>()}); }
template <class T>
void SetAtomicMax() { shim_::Issue("SetAtomic", {}, {2, shim_::ElementCode<T>()}); }
template <class T>
void SetAtomicMin() { shim_::Issue("SetAtomic", {}, {3, shim_::ElementCode<T>()}); }
template <class T>
void SetAtomicType() { shim_::Issue("SetAtomic", {}, {4, shim_::ElementCode<T>()}); }
inline void SetAtomicNone() { shim_::Issue("SetAtomic"); }
inline void DisableDmaAtomic() { SetAtomicNone(); }

template <class T>
void Fill(shim_::Global<T> tensor, uint64_t count, shim_::Same<T> value)
{
    shim_::Issue("InitGlobalMemory", {tensor}, {count, shim_::BitsOf(value)});
}
template <class T>
void InitGlobalMemory(shim_::Global<T> tensor, uint64_t count, shim_::Same<T> value) { Fill(tensor, count, value); }
template <class T>
void InitOutput(shim_::Global<T> tensor, uint32_t count, shim_::Same<T> value = 0) { Fill(tensor, count, value); }

}  // namespace AscendC
