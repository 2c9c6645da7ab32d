/* Making, naming, splitting and pausing communicators. */
#include <pthread.h>

#include "hccl_fixture.h"

static void expect_name(HcclComm comm, const char *expected) {
    char name[COMM_NAME_MAX_LENGTH];
    HcclComm found = NULL;
    EXPECT_OK(HcclGetCommName(comm, name));
    if (strcmp(name, expected)) FAIL("the name is %s, not %s", name, expected);
    EXPECT_OK(HcclCommGetHandleWithName(name, &found));
    EXPECT(found == comm);
}

static void expect_rank(const rank *self) {
    uint32_t id = 99, size = 99;
    EXPECT_OK(HcclGetRankId(self->comm, &id));
    EXPECT_OK(HcclGetRankSize(self->comm, &size));
    EXPECT(id == self->id && size == self->size);
    check_sum(self);
}

static void compare_names(rank *self) {
    char name[COMM_NAME_MAX_LENGTH] = "", *device = (char *)device_filled(sizeof name, 0);
    expect_rank(self);
    EXPECT_OK(HcclGetCommName(self->comm, name));
    upload(device, name, sizeof name);
    EXPECT_OK(HcclBroadcast(device, sizeof name, HCCL_DATA_TYPE_UINT8, 1, self->comm, self->stream));
    synchronize(self);
    download(name, device, sizeof name);
    expect_name(self->comm, name);
}

TEST(all_ranks_get_the_root_infos_name) { on_ranks(3, compare_names); }

static void *drive(void *argument) {
    rank *self = (rank *)argument;
    EXPECT_OK(aclrtSetDevice(3 - (int32_t)self->id));
    self->stream = new_stream();
    expect_rank(self);
    EXPECT_OK(HcclCommDestroy(self->comm));
    return NULL;
}

TEST(init_all_makes_a_rank_on_each_device) {
    int32_t devices[] = {3, 2, 1}, repeated[] = {1, 1};
    HcclComm comms[3];
    rank ranks[3];
    pthread_t threads[3];
    open_device();
    require_devices(4);
    EXPECT_HCCL(HcclCommInitAll(0, devices, comms), PARA);
    EXPECT_HCCL(HcclCommInitAll(2, repeated, comms), PARA);
    EXPECT_OK(HcclCommInitAll(3, devices, comms));
    for (uint32_t id = 0; id < 3; id++) {
        const rank self = {id, 3, comms[id], NULL};
        ranks[id] = self;
        EXPECT_OK(pthread_create(&threads[id], NULL, drive, &ranks[id]));
    }
    for (int id = 0; id < 3; id++) EXPECT_OK(pthread_join(threads[id], NULL));
}

static void split(rank *self) {
    HcclCommConfig config = named_config("world"), unnamed = named_config("");
    EXPECT_OK(HcclCommInitRootInfoConfig(self->size, shared_root(), self->id, &config, &self->comm));
    uint32_t members[] = {4, 0, 2};
    /* The second round makes a communicator that is like a destroyed one. */
    for (int round = 0; round < 2; round++) {
        rank sub = {(self->id / 2 + 1) % 3, 3, NULL, self->stream};
        if (self->id % 2) {
            EXPECT_OK(HcclCreateSubCommConfig(&self->comm, 3, NULL, 0xFFFFFFFF, 0, &unnamed, &sub.comm));
            EXPECT(sub.comm == NULL);
            continue;
        }
        EXPECT_OK(HcclCreateSubCommConfig(&self->comm, 3, members, 7, sub.id, &unnamed, &sub.comm));
        expect_name(sub.comm, "world_sub_7");
        expect_rank(&sub);
        EXPECT_OK(HcclCommDestroy(sub.comm));
    }
    expect_rank(self);
}

TEST(a_sub_communicator_renumbers_its_ranks) { on_devices(5, split); }

TEST(a_bad_split_is_refused) {
    rank self = lone_rank();
    HcclCommConfig config = named_config("");
    HcclComm sub;
    uint32_t own[] = {0, 0}, unknown[] = {1};
    EXPECT_HCCL(HcclCreateSubCommConfig(&self.comm, 0, own, 1, 0, &config, &sub), PARA);
    EXPECT_HCCL(HcclCreateSubCommConfig(&self.comm, 1, own, 1, 1, &config, &sub), PARA);
    EXPECT_HCCL(HcclCreateSubCommConfig(&self.comm, 2, own, 1, 0, &config, &sub), PARA);
    EXPECT_HCCL(HcclCreateSubCommConfig(&self.comm, 1, unknown, 1, 0, &config, &sub), PARA);
    EXPECT_HCCL(HcclCreateSubCommConfig(&self.comm, 1, NULL, 1, 0, &config, &sub), PARA);
    EXPECT_HCCL(HcclCreateSubCommConfig(&self.comm, 1, own, 0xFFFFFFFF, 0, &config, &sub), PARA);
    EXPECT_HCCL(HcclCreateSubCommConfig(&self.comm, 1, own, 1, 0, NULL, &sub), PTR);
}

static HcclResult init_alone(const HcclCommConfig *config, HcclComm *comm) {
    HcclRootInfo root;
    EXPECT_OK(HcclGetRootInfo(&root));
    return HcclCommInitRootInfoConfig(1, &root, 0, config, comm);
}

static HcclCommConfig with_version(HcclCommConfig config, size_t size, uint32_t version) {
    memcpy(config.reserved, &size, sizeof size);
    memcpy(config.reserved + 12, &version, sizeof version);
    return config;
}

TEST(a_config_is_read_as_far_as_its_version_goes) {
    HcclComm comm;
    open_device();
    HcclCommConfig config = named_config("old");
    config.aclGraphZeroCopyEnable = 2;
    EXPECT_HCCL(init_alone(&config, &comm), PARA);
    config = with_version(config, 312, 6);
    EXPECT_OK(init_alone(&config, &comm));
    expect_name(comm, "old");
    EXPECT_HCCL(init_alone(&config, &comm), PARA);
    config = with_version(config, 32, 1);
    EXPECT_OK(init_alone(&config, &comm));
    config = with_version(named_config("new"), sizeof config + 8, 11);
    EXPECT_OK(init_alone(&config, &comm));
    expect_name(comm, "new");
    EXPECT_HCCL(HcclCommGetHandleWithName("other", &comm), PARA);
}

TEST(a_bad_config_or_rank_is_refused) {
    HcclComm comm;
    HcclRootInfo root;
    HcclCommConfig configs[] = {named_config(""), named_config(""), named_config("")};
    EXPECT_OK(aclInit(NULL));
    EXPECT_HCCL(HcclGetRootInfo(NULL), RUNTIME);
    EXPECT_HCCL(HcclCommInitRootInfo(0, NULL, 0, NULL), RUNTIME);
    EXPECT_HCCL(HcclCommDestroy(NULL), RUNTIME);
    EXPECT_OK(aclrtSetDevice(0));
    configs[0].reserved[8] = 0;
    configs[1].hcclBufferSize = 0;
    configs[2].hcclDeterministic = 3;
    for (int i = 0; i < 3; i++) EXPECT_HCCL(init_alone(&configs[i], &comm), PARA);
    EXPECT_HCCL(init_alone(NULL, &comm), PARA);
    EXPECT_OK(HcclGetRootInfo(&root));
    EXPECT_HCCL(HcclCommInitRootInfo(0, &root, 0, &comm), PARA);
    EXPECT_HCCL(HcclCommInitRootInfo(2, &root, 2, &comm), PARA);
    EXPECT_HCCL(HcclCommInitRootInfo(1, NULL, 0, &comm), PTR);
    EXPECT_HCCL(HcclCommInitRootInfo(1, &root, 0, NULL), PTR);
}

static void share_a_device(rank *self) {
    HcclComm comm;
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_HCCL(HcclCommInitRootInfo(2, shared_root(), self->id, &comm), PARA);
}

TEST(two_ranks_cannot_share_a_device) { on_devices(2, share_a_device); }

TEST(a_suspended_communicator_takes_no_calls) {
    const rank self = lone_rank();
    char name[COMM_NAME_MAX_LENGTH];
    HcclCommStatus status;
    EXPECT_OK(HcclGetCommName(self.comm, name));
    EXPECT_OK(HcclCommSuspend(self.comm));
    EXPECT_OK(HcclCommGetStatus(name, &status));
    EXPECT_EQ(status, HCCL_COMM_STATUS_SUSPENDING);
    EXPECT_HCCL(queue_sum(&self, device_counting(1, 0), 1), SUSPENDING);
    EXPECT_OK(HcclCommResume(self.comm));
    EXPECT_OK(HcclCommGetStatus(name, &status));
    EXPECT_EQ(status, HCCL_COMM_STATUS_READY);
    check_sum(&self);
}

TEST(process_settings_and_phrases) {
    HcclConfigValue value = {1}, fixed_order = {2}, too_high = {3};
    HcclResult error = HCCL_E_RESERVED;
    const rank self = lone_rank();
    EXPECT_OK(HcclSetConfig(HCCL_DETERMINISTIC, value));
    EXPECT_HCCL(HcclSetConfig(HCCL_DETERMINISTIC, too_high), PARA);
    EXPECT_EQ(HcclSetConfig(HCCL_DETERMINISTIC, fixed_order), product_is(A3) ? HCCL_E_NOT_SUPPORT : HCCL_SUCCESS);
    EXPECT_OK(HcclGetConfig(HCCL_DETERMINISTIC, &value));
    EXPECT_EQ(value.value, product_is(A3) ? 1 : 2);
    EXPECT_EQ(HcclGetCommConfigCapability(), product_is(P950) ? 10 : 12);
    EXPECT_OK(HcclGetCommAsyncError(self.comm, &error));
    EXPECT_EQ(error, product_is(P950) ? HCCL_E_RESERVED : HCCL_SUCCESS);
    EXPECT_CONTAINS(HcclGetErrorString(HCCL_SUCCESS), "no error");
    EXPECT_CONTAINS(HcclGetErrorString(HCCL_E_TIMEOUT), "timeout");
    EXPECT_CONTAINS(HcclGetErrorString(HCCL_E_RESERVED), "unknown error");
}
