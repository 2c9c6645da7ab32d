// printf, DumpTensor and the assertions.
#pragma once

#include <npushim/tensors.h>

#include <cstdio>

namespace npushim::device {

// Fails the launch, where only a value tells that a call is not simulated.
inline void Lacks(const char *what) { Issue("Lacks", {}, {what}); }

}  // namespace npushim::device

namespace AscendC {

template <class... Values>
int printf(const char *format, const Values &...values)
{
    return std::fprintf(stdout, format, shim_::Widened(values)..., 0);
}
template <class... Values>
int PRINTF(const char *format, const Values &...values) { return AscendC::printf(format, values...); }

template <class T>
void DumpTensor(const shim_::TensorBase<T> &tensor, uint32_t label, uint32_t count, const ShapeInfo &shape = {})
{
    shim_::Issue("DumpTensor", {tensor}, {label, count, shape.shapeDim < 2 ? 0 : shape.shape[shape.shapeDim - 1]});
}
template <class T>
void DumpAccChkPoint(const shim_::TensorBase<T> &tensor, uint32_t label, uint32_t first, uint32_t count)
{
    shim_::Issue("DumpTensor", {tensor.At(first)}, {label, count});
}
inline void PrintTimeStamp(uint32_t) {}

}  // namespace AscendC

// The C library's cannot take a half.
template <class... Values>
    requires(AscendC::Std::is_one_of_v<Values, half, bfloat16_t> || ...)
int printf(const char *format, const Values &...values) { return AscendC::printf(format, values...); }

#define NPUSHIM_DUMP(name) \
    template <class T> \
    void name(T *first, uint32_t label, uint32_t count) \
    { \
        npushim::device::Issue("DumpTensor.pointer", {}, {label, count, 0, first, npushim::device::ElementCode<T>()}); \
    }
NPUSHIM_DUMP(asc_dump_gm)
NPUSHIM_DUMP(asc_dump_ubuf)
NPUSHIM_DUMP(asc_dump_l1buf)
NPUSHIM_DUMP(asc_dump_cbuf)
NPUSHIM_DUMP(asc_dump)
#undef NPUSHIM_DUMP

#define ascendc_assert assert
// As on a card, these are only for the vendor's own debugging builds.
#ifndef ASSERT
#define ASSERT(...)
#endif
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
