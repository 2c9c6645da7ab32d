/* Variables, stale handles, and ranks that are taken. */
#include "hccl_fixture.h"

static HcclResult init_alone(HcclComm *comm) {
    HcclRootInfo root;
    EXPECT_OK(HcclGetRootInfo(&root));
    return HcclCommInitRootInfo(1, &root, 0, comm);
}

TEST(a_bad_variable_is_named) {
    const char *settings[][3] = {{"HCCL_CONNECT_TIMEOUT", "119", "7200"},
                                 {"HCCL_EXEC_TIMEOUT", "-1", "0"},
                                 {"HCCL_BUFFSIZE", "0", "1"},
                                 {"HCCL_DETERMINISTIC", "yes", "TRUE"},
                                 {"HCCL_OP_EXPANSION_MODE", "GPU", "AIV"},
                                 {"HCCL_IF_BASE_PORT", "80", "1024"},
                                 {"HCCL_IF_IP", "eth0", "::1"},
                                 {"HCCL_DFS_CONFIG", "inconsistent_check:no", "task_exception:on,inconsistent_check:off"}};
    HcclComm comm;
    open_device();
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        setenv(settings[i][0], settings[i][1], 1);
        EXPECT_HCCL(init_alone(&comm), PARA);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), settings[i][0]);
        setenv(settings[i][0], settings[i][2], 1);
        EXPECT_OK(init_alone(&comm));
    }

    HcclOpExpansionMode mode;
    HcclConfigValue value = {0};
    EXPECT_OK(HcclConfigGetInfo(comm, HCCL_CONFIG_TYPE_OP_EXPANSION_MODE, sizeof mode, &mode));
    EXPECT_EQ(mode, HCCL_OP_EXPANSION_MODE_AIV);
    EXPECT_OK(HcclSetConfig(HCCL_DETERMINISTIC, value));
    EXPECT_OK(HcclGetConfig(HCCL_DETERMINISTIC, &value));
    EXPECT_EQ(value.value, 1);
}

TEST(stale_and_foreign_handles_are_refused) {
    static HcclRootInfo blank;
    rank self = lone_rank();
    HcclComm comm;
    EXPECT_HCCL(HcclCommInitRootInfo(1, &blank, 0, &comm), PARA);
    EXPECT_HCCL(HcclBarrier(self.stream, self.stream), PARA);
    EXPECT_HCCL(HcclBarrier(self.comm, self.comm), RUNTIME);
    EXPECT_OK(aclrtSetDevice(1));
    EXPECT_HCCL(HcclBarrier(self.comm, new_stream()), PARA);
    EXPECT_OK(HcclCommDestroy(self.comm));
    EXPECT_HCCL(HcclCommDestroy(self.comm), PARA);
    EXPECT_FOUND("destroyed-handle");
}

static void take_a_rank_twice(rank *self) {
    HcclComm comm;
    if (self->id < 2) EXPECT_OK(HcclCommInitRootInfo(2, shared_root(), self->id, &self->comm));
    meet();
    if (self->id == 2) {
        EXPECT_HCCL(HcclCommInitRootInfo(2, shared_root(), 1, &comm), PARA);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), "already taken");
    }
    meet();
    self->size = 2;
    if (self->id < 2) check_sum(self);
}

TEST(a_rank_that_is_taken_is_refused) { on_devices(3, take_a_rank_twice); }

/* 2^24 + 1 is not a float, so the order of the sum shows. */
static void add_in_rank_order(rank *self) {
    const float inputs[] = {16777216.0f, 1.0f, 1.0f, -16777216.0f, 0.5f};
    float values[5000], *device = (float *)device_filled(sizeof values, 0);
    for (size_t count = 3; count <= 5000; count += 4997) {
        for (size_t i = 0; i < count; i++) values[i] = inputs[self->id];
        upload(device, values, sizeof values);
        EXPECT_OK(HcclAllReduce(device, device, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, self->comm, self->stream));
        synchronize(self);
        download(values, device, sizeof values);
        for (size_t i = 0; i < count; i++) EXPECT(values[i] == 0.5f);
    }
}

TEST(floats_are_added_in_rank_order_whatever_the_size) { on_ranks(5, add_in_rank_order); }

static void overlap_buffers(rank *self) {
    int32_t *buffer = device_counting(6001, 0);
    EXPECT_OK(HcclAllReduce(buffer, buffer + 1, 6000, INT32, HCCL_REDUCE_SUM, self->comm, self->stream));
    synchronize(self);
    EXPECT_COUNTING(buffer + 1, 6000, 0, 3);
}

TEST(all_input_is_read_before_any_output_is_written) { on_ranks(3, overlap_buffers); }

static void destroy_before_synchronizing(rank *self) {
    int32_t *buffer = device_counting(1, 1);
    EXPECT_OK(queue_sum(self, buffer, 1));
    EXPECT_OK(HcclCommDestroy(self->comm));
    self->comm = NULL;
    synchronize(self);
    EXPECT_COUNTING(buffer, 1, 2, 0);
}

TEST(destroy_lets_queued_work_finish) { on_ranks(2, destroy_before_synchronizing); }

static HcclComm left_for_exit;

static void destroy_in_a_group(void) {
    uint32_t size;
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclCommDestroy(left_for_exit));
    EXPECT_OK(HcclGroupEnd());
    EXPECT_HCCL(HcclGetRankSize(left_for_exit, &size), PARA);
    EXPECT_FOUND("destroyed-handle");
}

TEST(an_exit_handler_may_make_a_group) {
    left_for_exit = lone_rank().comm;
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclGroupEnd());
    EXPECT_OK(atexit(destroy_in_a_group));
}
