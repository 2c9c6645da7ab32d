/* NHWC and NDHWC, on the product that the test is run with. Channel 1 of most images is ten times channel 0. */
#include <string.h>

#include "operator_headers.h"
#include "tensors.h"

#define NHWC(data, ...) labelled(ACL_FORMAT_NHWC, data, DIMS(__VA_ARGS__))
#define NDHWC(data, ...) labelled(ACL_FORMAT_NDHWC, data, DIMS(__VA_ARGS__))
#define INTS(...) aclCreateIntArray(DIMS(__VA_ARGS__))
#define FLOATS(...) ON_DEVICE(float, __VA_ARGS__)

static aclTensor *labelled(aclFormat format, void *data, const int64_t *shape, size_t rank) {
    return aclCreateTensor(shape, rank, ACL_FLOAT, NULL, 0, format, shape, rank, data);
}

static void *blank(void) { return device_filled(64, 0xff); }

static bool is_350(void) { return strstr(aclrtGetSocName(), "950") != NULL; }

/* Runs an operator that writes to `out`. */
#define EXPECT_RESULT(values, ...) \
    do { \
        float *out = blank(); \
        RUN(__VA_ARGS__); \
        EXPECT_FLOATS(out, EACH values); \
    } while (0)
#define EACH(...) __VA_ARGS__
#define EXPECT_FLOATS(out, ...) EXPECT_VALUES(out, float, __VA_ARGS__)

#define REPEATED (1, 10, 1, 10, 5, 50, 5, 50)
#define BLENDED (1, 10, 2, 20, 4, 40, 5, 50)

TEST(two_pixels_become_four) {
    open_device();
    float *data = FLOATS(1, 10, 5, 50);
    aclTensor *x = NHWC(data, 1, 1, 2, 2), *volume = NDHWC(data, 1, 1, 1, 2, 2);
    aclIntArray *size = INTS(1, 4), *sizes = INTS(1, 1, 4);
    EXPECT_RESULT(REPEATED, aclnnUpsampleNearest2d, x, size, NHWC(out, 1, 1, 4, 2));
    EXPECT_RESULT(REPEATED, aclnnUpsampleNearest2dV2, x, size, 0, 0, NHWC(out, 1, 1, 4, 2));
    EXPECT_RESULT(REPEATED, aclnnUpsampleNearestExact2d, x, size, 0, 0, NHWC(out, 1, 1, 4, 2));
    EXPECT_RESULT(BLENDED, aclnnUpsampleBilinear2d, x, size, false, 0, 0, NHWC(out, 1, 1, 4, 2));
    EXPECT_RESULT(REPEATED, aclnnUpsampleNearest3d, volume, sizes, 0, 0, 0, NDHWC(out, 1, 1, 1, 4, 2));
    EXPECT_RESULT(REPEATED, aclnnUpsampleNearestExact3d, volume, sizes, 0, 0, 0, NDHWC(out, 1, 1, 1, 4, 2));
    EXPECT_RESULT(BLENDED, aclnnUpsampleTrilinear3d, volume, sizes, false, 0, 0, 0, NDHWC(out, 1, 1, 1, 4, 2));
    aclFloatArray *scales = aclCreateFloatArray(ARRAY(float, 1, 1, 2, 1));
    EXPECT_RESULT(REPEATED, aclnnResize, x, scales, "nearest", NHWC(out, 1, 1, 4, 2));
}

#define SUMMED (12, 120, 28, 280)
/* 4 + 8 * 3/4 + 12 / 4, and 8 / 4 + 12 * 3/4 + 16. */
#define SHARED (13, 130, 27, 270)

TEST(input_size_follows_the_label_only_in_two_dimensions) {
    open_device();
    float *data = FLOATS(4, 40, 8, 80, 12, 120, 16, 160);
    aclTensor *grad = NHWC(data, 1, 1, 4, 2);
    aclIntArray *to = INTS(1, 4), *from = INTS(1, 1, 2, 2);
    EXPECT_RESULT(SUMMED, aclnnUpsampleNearest2dBackward, grad, to, from, 0, 0, NHWC(out, 1, 1, 2, 2));
    EXPECT_RESULT(SHARED, aclnnUpsampleBilinear2dBackward, grad, to, from, false, 0, 0, NHWC(out, 1, 1, 2, 2));
    EXPECT_RESULT(SHARED, aclnnUpsampleBilinear2dBackwardV2, grad, to, from, false, 0, 0, NHWC(out, 1, 1, 2, 2));
    grad = NDHWC(data, 1, 1, 1, 4, 2), to = INTS(1, 1, 4), from = INTS(1, 2, 1, 1, 2);
    EXPECT_RESULT(SUMMED, aclnnUpsampleNearest3dBackward, grad, to, from, 0, 0, 0, NDHWC(out, 1, 1, 1, 2, 2));
    EXPECT_RESULT(SUMMED, aclnnUpsampleNearestExact3dBackward, grad, to, from, 0, 0, 0, NDHWC(out, 1, 1, 1, 2, 2));
    EXPECT_RESULT(SHARED, aclnnUpsampleTrilinear3dBackward, grad, to, from, false, 0, 0, 0, NDHWC(out, 1, 1, 1, 2, 2));
}

TEST(a_grid_keeps_its_order_under_any_label) {
    open_device();
    aclTensor *x = NDHWC(FLOATS(1, 10, 5, 50), 1, 1, 1, 2, 2);
    /* The right end, and a quarter of the way from the left one. */
    aclTensor *grid = NDHWC(FLOATS(1, 0, 0, -0.5, 0, 0), 1, 1, 1, 2, 3);
    EXPECT_RESULT((5, 50, 2, 20), aclnnGridSampler3D, x, grid, 0, 0, true, NDHWC(out, 1, 1, 1, 2, 2));
    aclTensor *grad = NDHWC(FLOATS(1, 10, 4, 40), 1, 1, 1, 2, 2);
    EXPECT_RESULT((3, 30, 2, 20), aclnnGridSampler3DBackward, grad, x, grid, 0, 0, true,
                  aclCreateBoolArray(ARRAY(bool, true, true)), NDHWC(out, 1, 1, 1, 2, 2), NDHWC(blank(), 1, 1, 1, 2, 3));
}

TEST(batch_norm_takes_channels_last_on_the_350) {
    open_device();
    aclTensor *x = NHWC(FLOATS(1, 10, 5, 50), 1, 2, 1, 2), *weight = NHWC(FLOATS(2, 3), 2);
    aclTensor *mean = floats(FLOATS(1, 10), DIMS(2)), *variance = floats(FLOATS(4, 16), DIMS(2));
    if (!is_350()) {
        EXPECT_REFUSAL(PLAN(aclnnBatchNorm, x, weight, NULL, mean, variance, false, 0, 0, x, NULL, NULL),
                       INNER_FIND_KERNEL_ERROR, "ACL_FORMAT_NHWC");
        return;
    }
    EXPECT_RESULT((0, 0, 4, 30), aclnnBatchNorm, x, weight, NULL, mean, variance, false, 0, 0, NHWC(out, 1, 2, 1, 2),
                  NULL, NULL);
    EXPECT_RESULT((1, 7.5, 5, 37.5), aclnnBatchNormBackward, x, x, weight, mean, variance, NULL, NULL, false, 0,
                  aclCreateBoolArray(ARRAY(bool, true, false, false)), NHWC(out, 1, 2, 1, 2), NULL, NULL);
}

TEST(so_does_bicubic_resizing) {
    open_device();
    aclTensor *x = NHWC(FLOATS(1, 10, 5, 50), 1, 1, 2, 2), *grad = NHWC(FLOATS(1, 10, 4, 40, 5, 50), 1, 1, 3, 2);
    aclIntArray *to = INTS(1, 3), *from = INTS(1, 1, 2, 2);
    if (!is_350()) {
        EXPECT_REFUSAL(PLAN(aclnnUpsampleBicubic2dBackward, grad, to, from, true, 0, 0, x), PARAM_INVALID,
                       "gradOut is in ACL_FORMAT_NHWC, and must have its channels first on Atlas A2");
        return;
    }
    /* The ends stay, and the middle is half of each. */
    EXPECT_RESULT((1, 10, 3, 30, 5, 50), aclnnUpsampleBicubic2d, x, to, true, 0, 0, NHWC(out, 1, 1, 3, 2));
    EXPECT_RESULT((3, 30, 7, 70), aclnnUpsampleBicubic2dBackward, grad, to, from, true, 0, 0, NHWC(out, 1, 1, 2, 2));
}

TEST(a_label_is_refused_where_a_card_does_so_or_its_meaning_is_not_simulated) {
    open_device();
    aclTensor *x = NHWC(NULL, 2, 2, 2, 2), *plain = floats(NULL, DIMS(2, 2, 2, 2));
    aclIntArray *ones = INTS(1, 1), *zeros = INTS(0, 0), *size = INTS(2, 2);
    EXPECT_REFUSAL(PLAN(aclnnGroupNorm, x, NULL, NULL, 2, 2, 4, 1, 0, x, plain, plain), PARAM_INVALID, "self is in");
    EXPECT_REFUSAL(PLAN(aclnnAdaptiveAvgPool2d, x, size, x), PARAM_INVALID, "self is in ACL_FORMAT_NHWC");
    EXPECT_REFUSAL(PLAN(aclnnConvolution, plain, x, NULL, ones, zeros, ones, false, zeros, 1, plain, 1), PARAM_INVALID,
                   "weight is in ACL_FORMAT_NHWC");
    aclTensor *indices = dense(NULL, ACL_INT64, DIMS(2, 2, 2, 2));
    EXPECT_REFUSAL(PLAN(aclnnAdaptiveMaxPool2d, x, size, x, indices), INNER_FIND_KERNEL_ERROR, "ACL_FORMAT_NHWC");
    EXPECT_REFUSAL(PLAN(aclnnUpsampleNearest2d, x, size, plain), INNER_FIND_KERNEL_ERROR, "another format");
}

TEST(other_operators_ignore_the_label) {
    open_device();
    EXPECT_RESULT((-1, -2, -3, -4), aclnnNeg, NHWC(FLOATS(1, 2, 3, 4), 1, 1, 2, 2), floats(out, DIMS(1, 1, 2, 2)));
}
