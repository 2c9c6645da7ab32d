/* Ranks whose calls differ, and buffers that a device would fault on. */
#include "findings.h"

static void expect_mismatch(rank *self, const char *first, const char *second) {
    const char *message = EXPECT_STALL(self, "collective-mismatch");
    EXPECT_CONTAINS(message, first);
    EXPECT_CONTAINS(message, second);
}

static void differ_in_each_way(rank *self) {
    const bool odd = self->id == 1;
    const HcclComm comm = self->comm;
    int32_t *a = device_counting(9000, 0), *b = device_counting(9000, 0);
    HcclResult error;
    check_sum(self);

    EXPECT_OK(queue_sum(self, a, odd ? 9000 : 1));
    expect_mismatch(self, "rank 0: HcclAllReduce(count 1, int32, sum)", "rank 1: HcclAllReduce(count 9000, int32, sum)");
    EXPECT_OK(HcclAllGather(a, b, 4, odd ? HCCL_DATA_TYPE_FP32 : INT32, comm, self->stream));
    expect_mismatch(self, "rank 1: HcclAllGather(count 4, fp32)", "rank 2: HcclAllGather(count 4, int32)");
    EXPECT_OK(HcclReduceScatter(a, b, 4, INT32, odd ? HCCL_REDUCE_MAX : HCCL_REDUCE_MIN, comm, self->stream));
    expect_mismatch(self, "int32, min)", "int32, max)");
    EXPECT_OK(HcclBroadcast(a, 4, INT32, self->id, comm, self->stream));
    expect_mismatch(self, "root 0)", "root 2)");
    EXPECT_OK(odd ? HcclBarrier(comm, self->stream) : queue_sum(self, a, 1));
    expect_mismatch(self, "rank 0: HcclAllReduce", "rank 1: HcclBarrier()");

    const uint64_t twos[] = {2, 2, 2}, other[] = {2, 2, 3}, places[] = {0, 10, 20}, shifted[] = {0, 10, 21};
    EXPECT_OK(HcclAlltoAllV(a, odd ? other : twos, places, INT32, b, twos, places, INT32, comm, self->stream));
    expect_mismatch(self, "send counts [2, 2, 3]", "rank 1 sends 3 elements to rank 2, which expects 2");
    EXPECT_OK(HcclAllGatherV(a, 2, b, twos, odd ? shifted : places, INT32, comm, self->stream));
    expect_mismatch(self, "at [0, 10, 20]", "at [0, 10, 21]");

    EXPECT_COUNTING(a, 9000, 0, 1);
    EXPECT_COUNTING(b, 9000, 0, 1);
    EXPECT_OK(HcclGetCommAsyncError(comm, &error));
    EXPECT_EQ(error, HCCL_E_REMOTE);
    check_sum(self);
}

TEST(every_rank_sees_every_call_and_no_data_moves) { on_ranks(3, differ_in_each_way); }

static void differ_at_once(rank *self) {
    int32_t *buffer = device_counting(9, 0);
    EXPECT_CONTAINS(EXPECT_FINDING(queue_sum(self, buffer, 1 + self->id), HCCL_E_INTERNAL, "collective-mismatch"), "count 2");
    for (int later = 0; later < 2; later++) {
        const uint32_t count = later ? 3 + self->id : 1;
        EXPECT_OK((self->id ? HcclRecv : HcclSend)(buffer, count, INT32, !self->id, self->comm, self->stream));
    }
    expect_mismatch(self, "rank 0: HcclSend(count 3, int32, to rank 1)", "rank 1: HcclRecv(count 4, int32, from rank 0)");
    EXPECT_HCCL((self->id ? HcclSend : HcclRecv)(buffer, 1 + self->id, INT32, !self->id, self->comm, self->stream), INTERNAL);
}

TEST(the_call_that_makes_links_fails_itself) { on_ranks(2, differ_at_once); }

static void differ_in_buffer_size(rank *self) {
    HcclCommConfig config = named_config("");
    config.hcclBufferSize = 10 + self->id;
    EXPECT_OK(HcclCommInitRootInfoConfig(2, shared_root(), self->id, &config, &self->comm));
    EXPECT_CONTAINS(EXPECT_FINDING(HcclBarrier(self->comm, self->stream), HCCL_E_INTERNAL, "collective-mismatch"), "11 MB");
}

TEST(ranks_agree_on_the_buffer_size) { on_devices(2, differ_in_buffer_size); }

static void differ_in_size(rank *self) {
    HcclComm comm;
    const HcclResult result = HcclCommInitRootInfo(2 + self->id, shared_root(), self->id, &comm);
    EXPECT_CONTAINS(EXPECT_FINDING(result, HCCL_E_PARA, "collective-mismatch"), "counts 3");
}

TEST(ranks_agree_on_their_number) { on_devices(2, differ_in_size); }

static void expect_fault_on_rank_0(rank *self, const char *kind) {
    if (self->id == 0) EXPECT_FINDING(aclrtSynchronizeStream(self->stream), ACL_ERROR_RT_SYS_DMA, kind);
    else EXPECT_ERROR(aclrtSynchronizeStream(self->stream), RT_SUSPECT_REMOTE_ERROR);
}

static void pass_bad_buffers(rank *self) {
    int32_t host[4] = {0}, *device = device_counting(5000, 0);
    EXPECT_OK(queue_sum(self, self->id ? device : host, 4));
    expect_fault_on_rank_0(self, "out-of-bounds");
    EXPECT_OK(queue_sum(self, self->id ? device : device + 100, 5000));
    expect_fault_on_rank_0(self, "out-of-bounds");
    EXPECT_OK(npushim_stream_hold(self->stream));
    EXPECT_OK(queue_sum(self, device, 5000));
    if (self->id == 0) EXPECT_OK(aclrtFree(device));
    EXPECT_OK(npushim_stream_release(self->stream));
    expect_fault_on_rank_0(self, "use-after-free");
    check_sum(self);
}

TEST(a_bad_buffer_fails_the_task_on_every_rank) { on_ranks(2, pass_bad_buffers); }

static void reduce_what_a_card_refuses(rank *self) {
    uint8_t *buffer = device_filled(8, 1);
    EXPECT_OK(HcclAllReduce(buffer, buffer, 1, HCCL_DATA_TYPE_INT64, HCCL_REDUCE_SUM, self->comm, self->stream));
    synchronize(self);
    EXPECT_BYTES(buffer, 8, 2);
    EXPECT(findings("card-rule") > 0);
}

TEST(a_cards_rule_can_be_made_a_warning) {
    setenv("NPUSHIM_MACHINE", "ascend-310p", 1);
    setenv("NPUSHIM_CARD_RULES", "warn", 1);
    setenv("HCCL_RDMA_TC", "1", 1);
    on_ranks(2, reduce_what_a_card_refuses);
}

TEST(a_refusal_names_the_product_the_parameter_and_its_types) {
    setenv("NPUSHIM_MACHINE", "ascend-310p", 1);
    const rank self = lone_rank();
    uint8_t *buffer = device_filled(8, 1);
    EXPECT_HCCL(HcclAllReduce(buffer, buffer, 1, HCCL_DATA_TYPE_INT64, HCCL_REDUCE_SUM, self.comm, self.stream), NOT_SUPPORT);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "310P, dataType of this reduction takes int8, int16, int32, fp16, fp32; not int64");
}
