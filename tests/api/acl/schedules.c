/* The order in which each schedule runs tasks that nothing orders. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel_fixture.h"

enum { STREAMS = 3, TASKS = 24 };

static int32_t append(const npushim_launch *block, void *order) {
    strncat(order, block->args, 1);
    return 0;
}

/* Task 'a' + i goes to stream i % STREAMS, and the last stream is waited for first. */
static void run_program(char *order) {
    aclrtStream streams[STREAMS] = {open_stream(), new_stream(), new_stream()};
    aclrtFuncHandle function = new_kernel("append", append, order);
    for (int i = 0; i < TASKS; i++) EXPECT_OK(launch(function, 1, streams[i % STREAMS], &(char){'a' + i}, 1));
    for (int i = STREAMS - 1; i >= 0; i--) EXPECT_OK(aclrtSynchronizeStream(streams[i]));
}

static const char *order_under(const char *schedule) {
    char *order = mmap(NULL, TASKS + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = -1;
    if (fork() == 0) {
        setenv("NPUSHIM_SCHEDULE", schedule, 1);
        run_program(order);
        exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
    EXPECT_EQ(strlen(order), TASKS);
    for (char task = 'a'; task < 'a' + TASKS - STREAMS; task++)
        EXPECT(strchr(order, task) < strchr(order, task + STREAMS));
    return order;
}

TEST(eager_runs_each_task_when_it_is_queued) { EXPECT_CONTAINS(order_under("eager"), "abcdefghijklmnopqrstuvwx"); }

TEST(lazy_runs_only_what_is_waited_for) { EXPECT_CONTAINS(order_under("lazy"), "cfiloruxbehknqtwadgjmpsv"); }

TEST(a_seed_reproduces_its_order_and_other_seeds_differ) {
    const char *previous = "";
    for (int seed = 1; seed <= 6; seed++) {
        char schedule[32];
        sprintf(schedule, "random:%d", seed);
        const char *order = order_under(schedule);
        for (int again = 0; again < 3; again++) EXPECT_CONTAINS(order_under(schedule), order);
        EXPECT(strcmp(order, previous));
        previous = order;
    }
}
