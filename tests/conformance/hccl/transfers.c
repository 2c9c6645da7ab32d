/* Sends, receives and batches. */
#include "hccl_fixture.h"

enum { COUNT = 3000 };

static void pass_along(rank *self) {
    int32_t *buffer = device_counting(3 * COUNT, 1000 * (int32_t)self->id + 7);
    for (int part = 0; part < 3 && self->id > 0; part++)
        EXPECT_OK(HcclRecv(buffer + part * COUNT, COUNT, INT32, self->id - 1, self->comm, self->stream));
    for (int part = 0; part < 3 && self->id + 1 < self->size; part++)
        EXPECT_OK(HcclSend(buffer + part * COUNT, COUNT, INT32, self->id + 1, self->comm, self->stream));
    synchronize(self);
    EXPECT_COUNTING(buffer, 3 * COUNT, 7, 1);
}

TEST(messages_arrive_in_order_down_a_pipeline) { on_ranks(5, pass_along); }

static void receive_late(rank *self) {
    int32_t *buffer = device_counting(1, (int32_t)self->id);
    for (int step = 0; step < 2; step++) {
        if (self->id == 0) EXPECT_OK(HcclSend(buffer, 1, INT32, 1, self->comm, self->stream));
        if (step == 1 && self->id == 0) EXPECT(is_blocked(self->stream));
        if (step == 1) meet();
        if (self->id == 1) EXPECT_OK(HcclRecv(buffer, 1, INT32, 0, self->comm, self->stream));
        synchronize(self);
    }
    EXPECT_COUNTING(buffer, 1, 0, 0);
}

TEST(a_send_ends_only_with_its_receive) { on_ranks(2, receive_late); }

static void exchange_with_everyone(rank *self) {
    const uint32_t n = self->size;
    int32_t *out = device_counting(2 * COUNT, 100000 * (int32_t)self->id), *in = device_counting(2 * n * COUNT, 0);
    HcclSendRecvItem items[4 * MOST_RANKS];
    /* All sends come first, and each pair has two messages. */
    for (uint32_t i = 0; i < 2 * n; i++) {
        const HcclSendRecvItem send = {HCCL_SEND, out + i % 2 * COUNT, COUNT, INT32, i / 2};
        const HcclSendRecvItem receive = {HCCL_RECV, in + i * COUNT, COUNT, INT32, i / 2};
        items[i] = send;
        items[2 * n + i] = receive;
    }
    EXPECT_OK(HcclBatchSendRecv(items, 4 * n, self->comm, self->stream));
    synchronize(self);
    for (uint32_t from = 0; from < n; from++) EXPECT_COUNTING(in + 2 * from * COUNT, 2 * COUNT, 100000 * (int32_t)from, 1);
}

TEST(the_items_of_a_batch_do_not_block_each_other) {
    on_ranks(1, exchange_with_everyone);
    on_ranks(3, exchange_with_everyone);
}

static void leave_one_rank_idle(rank *self) {
    const bool idle = self->id == 2;
    const uint64_t count = idle ? 0 : COUNT, counts[] = {count, count, 0}, places[] = {0, count, 0};
    int32_t *out = device_counting(2 * COUNT, 0), *in = device_counting(2 * COUNT, -9);
    EXPECT_OK(HcclAlltoAllV(out, counts, places, INT32, in, counts, places, INT32, self->comm, self->stream));
    synchronize(self);
    EXPECT_COUNTING(in + COUNT, COUNT, idle ? COUNT - 9 : (int32_t)self->id * COUNT, 1);
    check_sum(self);
}

TEST(a_rank_may_have_nothing_in_an_all_to_all_v) { on_ranks(3, leave_one_rank_idle); }
