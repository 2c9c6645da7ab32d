// What the language has with no header. bisheng includes this before a kernel's source.
#pragma once

#define __CCE__ 1
#define __CCE_AICORE__ 220
#define __NPU_ARCH__ 2201

#define __aicore__
#define __host__
#define __host_aicore__
#define __forceinline__ inline
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define GM_ADDR uint8_t *

// bisheng looks for these names.
#ifdef __clang__
struct npushim_is_clang;
#elif __GNUC__ >= 11
struct npushim_is_newer_gcc;
#endif
#ifdef HAVE_WORKSPACE
struct npushim_has_workspace;
#endif
#ifdef HAVE_TILING
struct npushim_has_tiling;
#endif

#include <npushim/floats.h>
#include <npushim/launch.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum pad_t { PAD_NONE };
enum QuantMode_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    REQ4,
    VREQ4,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE,
    QS322BF16_PRE,
    VQS322BF16_PRE,
};
