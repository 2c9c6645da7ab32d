// Workspaces, and executors that run more than once.
#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "calls.h"

static void *four(float value) {
    const std::vector<float> values(4, value);
    void *data = device_filled(4 * sizeof(float), 0);
    upload(data, values.data(), 4 * sizeof(float));
    return data;
}

static float first_of(const void *data) {
    float value;
    download(&value, data, sizeof value);
    return value;
}

static void negate(aclOpExecutor *planned, aclrtStream stream) {
    void *workspace = workspace_size ? device_filled(workspace_size, 0) : nullptr;
    EXPECT_OK(aclnnNeg(workspace, workspace_size, planned, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

static aclOpExecutor *repeatable_negation(aclTensor *x, aclTensor *out) {
    EXPECT_OK(PLAN(aclnnNeg, x, out));
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
    return executor;
}

TEST(temporaries_lie_in_the_workspace) {
    open_device();
    const size_t bytes = 64 * 64 * sizeof(float);
    aclTensor *x = dense({64, 64}), *out = dense({64, 64});
    aclTensor *transposed = strided({64, 64}, {1, 64}, {64, 64}, ACL_FLOAT, device_filled(bytes, 0));
    EXPECT(PLAN(aclnnAbs, transposed, out) == 0 && workspace_size >= bytes);
    EXPECT(PLAN(aclnnGelu, transposed, out) == 0 && workspace_size >= bytes);
    EXPECT(PLAN(aclnnAdd, transposed, dense({64, 64}, ACL_FLOAT16), number(1), out) == 0 && workspace_size > 0);
    EXPECT(PLAN(aclnnReduceSum, x, ints({0}), false, ACL_FLOAT, dense({64})) == 0 && workspace_size > 0);
}

TEST(a_workspace_that_has_a_size_is_not_null) {
    aclrtStream stream = open_stream();
    EXPECT_OK(PLAN(aclnnNeg, dense({4}), dense({4})));
    EXPECT_EQ(aclnnNeg(nullptr, 64, executor, stream), NULL_PARAMETER);
}

TEST(a_new_address_goes_to_the_descriptor_whatever_the_index) {
    aclrtStream stream = open_stream();
    void *result = four(0), *address;
    aclTensor *x = dense({4}), *out = dense({4});
    aclOpExecutor *planned = repeatable_negation(x, out);
    EXPECT_OK(aclSetInputTensorAddr(planned, 0, x, nullptr));
    EXPECT(aclGetRawTensorAddr(x, &address) == 0 && address == nullptr);
    EXPECT_OK(aclSetTensorAddr(planned, 5, x, four(3)));
    EXPECT_OK(aclSetOutputTensorAddr(planned, 1, out, result));
    negate(planned, stream);
    EXPECT(first_of(result) == -3);
    EXPECT_OK(aclDestroyAclOpExecutor(planned));
}

TEST(executors_that_share_a_descriptor_both_follow_it) {
    aclrtStream stream = open_stream();
    void *result = four(0);
    aclTensor *x = dense({4}, ACL_FLOAT, four(1));
    aclOpExecutor *first = repeatable_negation(x, dense({4})), *second = repeatable_negation(x, dense({4}, ACL_FLOAT, result));
    EXPECT_OK(aclSetInputTensorAddr(first, 0, x, four(5)));
    negate(second, stream);
    EXPECT(first_of(result) == -5);
}

TEST(a_null_executor_or_tensor_is_an_inner_error) {
    open_device();
    aclTensor *x = dense({4});
    EXPECT_EQ(aclSetAclOpExecutorRepeatable(nullptr), INNER_NULL);
    EXPECT_EQ(aclDestroyAclOpExecutor(nullptr), INNER_NULL);
    EXPECT_EQ(aclSetInputTensorAddr(repeatable_negation(x, dense({4})), 0, nullptr, four(0)), INNER_NULL);
    EXPECT_EQ(aclSetInputTensorAddr(nullptr, 0, x, four(0)), INNER_NULL);
}

TEST(a_copy_onto_itself_cannot_be_repeated) {
    open_device();
    for (void *data : {four(0), static_cast<void *>(nullptr)}) {
        EXPECT_OK(PLAN(aclnnInplaceCopy, dense({4}, ACL_FLOAT, data), dense({4}, ACL_FLOAT, data)));
        EXPECT_EQ(aclSetAclOpExecutorRepeatable(executor), INNER);
    }
    EXPECT_OK(PLAN(aclnnInplaceCopy, dense({4}), dense({4})));
    EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));
}
