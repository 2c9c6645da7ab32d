/* Forks, signals and resource limits. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"
#include "test.h"

static const size_t GIB = (size_t)1 << 30;

static void expect_child_passes(void (*body)(void)) {
    int status;
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        body();
        exit(0);
    }
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

static void *device;
static atomic_int stop;

static void *keep_locks_busy(void *unused) {
    EXPECT_OK(aclrtSetDevice(0));
    while (!stop) {
        void *block;
        EXPECT_OK(aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMemsetAsync(block, 64, 1, 64, NULL));
        EXPECT_OK(aclrtSynchronizeStream(NULL));
        EXPECT_OK(aclrtFree(block));
    }
    return unused;
}

static void every_call_is_refused(void) {
    EXPECT(aclrtMemset(device, 1, 9, 1) != ACL_SUCCESS);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "forked");
    EXPECT(aclrtSynchronizeStream(NULL) != ACL_SUCCESS);
    EXPECT(aclrtFree(device) != ACL_SUCCESS);
    EXPECT(aclrtResetDevice(0) != ACL_SUCCESS);
}

TEST(a_forked_child_gets_errors_and_leaves_the_parent_alone) {
    pthread_t busy;
    char byte = 0;
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtMalloc(&device, 1, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtMemset(device, 1, 5, 1));
    EXPECT_OK(pthread_create(&busy, NULL, keep_locks_busy, NULL));
    for (int i = 0; i < 30; i++) expect_child_passes(every_call_is_refused);
    stop = 1;
    EXPECT_OK(pthread_join(busy, NULL));
    EXPECT_OK(aclrtMemcpy(&byte, 1, device, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT_EQ(byte, 5);
}

static void the_device_works(void) {
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtMalloc(&device, 1, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtMemset(device, 1, 5, 1));
    EXPECT_OK(aclrtFree(device));
}

TEST(a_child_forked_after_mere_questions_can_use_the_device) {
    uint32_t count;
    int32_t current;
    EXPECT_OK(aclrtGetDeviceCount(&count));
    EXPECT(aclrtGetSocName());
    EXPECT_EQ(aclrtGetDevice(&current), ACL_ERROR_RT_CONTEXT_NULL);
    expect_child_passes(the_device_works);
}

static void nothing(void *unused) { (void)unused; }

TEST(our_threads_take_none_of_the_programs_signals) {
    sigset_t wanted;
    int received;
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtLaunchHostFunc(NULL, nothing, NULL));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    EXPECT_OK(pthread_sigmask(SIG_BLOCK, &wanted, NULL));
    EXPECT_OK(kill(getpid(), SIGTERM));
    EXPECT_OK(sigwait(&wanted, &received));
}

static void expect_refusal_under(int resource, size_t limit, const char *named) {
    const struct rlimit bounds = {limit, limit};
    EXPECT_OK(setrlimit(resource, &bounds));
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_EQ(aclrtMalloc(&device, 8 * GIB, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), named);
    /* Memory that was freed counts against neither limit. */
    for (int i = 0; i < 40; i++) {
        EXPECT_OK(aclrtMalloc(&device, GIB / 4 + i * 4096, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMemset(device, 1, 5, 1));
        EXPECT_OK(aclrtFree(device));
    }
}

TEST(a_low_address_space_limit_is_named) { expect_refusal_under(RLIMIT_AS, 2 * GIB, "ulimit -v"); }

TEST(a_low_file_size_limit_is_named_and_sends_no_signal) { expect_refusal_under(RLIMIT_FSIZE, 2 * GIB, "ulimit -f"); }
