/* Pooling, resizing and normalization as PyTorch never calls them, and their refusals. */
#include "aclnnop/aclnn_batch_norm.h"
#include "aclnnop/aclnn_ctc_loss.h"
#include "aclnnop/aclnn_im2col.h"
#include "aclnnop/aclnn_max_pool.h"
#include "aclnnop/aclnn_max_unpool2d.h"
#include "aclnnop/aclnn_reflection_pad2d.h"
#include "aclnnop/aclnn_resize.h"
#include "aclnnop/aclnn_upsample_bilinear_2d_backward.h"
#include "aclnnop/aclnn_upsample_nearest_1d.h"
#include "aclnnop/aclnn_upsample_nearest_2d.h"
#include "tensors.h"

#define INTS(...) aclCreateIntArray(DIMS(__VA_ARGS__))
#define NO_INTS aclCreateIntArray(NULL, 0)
#define SCALES(...) aclCreateFloatArray(ARRAY(float, __VA_ARGS__))

static void *room(void) { return device_filled(64 * sizeof(float), 0); }

TEST(max_pool_pads_each_side_by_itself) {
    open_device();
    aclTensor *x = floats(ON_DEVICE(float, -3, -1, -2, -4, -6, -5), DIMS(1, 2, 3));
    void *out = room();
    RUN(aclnnMaxPool, x, INTS(2), NO_INTS, 0, NO_INTS, NO_INTS, 0, floats(out, DIMS(1, 1, 2)));
    EXPECT_VALUES(out, float, -1, -1);
    RUN(aclnnMaxPool, x, INTS(2), INTS(1, 2), 0, INTS(0, 1, 1, 0), INTS(1), 0, floats(out, DIMS(1, 2, 2)));
    EXPECT_VALUES(out, float, -3, -1, -4, -5);
    RUN(aclnnMaxPool, x, INTS(1, 2), INTS(1, 2), 0, INTS(0), INTS(1), 1, floats(out, DIMS(1, 2, 2)));
    EXPECT_VALUES(out, float, -1, -2, -4, -5);
}

TEST(resizing_without_scales) {
    open_device();
    float *x = ON_DEVICE(float, 0, 8), *out = room();
    aclTensor *plane = floats(x, DIMS(1, 1, 1, 2)), *wide = floats(out, DIMS(1, 1, 1, 4));
    RUN(aclnnUpsampleNearest1d, floats(x, DIMS(1, 1, 2)), INTS(3), floats(out, DIMS(1, 1, 3)));
    EXPECT_VALUES(out, float, 0, 0, 8);
    RUN(aclnnUpsampleNearest2d, plane, INTS(2, 3), floats(out, DIMS(1, 1, 2, 3)));
    EXPECT_VALUES(out, float, 0, 0, 8, 0, 0, 8);
    RUN(aclnnResize, plane, SCALES(1, 1, 1, 2), "nearest", wide);
    EXPECT_VALUES(out, float, 0, 0, 8, 8);
    RUN(aclnnResize, plane, SCALES(1, 1, 1, 2), "bilinear", wide);
    EXPECT_VALUES(out, float, 0, 2, 6, 8);
    RUN(aclnnUpsampleBilinear2dBackward, wide, INTS(1, 4), INTS(1, 1, 1, 2), false, 0, 0, plane);
    EXPECT_VALUES(x, float, 2 * 0.75 + 6 * 0.25, 2 * 0.25 + 6 * 0.75 + 8);
}

TEST(inference_leaves_the_saved_statistics_alone) {
    open_device();
    float *x = ON_DEVICE(float, 1, 3, 5, 7), *weight = ON_DEVICE(float, 4);
    aclTensor *batch = floats(x, DIMS(4, 1)), *four = floats(weight, DIMS(1));
    RUN(aclnnBatchNorm, batch, four, NULL, four, four, false, 0.1, 0, batch, four, four);
    EXPECT_VALUES(x, float, -6, -2, 2, 6);
    EXPECT_VALUES(weight, float, 4);
}

TEST(layers_name_what_does_not_fit) {
    open_device();
    aclTensor *x = floats(room(), DIMS(1, 1, 2, 2)), *out = floats(room(), DIMS(1, 1, 4, 4));
    EXPECT_REFUSAL(PLAN(aclnnMaxPool, x, INTS(3), INTS(1), 0, INTS(0), INTS(1), 0, out), PARAM_INVALID,
                   "a kernel of 3 with a padding of 0 does not suit a size of 2");
    EXPECT_REFUSAL(PLAN(aclnnMaxPool, x, INTS(1), INTS(1), 0, INTS(1), INTS(1), 0, out), PARAM_INVALID,
                   "a padding of 1 is more than half of a kernel of 1");
    EXPECT_REFUSAL(PLAN(aclnnIm2col, x, INTS(1, 1), INTS(1, 1), INTS(0, 0), INTS(1, 1), out), PARAM_INVALID,
                   "must have [1, 1, 4]");
    EXPECT_REFUSAL(PLAN(aclnnResize, x, SCALES(1, 1, 3, 3), "nearest", out), PARAM_INVALID, "does not make");
    EXPECT_REFUSAL(PLAN(aclnnReflectionPad2d, x, INTS(2, 0, 1, 1), out), PARAM_INVALID, "padding is [2, 0, 1, 1]");
    EXPECT_REFUSAL(PLAN(aclnnBatchNorm, x, NULL, NULL, NULL, NULL, true, 0.1, 1e-5, x, NULL, NULL), PARAM_INVALID,
                   "training needs saveMean");
    aclTensor *steps = floats(room(), DIMS(2, 1, 3)), *labels = dense(room(), ACL_INT64, DIMS(1));
    EXPECT_REFUSAL(PLAN(aclnnCtcLoss, steps, labels, INTS(2), INTS(2), 0, false, x, out), PARAM_INVALID,
                   "targetLengths holds 2, where targets has 1");
}

TEST(an_index_outside_its_plane_fails_the_stream) {
    open_device();
    aclTensor *x = floats(room(), DIMS(1, 1, 1)), *index = dense(ON_DEVICE(int64_t, 4), ACL_INT64, DIMS(1, 1, 1));
    QUEUE(NULL, aclnnMaxUnpool2d, x, index, INTS(2, 2), floats(room(), DIMS(1, 2, 2)));
    EXPECT_EQ(aclrtSynchronizeStream(NULL), 507035);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "indices holds 4, which is outside 0..4");
}
