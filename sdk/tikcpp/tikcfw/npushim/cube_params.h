// The parameters of the cube's instructions.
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

struct LoadDataRepeatParam {
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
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

}  // namespace AscendC
