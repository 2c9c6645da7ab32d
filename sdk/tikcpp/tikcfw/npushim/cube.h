// The cube's own instructions: loading L0, multiplying, and storing the result.
#pragma once

#include <npushim/copies.h>

namespace AscendC {

struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(uint16_t first, uint8_t repeats, uint16_t stride, uint8_t stream, uint16_t gap, bool transposes,
                     uint8_t mode)
        : startIndex(first),
          dstGap(gap),
          srcStride(stride),
          ifTranspose(transposes),
          repeatTimes(repeats),
          sid(stream),
          addrMode(mode)
    {
    }
    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

// Sources for several chips name it. Only the Ascend 950 loads with it.
struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <class T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t (&pads)[4], uint16_t height, uint16_t width, uint16_t channels, uint16_t k,
                       uint16_t m, uint16_t firstK, uint16_t firstM, uint8_t across, uint8_t down, uint8_t filterWidth,
                       uint8_t filterHeight, uint8_t dilationAcross, uint8_t dilationDown, bool transposes,
                       bool isSmallK, T padding, bool isWide = false, bool isTall = false, bool isRight = false)
        : padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(k),
          mExtension(m),
          kStartPt(firstK),
          mStartPt(firstM),
          strideW(across),
          strideH(down),
          filterW(filterWidth),
          filterH(filterHeight),
          dilationFilterW(dilationAcross),
          dilationFilterH(dilationDown),
          enTranspose(transposes),
          enSmallK(isSmallK),
          padValue(padding),
          filterSizeW(isWide),
          filterSizeH(isTall),
          fMatrixCtrl(isRight)
    {
    }
    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue = 0;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

// Its two words hold the window's four numbers, and the filter's six.
struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

template <class T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeats, uint16_t length, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(length), dstGap(gap), initValue(value)
    {
    }
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
};

struct MmadParams {
    MmadParams() {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t terms, bool adds, int32_t, bool, bool, bool)
        : m(rows), n(columns), k(terms), isBias(adds)
    {
    }
    MmadParams(uint16_t rows, uint16_t columns, uint16_t terms, uint8_t flag, bool fromBias, bool fromZero)
        : m(rows), n(columns), k(terms), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}
    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ}, CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t fromStride, uint32_t toStride, bool rectifies,
                      QuantMode_t mode = NoQuant, int64_t scale = 0, uint16_t matrices = 1, uint16_t fromMatrix = 0,
                      uint16_t toMatrix = 0, uint8_t flag = 0, bool splits = false)
        : nSize(columns),
          mSize(rows),
          srcStride(fromStride),
          dstStride(toStride),
          quantPre(mode),
          deqScalar(scale),
          ndNum(matrices),
          srcNdStride(fromMatrix),
          dstNdStride(toMatrix),
          reluEn(rectifies),
          unitFlag(flag),
          isChannelSplit(splits)
    {
    }
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

// The older form: columns of fractals, their length in blocks, and the gaps between them.
template <class T = int32_t>
struct FixpipeParams {
    uint16_t cburstNum = 1, burstLen = 1, srcStride = 0;
    uint32_t dstStride = 0;
    struct {
        QuantMode_t quantPre = NoQuant;
        uint64_t deqScalar = 0;
    } quantParams = {};
    bool reluEn = false;
    struct {
        bool nz2ndEn = false;
        uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
    } nz2ndParams = {};
    uint8_t unitFlag = 0;
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t toStride, uint16_t fromStride, QuantMode_t mode,
                          uint8_t rectifies, bool splits, bool byRows)
        : nSize(columns),
          mSize(rows),
          dstStride(toStride),
          srcStride(fromStride),
          quantPre(mode),
          reluPre(rectifies),
          channelSplit(splits),
          nz2ndEn(byRows)
    {
    }
    uint8_t sid = 0;
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
};

template <class T>
void LoadData(shim_::Local<T> to, const shim_::TensorBase<T> &from, const LoadData2DParams &it)
{
    shim_::Issue("LoadData", {to, from},
                 {it.startIndex, it.repeatTimes, it.srcStride, it.dstGap, it.ifTranspose, it.addrMode});
}
template <class T>
void LoadDataWithTranspose(shim_::Local<T> to, shim_::Local<T> from, const LoadData2dTransposeParams &it)
{
    shim_::Issue("LoadDataWithTranspose", {to, from},
                 {it.startIndex, it.repeatTimes, it.srcStride, it.dstGap, it.dstFracGap});
}
template <class T = int8_t, class U = uint8_t>
void LoadDataWithSparse(shim_::Local<T> to, shim_::Local<T> from, shim_::Local<U> indices, const LoadData2DParams &it)
{
    shim_::Issue("LoadDataWithSparse", {to, from, indices}, {it.startIndex, it.repeatTimes});
}

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[4], FmatrixMode mode)
{
    shim_::Issue("SetFmatrix", {}, {mode, height, width, pads[0], pads[1], pads[2], pads[3]});
}
inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[4])
{
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}
template <class T>
void SetLoadDataPaddingValue(T value) { shim_::Issue("SetLoadDataPaddingValue", {}, {shim_::BitsOf(value)}); }

template <class T, IsResetLoad3dConfig config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U>
void LoadData(shim_::Local<T> to, shim_::Local<T> from, const LoadData3DParamsV2<U> &it)
{
    if (config.isSetFMatrix) SetFmatrix(it.l1H, it.l1W, it.padList, FmatrixMode(it.fMatrixCtrl));
    if (config.isSetPadding) SetLoadDataPaddingValue(it.padValue);
    shim_::Issue("LoadData.image", {to, from},
                 {it.channelSize, it.kExtension, it.mExtension, it.kStartPt, it.mStartPt, it.strideW, it.strideH,
                  it.filterW + 256 * it.filterSizeW, it.filterH + 256 * it.filterSizeH, it.dilationFilterW,
                  it.dilationFilterH, it.enTranspose, it.fMatrixCtrl});
}
template <class T>
void LoadData(shim_::Local<T> to, shim_::Local<T> from, const LoadData3DParamsV2Pro &it)
{
    const auto window = [&](int index) { return uint16_t(it.extConfig >> 16 * index); };
    const auto filter = [&](int index) { return uint8_t(it.filterConfig >> 8 * index); };
    shim_::Issue("LoadData.image", {to, from},
                 {it.channelSize, window(0), window(1), window(2), window(3), filter(0), filter(1),
                  filter(2) + 256 * it.filterSizeW, filter(3) + 256 * it.filterSizeH, filter(4), filter(5),
                  it.enTranspose, it.fMatrixCtrl});
}

template <class T, class U = T>
void Fill(shim_::Local<T> to, const InitConstValueParams<U> &it)
{
    shim_::Issue("InitConstValue", {to}, {it.repeatTimes, it.blockNum, it.dstGap, shim_::BitsOf(it.initValue)});
}
template <class T, class U = T>
void InitConstValue(shim_::Local<T> to, const InitConstValueParams<U> &it) { Fill(to, it); }

#define NPUSHIM_MMAD(name, ...) \
    shim_::Issue( \
        name, {__VA_ARGS__}, \
        {it.m, it.n, it.k, it.unitFlag, it.cmatrixSource, it.cmatrixInitVal && !it.isBias, it.kDirectionAlign})
template <class T, class U, class S>
void Mmad(shim_::Local<T> c, shim_::Local<U> a, shim_::Local<S> b, const MmadParams &it)
{
    NPUSHIM_MMAD("Mmad", c, a, b);
}
template <class T, class U, class S, class V>
void Mmad(shim_::Local<T> c, shim_::Local<U> a, shim_::Local<S> b, shim_::Local<V> bias, const MmadParams &it)
{
    NPUSHIM_MMAD("Mmad", c, a, b, bias);
}
template <class T = int32_t, class U = int8_t>
void MmadWithSparse(shim_::Local<T> c, shim_::Local<U> a, shim_::Local<U> b, const MmadParams &it)
{
    NPUSHIM_MMAD("MmadWithSparse", c, a, b);
}
#undef NPUSHIM_MMAD

// The order of the work, and the precision that a card may give up, change nothing here.
enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };
template <class Mode>
void SetHF32Mode(Mode) {}
template <class Mode>
void SetHF32TransMode(Mode) {}
inline void SetMMLayoutTransform(bool) {}
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

}  // namespace AscendC

namespace npushim::device {

// 0 for no scaling, 1 by a scalar, and 2 by a vector. The modes that scale come in such pairs.
constexpr int Scaling(QuantMode_t mode) { return mode < DEQF16 ? 0 : 1 + (mode - DEQF16) % 2; }

inline void Fixpipe(Tensors tensors, AscendC::CO2Layout layout, const AscendC::FixpipeParamsV220 &it)
{
    Issue("Fixpipe", tensors,
          {it.nSize, it.mSize, it.srcStride, it.dstStride, layout, it.isChannelSplit, it.reluEn, it.unitFlag,
           Scaling(it.quantPre), it.deqScalar, it.ndNum, it.srcNdStride, it.dstNdStride});
}

}  // namespace npushim::device

namespace AscendC {

template <class T, class U, const FixpipeConfig &config = CFG_ROW_MAJOR>
void Fixpipe(const shim_::TensorBase<T> &to, shim_::Local<U> from, const FixpipeParamsV220 &it)
{
    shim_::Fixpipe({to, from}, config.format, it);
}
template <class T, class U, const FixpipeConfig &config = CFG_ROW_MAJOR>
void Fixpipe(const shim_::TensorBase<T> &to, shim_::Local<U> from, shim_::Local<uint64_t> scales,
             const FixpipeParamsV220 &it)
{
    shim_::Fixpipe({to, from, scales}, config.format, it);
}

template <class T, class U, class Scales = LocalTensor<uint64_t>>
void Fixpipe(const shim_::TensorBase<T> &to, shim_::Local<U> from, const Scales &scales, const FixpipeParams<U> &it)
{
    const auto &rows = it.nz2ndParams;
    const uint16_t m = it.burstLen / 2, n = rows.nz2ndEn ? rows.originalNSize : 16 * it.cburstNum;
    shim_::Fixpipe({to, from, scales}, CO2Layout(rows.nz2ndEn),
                   {n, m, uint16_t(m + it.srcStride), uint32_t(it.dstStride + (rows.nz2ndEn ? 0 : m * sizeof(T) / 2)),
                    it.reluEn, it.quantParams.quantPre, int64_t(it.quantParams.deqScalar), rows.ndNum, rows.srcNdStride,
                    rows.dstNdStride, it.unitFlag});
}
template <class T, class U>
void Fixpipe(const shim_::TensorBase<T> &to, shim_::Local<U> from, const FixpipeParams<U> &it)
{
    Fixpipe(to, from, {}, it);
}

template <class T, class U>
void DataCopy(const shim_::TensorBase<T> &to, shim_::Local<U> from, const DataCopyCO12DstParams &it)
{
    shim_::Issue("DataCopy.fixpipe", {to, from},
                 {it.nSize, it.mSize, it.srcStride, it.dstStride, it.nz2ndEn, it.channelSplit, it.reluPre, it.unitFlag,
                  shim_::Scaling(it.quantPre)});
}
inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t fromStride, uint16_t toStride)
{
    shim_::Issue("SetFixpipeNz2ndFlag", {}, {matrices, fromStride, toStride});
}
inline void SetFixpipePreQuantFlag(uint64_t scale) { shim_::Issue("SetFixpipePreQuantFlag", {}, {scale}); }
template <class T, bool isForRelu = false>
void SetFixPipeConfig(shim_::Local<T> scales, bool = false)
{
    static_assert(!isForRelu, "npushim lacks a vector of slopes for Fixpipe");
    shim_::Issue("SetFixPipeConfig", {scales});
}

}  // namespace AscendC
