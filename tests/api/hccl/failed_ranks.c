/* A rank whose own work has failed gives its peers an error, and never the data that it has instead. */
#include "findings.h"

#define EXPECT_REMOTE(stream) EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_SUSPECT_REMOTE_ERROR)

static rank part_of(rank *self, uint32_t first) {
    rank part = {self->id - first, 2, NULL, self->stream};
    uint32_t members[] = {first, first + 1};
    HcclCommConfig config = named_config("");
    EXPECT_OK(HcclCreateSubCommConfig(&self->comm, 2, members, first, part.id, &config, &part.comm));
    check_sum(&part);
    return part;
}

static void sum_in_two_stages(rank *self) {
    int32_t *buffer = device_counting(1, 1);
    const rank inner = self->id > 0 ? part_of(self, 1) : *self, outer = self->id < 2 ? part_of(self, 0) : *self;
    if (self->id == 2) {
        EXPECT_OK(HcclCommDestroy(inner.comm));
        return;
    }
    if (self->id == 1) EXPECT_OK(queue_sum(&inner, buffer, 1));
    EXPECT_OK(queue_sum(&outer, buffer, 1));
    if (self->id == 1) EXPECT_STALL(self, "peer-lost");
    else EXPECT_REMOTE(self->stream);
    EXPECT_COUNTING(buffer, 1, 1, 0);
    check_sum(&outer);
}

TEST(a_lost_peer_fails_the_sums_that_build_on_it) { on_ranks(3, sum_in_two_stages); }

static void queue_failing_fill(int32_t *buffer, aclrtStream stream) { queue_fill(buffer, 4, 7, stream); }

static void on_two_ranks_with_fault(const char *fault, rank_body body) {
    if (ranks_are_threads()) test_skip("a fault counts the calls of a process");
    setenv("NPUSHIM_FAULT", fault, 1);
    on_ranks(2, body);
}

/* Each way in which one stream comes after another, and one in which it does not. */
static void sum_after_a_failed_fill(rank *self) {
    enum { SAME_STREAM, EVENT, EVENT_AND_SYNCHRONIZE, NOTIFY, QUERY, UNRELATED, WAYS };
    const aclrtStream other = new_stream();
    aclrtEvent event;
    aclrtNotify notify;
    EXPECT_OK(aclrtCreateEvent(&event));
    EXPECT_OK(aclrtCreateNotify(&notify, 0));
    check_sum(self);
    for (int way = 0; way < 2 * WAYS; way++) {
        const int how = way % WAYS;
        const size_t count = way < WAYS ? 1 : 5000;
        int32_t *buffer = device_counting(count, 1), *spare = device_counting(1, 0);
        if (self->id == 1) {
            queue_failing_fill(how == UNRELATED ? spare : buffer, how == SAME_STREAM ? self->stream : other);
            if (how == EVENT || how == EVENT_AND_SYNCHRONIZE) {
                EXPECT_OK(aclrtRecordEvent(event, other));
                EXPECT_OK(aclrtStreamWaitEvent(self->stream, event));
            } else if (how == NOTIFY) {
                EXPECT_OK(aclrtRecordNotify(notify, other));
                EXPECT_OK(aclrtWaitAndResetNotify(notify, self->stream, 0));
            } else if (how == QUERY) {
                aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
                while (status != ACL_STREAM_STATUS_COMPLETE) EXPECT_OK(aclrtStreamQuery(other, &status));
            }
        }
        EXPECT_OK(queue_sum(self, buffer, count));
        const bool fails_on_other = self->id == 1 && how != SAME_STREAM;
        if (fails_on_other && (how == EVENT_AND_SYNCHRONIZE || how == UNRELATED))
            EXPECT_ERROR(aclrtSynchronizeStream(other), RT_AICORE_EXCEPTION);
        if (how == UNRELATED) synchronize(self);
        else if (self->id == 1) EXPECT_ERROR(aclrtSynchronizeStream(self->stream), RT_AICORE_EXCEPTION);
        else EXPECT_REMOTE(self->stream);
        if (fails_on_other && how != EVENT_AND_SYNCHRONIZE && how != UNRELATED)
            EXPECT_ERROR(aclrtSynchronizeStream(other), RT_AICORE_EXCEPTION);
        check_sum(self);
        EXPECT_COUNTING(buffer, 1, how == UNRELATED ? 2 : 1, 0);
    }
}

TEST(a_failed_task_fails_the_collectives_that_follow_it) {
    on_two_ranks_with_fault("task:aclrtMemsetAsync", sum_after_a_failed_fill);
}

static void tell(void *is_done) { __atomic_store_n((int *)is_done, 1, __ATOMIC_SEQ_CST); }

/* The host learns that the failed work is over in ways that return no error. */
static void sum_after_an_unreported_failure(rank *self) {
    for (int by_callback = 0; by_callback < 2; by_callback++) {
        const aclrtStream other = new_stream();
        int32_t *buffer = device_counting(1, 1);
        int is_done = 0;
        check_sum(self);
        if (self->id == 1) {
            queue_failing_fill(buffer, other);
            EXPECT_OK(by_callback ? aclrtLaunchHostFunc(other, tell, &is_done) : aclrtDestroyStream(other));
            while (by_callback && !__atomic_load_n(&is_done, __ATOMIC_SEQ_CST)) continue;
        }
        EXPECT_OK(queue_sum(self, buffer, 1));
        if (self->id == 1) EXPECT_ERROR(aclrtSynchronizeStream(self->stream), RT_AICORE_EXCEPTION);
        else EXPECT_REMOTE(self->stream);
    }
}

TEST(a_failure_outlives_its_stream_and_passes_through_a_callback) {
    on_two_ranks_with_fault("task:aclrtMemsetAsync", sum_after_an_unreported_failure);
}

static void send_after_a_failed_fill(rank *self) {
    int32_t *buffer = device_counting(1, (int32_t)self->id);
    if (self->id == 1) queue_failing_fill(buffer, self->stream);
    EXPECT_OK((self->id ? HcclSend : HcclRecv)(buffer, 1, INT32, !self->id, self->comm, self->stream));
    if (self->id == 1) EXPECT_ERROR(aclrtSynchronizeStream(self->stream), RT_AICORE_EXCEPTION);
    else EXPECT_REMOTE(self->stream);
    EXPECT_COUNTING(buffer, 1, (int32_t)self->id, 0);
}

TEST(a_failed_task_fails_the_send_that_follows_it) {
    on_two_ranks_with_fault("task:aclrtMemsetAsync", send_after_a_failed_fill);
}

static void lose_one_sum(rank *self) {
    int32_t *buffer = device_counting(5000, 0);
    check_sum(self);
    EXPECT_OK(queue_sum(self, buffer, 5000));
    if (self->id == 1) EXPECT_ERROR(aclrtSynchronizeStream(self->stream), RT_AICORE_EXCEPTION);
    else EXPECT_REMOTE(self->stream);
    check_sum(self);
}

TEST(a_collective_that_a_fault_fails_keeps_its_turn) {
    on_two_ranks_with_fault("task:HcclAllReduce,nth=2,device=1", lose_one_sum);
}

/* Rank 0's first sum must not be matched with rank 1's second. */
static void drop_one_sum(rank *self) {
    int32_t *buffer = device_counting(1, 1);
    check_sum(self);
    if (self->id == 1) {
        rank aborted = {1, 2, self->comm, new_stream()};
        close_gate(aborted.stream);
        EXPECT_OK(queue_sum(&aborted, buffer, 1));
        EXPECT_OK(aclrtStreamAbort(aborted.stream));
    }
    EXPECT_OK(queue_sum(self, buffer, 1));
    EXPECT_REMOTE(self->stream);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "dropped a call before it ran");
    EXPECT_COUNTING(buffer, 1, 1, 0);
    meet();
}

TEST(a_dropped_collective_does_not_shift_the_later_ones) { on_ranks(2, drop_one_sum); }
