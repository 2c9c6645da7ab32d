/* The codes for bad arguments. */
#include "hccl_fixture.h"

static const uint64_t zero[] = {0}, one[] = {1};

TEST(nothing_to_move_succeeds_before_any_check) {
    const HcclReduceOp sum = HCCL_REDUCE_SUM;
    EXPECT_OK(HcclAllReduce(NULL, NULL, 0, INT32, sum, NULL, NULL));
    EXPECT_OK(HcclReduce(NULL, NULL, 0, INT32, sum, 9, NULL, NULL));
    EXPECT_OK(HcclBroadcast(NULL, 0, INT32, 9, NULL, NULL));
    EXPECT_OK(HcclAllGather(NULL, NULL, 0, INT32, NULL, NULL));
    EXPECT_OK(HcclReduceScatter(NULL, NULL, 0, INT32, sum, NULL, NULL));
    EXPECT_OK(HcclScatter(NULL, NULL, 0, INT32, 9, NULL, NULL));
    EXPECT_OK(HcclAlltoAll(NULL, 0, INT32, NULL, 0, INT32, NULL, NULL));
    EXPECT_OK(HcclSend(NULL, 0, INT32, 9, NULL, NULL));
    EXPECT_OK(HcclRecv(NULL, 0, INT32, 9, NULL, NULL));

    const rank self = lone_rank();
    HcclSendRecvItem item;
    EXPECT_OK(HcclAllGatherV(NULL, 0, NULL, zero, zero, INT32, self.comm, self.stream));
    EXPECT_OK(HcclReduceScatterV(NULL, zero, zero, NULL, 0, INT32, sum, self.comm, self.stream));
    EXPECT_OK(HcclAlltoAllV(NULL, zero, zero, INT32, NULL, zero, zero, INT32, self.comm, self.stream));
    EXPECT_OK(HcclAlltoAllVC(NULL, zero, INT32, NULL, INT32, self.comm, self.stream));
    EXPECT_OK(HcclBatchSendRecv(&item, 0, self.comm, self.stream));
    EXPECT_HCCL(HcclAllGatherV(NULL, 0, NULL, zero, NULL, INT32, self.comm, self.stream), PTR);
    EXPECT_EQ(HcclBatchSendRecv(&item, 0, NULL, self.stream), product_is(P950) ? HCCL_SUCCESS : HCCL_E_PTR);
    synchronize(&self);
}

TEST(null_pointers_and_wrong_numbers) {
    const rank self = lone_rank();
    const HcclComm comm = self.comm;
    const aclrtStream stream = self.stream;
    int32_t *a = device_counting(8, 0), *b = a + 4;
    EXPECT_HCCL(HcclAllGather(NULL, b, 1, INT32, comm, stream), PTR);
    EXPECT_HCCL(HcclAllGather(a, NULL, 1, INT32, comm, stream), PTR);
    EXPECT_HCCL(HcclAllGather(a, b, 1, INT32, NULL, stream), PTR);
    EXPECT_HCCL(HcclAllGather(a, b, 1, INT32, comm, NULL), PTR);
    EXPECT_HCCL(HcclScatter(NULL, b, 1, INT32, 0, comm, stream), PTR);
    EXPECT_HCCL(HcclAllGatherV(NULL, 1, b, one, zero, INT32, comm, stream), PTR);
    EXPECT_HCCL(HcclBarrier(comm, NULL), PTR);
    EXPECT_HCCL(HcclGetRankSize(comm, NULL), PTR);

    EXPECT_HCCL(HcclAllGather(a, b, 0x800000000, INT32, comm, stream), PARA);
    EXPECT_HCCL(HcclBroadcast(a, 1, INT32, 1, comm, stream), PARA);
    EXPECT_HCCL(HcclRecv(a, 1, INT32, 1, comm, stream), PARA);
    EXPECT_HCCL(HcclAlltoAll(a, 1, INT32, b, 2, INT32, comm, stream), PARA);
    EXPECT_HCCL(HcclAlltoAll(a, 1, INT32, b, 1, HCCL_DATA_TYPE_FP32, comm, stream), PARA);
    EXPECT_HCCL(HcclAlltoAll(a, 1, INT32, a, 1, INT32, comm, stream), PARA);
    EXPECT_HCCL(HcclAlltoAllV(a, one, zero, INT32, a, one, zero, INT32, comm, stream), PARA);
    EXPECT_HCCL(HcclAlltoAllVC(a, one, INT32, a, INT32, comm, stream), PARA);
    EXPECT_EQ(HcclSend(a, 1, INT32, 0, comm, stream), product_is(P950) ? HCCL_E_NOT_SUPPORT : HCCL_E_PARA);
    HcclSendRecvItem unanswered = {HCCL_SEND, a, 1, INT32, 0};
    EXPECT_HCCL(HcclBatchSendRecv(&unanswered, 1, comm, stream), PARA);
    check_sum(&self);
}

TEST(each_product_has_its_types_and_ops) {
    /* By type number: the products that move it, that reduce it, and that reduce it in ReduceScatterV. */
    const int table[][3] = {{RECENT, RECENT, RECENT}, {RECENT, RECENT, RECENT}, {RECENT, RECENT, RECENT},
                            {RECENT, RECENT, RECENT}, {RECENT, RECENT, RECENT}, {RECENT, RECENT, A3 | P950},
                            {RECENT, P950, 0}, {RECENT, 0, 0}, {RECENT, 0, 0}, {RECENT, 0, 0}, {RECENT, P950, 0},
                            {RECENT, RECENT, RECENT}, {A2 | A3, 0, 0}, {0, 0, 0}, {P950, 0, 0}, {P950, 0, 0},
                            {P950, 0, 0}, {P950, 0, 0}, {0, 0, 0}};
    const rank self = lone_rank();
    uint8_t *a = device_filled(64, 0), *b = a + 32;
    for (size_t number = 0; number < sizeof table / sizeof *table; number++) {
        const HcclDataType type = (HcclDataType)number;
        for (int op = 0; op <= 4; op++) {
            const bool has_op = op < 4 && (op != HCCL_REDUCE_PROD || (type != HCCL_DATA_TYPE_INT16 && type != HCCL_DATA_TYPE_BFP16));
            const bool allowed[] = {true, has_op, has_op && (op != HCCL_REDUCE_PROD || product_is(P950))};
            const HcclResult results[] = {
                HcclAllGather(a, b, 1, type, self.comm, self.stream),
                HcclAllReduce(a, b, 1, type, (HcclReduceOp)op, self.comm, self.stream),
                HcclReduceScatterV(a, one, zero, b, 1, type, (HcclReduceOp)op, self.comm, self.stream)};
            for (int call = 0; call < 3; call++)
                if (results[call] != (allowed[call] && product_is(table[number][call]) ? HCCL_SUCCESS : HCCL_E_NOT_SUPPORT))
                    FAIL("call %d gives %d for type %zu and op %d", call, results[call], number, op);
        }
    }
    synchronize(&self);
}
