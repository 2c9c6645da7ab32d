/* The two phases: what each refuses, and how long descriptors and executors must live. */
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_index_select.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_matmul_all_reduce_v2.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "tensors.h"

TEST(work_outlives_its_descriptors_and_reads_data_only_when_it_runs) {
    aclrtStream stream = open_stream();
    float *x = ON_DEVICE(float, 0, 0), *later = ON_DEVICE(float, 3, 4);
    aclTensor *tensor = floats(x, DIMS(2));
    aclScalar *two = number(2);
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(PLAN(aclnnInplaceMuls, tensor, two));
    queue_copy(x, later, 2 * sizeof *x, stream);
    EXPECT_OK(aclnnInplaceMuls(NULL, workspace_size, executor, stream));
    EXPECT_OK(aclDestroyTensor(tensor) | aclDestroyScalar(two));
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, stream), PARAM_INVALID, "was destroyed");
    EXPECT_FOUND("destroyed-handle");
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_VALUES(x, float, 6, 8);
}

TEST(a_repeatable_executor_runs_again_at_new_addresses) {
    open_device();
    float *first = ON_DEVICE(float, 1, 2), *second = ON_DEVICE(float, 5, 6), *results = ON_DEVICE(float, 0, 0, 0, 0);
    aclTensor *x = floats(first, DIMS(2)), *out = floats(results, DIMS(2));
    EXPECT_OK(PLAN(aclnnMul, x, x, out));
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
    EXPECT_OK(aclnnMul(NULL, 0, executor, NULL));
    EXPECT_OK(aclSetInputTensorAddr(executor, 0, x, second));
    EXPECT_OK(AclSetOutputTensorAddr(executor, 0, out, results + 2));
    EXPECT_OK(aclnnMul(NULL, 0, executor, NULL));
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_VALUES(results, float, 1, 4, 25, 36);
}

TEST(a_member_of_a_list_gets_a_new_address) {
    open_device();
    float *x = ON_DEVICE(float, 1, 2, 3), *out = ON_DEVICE(float, 0, 0);
    aclTensorList *list = aclCreateTensorList(ARRAY(const aclTensor *, floats(x, DIMS(1)), floats(x + 1, DIMS(1))));
    EXPECT_OK(PLAN(aclnnCat, list, 0, floats(out, DIMS(2))));
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
    EXPECT_OK(aclSetDynamicInputTensorAddr(executor, 0, 1, list, x + 2));
    EXPECT_REFUSAL(aclSetDynamicInputTensorAddr(executor, 0, 2, list, x), PARAM_INVALID, "relativeIndex is 2");
    EXPECT_OK(aclnnCat(NULL, 0, executor, NULL));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_VALUES(out, float, 1, 3);
}

TEST(a_captured_operator_runs_at_each_launch) {
    aclrtStream stream = open_stream();
    float *x = ON_DEVICE(float, 1, 2);
    aclmdlRI graph;
    EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    QUEUE(stream, aclnnInplaceMuls, floats(x, DIMS(2)), number(3));
    EXPECT_OK(aclmdlRICaptureEnd(stream, &graph));
    EXPECT_VALUES(x, float, 1, 2);
    for (int launch = 0; launch < 2; launch++) EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_VALUES(x, float, 9, 18);
}

TEST(the_first_phase_names_what_is_wrong) {
    aclTensor *x = floats(NULL, DIMS(2, 3));
    EXPECT_REFUSAL(PLAN(aclnnMul, x, NULL, x), PARAM_NULLPTR, "other is null");
    EXPECT_REFUSAL(aclnnMulGetWorkspaceSize(x, x, x, NULL, &executor), PARAM_NULLPTR, "workspaceSize is null");
    EXPECT_REFUSAL(PLAN(aclnnMul, x, floats(NULL, DIMS(2)), x), PARAM_INVALID, "do not broadcast");
    EXPECT_REFUSAL(PLAN(aclnnMul, x, x, floats(NULL, DIMS(3, 2))), PARAM_INVALID, "out has shape [3, 2]");
    EXPECT_REFUSAL(PLAN(aclnnMul, x, x, dense(NULL, ACL_INT32, DIMS(2, 3))), PARAM_INVALID, "out is int32");
    EXPECT_REFUSAL(PLAN(aclnnMatmul, x, x, x, 0), PARAM_INVALID, "cannot be multiplied");
    EXPECT_REFUSAL(PLAN(aclnnMul, floats(NULL, DIMS(-2)), x, x), PARAM_INVALID, "self: shape [-2] has a negative size");
    EXPECT_REFUSAL(PLAN(aclnnMul, floats(NULL, DIMS(1, 1, 1, 1, 1, 1, 1, 1, 1)), x, x), PARAM_INVALID, "9 dimensions");
    EXPECT_REFUSAL(PLAN(aclnnMul, floats(NULL, DIMS(INT64_MAX, 4)), x, x), PARAM_INVALID, "larger than a device");
    aclTensor *far = view(NULL, ACL_FLOAT, 0, (int64_t[]){INT64_MIN, 1}, DIMS(2, 3));
    EXPECT_REFUSAL(PLAN(aclnnMul, far, x, x), PARAM_INVALID, "reach beyond");
}

TEST(a_wrong_type_is_refused_with_the_product_and_its_types) {
    aclTensor *x = floats(NULL, DIMS(2, 2));
    EXPECT_REFUSAL(PLAN(aclnnMatmul, x, dense(NULL, ACL_DOUBLE, DIMS(2, 2)), x, 0), PARAM_INVALID,
                   "mat2 is fp64, and must be fp16, bf16 or fp32 on Atlas A2");
}

#define PLAN_UNSIMULATED(x) PLAN(aclnnMatmulAllReduceV2, x, x, NULL, NULL, "group", "sum", 0, 1, x)

TEST(a_refused_first_phase_leaves_the_workspace_size_at_0) {
    aclTensor *x = floats(NULL, DIMS(2));
    aclTensor *wrong[] = {NULL, floats(NULL, DIMS(3)), floats(NULL, DIMS(1, 2)), dense(NULL, ACL_UINT16, DIMS(2))};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        workspace_size = 7;
        EXPECT(PLAN(aclnnMul, x, x, wrong[i]) != 0 && workspace_size == 0);
    }
    workspace_size = 7;
    EXPECT(PLAN_UNSIMULATED(x) != 0 && workspace_size == 0);
}

TEST(what_is_not_simulated_fails_in_the_first_phase) {
    aclTensor *x = floats(NULL, DIMS(2));
    aclTensor *tiled = aclCreateTensor(DIMS(2), ACL_FLOAT, NULL, 0, ACL_FORMAT_FRACTAL_NZ, DIMS(2), NULL);
    EXPECT_REFUSAL(PLAN_UNSIMULATED(x), INNER_FIND_KERNEL_ERROR, "aclnnMatmulAllReduceV2");
    EXPECT_REFUSAL(PLAN(aclnnMul, x, tiled, x), INNER_FIND_KERNEL_ERROR, "ACL_FORMAT_FRACTAL_NZ");
}

static void plan_doubling(float *x, bool is_repeatable) {
    EXPECT_OK(PLAN(aclnnInplaceMuls, floats(x, DIMS(1)), number(2)));
    if (is_repeatable) EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
}

TEST(a_refused_second_phase_releases_the_executor) {
    open_device();
    float *x = ON_DEVICE(float, 3);
    plan_doubling(x, false);
    EXPECT_REFUSAL(aclnnAdd(NULL, 0, executor, NULL), PARAM_INVALID, "from aclnnInplaceMulsGetWorkspaceSize");
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, NULL), PARAM_INVALID, "was destroyed");
    plan_doubling(x, true);
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, &x), RUNTIME_ERROR, "not a stream");
    EXPECT_OK(aclnnInplaceMuls(NULL, 0, executor, NULL));
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 8, executor, NULL), PARAM_NULLPTR, "workspace is null");
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, NULL), PARAM_INVALID, "was destroyed");
    EXPECT_FOUND("destroyed-handle");
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_VALUES(x, float, 6);
}

TEST(the_second_phase_names_what_is_wrong) {
    open_device();
    float on_host = 1;
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, NULL, NULL), PARAM_NULLPTR, "executor is null");
    EXPECT_OK(PLAN(aclnnInplaceMuls, floats(&on_host, DIMS(1)), number(2)));
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, NULL), PARAM_INVALID, "ordinary host memory");
    EXPECT_OK(PLAN(aclnnInplaceMuls, floats(NULL, DIMS(1)), number(2)));
    EXPECT_REFUSAL(aclnnInplaceMuls(NULL, 0, executor, NULL), PARAM_NULLPTR, "the data of selfRef is null");
    RUN(aclnnInplaceMuls, floats(NULL, DIMS(3, 0)), number(2));
}

TEST(an_index_out_of_range_fails_the_stream) {
    aclrtStream stream = open_stream();
    aclTensor *index = dense(ON_DEVICE(int32_t, 2), ACL_INT32, DIMS(1));
    QUEUE(stream, aclnnIndexSelect, floats(ON_DEVICE(float, 1, 2), DIMS(2)), 0, index,
          floats(ON_DEVICE(float, 0), DIMS(1)));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_VECTOR_CORE_EXCEPTION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "index holds 2, for a dimension of size 2");
}

TEST(a_call_like_an_earlier_one_has_its_own_tensors_and_numbers) {
    open_device();
    float *x = ON_DEVICE(float, 1, 2, 3, 4), *y = ON_DEVICE(float, 5, 6, 7, 8), *out = ON_DEVICE(float, 0, 0);
    const float two = 2, three = 3;
    aclScalar *factors[] = {aclCreateScalar((void *)&two, ACL_FLOAT), aclCreateScalar((void *)&three, ACL_FLOAT)};
    RUN(aclnnMuls, floats(x, DIMS(2)), factors[0], floats(out, DIMS(2)));
    EXPECT_VALUES(out, float, 2, 4);
    RUN(aclnnMuls, floats(y, DIMS(2)), factors[0], floats(out, DIMS(2)));
    EXPECT_VALUES(out, float, 10, 12);
    RUN(aclnnMuls, floats(y, DIMS(2)), factors[1], floats(out, DIMS(2)));
    EXPECT_VALUES(out, float, 15, 18);
    RUN(aclnnMuls, view(x, ACL_FLOAT, 1, (int64_t[]){2}, DIMS(2)), factors[1], floats(out, DIMS(2)));
    EXPECT_VALUES(out, float, 6, 12);
    /* Now the output overlaps the input, which it did not when such a call was planned. */
    RUN(aclnnMuls, floats(x, DIMS(2)), factors[0], floats(x + 1, DIMS(2)));
    EXPECT_VALUES(x, float, 1, 2, 4, 4);
}
