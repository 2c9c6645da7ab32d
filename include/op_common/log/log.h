// An operator's log lines and argument checks. Link with -ltiling_api.
#ifndef OP_COMMON_LOG_LOG_H
#define OP_COMMON_LOG_LOG_H

#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>

#include "../../base/err_msg.h"
#include "../../graph/utils/type_utils.h"
#include "../op_host/util/opbase_export.h"

// Not from base/log_types.h, whose module ids are short global names.
#ifndef DLOG_DEBUG
#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#endif
constexpr int32_t OP_MODULE_ID = 63;

extern "C" int32_t CheckLogLevel(int32_t moduleId, int32_t logLevel);
extern "C" void DlogRecord(int32_t moduleId, int32_t level, const char *fmt, ...);

#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif

namespace Ops {
namespace Base {

inline uint64_t GetTid() { return static_cast<uint64_t>(syscall(SYS_gettid)); }
inline const char *GetSafeStr(const char *text) { return text; }
inline const char *GetSafeStr(const std::string &text) { return text.c_str(); }

// Who a line is about: a name, or a context as "type:name".
inline const std::string &GetOpInfo(const std::string &name) { return name; }
inline const char *GetOpInfo(const char *name) { return name == nullptr ? "nil" : name; }
template <class Context> auto GetOpInfo(const Context &context) -> decltype(context->GetNodeType(), std::string())
{
    return context == nullptr ? "nil:nil" : std::string(context->GetNodeType()) + ":" + context->GetNodeName();
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
// As in "[2, 3]".
inline std::string ToString(const gert::Shape &shape)
{
    std::string text;
    for (size_t i = 0; i < shape.GetDimNum(); i++) text += (i == 0 ? "" : ", ") + std::to_string(shape.GetDim(i));
    return "[" + text + "]";
}
inline std::string ToString(const std::vector<const gert::Shape *> &shapes)
{
    std::string text;
    for (const gert::Shape *shape : shapes) text += (text.empty() ? "" : ", ") + (shape ? ToString(*shape) : "nil");
    return "[" + text + "]";
}

}  // namespace Base
}  // namespace Ops

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

#define OpLogSub(module, level, who, format, ...) \
    do { \
        if (CheckLogLevel(static_cast<int>(module), level) == 1) { \
            DlogRecord(static_cast<int>(module), level, "%s:%d: %s: " format, __FILE__, __LINE__, \
                       Ops::Base::GetSafeStr(who), ##__VA_ARGS__); \
        } \
    } while (0)
#define OpLogErrSub(module, level, who, format, ...) OpLogSub(module, level, who, format, ##__VA_ARGS__)
#define D_OP_LOGD(who, ...) OpLogSub(OP_MODULE_ID, DLOG_DEBUG, who, __VA_ARGS__)
#define D_OP_LOGI(who, ...) OpLogSub(OP_MODULE_ID, DLOG_INFO, who, __VA_ARGS__)
#define D_OP_LOGW(who, ...) OpLogSub(OP_MODULE_ID, DLOG_WARN, who, __VA_ARGS__)
#define D_OP_LOGE(who, ...) OpLogSub(OP_MODULE_ID, DLOG_ERROR, who, __VA_ARGS__)

// Each takes a name or a context, a printf format and its arguments.
#define OP_LOGD(who, ...) D_OP_LOGD(Ops::Base::GetOpInfo(who), __VA_ARGS__)
#define OP_LOGI(who, ...) D_OP_LOGI(Ops::Base::GetOpInfo(who), __VA_ARGS__)
#define OP_LOGW(who, ...) D_OP_LOGW(Ops::Base::GetOpInfo(who), __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(who, ...) D_OP_LOGE(Ops::Base::GetOpInfo(who), __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(who, ...) D_OP_LOGE(Ops::Base::GetOpInfo(who), __VA_ARGS__)
// Also keeps the text for aclGetRecentErrMsg.
#define OP_LOGE(who, ...) NPUSHIM_OP_ERROR("EZ9999", who, __VA_ARGS__)
#define NPUSHIM_OP_ERROR(code, who, ...) \
    do { \
        OP_LOGE_LIBOPAPI_REPORT(who, __VA_ARGS__); \
        REPORT_INNER_ERR_MSG(code, __VA_ARGS__); \
    } while (0)

#define OP_CHECK_IF(condition, log, action) \
    do { \
        if (condition) { \
            log; \
            action; \
        } \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    do { \
        if ((pointer) == nullptr) { \
            OP_LOGE((context) == nullptr ? "nil" : (context)->GetNodeName(), "%s is null", #pointer); \
            return ge::GRAPH_FAILED; \
        } \
    } while (0)

#include "../../npushim/kit/invalid_arguments.h"

#endif
