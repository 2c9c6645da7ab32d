/* On the vendor backend, handles and answers are the vendor's, and npushim looks at neither. */
#include "aclnn/opdev/op_errno.h"
#include "aclnnop/aclnn_apply_adam_w_v2.h"
#include "aclnnop/aclnn_isclose.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "test.h"

static char handles[16];

TEST(base_functions_and_both_phases_pass_through) {
    uint64_t size;
    aclOpExecutor *executor;
    void *first = handles, *second = handles + 1, *third = handles + 2;
    EXPECT((char *)aclCreateScalar(first, ACL_INT64) == handles + ACL_INT64);
    EXPECT_EQ(aclnnIsCloseGetWorkspaceSize(first, third, 3, 2, true, second, &size, &executor), 2);
    EXPECT(size == 321 && executor == second);
    EXPECT_EQ(aclnnTransMatmulWeight(first, 77, second, third), 77);
}

TEST(floats_and_arguments_on_the_stack_keep_their_places) {
    uint64_t size;
    aclOpExecutor *executor;
    void *h[6] = {handles, handles + 1, handles + 2, handles + 3, handles + 4, handles + 5};
    EXPECT_EQ(aclnnApplyAdamWV2GetWorkspaceSize(h[0], h[1], h[2], h[3], h[4], h[5], 1, 2, 3, 4, 5, false, true, &size,
                                                &executor), 5);
    EXPECT(size == 1234501 && executor == h[4]);
}

TEST(what_the_vendor_lacks_is_not_simulated_in_its_place) {
    EXPECT_EQ(aclnnIsClose(NULL, 0, NULL, NULL), ACLNN_ERR_INNER_FIND_KERNEL_ERROR);
}
