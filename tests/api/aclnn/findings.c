/* Operators declare exactly the bytes that they read and write. */
#include <sys/resource.h>

#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_cumsum.h"
#include "aclnnop/aclnn_masked_fill_scalar.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_softmax.h"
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

static void *unwritten(size_t size) {
    void *block;
    EXPECT_OK(aclrtMalloc(&block, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return block;
}

TEST(operators_on_rows_compute_with_unwritten_bytes_and_a_copy_passes_them_on) {
    open_device();
    aclTensor *unset = floats(unwritten(8), DIMS(2)), *out = floats(ON_DEVICE(float, 0, 0), DIMS(2));
    RUN(aclnnSoftmax, unset, 0, out);
    EXPECT_EQ(found("uninitialized-read"), 1);
    RUN(aclnnCumsum, unset, 0, ACL_FLOAT, out);
    EXPECT_EQ(found("uninitialized-read"), 2);
    RUN(aclnnInplaceCopy, out, unset);
    EXPECT_EQ(found("uninitialized-read"), 2);
    RUN(aclnnInplaceMuls, out, number(2));
    EXPECT_EQ(found("uninitialized-read"), 3);
}

TEST(a_column_of_a_huge_new_block_is_nan_and_leaves_the_rest_so) {
    open_device();
    const size_t size = (size_t)2 << 30;
    char *block = unwritten(size);
    uint32_t *out = (uint32_t *)device_filled(2 * sizeof *out, 0);
    RUN(aclnnInplaceCopy, floats(out, DIMS(2)), view(block, ACL_FLOAT, 0, (int64_t[]){size / 4 - 1}, DIMS(2)));
    EXPECT_VALUES(out, uint32_t, 0xFFFFFFFF, 0xFFFFFFFF);
    EXPECT_VALUES(block + size / 2, uint32_t, 0xFFFFFFFF);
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
