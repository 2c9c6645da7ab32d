/* An MC2 operator from its two folders to its result on several ranks. */
#include "../../hccl/findings.h"
#include "aclnn_gather_ranks.h"

static aclTensor *vector_of(int32_t *data, int64_t count) {
    return aclCreateTensor(&count, 1, ACL_INT32, NULL, 0, ACL_FORMAT_ND, &count, 1, data);
}

static void gather(rank *self) {
    char group[COMM_NAME_MAX_LENGTH];
    int32_t *all = (int32_t *)device_filled(4 * 5 * sizeof *all, 0);
    const aclTensor *x = vector_of(device_counting(5, 5 * (int32_t)self->id), 5), *y = vector_of(all, 4 * 5);
    uint64_t size;
    aclOpExecutor *executor;
    EXPECT_OK(HcclGetCommName(self->comm, group));
    EXPECT_OK(aclnnGatherRanksGetWorkspaceSize(x, group, NULL, y, &size, &executor));
    EXPECT_OK(aclnnGatherRanks(NULL, size, executor, self->stream));
    synchronize(self);
    EXPECT_COUNTING(all, 4 * 5, 0, 1);
    EXPECT_EQ(findings(NULL), findings("leak"));
}

TEST(an_operator_gets_the_contexts_of_its_groups_in_the_order_of_their_list) { on_ranks(4, gather); }
