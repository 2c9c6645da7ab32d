/* One assertion for each kind of row in the tables. C cannot tell an enum from its integer type; C++ can. */
#include <stddef.h>

#ifdef __cplusplus
#include <type_traits>
#define CHECK(...) static_assert(__VA_ARGS__, #__VA_ARGS__);
#define CHECK_CXX(...) CHECK(__VA_ARGS__)
#define SAME(...) std::is_same_v<__VA_ARGS__>
#define HAS_C_LINKAGE(...) extern "C" __VA_ARGS__;
#else
#define CHECK(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__);
#define CHECK_CXX(...)
#define SAME(...) __builtin_types_compatible_p(__VA_ARGS__)
#define HAS_C_LINKAGE(...)
#endif

#define TYPEDEF(name, ...) CHECK(SAME(name, __VA_ARGS__))
#define KIND(name, trait) CHECK_CXX(std::trait<name>::value)
#define MACRO(name, value, type) CHECK(name == value && SAME(__typeof__(name), type))
#define VARIABLE(name, value, type) CHECK_CXX(name == value && SAME(decltype(name), const type))
#define ENUMERATOR(name, value, group, type) \
    CHECK(name == value && sizeof(group) == 4) \
    CHECK_CXX(SAME(decltype(name), group) && SAME(std::underlying_type_t<group>, type))
#define FIELD(owner, size, align, name, type, offset, field_size) \
    CHECK(sizeof(owner) == size && __alignof__(owner) == align && offsetof(owner, name) == offset) \
    CHECK(SAME(__typeof__(((owner *)0)->name), type) && sizeof(type) == field_size)
#define FUNCTION(name, result, ...) \
    CHECK(SAME(__typeof__(&name), result (*)(__VA_ARGS__))) \
    HAS_C_LINKAGE(result name(__VA_ARGS__))

/* Any other row fails if its name is deprecated, since warnings are errors. */
#define DEPRECATED(...) \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"") \
    __VA_ARGS__ _Pragma("GCC diagnostic pop")
