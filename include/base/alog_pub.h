/* An operator's log, on stderr. ASCEND_GLOBAL_LOG_LEVEL sets the lowest level shown; the default is DLOG_ERROR.
 * Link with -ltiling_api or -lascendalog. */
#ifndef NPUSHIM_BASE_ALOG_PUB_H
#define NPUSHIM_BASE_ALOG_PUB_H

#include <stdint.h>

#include "log_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* 1 if that level is shown, else 0. */
int32_t AlogCheckDebugLevel(uint32_t module, int32_t level);
/* No format attribute: operators' formats do not all match their arguments, and they build with -Werror. */
int32_t AlogRecord(uint32_t module, uint32_t type, int32_t level, const char *format, ...);

#ifdef __cplusplus
}
#endif

#endif
