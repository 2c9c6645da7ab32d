#ifdef __cplusplus
extern "C" {
#endif

/* Each logs one printf-style line, if its level is shown. */
void DlogRecord(int32_t moduleId, int32_t level, const char *fmt, ...);
void DlogVaList(int32_t moduleId, int32_t level, const char *fmt, va_list list);
void acllogRecord(int32_t moduleId, int32_t level, const char *fmt, ...);
void acllogVaList(int32_t moduleId, int32_t level, const char *fmt, va_list list);

#ifdef __cplusplus
}
#endif

#define Dlog(module, level, fmt, ...) \
    do { \
        if (CheckLogLevel(module, level) == 1) DlogRecord(module, level, "[%s:%d]" fmt, __FILE__, __LINE__, ##__VA_ARGS__); \
    } while (0)
#define DlogSub(module, submodule, level, fmt, ...) Dlog(module, level, "[%s]" fmt, submodule, ##__VA_ARGS__)
#define dlog_debug(module, fmt, ...) Dlog(module, DLOG_DEBUG, fmt, ##__VA_ARGS__)
#define dlog_info(module, fmt, ...) Dlog(module, DLOG_INFO, fmt, ##__VA_ARGS__)
#define dlog_warn(module, fmt, ...) Dlog(module, DLOG_WARN, fmt, ##__VA_ARGS__)
#define dlog_error(module, fmt, ...) Dlog(module, DLOG_ERROR, fmt, ##__VA_ARGS__)
