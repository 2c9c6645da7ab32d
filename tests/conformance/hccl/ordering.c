/* Collectives among other work: in stream order, on several streams, and in graphs. */
#include "hccl_fixture.h"

enum { COUNT = 3000, BYTES = COUNT * 4 };

static void queue_a_chain(rank *self) {
    int32_t *source = device_counting(COUNT, 1), *buffer = device_counting(COUNT, 0), *kept = device_counting(COUNT, 0);
    queue_copy(buffer, source, BYTES, self->stream);
    for (int step = 0; step < 4; step++) {
        EXPECT_OK(queue_sum(self, buffer, COUNT));
        if (step == 1) queue_copy(kept, buffer, BYTES, self->stream);
        EXPECT_OK(HcclBarrier(self->comm, self->stream));
    }
    synchronize(self);
    EXPECT_COUNTING(kept, COUNT, 9, 9);
    EXPECT_COUNTING(buffer, COUNT, 81, 81);
}

TEST(collectives_run_in_stream_order) { on_ranks(3, queue_a_chain); }

static void wait_in_opposite_orders(rank *self) {
    rank other = *self;
    other.stream = new_stream();
    int32_t *first = device_counting(COUNT, 10), *second = device_counting(COUNT, 500);
    EXPECT_OK(queue_sum(self, first, COUNT));
    EXPECT_OK(queue_sum(&other, second, COUNT));
    synchronize(self->id ? self : &other);
    synchronize(self->id ? &other : self);
    EXPECT_COUNTING(first, COUNT, 20, 2);
    EXPECT_COUNTING(second, COUNT, 1000, 2);
}

TEST(calls_match_in_the_order_in_which_they_were_made) { on_ranks(2, wait_in_opposite_orders); }

static void let_one_rank_never_wait(rank *self) {
    check_sum(self);
    int32_t *buffer = device_counting(COUNT, 1);
    EXPECT_OK(queue_sum(self, buffer, COUNT));
    if (self->id == 0) synchronize(self);
    meet();
    synchronize(self);
    EXPECT_COUNTING(buffer, COUNT, 2, 2);
}

TEST(a_rank_takes_part_while_its_host_is_elsewhere) { on_ranks(2, let_one_rank_never_wait); }

static void replay(rank *self) {
    aclmdlRI graph;
    int32_t *buffer = device_counting(COUNT, 1), *theirs = device_counting(COUNT, 0);
    EXPECT_OK(aclmdlRICaptureBegin(self->stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    EXPECT_OK(queue_sum(self, buffer, COUNT));
    if (self->id == 0) EXPECT_OK(HcclSend(buffer, COUNT, INT32, 1, self->comm, self->stream));
    else EXPECT_OK(HcclRecv(theirs, COUNT, INT32, 0, self->comm, self->stream));
    EXPECT_OK(aclmdlRICaptureEnd(self->stream, &graph));
    EXPECT_COUNTING(buffer, COUNT, 1, 1);

    for (int step = 0; step < 3; step++) {
        EXPECT_OK(aclmdlRIExecuteAsync(graph, self->stream));
        EXPECT_OK(queue_sum(self, buffer, COUNT));
    }
    synchronize(self);
    EXPECT_COUNTING(buffer, COUNT, 64, 64);
    if (self->id == 1) EXPECT_COUNTING(theirs, COUNT, 32, 32);
    EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST(a_graph_runs_its_calls_at_each_replay) { on_ranks(2, replay); }

static void reduce_across_mappings(rank *self) {
    const size_t page = 2 * MIB, count = 3 * page / 4 - 200;
    aclrtPhysicalMemProp properties = physical_on_device(ACL_HBM_MEM_HUGE);
    properties.location.id = self->id;
    void *start;
    EXPECT_OK(aclrtReserveMemAddress(&start, 3 * page, 0, NULL, 0));
    /* Backwards, so that neighbours in the address space are not neighbours in memory. */
    for (size_t i = 3; i-- > 0;) {
        aclrtDrvMemHandle handle;
        EXPECT_OK(aclrtMallocPhysical(&handle, page, &properties, 0));
        EXPECT_OK(aclrtMapMem((char *)start + i * page, page, 0, handle, 0));
    }
    int32_t *buffer = (int32_t *)start + 100;
    queue_copy(buffer, device_counting(count, 1), count * 4, self->stream);
    EXPECT_OK(queue_sum(self, buffer, count));
    EXPECT_OK(queue_sum(self, buffer, COUNT));
    synchronize(self);
    EXPECT_COUNTING(buffer, COUNT, 9, 9);
    EXPECT_COUNTING(buffer + COUNT, count - COUNT, 3 * (COUNT + 1), 3);
}

TEST(a_buffer_may_span_several_mappings) { on_ranks(3, reduce_across_mappings); }
