/* The variadic entry points, which format their text and hand it to the core. */
#include <stdarg.h>
#include <stdio.h>

#include "acl/acl_base_rt.h"

aclError npushim__internal__app_log(aclLogLevel level, const char *func, const char *file, uint32_t line, const char *text);

void aclAppLogWithArgs(aclLogLevel level, const char *func, const char *file, uint32_t line, const char *fmt, va_list args) {
    char text[1024];
    if (fmt && vsnprintf(text, sizeof text, fmt, args) >= 0) npushim__internal__app_log(level, func, file, line, text);
}

void aclAppLog(aclLogLevel level, const char *func, const char *file, uint32_t line, const char *fmt, ...) {
    va_list args;
    va_start(args, fmt);
    aclAppLogWithArgs(level, func, file, line, fmt, args);
    va_end(args);
}
