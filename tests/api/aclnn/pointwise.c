/* Elementwise and indexing operators that PyTorch never asks for, and mistakes that it never passes on. */
#include <math.h>

#include "operator_headers.h"
#include "tensors.h"

#define ROW(...) floats(ON_DEVICE(float, __VA_ARGS__), DIMS(sizeof((float[]){__VA_ARGS__}) / sizeof(float)))
#define INDICES(...) dense(ON_DEVICE(int64_t, __VA_ARGS__), ACL_INT64, DIMS(sizeof((int[]){__VA_ARGS__}) / sizeof(int)))
#define LIST(...) aclCreateTensorList(ARRAY(const aclTensor *, __VA_ARGS__))

static void *room(void) { return device_filled(4 * sizeof(float), 0); }

TEST(steps_and_slopes_at_their_edges) {
    open_device();
    void *out = room();
    RUN(aclnnHeaviside, ROW(-1, 0, 2), ROW(0.5f), floats(out, DIMS(3)));
    EXPECT_VALUES(out, float, 0, 0.5f, 1);
    RUN(aclnnHardswishBackward, ROW(2, 2, 2, 2), ROW(-4, -3, 3, 4), floats(out, DIMS(4)));
    EXPECT_VALUES(out, float, 0, -1, 3, 2);
    RUN(aclnnLogSigmoid, ROW(-200, 0, 200), floats(out, DIMS(3)));
    EXPECT_VALUES(out, float, -200, -logf(2), 0);
    RUN(aclnnIsInf, ROW(-INFINITY, NAN, 3e38f, INFINITY), dense(out, ACL_BOOL, DIMS(4)));
    EXPECT_VALUES(out, bool, true, false, false, true);
    RUN(aclnnBernoulliTensor, ROW(5, 5, 5), ROW(1, 0, 1), 1, 0, floats(out, DIMS(3)));
    EXPECT_VALUES(out, float, 1, 0, 1);
}

TEST(lists_with_a_scalar_on_the_device) {
    open_device();
    float *out = room();
    aclTensorList *x = LIST(ROW(1, 2), ROW(6)), *y = LIST(floats(out, DIMS(2)), floats(out + 2, DIMS(1)));
    RUN(aclnnForeachAddScalar, x, ROW(4), y);
    EXPECT_VALUES(out, float, 5, 6, 10);
    RUN(aclnnForeachSubScalar, x, ROW(4), y);
    EXPECT_VALUES(out, float, -3, -2, 2);
    RUN(aclnnForeachMulScalar, x, ROW(4), y);
    EXPECT_VALUES(out, float, 4, 8, 24);
    RUN(aclnnForeachDivScalar, x, ROW(4), y);
    EXPECT_VALUES(out, float, 0.25f, 0.5f, 1.5f);
    EXPECT_REFUSAL(PLAN(aclnnForeachAddScalar, x, ROW(4, 5), y), PARAM_INVALID, "scalar has shape [2]");
}

TEST(fills_by_indices_on_the_host) {
    open_device();
    void *out = room();
    RUN(aclnnIndexFillTensor, ROW(1, 2, 3), 0, aclCreateIntArray(DIMS(-1)), number(9), floats(out, DIMS(3)));
    EXPECT_VALUES(out, float, 1, 2, 9);
    RUN(aclnnInplaceIndexFillTensor, floats(out, DIMS(3)), 0, aclCreateIntArray(DIMS(0)), number(8));
    EXPECT_VALUES(out, float, 8, 2, 9);
}

TEST(cross_entropy_comes_with_its_gradient) {
    open_device();
    void *loss = room(), *gradient = room();
    aclTensor *logits = floats(ON_DEVICE(float, 7, 7, 900, 100), DIMS(2, 2));
    aclTensor *labels = floats(ON_DEVICE(float, 1, 0, 0.75f, 0.25f), DIMS(2, 2));
    RUN(aclnnSoftmaxCrossEntropyWithLogits, logits, labels, floats(loss, DIMS(2)), floats(gradient, DIMS(2, 2)));
    EXPECT_VALUES(loss, float, logf(2), 200);
    EXPECT_VALUES(gradient, float, -0.5f, 0.5f, 0.25f, -0.25f);
}

static void expect_failed_task(const char *reason) {
    EXPECT_EQ(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), reason);
}

TEST(repeats_must_add_up_to_the_output) {
    open_device();
    QUEUE(NULL, aclnnRepeatInterleave, ROW(1, 2), INDICES(2, 3), 4, floats(room(), DIMS(4)));
    expect_failed_task("repeats adds up to 5, and the tensors are sized for 4");
}

TEST(a_masked_scatter_needs_enough_values) {
    open_device();
    QUEUE(NULL, aclnnInplaceMaskedScatter, ROW(1, 2), dense(ON_DEVICE(bool, true), ACL_BOOL, DIMS(1)), ROW(3));
    expect_failed_task("mask is true 2 times, and source has 1 elements");
}

TEST(a_count_needs_room_for_every_value) {
    open_device();
    QUEUE(NULL, aclnnBincount, INDICES(0, 4), NULL, 0, floats(room(), DIMS(4)));
    expect_failed_task("self holds 4, which is outside 0..4");
}
