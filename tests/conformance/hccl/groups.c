/* HcclGroupStart and HcclGroupEnd. */
#include "hccl_fixture.h"

enum { COUNT = 3000, RANKS = 4 };

static void rotate(rank *self) {
    const uint32_t next = (self->id + 1) % self->size, previous = (self->id + self->size - 1) % self->size;
    int32_t *out = device_counting(COUNT, (int32_t)self->id), *in = device_counting(COUNT, -5);
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclSend(out, COUNT, INT32, next, self->comm, self->stream));
    EXPECT_OK(HcclGroupEnd());
    EXPECT_OK(HcclRecv(in, COUNT, INT32, previous, self->comm, self->stream));
    EXPECT_OK(HcclGroupEnd());
    synchronize(self);
    EXPECT_COUNTING(in, COUNT, (int32_t)previous, 1);
}

TEST(the_transfers_of_nested_groups_are_one_batch) {
    on_ranks(1, rotate);
    on_ranks(3, rotate);
}

TEST(one_thread_makes_and_drives_every_rank) {
    rank ranks[RANKS];
    int32_t *buffers[RANKS];
    HcclRootInfo root;
    open_device();
    require_product(A2 | A3);
    require_devices(RANKS);
    EXPECT_OK(HcclGetRootInfo(&root));
    EXPECT_OK(HcclGroupStart());
    for (uint32_t id = 0; id < RANKS; id++) {
        EXPECT_OK(aclrtSetDevice((int32_t)id));
        ranks[id].stream = new_stream();
        buffers[id] = device_counting(COUNT, 1);
        EXPECT_OK(HcclCommInitRootInfo(RANKS, &root, id, &ranks[id].comm));
    }
    EXPECT_OK(HcclGroupEnd());

    /* The end waits for collectives. */
    EXPECT_OK(HcclGroupStart());
    for (int id = 0; id < RANKS; id++) EXPECT_OK(queue_sum(&ranks[id], buffers[id], COUNT));
    EXPECT_OK(HcclGroupEnd());
    for (int id = 0; id < RANKS; id++) EXPECT_COUNTING(buffers[id], COUNT, 4, 4);

    /* Once the links exist, no call blocks the host. */
    for (int id = 0; id < RANKS; id++) {
        EXPECT_OK(aclrtSetDevice(id));
        EXPECT_OK(queue_sum(&ranks[id], buffers[id], COUNT));
    }
    for (int id = 0; id < RANKS; id++) {
        synchronize(&ranks[id]);
        EXPECT_COUNTING(buffers[id], COUNT, 16, 16);
    }

    EXPECT_OK(HcclGroupStart());
    for (int id = 0; id < RANKS; id++) EXPECT_OK(HcclCommDestroy(ranks[id].comm));
    EXPECT_OK(HcclGroupEnd());
}

TEST(a_call_in_a_group_is_only_recorded_and_an_end_needs_a_start) {
    const rank self = lone_rank();
    require_product(A2 | A3);
    EXPECT_HCCL(HcclGroupEnd(), NOT_SUPPORT);
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclSend(device_counting(1, 0), 1, INT32, 9, self.comm, self.stream));
    /* A card drops the call and succeeds. npushim gives its error. */
    HcclGroupEnd();
    EXPECT_HCCL(HcclGroupEnd(), NOT_SUPPORT);
}
