/* Groups with a refused call, and communicators for which the descriptors run out. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hccl_fixture.h"

/* Were the second sum queued, it would be matched with the first of rank 1. */
static void refuse_one_of_two_sums(rank *self) {
    int32_t *first = device_counting(8, 1), *second = device_counting(8, 100);
    if (self->id == 0) {
        EXPECT_OK(HcclGroupStart());
        EXPECT_OK(HcclAllReduce(first, first, 8, INT32, HCCL_REDUCE_RESERVED, self->comm, self->stream));
        EXPECT_OK(HcclGroupStart());
        EXPECT_OK(queue_sum(self, second, 8));
        EXPECT_OK(HcclGroupEnd());
        EXPECT_HCCL(HcclGroupEnd(), NOT_SUPPORT);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), "HcclAllReduce was refused");
    }
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(queue_sum(self, first, 8));
    EXPECT_OK(queue_sum(self, second, 8));
    EXPECT_OK(HcclGroupEnd());
    EXPECT_COUNTING(first, 8, 2, 2);
    EXPECT_COUNTING(second, 8, 200, 2);
}

TEST(a_refused_call_fails_its_whole_group) { on_ranks(2, refuse_one_of_two_sums); }

TEST(the_end_of_a_group_gives_every_kind_of_refusal) {
    const rank self = lone_rank();
    int32_t *buffer = device_counting(1, 0);
    for (uint32_t peer = 0; peer < 2; peer++) {
        EXPECT_OK(HcclGroupStart());
        EXPECT_OK(HcclRecv(buffer, 1, INT32, peer, self.comm, self.stream));
        EXPECT_HCCL(HcclGroupEnd(), PARA);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), peer ? "has ranks 0 to 0" : "sends to itself 0 times");
    }
    EXPECT_OK(HcclCommDestroy(self.comm));
    for (int destroys = 0; destroys < 2; destroys++) {
        EXPECT_OK(HcclGroupStart());
        EXPECT_OK(destroys ? HcclCommDestroy(self.comm) : queue_sum(&self, buffer, 1));
        EXPECT_HCCL(HcclGroupEnd(), PARA);
        EXPECT_FOUND("destroyed-handle");
    }
}

static void leave_descriptors(int spare) {
    EXPECT_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}));
    int last = 0;
    for (int next; (next = dup(0)) >= 0;) last = next;
    for (int i = 0; i < spare; i++) close(last - i);
}

/* They run out before the last rank's call. It reads `table`, if there is one. */
static void make_ranks_in_a_group(const char *table, int spare_descriptors) {
    HcclRootInfo root;
    HcclComm comms[4] = {NULL};
    EXPECT_OK(HcclCommDestroy(lone_rank().comm));
    EXPECT_OK(HcclGetRootInfo(&root));
    EXPECT_OK(HcclGroupStart());
    for (uint32_t id = 0; id < 4; id++) {
        EXPECT_OK(aclrtSetDevice((int32_t)id));
        if (id == 3) leave_descriptors(spare_descriptors);
        EXPECT_OK(table ? HcclCommInitClusterInfo(table, id, &comms[id]) : HcclCommInitRootInfo(4, &root, id, &comms[id]));
    }
    /* Far below the connect timeout. */
    alarm(60);
    const HcclResult result = HcclGroupEnd();
    if (result != HCCL_SUCCESS) {
        EXPECT_EQ(result, table && spare_descriptors == 0 ? HCCL_E_INTERNAL : HCCL_E_SYSCALL);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), result == HCCL_E_SYSCALL ? "ulimit -n" : "open files");
    }
    for (int id = 0; id < 4; id++) EXPECT_EQ(comms[id] != NULL, result == HCCL_SUCCESS);
    EXPECT(spare_descriptors > 4 || result != HCCL_SUCCESS);
}

#define DEVICE(id) "{\"device_id\": \"" #id "\", \"rank_id\": \"" #id "\"}"

TEST(ranks_made_in_one_group_fail_together_when_descriptors_run_out) {
    const char *table = file_with("{\"status\": \"completed\", \"version\": \"1.0\", \"server_list\": [{\"server_id\": \"a\","
                                  "\"device\": [" DEVICE(0) "," DEVICE(1) "," DEVICE(2) "," DEVICE(3) "]}]}");
    /* With the network on, each rank needs a dozen more. */
    const int step = host_count() > 1 ? 5 : 1;
    for (int turn = 0; turn < 32; turn++) {
        int status;
        if (fork() == 0) make_ranks_in_a_group(turn % 2 ? table : NULL, turn / 2 * step), _exit(0);
        EXPECT(wait(&status) > 0);
        EXPECT_EQ(status, 0);
    }
}

static int spare_of_rank_0;

static void join_short_of_descriptors(rank *self) {
    if (self->id == 0) leave_descriptors(spare_of_rank_0);
    alarm(60);
    const HcclResult result = HcclCommInitRootInfo(self->size, shared_root(), self->id, &self->comm);
    if (self->id == 0 && result != HCCL_SUCCESS) EXPECT_CONTAINS(aclGetRecentErrMsg(), "ulimit -n");
    if (spare_of_rank_0 == 0) EXPECT(result != HCCL_SUCCESS);
    /* The others may have found a lost peer, on purpose. */
    _exit(0);
}

TEST(no_rank_waits_for_a_root_that_is_out_of_descriptors) {
    if (host_count() == 1) test_skip("it needs several hosts");
    for (; spare_of_rank_0 < 28; spare_of_rank_0++) on_devices(4, join_short_of_descriptors);
}
