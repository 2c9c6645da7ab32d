// The log and the error messages that an operator's host code writes. The log's functions are also in libascendalog.so,
// which most operators do not link.
#include <cstdarg>
#include <cstdio>

#include "base/alog_pub.h"
#include "base/dlog_pub.h"
#include "base/err_msg.h"
#include "support.h"

extern "C" {
int32_t npushim__unified_dlog__CheckLogLevel(int32_t module, int32_t level);
int32_t npushim__internal__log_line(int32_t module, int32_t level, const char *text);
}

namespace {

// One line, cut to the vendor's length.
std::string Format(const char *format, va_list arguments)
{
    char buffer[MSG_LENGTH] = "";
    std::vsnprintf(buffer, sizeof buffer, format, arguments);
    const std::string text = buffer;
    return text.substr(0, text.find_last_not_of('\n') + 1);
}

int32_t Log(int32_t module, int32_t level, const char *format, va_list arguments)
{
    if (format == nullptr) return -1;
    NPUSHIM_CORE(npushim__internal__log_line, module, level, Format(format, arguments).c_str());
    return 0;
}

}  // namespace

void npushim_host::Explain(const char *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    npushim::kit::Complain(call, Format(format, arguments));
    va_end(arguments);
}

int32_t CheckLogLevel(int32_t module, int32_t level)
{
    return NPUSHIM_CORE(npushim__unified_dlog__CheckLogLevel, module, level);
}
int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) { return CheckLogLevel(module, level); }

void DlogRecord(int32_t module, int32_t level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Log(module, level, format, arguments);
    va_end(arguments);
}

int32_t AlogRecord(uint32_t module, uint32_t type, int32_t level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int32_t status = Log(module | (type == DLOG_TYPE_RUN ? RUN_LOG_MASK : 0), level, format, arguments);
    va_end(arguments);
    return status;
}

int32_t error_message::ReportInnerErrMsg(const char *file, const char *function, uint32_t line, const char *code,
                                         const char *format, ...)
{
    if (file == nullptr || function == nullptr || format == nullptr) return -1;
    va_list arguments;
    va_start(arguments, format);
    const std::string message =
        Format(format, arguments) + " (" + function + ", " + file + ":" + std::to_string(line) + ")";
    va_end(arguments);
    return NPUSHIM_CORE(npushim_kit_record_error, code, message.c_str()) == 0 ? 0 : -1;
}
