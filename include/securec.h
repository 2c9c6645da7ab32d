/* The bounds-checked C functions. One that fails clears its destination. They are inline, so -lc_sec is optional. */
#ifndef NPUSHIM_SECUREC_H
#define NPUSHIM_SECUREC_H

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#ifndef NPUSHIM_SECUREC_API
#define NPUSHIM_SECUREC_API static inline
#endif

typedef int errno_t;

#define EOK 0
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL
#define SECUREC_WCHAR_MEM_MAX_LEN (SECUREC_MEM_MAX_LEN / sizeof(wchar_t))
#define SECUREC_WCHAR_STRING_MAX_LEN (SECUREC_STRING_MAX_LEN / sizeof(wchar_t))

/* The body of a function that hands the arguments after `last` to `call`, as `arguments`. */
#define NPUSHIM_VARIADIC(last, call) \
    va_list arguments; \
    int result; \
    va_start(arguments, last); \
    result = call; \
    va_end(arguments); \
    return result

NPUSHIM_SECUREC_API errno_t memset_s(void *dst, size_t dstMax, int byte, size_t count) {
    if (dstMax == 0 || dstMax > SECUREC_MEM_MAX_LEN) return ERANGE;
    if (dst == NULL) return EINVAL;
    memset(dst, byte, count > dstMax ? dstMax : count);
    return count > dstMax ? ERANGE_AND_RESET : EOK;
}

NPUSHIM_SECUREC_API errno_t memcpy_s(void *dst, size_t dstMax, const void *src, size_t count) {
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

NPUSHIM_SECUREC_API errno_t memmove_s(void *dst, size_t dstMax, const void *src, size_t count) {
    if (src == NULL || count > dstMax || memset_s(dst, dstMax, 0, 0) != EOK) return memcpy_s(dst, dstMax, src, count);
    memmove(dst, src, count);
    return EOK;
}

/* The bytes of wide characters, or a number that is too large for any function here. */
static inline size_t npushim_wide_bytes(size_t count) {
    return count > SECUREC_WCHAR_MEM_MAX_LEN ? SECUREC_MEM_MAX_LEN + 1 : count * sizeof(wchar_t);
}

NPUSHIM_SECUREC_API errno_t wmemcpy_s(wchar_t *dst, size_t dstMax, const wchar_t *src, size_t count) {
    return memcpy_s(dst, npushim_wide_bytes(dstMax), src, npushim_wide_bytes(count));
}

NPUSHIM_SECUREC_API errno_t wmemmove_s(wchar_t *dst, size_t dstMax, const wchar_t *src, size_t count) {
    return memmove_s(dst, npushim_wide_bytes(dstMax), src, npushim_wide_bytes(count));
}

#define NPUSHIM_CHAR char
#define NPUSHIM_PICK(narrow, wide) narrow
#include "npushim/securec_text.inc"
#define NPUSHIM_CHAR wchar_t
#define NPUSHIM_PICK(narrow, wide) wide
#include "npushim/securec_text.inc"

/* Writes at most `count` characters and a terminator. Gives their number, or -1 if the text was cut. */
NPUSHIM_SECUREC_API int vsnprintf_s(char *dst, size_t dstMax, size_t count, const char *format, va_list arguments) {
    const size_t room = count < dstMax ? count + 1 : dstMax;
    int length;
    if (memset_s(dst, dstMax, 0, 0) != EOK) return -1;
    length = format == NULL ? -1 : vsnprintf(dst, room, format, arguments);
    if (length >= 0 && (size_t)length < room) return length;
    /* Only a cut that `count` asks for keeps the text. */
    if (length < 0 || (count >= dstMax && count != (size_t)-1)) dst[0] = '\0';
    return -1;
}

NPUSHIM_SECUREC_API int snprintf_s(char *dst, size_t dstMax, size_t count, const char *format, ...) {
    NPUSHIM_VARIADIC(format, vsnprintf_s(dst, dstMax, count, format, arguments));
}

/* Gives the number of characters that fit. */
NPUSHIM_SECUREC_API int vsnprintf_truncated_s(char *dst, size_t dstMax, const char *format, va_list arguments) {
    const int length = vsnprintf_s(dst, dstMax, (size_t)-1, format, arguments);
    if (length >= 0 || format == NULL || memset_s(dst, dstMax, 0, 0) != EOK) return length;
    return strlen(dst) == dstMax - 1 ? (int)(dstMax - 1) : -1;
}

NPUSHIM_SECUREC_API int snprintf_truncated_s(char *dst, size_t dstMax, const char *format, ...) {
    NPUSHIM_VARIADIC(format, vsnprintf_truncated_s(dst, dstMax, format, arguments));
}

/* Reads a line of stdin, without its end. */
NPUSHIM_SECUREC_API char *gets_s(char *dst, size_t dstMax) {
    if (memset_s(dst, dstMax, 0, 1) != EOK || fgets(dst, (int)dstMax, stdin) == NULL) return NULL;
    dst[strcspn(dst, "\r\n")] = '\0';
    return dst;
}

#undef NPUSHIM_SECUREC_API
#undef NPUSHIM_VARIADIC

#endif
