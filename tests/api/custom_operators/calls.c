/* The generated functions of op_host/operators.cpp, called as they should be. */
#include "../aclnn/tensors.h"
#include "aclnn_affine.h"
#include "aclnn_doubled.h"
#include "aclnn_mix.h"
#include "aclnn_positives.h"

static aclIntArray *ints(const int64_t *values, size_t count) { return aclCreateIntArray(values, count); }

TEST(attributes_that_are_null_take_their_defaults) {
    open_device();
    void *y = device_filled(12, 0);
    RUN(aclnnAffine, floats(ON_DEVICE(float, 1, 2, 3), DIMS(3)), NULL, 0.5, NULL, NULL, floats(y, DIMS(3)));
    EXPECT_EQ(workspace_size, 0);
    EXPECT_VALUES(y, float, 1.5, 2, 2.5);
}

TEST(types_and_key_choose_the_kernel) {
    open_device();
    void *y = device_filled(8, 0);
    aclTensor *x = dense(ON_DEVICE(int32_t, 1, 2), ACL_INT32, DIMS(2)), *bias = dense(ON_DEVICE(int32_t, 100), ACL_INT32, DIMS(1));
    RUN(aclnnAffine, x, bias, 3, "direct", ints(DIMS(10, 0)), dense(y, ACL_INT32, DIMS(2)));
    EXPECT_VALUES(y, int32_t, 113, 116);
    RUN(aclnnAffine, x, bias, 3, "staged", ints(DIMS(0, 10)), dense(y, ACL_INT32, DIMS(2)));
    EXPECT_EQ(workspace_size, 16 * MIB + 256);
    EXPECT_VALUES(y, int32_t, -93, -96);
}

TEST(a_strided_input_is_packed_after_the_operators_own_workspace) {
    open_device();
    void *y = device_filled(16, 0);
    aclTensor *transposed = view(ON_DEVICE(float, 9, 1, 2, 3, 4), ACL_FLOAT, 1, (int64_t[]){1, 2}, DIMS(2, 2));
    RUN(aclnnAffine, transposed, NULL, 1, "staged", NULL, floats(y, DIMS(2, 2)));
    EXPECT_VALUES(y, float, -2, -4, -3, -5);
}

TEST(an_offset_moves_the_address_and_a_named_plain_format_is_nd) {
    open_device();
    void *y = ON_DEVICE(float, 7, 7);
    aclTensor *x = aclCreateTensor(DIMS(1, 1, 1), ACL_FLOAT, NULL, 2, ACL_FORMAT_NCL, DIMS(3), ON_DEVICE(float, 1, 2, 3));
    RUN(aclnnAffine, x, NULL, 2, NULL, NULL, view(y, ACL_FLOAT, 1, NULL, DIMS(1, 1, 1)));
    EXPECT_VALUES(y, float, 7, 7);
    RUN(aclnnAffine, x, NULL, 3, NULL, NULL, view(y, ACL_FLOAT, 1, NULL, DIMS(1, 1, 1)));
    EXPECT_VALUES(y, float, 7, 10);
}

TEST(empty_outputs_need_no_tiling_and_no_memory) {
    open_device();
    RUN(aclnnAffine, floats(NULL, DIMS(0, 3)), NULL, 1, "staged", NULL, floats(NULL, DIMS(0, 3)));
    EXPECT_EQ(workspace_size, 0);
}

TEST(a_repeatable_executor_follows_its_tensors) {
    open_device();
    void *y = device_filled(4, 0), *other = device_filled(4, 0);
    aclTensor *out = floats(y, DIMS(1));
    EXPECT_OK(PLAN(aclnnAffine, floats(ON_DEVICE(float, 4), DIMS(1)), NULL, 2, NULL, NULL, out));
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
    EXPECT_OK(aclnnAffine(NULL, 0, executor, NULL));
    EXPECT_OK(aclSetOutputTensorAddr(executor, 0, out, other));
    EXPECT_OK(aclnnAffine(NULL, 0, executor, NULL));
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_VALUES(y, float, 9);
    EXPECT_VALUES(other, float, 9);
}

TEST(a_graph_keeps_the_tiling_data) {
    aclrtStream stream = open_stream();
    void *x = ON_DEVICE(float, 0), *y = device_filled(4, 0);
    aclmdlRI graph;
    EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    QUEUE(stream, aclnnAffine, floats(x, DIMS(1)), NULL, 2, NULL, NULL, floats(y, DIMS(1)));
    EXPECT_OK(aclmdlRICaptureEnd(stream, &graph));
    for (float value = 1; value < 3; value++) {
        upload(x, &value, sizeof value);
        EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
        EXPECT_OK(aclrtSynchronizeStream(stream));
        EXPECT_VALUES(y, float, 2 * value + 1);
    }
    EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST(a_template_gets_a_list_host_values_a_scalar_and_a_filled_output) {
    open_device();
    void *sum = device_filled(8, 0xff), *seen = device_filled(8, 0);
    const aclTensor *terms[] = {floats(ON_DEVICE(float, 1, 2), DIMS(2)), floats(ON_DEVICE(float, 10, 20), DIMS(2)),
                                floats(ON_DEVICE(float, 0.5, 0.25), DIMS(2))};
    RUN(aclnnMix, aclCreateTensorList(terms, 3), ints(DIMS(2, 3, 4)), number(0.5), floats(sum, DIMS(2)), dense(seen, ACL_INT64, DIMS(1)));
    EXPECT_VALUES(sum, float, 134.5, 165.5);
    EXPECT_VALUES(seen, int64_t, 2);
}

TEST(a_scalars_type_chooses_the_kernel) {
    open_device();
    void *y = device_filled(8, 0);
    aclTensor *out = dense(y, ACL_INT64, DIMS(1));
    /* No float holds these. */
    RUN(aclnnDoubled, aclCreateScalar(&(int32_t){16777217}, ACL_INT32), out);
    EXPECT_VALUES(y, int64_t, 33554434);
    RUN(aclnnDoubled, aclCreateScalar(&(int64_t){16777219}, ACL_INT64), out);
    EXPECT_VALUES(y, int64_t, 33554438);
    RUN(aclnnDoubled, aclCreateScalar(&(double){2.5}, ACL_DOUBLE), out);
    EXPECT_VALUES(y, int64_t, 5);
}

TEST(the_tensor_form_keeps_values_from_tiling) {
    open_device();
    void *sum = device_filled(4, 0xff), *seen = device_filled(8, 0);
    const aclTensor *terms[] = {dense(ON_DEVICE(int32_t, 1), ACL_INT32, DIMS(1)), dense(ON_DEVICE(int32_t, 10), ACL_INT32, DIMS(1))};
    EXPECT_OK(PLAN(aclnnMixTensor, aclCreateTensorList(terms, 2), dense(ON_DEVICE(int64_t, 5, 7), ACL_INT64, DIMS(2)), NULL,
                   dense(sum, ACL_INT32, DIMS(1)), dense(seen, ACL_INT64, DIMS(1))));
    EXPECT_OK(aclnnMix(NULL, 0, executor, NULL));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_VALUES(sum, int32_t, 175);
    EXPECT_VALUES(seen, int64_t, -1);
}

TEST(a_kernel_updates_a_strided_input_and_gives_its_outputs_shape) {
    open_device();
    void *x = ON_DEVICE(float, 3, 9, -1, 9, 5), *y = device_filled(12, 0);
    aclTensor *out = floats(y, DIMS(3));
    QUEUE(NULL, aclnnPositives, view(x, ACL_FLOAT, 0, (int64_t[]){2}, DIMS(3)), false, out);
    int64_t *dims;
    uint64_t rank;
    EXPECT_OK(aclGetViewShape(out, &dims, &rank));
    EXPECT(rank == 1 && dims[0] == 2);
    EXPECT_VALUES(y, float, 3, 5, 0);
    EXPECT_VALUES(x, float, 0, 9, -1, 9, 0);
}
