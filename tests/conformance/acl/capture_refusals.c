/* Each misuse of graph capture, and its code. */
#include "capturing.h"

/* Ending fails with `code`, writes no model, and frees the stream for ordinary use. */
static void expect_discarded(aclrtStream stream, aclError code) {
    aclmdlRI model = &model;
    EXPECT_EQ(aclmdlRICaptureEnd(stream, &model), code);
    EXPECT(!model);
    EXPECT_EQ(capture_status(stream), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST(capture_calls_check_their_arguments) {
    aclrtStream stream = open_capturable_stream();
    aclmdlRI model;
    aclmdlRICaptureStatus status;
    EXPECT_ERROR(aclmdlRICaptureBegin(NULL, GLOBAL), INVALID_PARAM);
    EXPECT_ERROR(aclmdlRICaptureEnd(NULL, &model), INVALID_PARAM);
    EXPECT_ERROR(aclmdlRICaptureGetInfo(NULL, &status, &model), INVALID_PARAM);
    EXPECT_ERROR(aclmdlRICaptureGetInfo(stream, NULL, NULL), INVALID_PARAM);
    EXPECT_ERROR(aclmdlRICaptureBegin(stream, (aclmdlRICaptureMode)3), RT_PARAM_INVALID);
    EXPECT_ERROR(aclmdlRICaptureEnd(stream, &model), RT_STREAM_NOT_CAPTURED);
    begin_capture(stream, GLOBAL);
    EXPECT_ERROR(aclmdlRICaptureEnd(stream, NULL), RT_PARAM_INVALID);
}

TEST(only_ordinary_streams_are_captured) {
    open_capturable_stream();
    aclrtStream implicit;
    aclmdlRI model;
    EXPECT_OK(aclrtCtxGetCurrentDefaultStream(&implicit));
    EXPECT_ERROR(aclmdlRICaptureBegin(implicit, GLOBAL), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclmdlRICaptureEnd(implicit, &model), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclmdlRICaptureBegin(new_stream_with(ACL_STREAM_CPU_SCHEDULE), GLOBAL), RT_INTERNAL_ERROR);
    EXPECT_ERROR(aclmdlRICaptureBegin(new_stream_with(ACL_STREAM_DEVICE_USE_ONLY), GLOBAL), RT_INTERNAL_ERROR);
}

TEST(a_capturing_stream_and_its_model_are_not_ready_for_use) {
    aclrtStream stream = open_capturable_stream(), other = new_stream();
    aclrtStreamStatus status;
    begin_capture(other, GLOBAL);
    aclmdlRI finished = end_capture(other), unfinished = begin_capture(stream, RELAXED);
    EXPECT_ERROR(aclmdlRICaptureBegin(stream, GLOBAL), RT_STREAM_CAPTURED);
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_STREAM_CAPTURED);
    EXPECT_ERROR(aclrtStreamQuery(stream, &status), RT_STREAM_CAPTURED);
    EXPECT_ERROR(aclrtDestroyStream(stream), RT_STREAM_CAPTURED);
    EXPECT_ERROR(aclmdlRIExecuteAsync(finished, stream), RT_STREAM_CAPTURED);
    EXPECT_ERROR(aclrtSynchronizeDevice(), RT_STREAM_CAPTURED);
    EXPECT_ERROR(aclmdlRIExecuteAsync(unfinished, other), RT_MODEL_CAPTURED);
    EXPECT_ERROR(aclmdlRIDestroy(unfinished), RT_MODEL_CAPTURED);
    EXPECT_OK(aclrtSynchronizeStream(other));
    EXPECT(end_capture(stream) == unfinished);
}

TEST(a_model_runs_in_its_own_context) {
    aclrtStream stream = open_capturable_stream();
    begin_capture(stream, GLOBAL);
    aclmdlRI model = end_capture(stream);
    new_context();
    EXPECT_ERROR(aclmdlRIExecuteAsync(model, new_stream()), RT_MODEL_CONTEXT);
}

TEST(the_host_cannot_watch_a_captured_event) {
    aclrtStream stream = open_capturable_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE);
    aclrtEventRecordedStatus status;
    float elapsed;
    begin_capture(stream, GLOBAL);
    EXPECT_OK(aclrtRecordEvent(event, stream));
    EXPECT_ERROR(aclrtSynchronizeEvent(event), RT_EVENT_CAPTURED);
    EXPECT_ERROR(aclrtQueryEventStatus(event, &status), RT_EVENT_CAPTURED);
    EXPECT_ERROR(aclrtEventElapsedTime(&elapsed, event, event), RT_EVENT_CAPTURED);
}

TEST(pageable_copies_cannot_be_captured) {
    aclrtStream stream = open_capturable_stream(), other = new_stream();
    uint8_t *device = device_filled(SIZE, 0), pageable[SIZE] = {0};
    begin_capture(stream, GLOBAL);
    EXPECT_ERROR(aclrtMemcpyAsync(device, SIZE, pageable, SIZE, ACL_MEMCPY_HOST_TO_DEVICE, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpyAsync(device, SIZE, pageable, SIZE, ACL_MEMCPY_HOST_TO_DEVICE, other),
                 RT_CAPTURE_MODE_BLOCK_ASYNC);
    EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&(aclmdlRICaptureMode){RELAXED}));
    queue_copy(device, pageable, SIZE, other);
}

TEST(the_default_stream_cannot_join) {
    aclrtStream stream = open_capturable_stream();
    begin_capture(stream, GLOBAL);
    EXPECT_ERROR(aclrtStreamWaitEvent(NULL, record_new_event(stream)), RT_STREAM_CAPTURE_IMPLICIT);
}

TEST(two_captures_cannot_meet) {
    aclrtStream first = open_capturable_stream(), second = new_stream();
    begin_capture(first, GLOBAL);
    begin_capture(second, GLOBAL);
    EXPECT_ERROR(aclrtStreamWaitEvent(second, record_new_event(first)), STREAM_CAPTURE_CONFLICT);
}

TEST(a_capture_cannot_depend_on_the_outside) {
    aclrtStream stream = open_capturable_stream();
    aclrtEvent outside = record_new_event(new_stream());
    begin_capture(stream, GLOBAL);
    EXPECT_ERROR(aclrtStreamWaitEvent(stream, outside), RT_CAPTURE_DEPENDENCY);
    EXPECT_EQ(capture_status(stream), ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED);
    expect_discarded(stream, ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED);
}

TEST(other_kinds_of_event_cannot_be_captured) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    aclrtEvent plain, latch;
    EXPECT_OK(aclrtCreateEvent(&plain));
    EXPECT_OK(aclrtCreateEventWithFlag(&latch, ACL_EVENT_SYNC));
    aclrtEvent events[] = {plain, latch, new_ex_event(ACL_EVENT_IPC)};
    for (int i = 0; i < 3; i++) {
        begin_capture(stream, GLOBAL);
        EXPECT_ERROR(aclrtRecordEvent(events[i], stream), RT_FEATURE_NOT_SUPPORT);
        aclmdlRI model;
        EXPECT_EITHER(aclmdlRICaptureEnd(stream, &model), NONE, RT_STREAM_CAPTURE_INVALIDATED);
    }
    EXPECT_OK(aclrtRecordEvent(latch, stream));
    begin_capture(stream, GLOBAL);
    EXPECT_ERROR(aclrtStreamWaitEvent(stream, latch), RT_FEATURE_NOT_SUPPORT);
}

TEST(a_joined_stream_must_lead_back_and_cannot_end_the_capture) {
    aclrtStream first = open_capturable_stream(), second = new_stream();
    uint8_t *device = device_filled(SIZE, 0);
    aclmdlRI model;
    begin_capture(first, GLOBAL);
    follow(second, first);
    queue_fill(device, SIZE, 1, second);
    expect_discarded(first, ACL_ERROR_RT_STREAM_UNJOINED);
    EXPECT_OK(aclrtSynchronizeStream(second));
    EXPECT_BYTES(device, SIZE, 0);

    begin_capture(first, GLOBAL);
    follow(second, first);
    EXPECT_ERROR(aclmdlRICaptureEnd(second, &model), RT_STREAM_CAPTURE_UNMATCHED);
}

struct ending {
    aclrtContext context;
    aclrtStream stream;
    bool allowed;
};

static void end_elsewhere(void *argument) {
    struct ending *ending = argument;
    EXPECT_OK(aclrtSetCurrentContext(ending->context));
    if (ending->allowed) EXPECT(end_capture(ending->stream));
    else expect_discarded(ending->stream, ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD);
}

TEST(only_a_relaxed_capture_ends_on_another_thread) {
    aclrtStream stream = open_capturable_stream();
    for (aclmdlRICaptureMode mode = GLOBAL; mode <= RELAXED; mode++) {
        begin_capture(stream, mode);
        on_another_thread(end_elsewhere, &(struct ending){current_context(), stream, mode == RELAXED});
    }
}

TEST(task_groups_and_updates_come_in_pairs) {
    aclrtStream stream = open_capturable_stream(), updater = new_stream();
    aclrtTaskGrp group;
    aclmdlRI model;
    EXPECT_ERROR(aclmdlRICaptureTaskGrpBegin(stream), RT_STREAM_NOT_CAPTURED);
    EXPECT_ERROR(aclmdlRICaptureTaskGrpEnd(stream, &group), RT_STREAM_NOT_CAPTURED);
    begin_capture(stream, GLOBAL);
    EXPECT_ERROR(aclmdlRICaptureTaskGrpEnd(stream, &group), STREAM_TASK_GROUP_STATUS);
    EXPECT_OK(aclmdlRICaptureTaskGrpBegin(stream));
    EXPECT_ERROR(aclmdlRICaptureTaskGrpBegin(stream), STREAM_TASK_GROUP_STATUS);
    EXPECT_OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
    end_capture(stream);

    EXPECT_ERROR(aclmdlRICaptureTaskUpdateEnd(updater), STREAM_TASK_GROUP_STATUS);
    EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
    EXPECT_ERROR(aclmdlRICaptureTaskUpdateBegin(updater, group), STREAM_TASK_GROUP_STATUS);
    EXPECT_OK(aclmdlRICaptureTaskUpdateEnd(updater));

    begin_capture(stream, GLOBAL);
    EXPECT_OK(aclmdlRICaptureTaskGrpBegin(stream));
    EXPECT_ERROR(aclmdlRICaptureEnd(stream, &model), STREAM_TASK_GROUP_STATUS);
}
