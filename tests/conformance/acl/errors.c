/* The two layers of checks, the last error and the error text. */
#include "acl_fixture.h"

static aclError last_error(void) { return aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL); }

TEST(the_front_layer_checks_before_the_context_is_looked_at) {
    void *memory;
    EXPECT_ERROR(aclrtMalloc(NULL, 1, ACL_MEM_MALLOC_HUGE_FIRST), INVALID_PARAM);
    EXPECT_ERROR(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST), INVALID_PARAM);
    EXPECT_ERROR(aclrtCreateStream(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtCreateEvent(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtCreateContext(NULL, 0), INVALID_PARAM);
    EXPECT_ERROR(aclrtGetDevice(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtGetDeviceCount(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtDestroyStream(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtDestroyEvent(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtDestroyContext(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtRecordEvent(NULL, NULL), INVALID_PARAM);
}

TEST(a_handle_of_the_wrong_kind_is_invalid) {
    aclrtStream stream = open_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    EXPECT_ERROR(aclrtSynchronizeStream(event), RT_INVALID_HANDLE);
    EXPECT_ERROR(aclrtRecordEvent(stream, stream), RT_INVALID_HANDLE);
    EXPECT_ERROR(aclrtRecordNotify(event, stream), RT_INVALID_HANDLE);
    EXPECT_ERROR(aclmdlRIExecuteAsync(event, stream), RT_INVALID_HANDLE);
}

TEST(a_destroyed_handle_is_invalid) {
    aclrtStream stream = open_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    aclrtNotify notify;
    EXPECT_OK(aclrtCreateNotify(&notify, 0));
    EXPECT_OK(aclrtDestroyEvent(event));
    EXPECT_ERROR(aclrtRecordEvent(event, stream), RT_INVALID_HANDLE);
    EXPECT_OK(aclrtDestroyNotify(notify));
    EXPECT_ERROR(aclrtRecordNotify(notify, stream), RT_INVALID_HANDLE);
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_INVALID_HANDLE);
    EXPECT_ERROR(aclrtDestroyStream(stream), RT_INVALID_HANDLE);
    EXPECT_FOUND("destroyed-handle");
}

TEST(peek_keeps_the_last_error_and_get_clears_it) {
    EXPECT_OK(last_error());
    EXPECT_ERROR(aclrtSetDevice(-1), RT_INVALID_DEVICEID);
    open_device();
    EXPECT_ERROR(last_error(), RT_INVALID_DEVICEID);
    EXPECT_ERROR(aclrtGetLastError(ACL_RT_THREAD_LEVEL), RT_INVALID_DEVICEID);
    EXPECT_OK(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
}

TEST(only_the_runtime_proper_sets_the_last_error) {
    aclrtStream stream = open_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    aclrtNotify gate = close_gate(stream);
    aclrtStreamStatus busy;
    aclrtEventRecordedStatus recorded;
    EXPECT_OK(aclrtRecordEvent(event, stream));
    EXPECT_OK(aclrtStreamQuery(stream, &busy));
    EXPECT_OK(aclrtQueryEventStatus(event, &recorded));
    EXPECT_ERROR(aclrtFree(NULL), INVALID_PARAM);
    EXPECT_OK(last_error());

    EXPECT_ERROR(aclrtSynchronizeStreamWithTimeout(stream, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtFree(NULL), INVALID_PARAM);
    EXPECT_ERROR(last_error(), RT_PARAM_INVALID);
    open_gate(gate);
}

TEST(the_last_error_has_one_level) {
    EXPECT_ERROR(aclrtPeekAtLastError((aclrtLastErrLevel)1), INVALID_PARAM);
    EXPECT_ERROR(aclrtGetLastError((aclrtLastErrLevel)1), INVALID_PARAM);
}

TEST(the_text_gathers_both_layers_and_is_cleared_by_reading) {
    open_device();
    EXPECT(!aclGetRecentErrMsg());
    EXPECT_ERROR(aclrtCreateStream(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtSetStreamOverflowSwitch(NULL, 2), INVALID_PARAM);
    EXPECT_ERROR(aclrtSetDevice(-1), RT_INVALID_DEVICEID);
    const char *text = aclGetRecentErrMsg();
    EXPECT_CONTAINS(text, "EH0008");
    EXPECT_CONTAINS(text, "EH0007");
    EXPECT_CONTAINS(text, "EE1");
    EXPECT(!aclGetRecentErrMsg());
}

static void fail_once(void *unused) {
    (void)unused;
    EXPECT_ERROR(aclrtSetDevice(-1), RT_INVALID_DEVICEID);
}

TEST(error_state_belongs_to_a_thread) {
    open_device();
    on_another_thread(fail_once, NULL);
    EXPECT_OK(last_error());
    EXPECT(!aclGetRecentErrMsg());
}

TEST(the_config_can_share_the_text_between_threads) {
    EXPECT_OK(aclInit(file_with("{\"err_msg_mode\": \"1\"}")));
    on_another_thread(fail_once, NULL);
    EXPECT_OK(last_error());
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "EE1");
}

static void ignore_exception(aclrtExceptionInfo *info) { (void)info; }

TEST(exception_callbacks_are_a_set_and_a_slot) {
    open_device();
    EXPECT_ERROR(aclrtExceptionInfoCallbackRegister(NULL), RT_PARAM_INVALID);
    EXPECT_OK(aclrtExceptionInfoCallbackUnregister(ignore_exception));
    EXPECT_OK(aclrtExceptionInfoCallbackRegister(ignore_exception));
    EXPECT_OK(aclrtExceptionInfoCallbackRegister(ignore_exception));
    EXPECT_OK(aclrtExceptionInfoCallbackUnregister(ignore_exception));
    EXPECT_OK(aclrtSetExceptionInfoCallback(ignore_exception));
    EXPECT_OK(aclrtSetExceptionInfoCallback(NULL));
}

TEST(exception_getters_answer_null_with_all_ones) {
    EXPECT_EQ(aclrtGetTaskIdFromExceptionInfo(NULL), 0xFFFFFFFF);
    EXPECT_EQ(aclrtGetStreamIdFromExceptionInfo(NULL), 0xFFFFFFFF);
    EXPECT_EQ(aclrtGetThreadIdFromExceptionInfo(NULL), 0xFFFFFFFF);
    EXPECT_EQ(aclrtGetDeviceIdFromExceptionInfo(NULL), 0xFFFFFFFF);
    EXPECT_EQ(aclrtGetErrorCodeFromExceptionInfo(NULL), 0xFFFFFFFF);
}
