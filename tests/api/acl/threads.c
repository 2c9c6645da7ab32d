/* Our threads and the program's: deadlocks where /proc is odd, cancellation, and the loader's lock. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel_fixture.h"

static void *wait_for_ever(void *unused) {
    uint64_t deadlocks;
    EXPECT_OK(aclrtSetDevice(0));
    close_gate(NULL);
    EXPECT_ERROR(aclrtSynchronizeStream(NULL), RT_TASK_TIMEOUT);
    EXPECT_OK(npushim_finding_count("deadlock", &deadlocks));
    EXPECT_EQ(deadlocks, 1);
    return unused;
}

static void join_a_deadlocked_thread(void) {
    pthread_t thread;
    alarm(60);
    EXPECT_OK(pthread_create(&thread, NULL, wait_for_ever, NULL));
    EXPECT_OK(pthread_join(thread, NULL));
}

TEST(a_deadlock_is_found_in_a_pid_namespace_with_the_outer_proc) {
    int status = -1;
    if (unshare(CLONE_NEWPID) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWPID) != 0) test_skip("no PID namespaces");
    if (fork() == 0) {
        /* The first process of a namespace ignores its alarm, and so must die with its parent. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        join_a_deadlocked_thread();
        exit(0);
    }
    alarm(60);
    EXPECT(wait(&status) > 0 && status == 0);
}

static void hide_from_proc(void) {
    enum { NOBODY = 65534 };
    int *exit_word;
    if (prctl(PR_GET_TID_ADDRESS, &exit_word) != 0) test_skip("no PR_GET_TID_ADDRESS");
    if (getuid() == 0 && setuid(NOBODY) != 0) test_skip("root reads everything");
    EXPECT_OK(prctl(PR_SET_DUMPABLE, 0));
}

TEST(a_deadlock_is_found_in_a_process_that_is_not_dumpable) {
    hide_from_proc();
    join_a_deadlocked_thread();
}

static void *open_gate_late(void *gate) {
    sem_t never;
    struct timespec until;
    pthread_setname_np(pthread_self(), "npushim-work");
    EXPECT_OK(aclrtSetDevice(0));
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += 1 + until.tv_nsec / 500000000;
    sem_timedwait(&never, &until);
    open_gate(gate);
    return NULL;
}

static void wait_for_a_late_thread(void) {
    pthread_t thread;
    aclrtStream stream = open_stream();
    EXPECT_OK(pthread_create(&thread, NULL, open_gate_late, close_gate(stream)));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(pthread_join(thread, NULL));
}

TEST(a_thread_with_a_name_like_ours_is_still_the_programs) { wait_for_a_late_thread(); }

TEST(a_timed_sleep_that_proc_hides_fails_no_wait) {
    hide_from_proc();
    wait_for_a_late_thread();
}

static int32_t doze(const npushim_launch *block, void *calls) {
    (void)block;
    sleep_ms(1);
    count_call(calls);
    return 0;
}

/* A first allocation opens files, a refusal writes to stderr, and the stand-in sleeps on this thread. */
static void *call_while_cancelled(void *calls) {
    EXPECT_OK(pthread_cancel(pthread_self()));
    aclrtStream stream = open_stream();
    device_filled(1, 1);
    EXPECT_ERROR(aclrtSetDevice(1000), RT_INVALID_DEVICEID);
    EXPECT_OK(launch(new_kernel("doze", doze, calls), 1, stream, &calls, sizeof calls));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    count_call(calls);
    pthread_testcancel();
    return NULL;
}

TEST(a_cancellation_waits_for_the_programs_own_code) {
    pthread_t thread;
    void *result;
    int calls = 0;
    EXPECT_OK(pthread_create(&thread, NULL, call_while_cancelled, &calls));
    EXPECT_OK(pthread_join(thread, &result));
    EXPECT(result == PTHREAD_CANCELED);
    EXPECT_EQ(calls, 2);
}

TEST(a_library_may_use_the_device_in_its_constructor) {
    setenv("OMP_NUM_THREADS", "2", 1);
    alarm(120);
    void *library = dlopen(WARM_UP_LIBRARY, RTLD_NOW);
    if (!library) FAIL("%s", dlerror());
    EXPECT_EQ(*(int *)dlsym(library, "steps_done"), 4);
    uint64_t overruns;
    EXPECT_OK(npushim_finding_count("out-of-bounds", &overruns));
    EXPECT_EQ(overruns, 1);
}
