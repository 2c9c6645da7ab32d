/* Complex tensors and scalars, where PyTorch does not reach. */
#include <math.h>

#include "operator_headers.h"
#include "tensors.h"

#define THREE ON_DEVICE(float, 1, 2, 3, 4, 0, -6)

TEST(complex_views_count_whole_numbers) {
    open_device();
    void *out = device_filled(KIB, 0);
    aclTensor *backwards = view(THREE, ACL_COMPLEX64, 2, (int64_t[]){-2}, DIMS(2));
    RUN(aclnnReal, backwards, floats(out, DIMS(2)));
    EXPECT_VALUES(out, float, 0, 1);
    aclScalar *i = aclCreateScalar((float[]){0, 1}, ACL_COMPLEX64);
    RUN(aclnnMuls, backwards, i, dense(out, ACL_COMPLEX64, DIMS(2)));
    EXPECT_VALUES(out, float, 6, 0, -2, 1);
    aclTensor *deep = dense(THREE, ACL_COMPLEX64, DIMS(1, 1, 1, 1, 1, 1, 1, 2));
    RUN(aclnnCast, deep, ACL_COMPLEX128, dense(out, ACL_COMPLEX128, DIMS(1, 1, 1, 1, 1, 1, 1, 2)));
    EXPECT_VALUES(out, double, 1, 2, 3, 4);
    RUN(aclnnNorm, dense(THREE, ACL_COMPLEX64, DIMS(3)), number(INFINITY), NULL, false, floats(out, DIMS(1)));
    EXPECT_VALUES(out, float, 6);
    aclTensor *outside = aclCreateTensor(DIMS(2), ACL_COMPLEX64, (int64_t[]){2}, 1, ACL_FORMAT_ND, DIMS(3), THREE);
    EXPECT_REFUSAL(PLAN(aclnnReal, outside, floats(out, DIMS(2))), INNER_NULLPTR, "the elements 1 to 3");
}

TEST(an_imaginary_part_is_never_dropped_unasked) {
    open_device();
    aclTensor *z = dense(THREE, ACL_COMPLEX64, DIMS(3)), *x = floats(THREE, DIMS(3));
    aclScalar *i = aclCreateScalar((double[]){0, 1}, ACL_COMPLEX128);
    EXPECT_REFUSAL(PLAN(aclnnMul, z, x, x), PARAM_INVALID, "out is fp32, which cannot hold a complex result");
    EXPECT_REFUSAL(PLAN(aclnnInplaceFillScalar, x, i), PARAM_INVALID, "cannot hold a complex result");
    EXPECT_REFUSAL(PLAN(aclnnFlip, z, aclCreateIntArray(DIMS(0)), x), PARAM_INVALID, "cannot hold a complex result");
    EXPECT_REFUSAL(PLAN(aclnnComplex, x, x, x), PARAM_INVALID, "out is fp32");
    EXPECT_REFUSAL(PLAN(aclnnLeakyRelu, x, i, x), INNER_FIND_KERNEL_ERROR, "aclnnLeakyRelu on complex numbers");
    aclTensor *index = dense(ON_DEVICE(int64_t, 0, 1, 2), ACL_INT64, DIMS(3));
    EXPECT_REFUSAL(PLAN(aclnnInplaceScatter, z, 0, index, z, 2), INNER_FIND_KERNEL_ERROR, "multiplies complex numbers");
    EXPECT_REFUSAL(PLAN(aclnnIndexSelect, x, 0, z, z), PARAM_INVALID, "index is complex64");
}
