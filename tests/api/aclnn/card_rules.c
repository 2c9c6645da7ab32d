/* With --card-rules warn, what only a card refuses is computed, and reported once. */
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_neg.h"
#include "tensors.h"

TEST(a_type_that_the_product_lacks) {
    open_device();
    uint16_t *x = ON_DEVICE(uint16_t, 3, 200);
    RUN(aclnnInplaceMuls, dense(x, ACL_UINT16, DIMS(2)), aclCreateScalar(&(int32_t){300}, ACL_INT32));
    EXPECT_VALUES(x, uint16_t, 900, 60000);
    EXPECT_EQ(found("card-rule"), 1);
}

TEST(an_fp64_product_keeps_its_precision) {
    open_device();
    double tiny = 0x1p-40, *out = ON_DEVICE(double, 0);
    aclTensor *x = dense(ON_DEVICE(double, 1, tiny), ACL_DOUBLE, DIMS(2));
    RUN(aclnnMatmul, x, dense(ON_DEVICE(double, 1, 1), ACL_DOUBLE, DIMS(2)), dense(out, ACL_DOUBLE, NULL, 0), 0);
    EXPECT_VALUES(out, double, 1 + tiny);
    EXPECT(found("card-rule") > 0);
}

TEST(a_weight_with_extra_dimensions_of_size_1_still_scales_its_columns) {
    open_device();
    float *out = ON_DEVICE(float, 0, 0, 0, 0);
    aclTensor *x = floats(ON_DEVICE(float, 0, 2, 5, 3), DIMS(2, 2));
    aclTensor *weight = floats(ON_DEVICE(float, 10, 100), DIMS(2, 1));
    RUN(aclnnLayerNorm, x, aclCreateIntArray(DIMS(2)), weight, NULL, 0, floats(out, DIMS(2, 2)), NULL, NULL);
    EXPECT_VALUES(out, float, -10, 100, 10, -100);
    EXPECT_EQ(found("card-rule"), 1);
}

TEST(a_view_that_leaves_its_storage) {
    open_device();
    float *out = ON_DEVICE(float, 0, 0), *x = ON_DEVICE(float, 1, 2, 3);
    RUN(aclnnNeg, aclCreateTensor(DIMS(2), ACL_FLOAT, (int64_t[]){2}, 0, ACL_FORMAT_ND, DIMS(2), x), floats(out, DIMS(2)));
    EXPECT_VALUES(out, float, -1, -3);
    EXPECT_EQ(found("card-rule"), 1);
}

TEST(a_copy_that_was_planned_without_data) {
    open_device();
    float *out = ON_DEVICE(float, 0);
    aclTensor *to = floats(NULL, DIMS(1)), *from = floats(NULL, DIMS(1));
    EXPECT_OK(PLAN(aclnnInplaceCopy, to, from));
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
    EXPECT_OK(aclSetTensorAddr(executor, 0, to, out) | aclSetTensorAddr(executor, 1, from, ON_DEVICE(float, 7)));
    EXPECT_OK(aclnnInplaceCopy(NULL, 0, executor, NULL));
    EXPECT_EQ(found("card-rule"), 1);
    EXPECT_VALUES(out, float, 7);
}

TEST(what_cannot_be_computed_is_still_refused) {
    aclTensorList *list = aclCreateTensorList(ARRAY(const aclTensor *, dense(NULL, ACL_INT4, DIMS(8))));
    EXPECT_REFUSAL(PLAN(aclnnCat, list, 0, dense(NULL, ACL_INT4, DIMS(8))), INNER_FIND_KERNEL_ERROR, "ACL_INT4");
}
