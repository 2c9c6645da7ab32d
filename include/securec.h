/* The bounds-checked C functions that tiling code uses. A copy that fails clears its destination. */
#ifndef NPUSHIM_SECUREC_H
#define NPUSHIM_SECUREC_H

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;

#define EOK 0
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

static inline errno_t memset_s(void *dst, size_t dstMax, int byte, size_t count) {
    if (dstMax == 0 || dstMax > SECUREC_MEM_MAX_LEN) return ERANGE;
    if (dst == NULL) return EINVAL;
    memset(dst, byte, count > dstMax ? dstMax : count);
    return count > dstMax ? ERANGE_AND_RESET : EOK;
}

static inline errno_t memcpy_s(void *dst, size_t dstMax, const void *src, size_t count) {
    const uintptr_t to = (uintptr_t)dst, from = (uintptr_t)src;
    const errno_t unusable = memset_s(dst, dstMax, 0, 0);
    errno_t error = EOK;
    if (unusable != EOK || (dst == src && count <= dstMax)) return unusable;
    if (src == NULL) error = EINVAL_AND_RESET;
    else if (count > dstMax) error = ERANGE_AND_RESET;
    else if ((to > from ? to - from : from - to) < count) error = EOVERLAP_AND_RESET;
    else memcpy(dst, src, count);
    if (error != EOK) memset(dst, 0, dstMax);
    return error;
}

static inline errno_t strcpy_s(char *dst, size_t dstMax, const char *src) {
    return memcpy_s(dst, dstMax, src, src == NULL ? 0 : strlen(src) + 1);
}

/* Writes at most `count` characters and a terminator. Gives their number, or -1 if the text was cut. */
static inline int snprintf_s(char *dst, size_t dstMax, size_t count, const char *format, ...) {
    const size_t room = count < dstMax ? count + 1 : dstMax;
    va_list arguments;
    int length;
    if (memset_s(dst, dstMax, 0, 0) != EOK) return -1;
    va_start(arguments, format);
    length = format == NULL ? -1 : vsnprintf(dst, room, format, arguments);
    va_end(arguments);
    if (length < 0) dst[0] = '\0';
    return length < 0 || (size_t)length >= room ? -1 : length;
}

#endif
