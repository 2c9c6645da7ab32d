/* Operators, types and layouts that PyTorch never asks for. */
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_constant_pad_nd.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_gather_v2.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_slice.h"
#include "tensors.h"

TEST(operators_of_ggml) {
    open_device();
    aclTensor *x = floats(ON_DEVICE(float, 3, 1, 2, 4, 6, 5), DIMS(2, 3));
    void *out = device_filled(6 * sizeof(int64_t), 0);
    RUN(aclnnPermute, x, aclCreateIntArray(DIMS(-1, 0)), floats(out, DIMS(3, 2)));
    EXPECT_VALUES(out, float, 3, 4, 1, 6, 2, 5);
    RUN(aclnnSlice, x, 1, -3, 99, 2, floats(out, DIMS(2, 2)));
    EXPECT_VALUES(out, float, 3, 2, 4, 5);
    RUN(aclnnArgsort, x, -1, true, dense(out, ACL_INT64, DIMS(2, 3)));
    EXPECT_VALUES(out, int64_t, 0, 2, 1, 1, 2, 0);
    RUN(aclnnGatherV2, x, 1, dense(ON_DEVICE(int64_t, 2, 0), ACL_INT64, DIMS(2, 1)), floats(out, DIMS(2, 2, 1)));
    EXPECT_VALUES(out, float, 2, 3, 5, 4);
}

TEST(fp64_keeps_its_precision) {
    open_device();
    double tiny = 0x1p-40, *out = ON_DEVICE(double, 0, 0);
    aclTensor *x = dense(ON_DEVICE(double, 1, tiny), ACL_DOUBLE, DIMS(2));
    aclTensor *ones = dense(ON_DEVICE(double, 1, 1), ACL_DOUBLE, DIMS(2));
    RUN(aclnnAdd, x, ones, number(2), dense(out, ACL_DOUBLE, DIMS(2)));
    EXPECT_VALUES(out, double, 3, 2 + tiny);
    RUN(aclnnReduceSum, x, aclCreateIntArray(NULL, 0), false, ACL_DOUBLE, dense(out, ACL_DOUBLE, NULL, 0));
    EXPECT_VALUES(out, double, 1 + tiny);
}

TEST(an_output_may_overlap_its_inputs) {
    open_device();
    float *x = ON_DEVICE(float, 1, 2, 3, 4);
    aclTensor *square = floats(x, DIMS(2, 2));
    RUN(aclnnMatmul, square, square, square, 0);
    EXPECT_VALUES(x, float, 7, 10, 15, 22);
    RUN(aclnnInplaceCopy, floats(x, DIMS(4)), view(x, ACL_FLOAT, 3, (int64_t[]){-1}, DIMS(4)));
    EXPECT_VALUES(x, float, 22, 15, 10, 7);
    const aclTensor *halves[] = {floats(x + 2, DIMS(2)), floats(x, DIMS(2))};
    RUN(aclnnCat, aclCreateTensorList(halves, 2), 0, floats(x, DIMS(4)));
    EXPECT_VALUES(x, float, 10, 7, 22, 15);
    RUN(aclnnConstantPadNd, floats(x, DIMS(2)), aclCreateIntArray(DIMS(1, 1)), number(9), floats(x, DIMS(4)));
    EXPECT_VALUES(x, float, 9, 10, 7, 9);
}

TEST(elements_need_no_alignment) {
    open_device();
    uint8_t *odd = device_filled(32, 0) + 1;
    upload(odd, (float[]){1, 2, 3, 4}, 4 * sizeof(float));
    RUN(aclnnMatmul, floats(odd, DIMS(2)), floats(odd + 8, DIMS(2)), floats(odd + 16, NULL, 0), 0);
    EXPECT_VALUES(odd + 16, float, 11);
}
