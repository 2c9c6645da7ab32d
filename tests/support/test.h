/* A small harness for C and C++. Each TEST runs in a process of its own, so it starts with a fresh runtime
 * and may call setenv first. Arguments of the program name the tests to run; the default is all. */
#ifndef TEST_H
#define TEST_H

#ifdef __cplusplus
extern "C" {
#endif

void test_register(const char *name, void (*body)(void));
void test_fail(const char *file, int line, const char *format, ...) __attribute__((noreturn, format(printf, 3, 4)));
/* Ends a test that does not apply to this machine. */
void test_skip(const char *reason) __attribute__((noreturn));
void test_expect_equal(const char *file, int line, const char *text, long long actual, long long expected);
void test_expect_contains(const char *file, int line, const char *text, const char *part);
void test_expect_found(const char *file, int line, const char *kind);

#ifdef __cplusplus
}
#endif

#define TEST(name) \
    static void name(void); \
    __attribute__((constructor)) static void register_##name(void) { test_register(#name, name); } \
    static void name(void)

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define EXPECT_EQ(actual, expected) \
    test_expect_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define EXPECT_OK(call) test_expect_equal(__FILE__, __LINE__, #call, (long long)(call), 0)
#define EXPECT_CONTAINS(text, part) test_expect_contains(__FILE__, __LINE__, text, part)
/* After a mistake that is made on purpose, which would otherwise fail the process. A card has no findings to expect. */
#define EXPECT_FOUND(kind) test_expect_found(__FILE__, __LINE__, kind)

#endif
