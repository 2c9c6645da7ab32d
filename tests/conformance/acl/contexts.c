/* Explicit contexts, and the options of contexts and of the process. */
#include "acl_fixture.h"

static aclrtStream default_stream(void) {
    aclrtStream stream = NULL;
    EXPECT_OK(aclrtCtxGetCurrentDefaultStream(&stream));
    return stream;
}

TEST(a_context_needs_no_device_set_and_holds_no_reference) {
    aclrtContext context = new_context();
    EXPECT(current_context() == context);
    EXPECT_BYTES(device_filled(64, 1), 64, 1);
    EXPECT_ERROR(aclrtResetDevice(0), RT_CONTEXT_RELEASE_ERROR);
}

TEST(setting_the_device_replaces_an_explicit_context_and_reset_spares_it) {
    aclrtContext context = new_context();
    aclrtStream own = default_stream(), stream = new_stream();
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT(current_context() != context && default_stream() != own);
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_OK(aclrtSetCurrentContext(context));
    EXPECT_OK(aclrtDestroyStream(stream));
}

TEST(destroying_the_current_context_leaves_none) {
    open_device();
    aclrtContext implicit = current_context(), context = new_context(), found;
    EXPECT_ERROR(aclrtDestroyContext(implicit), RT_CONTEXT_NULL);
    EXPECT_OK(aclrtDestroyContext(context));
    EXPECT_ERROR(aclrtGetCurrentContext(&found), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtDestroyContext(context), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtSetCurrentContext(context), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSetCurrentContext(NULL), INVALID_PARAM);
    EXPECT_OK(aclrtSetCurrentContext(implicit));
    EXPECT_FOUND("destroyed-handle");
}

static void bind_to_last_device(void *context) {
    uint32_t count;
    int32_t device = -1;
    EXPECT_OK(aclrtGetDeviceCount(&count));
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtSetCurrentContext(context));
    EXPECT_OK(aclrtGetDevice(&device));
    EXPECT_EQ(device, count - 1);
}

TEST(any_thread_may_bind_a_context_and_gets_its_device) {
    uint32_t count;
    EXPECT_OK(aclrtGetDeviceCount(&count));
    EXPECT_OK(aclrtSetDevice((int32_t)count - 1));
    on_another_thread(bind_to_last_device, current_context());
}

TEST(a_stream_takes_work_only_in_its_own_context) {
    aclrtStream stream = open_stream();
    uint8_t *memory = device_filled(64, 0);
    aclrtStreamStatus status;
    new_context();
    EXPECT_ERROR(aclrtMemsetAsync(memory, 32, 1, 32, stream), RT_STREAM_CONTEXT);
    EXPECT_ERROR(aclrtMemcpyAsync(memory, 32, memory + 32, 32, ACL_MEMCPY_DEVICE_TO_DEVICE, stream), RT_STREAM_CONTEXT);
    EXPECT_ERROR(aclrtRecordEvent(new_ex_event(ACL_EVENT_SYNC), stream), RT_STREAM_CONTEXT);
    EXPECT_ERROR(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE), RT_STREAM_CONTEXT);
    EXPECT_ERROR(aclrtDestroyStream(stream), RT_STREAM_CONTEXT);
    if (product_is(RECENT)) {
        EXPECT_ERROR(aclrtStreamAbort(stream), RT_STREAM_CONTEXT);
        EXPECT_ERROR(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), RT_STREAM_CONTEXT);
    }
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtStreamQuery(stream, &status));
}

TEST(device_synchronize_waits_for_the_current_context_only) {
    aclrtStream stream = open_stream();
    aclrtContext first = current_context();
    uint8_t *memory = device_filled(64, 0);
    aclrtNotify gate = close_gate(stream);
    queue_fill(memory, 64, 1, stream);
    EXPECT_ERROR(aclrtSynchronizeDeviceWithTimeout(1), RT_STREAM_SYNC_TIMEOUT);
    EXPECT_ERROR(aclrtSynchronizeDeviceWithTimeout(0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSynchronizeDeviceWithTimeout(-2), RT_PARAM_INVALID);
    new_context();
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_OK(aclrtSetCurrentContext(first));
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeDeviceWithTimeout(-1));
    EXPECT_BYTES(memory, 64, 1);
}

TEST(process_options_default_to_zero_and_have_ranges) {
    open_device();
    for (int option = 0; option < 4; option++) {
        int64_t value = -1, highest = option == ACL_OPT_DETERMINISTIC ? 3 : 1;
        EXPECT_OK(aclrtGetSysParamOpt(option, &value));
        EXPECT_EQ(value, 0);
        EXPECT_OK(aclrtSetSysParamOpt(option, highest));
        EXPECT_ERROR(aclrtSetSysParamOpt(option, highest + 1), RT_PARAM_INVALID);
        EXPECT_ERROR(aclrtSetSysParamOpt(option, -1), RT_PARAM_INVALID);
        EXPECT_OK(aclrtGetSysParamOpt(option, &value));
        EXPECT_EQ(value, highest);
    }
    EXPECT_ERROR(aclrtSetSysParamOpt((aclSysParamOpt)4, 0), INVALID_PARAM);
}

TEST(context_options_start_unset) {
    int64_t value = -1;
    open_device();
    EXPECT_ERROR(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value), RT_SYSPARAMOPT_NOT_SET);
    EXPECT_OK(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 2));
    EXPECT_ERROR(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 4), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtCtxSetSysParamOpt(ACL_OPT_ENABLE_KERNEL_EARLY_START, 1), INVALID_PARAM);
    EXPECT_OK(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
    EXPECT_EQ(value, 2);
    new_context();
    EXPECT_ERROR(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value), RT_SYSPARAMOPT_NOT_SET);
}
