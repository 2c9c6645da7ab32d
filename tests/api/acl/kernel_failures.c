/* A kernel that fails, and where that shows. */
#include "kernel_fixture.h"

static int32_t return_argument(const npushim_launch *block, void *unused) {
    (void)unused;
    return *(const int32_t *)block->args;
}

static void launch_failure(aclrtStream stream, int32_t result) {
    EXPECT_OK(launch(new_kernel("fail", return_argument, NULL), 1, stream, &result, sizeof result));
}

TEST(an_unregistered_kernel_fails_and_says_what_to_register) {
    aclrtStream stream = open_stream();
    aclError code = launch_stamp(function_named("unregistered"), 1, stream, NULL, 0);
    EXPECT(code || aclrtSynchronizeStream(stream));
    const char *text = aclGetRecentErrMsg();
    EXPECT_CONTAINS(text, "npushim_register_kernel(\"unregistered\"");
    EXPECT_CONTAINS(text, "NPUSHIM_KERNELS");
}

TEST(one_synchronize_reports_a_failure_and_later_tasks_run) {
    aclrtStream stream = open_stream(), other = new_stream();
    uint8_t *device = device_filled(1, 0);
    launch_failure(stream, 1);
    queue_fill(device, 1, 9, stream);
    EXPECT_OK(aclrtSynchronizeStream(other));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_AICORE_EXCEPTION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "fail");
    EXPECT_ERROR(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), RT_AICORE_EXCEPTION);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, 1, 9);

    launch_failure(stream, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
    EXPECT_ERROR(aclrtSynchronizeDevice(), RT_VECTOR_CORE_EXCEPTION);
    EXPECT_OK(aclrtSynchronizeDevice());
}

TEST(stop_on_failure_drops_later_tasks_and_keeps_failing) {
    aclrtStream stream = open_stream(), other = new_stream();
    uint8_t *device = device_filled(1, 1), *result = pinned_filled(1, 0);
    aclrtStreamStatus status;
    EXPECT_OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
    EXPECT_OK(npushim_stream_hold(stream));
    launch_failure(stream, 1);
    queue_copy(result, device, 1, stream);
    EXPECT_OK(npushim_stream_release(stream));
    for (int i = 0; i < 2; i++) EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_AICORE_EXCEPTION);
    EXPECT_ERROR(aclrtStreamQuery(stream, &status), RT_AICORE_EXCEPTION);
    EXPECT_ERROR(aclrtMemsetAsync(device, 1, 2, 1, stream), RT_AICORE_EXCEPTION);
    EXPECT_ERROR(aclrtMemsetAsync(device, 1, 2, 1, other), RT_AICORE_EXCEPTION);
    EXPECT_EQ(*result, 0);
    new_context();
    EXPECT_OK(aclrtSynchronizeStream(new_stream()));
}

TEST(a_failure_in_a_replay_reaches_the_stream_that_ran_it) {
    aclrtStream captured = open_stream(), player = new_stream();
    aclmdlRI model;
    EXPECT_OK(aclmdlRICaptureBegin(captured, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    launch_failure(captured, 1);
    EXPECT_OK(aclmdlRICaptureEnd(captured, &model));
    EXPECT_OK(aclmdlRIExecuteAsync(model, player));
    EXPECT_EITHER(aclrtSynchronizeStream(player), RT_AICORE_EXCEPTION, RT_MODEL_EXECUTE);
    EXPECT_OK(aclrtSynchronizeStream(captured));
}

TEST(a_kernel_cannot_see_ordinary_host_memory) {
    aclrtStream stream = open_stream();
    uint64_t on_the_stack = 0;
    EXPECT_OK(launch_stamp(new_stamp(), 1, stream, &on_the_stack, 1));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_AICORE_EXCEPTION);
    EXPECT_EQ(on_the_stack, 0);
}

static struct {
    int in_slot, in_set, of_binary;
    uint32_t task, stream, device, code;
    aclrtFuncHandle function;
} seen;

static void in_slot(aclrtExceptionInfo *info) {
    seen.in_slot++;
    seen.task = aclrtGetTaskIdFromExceptionInfo(info);
    seen.stream = aclrtGetStreamIdFromExceptionInfo(info);
    seen.device = aclrtGetDeviceIdFromExceptionInfo(info);
    seen.code = aclrtGetErrorCodeFromExceptionInfo(info);
    EXPECT_OK(aclrtGetFuncHandleFromExceptionInfo(info, &seen.function));
}

static void in_set(aclrtExceptionInfo *info) { seen.in_set += info != NULL; }

static void of_binary(aclrtExceptionInfo *info, void *calls) { *(int *)calls += info != NULL; }

TEST(exception_callbacks_learn_which_task_failed) {
    EXPECT_OK(aclrtSetDevice(3));
    aclrtStream stream = new_stream();
    aclrtFuncHandle function = new_kernel("fail", return_argument, NULL);
    aclrtBinHandle binary;
    int32_t stream_id, result = ACL_ERROR_RT_AICORE_TIMEOUT;
    uint32_t task_id;
    EXPECT_OK(aclrtFunctionGetBinary(function, &binary));
    EXPECT_OK(aclrtBinarySetExceptionCallback(binary, of_binary, &seen.of_binary));
    EXPECT_OK(aclrtSetExceptionInfoCallback(in_slot));
    EXPECT_OK(aclrtExceptionInfoCallbackRegister(in_set));
    EXPECT_OK(aclrtExceptionInfoCallbackRegister(in_set));
    launch_failure(stream, 0);
    EXPECT_OK(launch(function, 4, stream, &result, sizeof result));
    EXPECT_OK(aclrtGetThreadLastTaskId(&task_id));
    EXPECT_OK(aclrtStreamGetId(stream, &stream_id));
    EXPECT_EQ(aclrtSynchronizeStream(stream), result);
    EXPECT(seen.in_slot == 1 && seen.in_set == 1 && seen.of_binary == 1);
    EXPECT(seen.task == task_id && seen.stream == (uint32_t)stream_id && seen.function == function);
    EXPECT(seen.device == 3 && seen.code == (uint32_t)result);

    EXPECT_OK(aclrtSetExceptionInfoCallback(NULL));
    EXPECT_OK(aclrtExceptionInfoCallbackUnregister(in_set));
    launch_failure(stream, 1);
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_AICORE_EXCEPTION);
    EXPECT(seen.in_slot == 1 && seen.in_set == 1 && seen.of_binary == 1);
}
