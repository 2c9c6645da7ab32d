// In a kernel, assert takes a format too, and fails the launch and not the process.
#include_next <assert.h>

#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(condition, ...) \
    (static_cast<bool>(condition) \
         ? void(0) \
         : ::npushim::device::Fail(#condition, __FILE__, __LINE__ __VA_OPT__(, ) __VA_ARGS__))
#endif
