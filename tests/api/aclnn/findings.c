/* Operators declare exactly the bytes that they read and write. */
#include <sys/resource.h>

#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_masked_fill_scalar.h"
#include "aclnnop/aclnn_mul.h"
#include "tensors.h"

TEST(interleaved_views_race_only_where_they_meet) {
    aclrtStream first = open_stream(), second = new_stream();
    float *x = ON_DEVICE(float, 1, 2, 3, 4, 5, 6);
    int64_t step[] = {2};
    QUEUE(first, aclnnInplaceMuls, view(x, ACL_FLOAT, 0, step, DIMS(3)), number(2));
    QUEUE(second, aclnnInplaceMuls, view(x, ACL_FLOAT, 1, step, DIMS(3)), number(3));
    EXPECT_EQ(found(NULL), 0);
    EXPECT_VALUES(x, float, 2, 6, 6, 12, 10, 18);
    QUEUE(first, aclnnInplaceMuls, view(x, ACL_FLOAT, 0, step, DIMS(3)), number(2));
    QUEUE(second, aclnnInplaceMuls, view(x, ACL_FLOAT, 4, step, DIMS(1)), number(3));
    EXPECT(found("race") > 0);
}

TEST(a_long_strided_view_costs_no_memory_for_each_row) {
    enum { ROWS = 500000, STRIDE = 4 };
    aclrtStream first = open_stream(), second = new_stream();
    void *x = device_filled(ROWS * STRIDE * sizeof(float), 0);
    struct rusage before, after;
    EXPECT_OK(getrusage(RUSAGE_SELF, &before));
    QUEUE(first, aclnnInplaceMuls, view(x, ACL_FLOAT, 0, (int64_t[]){STRIDE}, DIMS(ROWS)), number(2));
    QUEUE(second, aclnnInplaceMuls, view(x, ACL_FLOAT, 1, (int64_t[]){STRIDE}, DIMS(ROWS)), number(2));
    EXPECT_EQ(found(NULL), 0);
    EXPECT_OK(getrusage(RUSAGE_SELF, &after));
    EXPECT((size_t)(after.ru_maxrss - before.ru_maxrss) * KIB < 32 * MIB);
}

TEST(an_addend_is_read_unless_beta_is_zero) {
    open_device();
    void *unset;
    EXPECT_OK(aclrtMalloc(&unset, sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
    aclTensor *x = floats(ON_DEVICE(float, 2), DIMS(1, 1)), *addend = floats(unset, DIMS(1, 1));
    RUN(aclnnAddmm, addend, x, x, number(0), number(1), x, 0);
    EXPECT_EQ(found(NULL), 0);
    RUN(aclnnAddmm, addend, x, x, number(1), number(1), x, 0);
    EXPECT_EQ(found("uninitialized-read"), 1);
}

TEST(elements_that_a_mask_replaces_need_no_value) {
    open_device();
    void *unset;
    EXPECT_OK(aclrtMalloc(&unset, sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
    RUN(aclnnInplaceMaskedFillScalar, floats(unset, DIMS(1)), dense(ON_DEVICE(bool, 1), ACL_BOOL, DIMS(1)), number(7));
    EXPECT_VALUES(unset, float, 7);
    EXPECT_EQ(found(NULL), 0);
}

TEST(a_tensor_that_leaves_its_allocation) {
    open_device();
    EXPECT_OK(PLAN(aclnnInplaceMuls, floats(device_filled(64, 0), DIMS(1000)), number(2)));
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, NULL), PARAM_INVALID, "selfRef");
    EXPECT_EQ(found("out-of-bounds"), 1);
}

TEST(a_tensor_that_was_freed) {
    open_device();
    float *x = ON_DEVICE(float, 1);
    EXPECT_OK(PLAN(aclnnInplaceMuls, floats(x, DIMS(1)), number(2)));
    EXPECT_OK(aclrtFree(x));
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, NULL), PARAM_INVALID, "selfRef");
    EXPECT_EQ(found("use-after-free"), 1);
}
