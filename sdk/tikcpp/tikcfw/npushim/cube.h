// The cube's own instructions: loading L0, multiplying, and storing the result.
#pragma once

#include <npushim/cube_params.h>
#include <npushim/debug.h>

namespace AscendC {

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
inline void SetLoadDataBoundary(uint32_t bytes) { shim_::Issue("SetLoadDataBoundary", {}, {bytes}); }
inline void SetLoadDataRepeat(const LoadDataRepeatParam &it)
{
    if (it.repeatTime != 1) shim_::Lacks("SetLoadDataRepeat with a repeatTime other than 1");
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
