/* A workspace that is null, short, freed or shared is named, and so is a descriptor that goes too early. */
#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_neg.h"
#include "tensors.h"

/* Asks for room for a dense copy of 1024 floats, and returns the output. */
static float *plan_with_workspace(void) {
    float *out = (float *)device_filled(4 * KIB, 0);
    EXPECT_OK(PLAN(aclnnAbs, view(device_filled(8 * KIB, 0), ACL_FLOAT, 0, (int64_t[]){2}, DIMS(1024)), floats(out, DIMS(1024))));
    EXPECT_EQ(workspace_size, 4 * KIB);
    return out;
}

TEST(dense_tensors_of_one_type_need_no_workspace) {
    EXPECT_OK(PLAN(aclnnAbs, floats(NULL, DIMS(3, 1, 4)), floats(NULL, DIMS(3, 1, 4))));
    EXPECT_EQ(workspace_size, 0);
}

TEST(a_workspace_that_is_left_out_or_short) {
    open_device();
    plan_with_workspace();
    EXPECT_REFUSAL(aclnnAbs(NULL, 0, executor, NULL), PARAM_INVALID, "is null, and the first phase asked for 4096 bytes");
    EXPECT_EQ(found("out-of-bounds"), 1);
    plan_with_workspace();
    EXPECT_REFUSAL(aclnnAbs(device_filled(4 * KIB, 0), KIB, executor, NULL), PARAM_INVALID, "has 1024 bytes");
    EXPECT_EQ(found("out-of-bounds"), 2);
    plan_with_workspace();
    EXPECT_REFUSAL(aclnnAbs(device_filled(KIB, 0), workspace_size, executor, NULL), PARAM_INVALID, "workspace");
    EXPECT_EQ(found("out-of-bounds"), 3);
    plan_with_workspace();
    EXPECT_REFUSAL(aclnnAbs(NULL, workspace_size, executor, NULL), PARAM_NULLPTR, "workspace");
    EXPECT_EQ(found("out-of-bounds"), 4);
    plan_with_workspace();
    EXPECT_REFUSAL(aclnnAbs((char[4 * KIB]){0}, workspace_size, executor, NULL), PARAM_INVALID, "ordinary host memory");
    EXPECT_EQ(found("out-of-bounds"), 5);
}

TEST(a_workspace_that_was_freed) {
    open_device();
    plan_with_workspace();
    void *workspace = new_workspace();
    EXPECT_OK(aclrtFree(workspace));
    EXPECT_REFUSAL(aclnnAbs(workspace, workspace_size, executor, NULL), PARAM_INVALID, "workspace");
    EXPECT_EQ(found("use-after-free"), 1);
}

TEST(a_workspace_that_is_freed_while_its_task_is_pending) {
    aclrtStream stream = open_stream();
    plan_with_workspace();
    void *workspace = new_workspace();
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclnnAbs(workspace, workspace_size, executor, stream));
    EXPECT_OK(aclrtFree(workspace));
    open_gate(gate);
    EXPECT(aclrtSynchronizeStream(stream) != 0);
    uint64_t count;
    EXPECT(npushim_finding_count("use-after-free", &count) == 0 && count > 0);
}

TEST(a_workspace_is_shared_only_within_a_stream) {
    aclrtStream first = open_stream(), second = new_stream();
    void *workspace = device_filled(4 * KIB, 0);
    for (int round = 0; round < 2; round++) {
        plan_with_workspace();
        EXPECT_OK(aclnnAbs(workspace, workspace_size, executor, first));
        plan_with_workspace();
        EXPECT_OK(aclnnAbs(workspace, workspace_size, executor, round ? second : first));
        EXPECT_EQ(found("race"), round);
    }
    EXPECT_BYTES(workspace, 4 * KIB, 0xff);
}

TEST(a_workspace_that_is_also_a_tensor) {
    open_device();
    float *out = plan_with_workspace();
    EXPECT_OK(aclnnAbs(out, workspace_size, executor, NULL));
    EXPECT_EQ(found("race"), 1);
}

/* ggml gives a buffer back to its pool too early, and gets it again as the workspace of the copy that reads it. */
TEST(a_workspace_in_an_input_is_named_and_spoils_nothing) {
    open_device();
    void *x = device_filled(KIB, 0);
    upload(x, (float[]){1, 2}, 8);
    float *out = ON_DEVICE(float, 0, 0, 0);
    EXPECT_OK(PLAN(aclnnInplaceCopy, view(out, ACL_FLOAT, 0, (int64_t[]){2}, DIMS(2)), floats(x, DIMS(2))));
    EXPECT_OK(aclnnInplaceCopy(x, workspace_size, executor, NULL));
    EXPECT_EQ(found("race"), 1);
    EXPECT_VALUES(out, float, 1, 0, 2);
}

TEST(a_tensor_that_is_destroyed_between_the_phases) {
    open_device();
    aclTensor *x = floats(ON_DEVICE(float, 1), DIMS(1));
    EXPECT_OK(PLAN(aclnnNeg, x, floats(ON_DEVICE(float, 0), DIMS(1))));
    EXPECT_OK(aclDestroyTensor(x));
    EXPECT_OK(aclnnNeg(NULL, 0, executor, NULL));
    EXPECT_EQ(found("use-after-free"), 1);
}

TEST(a_list_that_is_destroyed_between_the_runs_of_an_executor) {
    open_device();
    aclTensorList *list = aclCreateTensorList(ARRAY(const aclTensor *, floats(ON_DEVICE(float, 1), DIMS(1))));
    EXPECT_OK(PLAN(aclnnCat, list, 0, floats(ON_DEVICE(float, 0), DIMS(1))));
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor) | aclnnCat(NULL, 0, executor, NULL) | aclDestroyTensorList(list));
    EXPECT_EQ(found("use-after-free"), 0);
    EXPECT_OK(aclnnCat(NULL, 0, executor, NULL));
    EXPECT_EQ(found("use-after-free"), 1);
}
