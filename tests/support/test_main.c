#define _GNU_SOURCE
#include "test.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TESTS = 1024, SKIPPED = 77, SECONDS_BEFORE_A_HANG = 120 };

static struct {
    const char *name;
    void (*body)(void);
} tests[MAX_TESTS];
static int test_count;

void test_register(const char *name, void (*body)(void)) {
    if (test_count == MAX_TESTS) FAIL("too many tests");
    tests[test_count].name = name;
    tests[test_count++].body = body;
}

void test_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    quick_exit(1);
}

void test_skip(const char *reason) {
    fprintf(stderr, "skipped: %s\n", reason);
    quick_exit(SKIPPED);
}

void test_expect_equal(const char *file, int line, const char *text, long long actual, long long expected) {
    if (actual != expected) test_fail(file, line, "%s is %lld, not %lld", text, actual, expected);
}

void test_expect_contains(const char *file, int line, const char *text, const char *part) {
    if (!text || !strstr(text, part)) test_fail(file, line, "\"%s\" is not in: %s", part, text ? text : "(null)");
}

/* Counts this process's findings of `kind`, which then do not fail it. Gives -1 on a vendor's SDK. */
static long long count_findings(const char *kind) {
    int (*count)(const char *, uint64_t *) = (int (*)(const char *, uint64_t *))dlsym(RTLD_DEFAULT, "npushim_finding_count");
    uint64_t found;
    return count && count(kind, &found) == 0 ? (long long)found : -1;
}

void test_expect_found(const char *file, int line, const char *kind) {
    const char *backend = getenv("NPUSHIM_BACKEND");
    const int is_forwarded = backend && strcmp(backend, "vendor") == 0;
    if (count_findings(kind) == 0 && !is_forwarded) test_fail(file, line, "there is no finding of %s", kind);
}

static void allow_findings(void) {
    if (getenv("TEST_MAKES_FINDINGS")) count_findings(NULL);
}

static int is_chosen(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0) return 1;
    return argc == 1;
}

int main(int argc, char **argv) {
    int passed = 0, failed = 0, skipped = 0;
    for (int i = 0; i < test_count; i++) {
        if (!is_chosen(tests[i].name, argc, argv)) continue;
        fflush(NULL);
        int status = -1;
        pid_t child = fork();
        if (child == 0) {
            alarm(SECONDS_BEFORE_A_HANG);
            atexit(allow_findings);
            tests[i].body();
            exit(0);
        }
        if (child > 0) waitpid(child, &status, 0);
        if (status == 0) passed++;
        else if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED) skipped++;
        else failed++, printf("FAILED %s (%s)\n", tests[i].name, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
    }
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    if (failed || passed + skipped == 0) return 1;
    return passed ? 0 : SKIPPED;
}
