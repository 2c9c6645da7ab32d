// Records an operator's error for aclGetRecentErrMsg. Link with -ltiling_api.
#ifndef NPUSHIM_BASE_ERR_MSG_H
#define NPUSHIM_BASE_ERR_MSG_H

#include <cstdint>

namespace error_message {

int32_t ReportInnerErrMsg(const char *file, const char *function, uint32_t line, const char *code, const char *format,
                          ...);

}  // namespace error_message

// Takes a code such as "E89999", a printf format and its arguments.
#define REPORT_INNER_ERR_MSG(code, ...) \
    error_message::ReportInnerErrMsg(__FILE__, __func__, __LINE__, code, __VA_ARGS__)

#endif
