/* The log's variadic entry points, which format their text and hand it to the core. */
#include <stdio.h>

#include "base/alog_pub.h"
#include "base/dlog_pub.h"

int32_t npushim__internal__log_line(int32_t module, int32_t level, const char *text);

void DlogVaList(int32_t module, int32_t level, const char *format, va_list arguments) {
    char text[MSG_LENGTH];
    if (format && vsnprintf(text, sizeof text, format, arguments) >= 0) npushim__internal__log_line(module, level, text);
}

void DlogRecord(int32_t module, int32_t level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    DlogVaList(module, level, format, arguments);
    va_end(arguments);
}

extern __typeof__(DlogVaList) acllogVaList __attribute__((alias("DlogVaList")));
extern __typeof__(DlogRecord) acllogRecord __attribute__((alias("DlogRecord")));

int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) { return CheckLogLevel((int32_t)module, level); }

int32_t AlogRecord(uint32_t module, uint32_t type, int32_t level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    DlogVaList((int32_t)(module | (type == DLOG_TYPE_RUN ? RUN_LOG_MASK : 0)), level, format, arguments);
    va_end(arguments);
    return format ? 0 : -1;
}
