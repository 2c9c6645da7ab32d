/* Ranks that wait for each other. */
#include <pthread.h>

#include "findings.h"

static void send_first_in_a_ring(rank *self) {
    const uint32_t next = (self->id + 1) % 3, previous = (self->id + 2) % 3;
    int32_t *out = device_counting(1, 0), *in = device_counting(1, 0);
    /* The first pass is a batch, which makes the links. */
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 0) EXPECT_OK(HcclGroupStart());
        EXPECT_OK(HcclSend(out, 1, INT32, next, self->comm, self->stream));
        EXPECT_OK(HcclRecv(in, 1, INT32, previous, self->comm, self->stream));
        if (pass == 0) EXPECT_OK(HcclGroupEnd());
    }
    const char *cycle = EXPECT_STALL(self, "deadlock");
    EXPECT_CONTAINS(cycle, "waits in HcclSend(count 1, int32, to rank 1) for rank 1\n  rank 1");
    EXPECT_CONTAINS(cycle, "waits in HcclSend(count 1, int32, to rank 2) for rank 2\n  rank 2");
    EXPECT_CONTAINS(cycle, "waits in HcclSend(count 1, int32, to rank 0) for rank 0");
}

TEST(each_rank_gets_the_cycle) { on_ranks(3, send_first_in_a_ring); }

static void cross_two_communicators(rank *self) {
    rank other = *self;
    uint32_t members[] = {0, 1};
    HcclCommConfig config = named_config("other");
    EXPECT_OK(HcclCreateSubCommConfig(&self->comm, 2, members, 1, self->id, &config, &other.comm));
    check_sum(self);
    check_sum(&other);
    EXPECT_OK(HcclBarrier(self->id ? other.comm : self->comm, self->stream));
    EXPECT_OK(HcclBarrier(self->id ? self->comm : other.comm, self->stream));
    /* A host that only polls is not stuck itself, but its stream is. */
    for (aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY; status != ACL_STREAM_STATUS_COMPLETE; sleep_ms(10))
        EXPECT_OK(aclrtStreamQuery(self->stream, &status));
    EXPECT_CONTAINS(EXPECT_STALL(self, "deadlock"), "rank 1 of \"other\" waits in HcclBarrier() for rank 0");
}

TEST(a_cycle_may_run_through_two_communicators) { on_ranks(2, cross_two_communicators); }

static void mix_a_receive_with_a_collective(rank *self) {
    check_sum(self);
    if (self->id == 0) {
        EXPECT_FINDING(HcclRecv(device_counting(1, 0), 1, INT32, 1, self->comm, self->stream), HCCL_E_TIMEOUT, "deadlock");
    } else {
        EXPECT_OK(HcclBarrier(self->comm, self->stream));
        EXPECT_STALL(self, "deadlock");
    }
}

TEST(ranks_beside_the_cycle_fail_too) { on_ranks(4, mix_a_receive_with_a_collective); }

static void *stay_awake(void *unused) {
    for (;;) sleep_ms(20);
    return unused;
}

/* The calls are all made, so no thread can help. */
static void both_send_beside_a_busy_thread(rank *self) {
    pthread_t thread;
    EXPECT_OK(pthread_create(&thread, NULL, stay_awake, NULL));
    EXPECT_OK(pthread_detach(thread));
    send_first_in_a_ring(self);
}

TEST(a_frameworks_own_threads_do_not_hide_a_deadlock_of_streams) { on_ranks(3, both_send_beside_a_busy_thread); }

static void wait_for_each_other_unchecked(rank *self) {
    int32_t *out = device_counting(1, 0), *in = device_counting(1, 0);
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 0) EXPECT_OK(HcclGroupStart());
        EXPECT_OK(HcclSend(out, 1, INT32, !self->id, self->comm, self->stream));
        EXPECT_OK(HcclRecv(in, 1, INT32, !self->id, self->comm, self->stream));
        if (pass == 0) EXPECT_OK(HcclGroupEnd());
    }
    EXPECT(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
    EXPECT(!strstr(aclGetRecentErrMsg(), "wait for each other"));
    meet();
}

TEST(with_no_checks_only_the_timeout_ends_a_deadlock) {
    setenv("NPUSHIM_CHECK", "off", 1);
    setenv("HCCL_EXEC_TIMEOUT", "1.5", 1);
    on_ranks(2, wait_for_each_other_unchecked);
}

static void *send_late(void *argument) {
    rank self = *(rank *)argument;
    sleep_ms(4000);
    EXPECT_OK(aclrtSetDevice((int32_t)self.id));
    self.stream = new_stream();
    EXPECT_OK(HcclSend(device_counting(1, 42), 1, INT32, !self.id, self.comm, self.stream));
    synchronize(&self);
    return NULL;
}

static void receive_from_a_late_thread(rank *self) {
    pthread_t thread;
    int32_t *buffer = device_counting(1, 0);
    EXPECT_OK(pthread_create(&thread, NULL, send_late, self));
    EXPECT_OK(HcclRecv(buffer, 1, INT32, !self->id, self->comm, self->stream));
    synchronize(self);
    EXPECT_COUNTING(buffer, 1, 42, 0);
    EXPECT_OK(pthread_join(thread, NULL));
}

TEST(a_second_thread_may_still_make_the_call_however_late) { on_ranks(2, receive_from_a_late_thread); }

TEST(one_thread_cannot_make_two_ranks_first_calls_in_turn) {
    int32_t devices[] = {0, 1};
    HcclComm comms[2];
    const aclrtStream stream = open_stream();
    EXPECT_OK(HcclCommInitAll(2, devices, comms));
    EXPECT_CONTAINS(EXPECT_FINDING(HcclBarrier(comms[0], stream), HCCL_E_TIMEOUT, "deadlock"), "until that of rank 0 ends");
}
