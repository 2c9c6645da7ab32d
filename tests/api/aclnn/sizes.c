/* Views whose few bytes stand for very many elements. */
#include <sys/resource.h>

#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_randperm.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_sort.h"
#include "tensors.h"

static aclTensor *repeated(aclDataType type, const int64_t *shape, size_t rank) {
    return view(ON_DEVICE(int64_t, 0), type, 0, (int64_t[]){0, 0}, shape, rank);
}

TEST(a_view_that_no_device_could_make_dense_is_refused) {
    open_device();
    aclTensor *x = repeated(ACL_FLOAT, DIMS(1ll << 40)), *sum = repeated(ACL_FLOAT, NULL, 0);
    EXPECT_REFUSAL(PLAN(aclnnReduceSum, x, NULL, false, ACL_FLOAT, sum), PARAM_INVALID, "larger than a device's");
}

static void expect_no_memory(void) {
    EXPECT_ERROR(aclrtSynchronizeStream(NULL), RT_MEMORY_ALLOCATION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "the host has no memory");
}

TEST(a_lack_of_host_memory_fails_the_task_alone) {
    const int64_t many = 1ll << 29;
    open_device();
    EXPECT_OK(setrlimit(RLIMIT_DATA, &(struct rlimit){GIB, GIB}));
    aclTensor *rows = repeated(ACL_FLOAT, DIMS(2, many)), *indices = repeated(ACL_INT64, DIMS(2, many));
    QUEUE(NULL, aclnnSort, rows, true, 1, false, repeated(ACL_FLOAT, DIMS(2, many)), indices);
    expect_no_memory();
    QUEUE(NULL, aclnnRandperm, many, 0, 0, repeated(ACL_INT64, DIMS(many)));
    expect_no_memory();
    float *sum = ON_DEVICE(float, 0);
    aclTensor *threes = view(ON_DEVICE(float, 3), ACL_FLOAT, 0, (int64_t[]){0}, DIMS(1000));
    RUN(aclnnReduceSum, threes, NULL, false, ACL_FLOAT, floats(sum, NULL, 0));
    EXPECT_VALUES(sum, float, 3000);
}
