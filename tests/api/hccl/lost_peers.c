/* Ranks that go, ranks that are late, and the vendor's timeouts. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "findings.h"

static void require_processes(void) {
    if (ranks_are_threads()) test_skip("it needs a process for each rank");
}

static void *die_soon(void *unused) {
    sleep_ms(150);
    kill(getpid(), SIGKILL);
    return unused;
}

static void kill_this_rank_soon(void) {
    pthread_t thread;
    EXPECT_OK(pthread_create(&thread, NULL, die_soon, NULL));
}

static void lose_a_busy_rank(rank *self) {
    int32_t *buffer = device_counting(MIB, 0);
    check_sum(self);
    if (self->id == 2) kill_this_rank_soon();
    aclError code;
    do EXPECT_OK(queue_sum(self, buffer, MIB));
    while ((code = aclrtSynchronizeStream(self->stream)) == ACL_SUCCESS);
    EXPECT_CONTAINS(EXPECT_FINDING(code, ACL_ERROR_RT_TASK_TIMEOUT, "peer-lost"), "rank 2 of");

    /* The ranks that are left can still talk to each other. */
    if (self->id < 2) EXPECT_OK((self->id ? HcclRecv : HcclSend)(buffer, 1, INT32, !self->id, self->comm, self->stream));
    synchronize(self);
}

TEST(a_rank_is_killed_inside_a_collective) {
    require_processes();
    expect_rank_to_be_killed(2);
    on_ranks(4, lose_a_busy_rank);
}

/* The child lives until the other rank has noticed. */
static void lose_a_rank_with_a_child(rank *self) {
    check_sum(self);
    if (self->id == 0) {
        if (fork() == 0) meet();
        _exit(0);
    }
    const HcclResult result = HcclRecv(device_counting(1, 0), 1, INT32, 0, self->comm, self->stream);
    EXPECT_CONTAINS(EXPECT_FINDING(result, HCCL_E_TIMEOUT, "peer-lost"), "exited or was killed");
    meet();
}

TEST(a_forked_child_does_not_hide_its_parents_exit) {
    require_processes();
    on_ranks(2, lose_a_rank_with_a_child);
}

static void lose_a_rank_while_joining(rank *self) {
    HcclComm comm;
    if (self->id == 1) kill_this_rank_soon();
    EXPECT_FINDING(HcclCommInitRootInfo(4, shared_root(), self->id, &comm), HCCL_E_TIMEOUT, "peer-lost");
}

TEST(a_rank_is_killed_before_all_have_joined) {
    require_processes();
    expect_rank_to_be_killed(1);
    on_devices(3, lose_a_rank_while_joining);
}

static void leave_early(rank *self) {
    check_sum(self);
    if (self->id == 1) return;
    EXPECT_OK(HcclBarrier(self->comm, self->stream));
    EXPECT_CONTAINS(EXPECT_STALL(self, "peer-lost"), "rank 1 of");
}

TEST(a_rank_destroys_its_communicator_early) { on_ranks(3, leave_early); }

static void end_thread_early(rank *self) {
    check_sum(self);
    if (self->id == 1) pthread_exit(NULL);
    EXPECT_OK(HcclBarrier(self->comm, self->stream));
    EXPECT_CONTAINS(EXPECT_STALL(self, "peer-lost"), "the thread of rank 1");
}

TEST(a_ranks_thread_ends) {
    if (!ranks_are_threads()) test_skip("it ends a rank's thread");
    on_ranks(2, end_thread_early);
}

static void be_slow(rank *self) {
    int32_t *buffer = device_counting(1, (int32_t)self->id);
    /* Rank 2 waits for rank 1, which waits for rank 0: a chain, and no cycle. */
    if (self->id == 0) sleep_ms(1200);
    else EXPECT_OK(HcclRecv(buffer, 1, INT32, self->id - 1, self->comm, self->stream));
    if (self->id < 2) EXPECT_OK(HcclSend(buffer, 1, INT32, self->id + 1, self->comm, self->stream));
    check_sum(self);
    EXPECT_COUNTING(buffer, 1, 0, 0);
    EXPECT_EQ(findings(NULL), 0);
}

TEST(a_slow_rank_is_waited_for) { on_ranks(3, be_slow); }

static void come_too_late(rank *self) {
    check_sum(self);
    for (uint32_t turn = 0; turn < 2; turn++) {
        if (self->id == turn) {
            EXPECT_OK(HcclBarrier(self->comm, self->stream));
            EXPECT_ERROR(aclrtSynchronizeStream(self->stream), RT_TASK_TIMEOUT);
            EXPECT_CONTAINS(aclGetRecentErrMsg(), "waited 200ms in HcclBarrier() for rank 1");
        }
        meet();
    }
}

TEST(the_execution_timeout_ends_a_wait) {
    require_processes();
    setenv("HCCL_EXEC_TIMEOUT", "0.2", 1);
    on_ranks(2, come_too_late);
}

static void *destroy_soon(void *self) {
    EXPECT_OK(aclrtSetDevice(0));
    sleep_ms(100);
    EXPECT_OK(HcclCommDestroy(((rank *)self)->comm));
    return NULL;
}

static void destroy_under_a_stuck_call(rank *self) {
    pthread_t thread;
    if (self->id == 0) {
        EXPECT_OK(pthread_create(&thread, NULL, destroy_soon, self));
        EXPECT(HcclBarrier(self->comm, self->stream) != HCCL_SUCCESS);
        EXPECT_OK(pthread_join(thread, NULL));
        self->comm = NULL;
    }
    meet();
}

TEST(destroy_ends_a_call_that_waits_for_links) { on_ranks(2, destroy_under_a_stuck_call); }

static void abort_a_waiting_task(rank *self) {
    check_sum(self);
    if (self->id == 0) {
        EXPECT_OK(HcclBarrier(self->comm, self->stream));
        EXPECT(is_blocked(self->stream));
        EXPECT_OK(aclrtStreamAbort(self->stream));
        /* It returns, with whichever code. */
        aclrtSynchronizeStream(self->stream);
    }
    meet();
}

TEST(an_abort_ends_a_task_that_waits_for_peers) {
    require_processes();
    on_ranks(2, abort_a_waiting_task);
}
