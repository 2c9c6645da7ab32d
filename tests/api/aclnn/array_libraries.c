/* Operators that array libraries and inference engines call, and PyTorch does not. */
#include <math.h>

#include "operator_headers.h"
#include "tensors.h"

#define INTS(...) aclCreateIntArray(DIMS(__VA_ARGS__))
#define LIST(...) aclCreateTensorList(ARRAY(const aclTensor *, __VA_ARGS__))
#define SIX ON_DEVICE(float, 1, 2, 3, 4, 5, 6)

TEST(gemm_transposes_and_scales) {
    open_device();
    void *out = device_filled(KIB, 0xff);
    aclTensor *a = floats(SIX, DIMS(2, 3)), *c = floats(SIX, DIMS(2));
    RUN(aclnnGemm, a, a, c, 2, 10, 0, 1, floats(out, DIMS(2, 2)), 0);
    EXPECT_VALUES(out, float, 38, 84, 74, 174);
    aclTensor *unwritten = floats(device_filled(KIB, 0xff), DIMS(3, 3));
    RUN(aclnnGemm, a, a, unwritten, 1, 0, 1, 0, unwritten, 0);
    RUN(aclnnSlice, unwritten, 0, 0, 1, 1, floats(out, DIMS(1, 3)));
    EXPECT_VALUES(out, float, 17, 22, 27);
    EXPECT_REFUSAL(PLAN(aclnnGemm, c, a, c, 1, 1, 0, 0, unwritten, 0), PARAM_INVALID, "must have 2 dimensions");
}

TEST(einsum_has_two_equations) {
    open_device();
    void *out = device_filled(KIB, 0);
    aclTensorList *vectors = LIST(floats(SIX, DIMS(2)), floats(SIX, DIMS(3)));
    RUN(aclnnEinsum, vectors, "i,j->ij", floats(out, DIMS(2, 3)));
    EXPECT_VALUES(out, float, 1, 2, 3, 2, 4, 6);
    void *whole = ON_DEVICE(int32_t, 1, 2, 3, 4, 5, 6);
    aclTensor *matrices = dense(whole, ACL_INT32, DIMS(1, 1, 1, 2, 3));
    aclTensorList *batches = LIST(dense(whole, ACL_INT32, DIMS(1, 1, 1, 3)), matrices);
    RUN(aclnnEinsum, batches, "bnsd,bnskd->bnsk", dense(out, ACL_INT32, DIMS(1, 1, 1, 2)));
    EXPECT_VALUES(out, int32_t, 14, 32);
    EXPECT_REFUSAL(PLAN(aclnnEinsum, vectors, "i,j->ji", floats(out, DIMS(3, 2))), PARAM_INVALID, "must be like");
}

TEST(sums_of_lists_and_means) {
    open_device();
    void *out = device_filled(KIB, 0);
    aclTensor *x = floats(SIX, DIMS(2, 3));
    RUN(aclnnSum, LIST(x, floats(SIX, DIMS(3)), floats(SIX, DIMS(2, 1))), floats(out, DIMS(2, 3)));
    EXPECT_VALUES(out, float, 3, 5, 7, 7, 9, 11);
    RUN(aclnnMeanV2, x, INTS(0), true, true, floats(out, DIMS(1, 3)));
    EXPECT_VALUES(out, float, 2.5, 3.5, 4.5);
    aclIntArray *none = aclCreateIntArray(NULL, 0);
    RUN(aclnnMeanV2, x, none, true, false, floats(out, DIMS(1, 1)));
    EXPECT_VALUES(out, float, 3.5);
    RUN(aclnnMeanV2, x, none, true, true, floats(out, DIMS(2, 3)));
    EXPECT_VALUES(out, float, 1, 2, 3, 4, 5, 6);
}

TEST(splits_slices_and_flattening) {
    open_device();
    void *out = device_filled(KIB, 0), *rest = device_filled(KIB, 0);
    aclTensor *x = floats(SIX, DIMS(2, 3));
    aclTensorList *pieces = LIST(floats(out, DIMS(2, 2)), floats(rest, DIMS(2, 1)));
    RUN(aclnnSplitTensor, x, 2, -1, pieces);
    EXPECT_VALUES(out, float, 1, 2, 4, 5);
    EXPECT_VALUES(rest, float, 3, 6);
    RUN(aclnnSplitWithSize, x, INTS(1, 2), -1, LIST(floats(out, DIMS(2, 1)), floats(rest, DIMS(2, 2))));
    EXPECT_VALUES(out, float, 1, 4);
    EXPECT_VALUES(rest, float, 2, 3, 5, 6);
    EXPECT_REFUSAL(PLAN(aclnnSplitTensor, x, 1, 1, pieces), PARAM_INVALID, "2 tensors, for 3 pieces");
    EXPECT_REFUSAL(PLAN(aclnnSplitTensor, x, 0, 1, pieces), PARAM_INVALID, "splitSections is 0");
    RUN(aclnnSliceV2, x, INTS(0, -1), INTS(99, 2), INTS(-1, 0), INTS(2, 1), floats(out, DIMS(1, 2)));
    EXPECT_VALUES(out, float, 4, 6);
    EXPECT_REFUSAL(PLAN(aclnnSliceV2, x, INTS(0), INTS(1), INTS(0, 1), INTS(1), x), PARAM_INVALID, "differ in length");
    aclTensor *by_columns = view(out, ACL_FLOAT, 0, (int64_t[]){1, 2}, DIMS(2, 3));
    RUN(aclnnFlatten, floats(SIX, DIMS(1, 2, 3)), 2, by_columns);
    EXPECT_VALUES(out, float, 1, 4, 2, 5, 3, 6);
    RUN(aclnnFlatten, by_columns, 0, floats(rest, DIMS(1, 6)));
    EXPECT_VALUES(rest, float, 1, 2, 3, 4, 5, 6);
}

TEST(integers_may_be_divided_into_integers) {
    open_device();
    void *out = device_filled(KIB, 0);
    aclTensor *x = dense(ON_DEVICE(int32_t, 2000000001, -7), ACL_INT32, DIMS(2));
    RUN(aclnnDiv, x, dense(ON_DEVICE(int32_t, 1, 2), ACL_INT32, DIMS(2)), dense(out, ACL_INT32, DIMS(2)));
    EXPECT_VALUES(out, int32_t, 2000000001, -3);
    aclTensor *wide = dense(ON_DEVICE(int64_t, 36, -7), ACL_INT64, DIMS(2)), *result = dense(out, ACL_INT64, DIMS(2));
    RUN(aclnnDiv, wide, dense(ON_DEVICE(int64_t, 3), ACL_INT64, DIMS(1)), result);
    EXPECT_VALUES(out, int64_t, 12, -2);
    EXPECT_REFUSAL(PLAN(aclnnDiv, wide, floats(SIX, DIMS(2)), result), PARAM_INVALID, "cannot hold a fp32 result");
}

TEST(determinants_of_singular_and_empty_matrices) {
    open_device();
    float *out = ON_DEVICE(float, 7, 7);
    aclTensor *sign = floats(out, DIMS(1)), *logarithm = floats(out + 1, DIMS(1));
    RUN(aclnnSlogdet, floats(NULL, DIMS(1, 0, 0)), sign, logarithm);
    EXPECT_VALUES(out, float, 7, 7);
    RUN(aclnnSlogdet, floats(ON_DEVICE(float, 1, 2, 3, 4, 5, 6, 7, 8, 9), DIMS(1, 3, 3)), sign, logarithm);
    EXPECT_VALUES(out, float, 0, -INFINITY);
}

/* Programs allocate it with no test for 0, which aclrtMalloc refuses. */
TEST(topk_asks_for_a_workspace) {
    open_device();
    void *indices = device_filled(KIB, 0);
    aclTensor *values = floats(device_filled(KIB, 0), DIMS(2));
    RUN(aclnnTopk, floats(SIX, DIMS(6)), 2, 0, true, true, values, dense(indices, ACL_INT64, DIMS(2)));
    EXPECT(workspace_size > 0);
    EXPECT_VALUES(indices, int64_t, 5, 4);
}

TEST(a_first_result_may_lie_in_the_input) {
    open_device();
    float *data = SIX, *other = ON_DEVICE(float, 0, 0);
    RUN(aclnnSplitTensor, floats(data, DIMS(4)), 2, 0, LIST(floats(data + 2, DIMS(2)), floats(other, DIMS(2))));
    EXPECT_VALUES(other, float, 3, 4);
    data = SIX;
    RUN(aclnnAminmaxAll, floats(data, DIMS(6)), floats(data + 5, DIMS(1)), floats(other, DIMS(1)));
    EXPECT_VALUES(other, float, 6);
    EXPECT_VALUES(data, float, 1, 2, 3, 4, 5, 1);
}

/* PyTorch takes another way for these orders on most products. */
TEST(gradients_of_distances) {
    open_device();
    void *out = device_filled(KIB, 0);
    aclTensor *x = floats(ON_DEVICE(float, 3, -4), DIMS(1, 2)), *y = floats(ON_DEVICE(float, 0, 0, 3, -4), DIMS(2, 2));
    aclTensor *grad = floats(ON_DEVICE(float, 10, 7), DIMS(1, 2)), *result = floats(out, DIMS(1, 2));
    RUN(aclnnCdistBackward, grad, x, y, floats(ON_DEVICE(float, 7, 0), DIMS(1, 2)), 1, result);
    EXPECT_VALUES(out, float, 10, -10);
    RUN(aclnnCdistBackward, grad, x, y, floats(ON_DEVICE(float, 5, 0), DIMS(1, 2)), 2, result);
    EXPECT_VALUES(out, float, 6, -8);
    RUN(aclnnCdistBackward, grad, x, y, floats(ON_DEVICE(float, 4, 0), DIMS(1, 2)), -1, result);
    EXPECT_VALUES(out, float, 0, -10);
}
