/* The host's reads of a pending download, and the correct programs that the watch on them must not disturb. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene.h"

enum { LARGE = 5 << 20 };

static char peek(const char *byte) { return *(const volatile char *)byte; }

static char *pinned_buffer(size_t bytes) {
    void *buffer;
    EXPECT_OK(aclrtMallocHost(&buffer, bytes));
    own(buffer, aclrtFreeHost);
    return memset(buffer, 0, bytes);
}

/* Queues a download of sevens. */
static void download(char *to, size_t bytes) {
    char *from = device_buffer(bytes);
    own(from, aclrtFree);
    EXPECT_OK(fill(from, bytes, one));
    EXPECT_OK(copy(to, from, bytes, one));
}

SCENE(the_host_reads_a_pending_download, "race") {
    download(pinned, BYTES);
    peek(pinned + HALF);
}

SCENE(the_host_reads_a_small_one, "race") {
    char *sizes = pinned_buffer(24);
    download(sizes, 24);
    peek(sizes);
}

SCENE(the_host_reads_the_end_of_a_large_one, "race") {
    char *large = pinned_buffer(LARGE);
    download(large, LARGE);
    peek(large + LARGE - 1);
}

SCENE(a_pause_is_no_wait, "race") {
    download(pinned, BYTES);
    usleep(300 * 1000);
    peek(pinned);
}

SCENE(the_host_waits_for_the_wrong_stream_and_reads, "race") {
    download(pinned, BYTES);
    EXPECT_OK(aclrtSynchronizeStream(two));
    peek(pinned);
}

SCENE(only_the_hundredth_read_is_early, "race") {
    for (int step = 1; step <= 100; step++) {
        EXPECT_OK(copy(pinned, left, BYTES, one));
        if (step < 100) EXPECT_OK(aclrtSynchronizeStream(one));
        peek(pinned);
    }
}

SCENE(a_system_call_reads_it_and_succeeds, "race") {
    int ends[2];
    EXPECT_EQ(pipe(ends), 0);
    download(pinned, BYTES);
    EXPECT_EQ(write(ends[1], pinned, BYTES), BYTES);
}

SCENE(the_host_reads_after_each_kind_of_wait, NULL) {
    download(pinned, BYTES);
    EXPECT_OK(aclrtSynchronizeStream(one));
    EXPECT_EQ(peek(pinned), 7);
    download(memset(pinned, 0, BYTES), BYTES);
    EXPECT_OK(aclrtSynchronizeEvent(recorded(one)));
    EXPECT_EQ(peek(pinned), 7);
    download(memset(pinned, 0, BYTES), BYTES);
    order(one, two);
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_EQ(peek(pinned), 7);
}

SCENE(the_host_polls_a_flag_behind_the_download, NULL) {
    char *buffer = pinned_buffer(2 * BYTES);
    download(buffer, BYTES);
    download(buffer + BYTES, 4);
    while (peek(buffer + BYTES) != 7) usleep(100);
    EXPECT_EQ(peek(buffer), 7);
}

SCENE(the_neighbours_on_its_pages_are_used, NULL) {
    char *buffer = pinned_buffer(3 * BYTES);
    int ends[2];
    EXPECT_EQ(pipe(ends), 0);
    download(buffer + HALF, 2 * BYTES);
    memset(buffer, 1, HALF);
    EXPECT_EQ(write(ends[1], buffer, HALF), HALF);
    EXPECT_EQ(read(ends[0], buffer + 2 * BYTES + HALF, HALF), HALF);
    EXPECT_OK(aclrtSynchronizeStream(one));
    for (int at = 0; at < 3 * BYTES; at++) EXPECT_EQ(buffer[at], at >= HALF && at < 2 * BYTES + HALF ? 7 : 1);
}

SCENE(one_half_is_read_while_the_other_is_pending, NULL) {
    char *halves = pinned_buffer(2 * BYTES);
    for (int step = 0; step < 8; step++) {
        download(halves + step % 2 * BYTES, BYTES);
        EXPECT_EQ(peek(halves + (step + 1) % 2 * BYTES), step ? 7 : 0);
        EXPECT_OK(aclrtSynchronizeStream(one));
    }
}

SCENE(later_tasks_read_it, NULL) {
    EXPECT_OK(copy_by_kernel(right, pinned, BYTES, one));
    download(pinned, BYTES);
    EXPECT_OK(copy(left, pinned, BYTES, one));
    download(pinned, BYTES);
    EXPECT_OK(copy_by_kernel(right, pinned, BYTES, one));
}

SCENE(the_copy_waits_until_the_host_has_read, NULL) {
    aclrtNotify notify;
    EXPECT_OK(aclrtCreateNotify(&notify, 0));
    own(notify, aclrtDestroyNotify);
    EXPECT_OK(aclrtWaitAndResetNotify(notify, one, 0));
    download(pinned, BYTES);
    EXPECT_EQ(peek(pinned), 0);
    EXPECT_OK(aclrtRecordNotify(notify, two));
}

static void *wait_and_read(void *event) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    EXPECT_OK(aclrtSynchronizeEvent(event));
    EXPECT_EQ(peek(pinned), 7);
    return NULL;
}

SCENE(another_thread_waits_and_reads_with_no_signals, NULL) {
    pthread_t thread;
    signal(SIGSEGV, SIG_DFL);
    download(pinned, BYTES);
    EXPECT_EQ(pthread_create(&thread, NULL, wait_and_read, recorded(one)), 0);
    EXPECT_EQ(pthread_join(thread, NULL), 0);
}

SCENE(a_forked_child_has_a_copy_of_its_own, NULL) {
    int status;
    download(pinned, BYTES);
    EXPECT_OK(aclrtSynchronizeStream(one));
    pid_t child = fork();
    if (child == 0) _exit(pinned[0]++);
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(WEXITSTATUS(status), 7);
    EXPECT_EQ(peek(pinned), 7);
}
