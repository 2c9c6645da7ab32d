/* Capturing streams into a model, and replaying it. */
#include "capturing.h"

TEST(captured_tasks_run_only_on_replay_and_read_memory_then) {
    aclrtStream stream = open_capturable_stream(), other = new_stream();
    uint8_t *input = pinned_filled(SIZE, 1), *device = device_filled(SIZE, 0), *output = pinned_filled(SIZE, 0);
    EXPECT_EQ(capture_status(stream), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
    aclmdlRI model = begin_capture(stream, GLOBAL);
    EXPECT_EQ(capture_status(stream), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
    queue_copy(device, input, SIZE, stream);
    queue_copy(output, device, SIZE, stream);
    EXPECT(model && end_capture(stream) == model);
    EXPECT_EQ(capture_status(stream), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, SIZE, 0);

    aclrtStream players[] = {stream, other, NULL};
    for (int i = 0; i < 3; i++) {
        memset(input, 10 + i, SIZE);
        replay(model, players[i]);
        EXPECT_EQ(output[SIZE - 1], 10 + i);
    }
    EXPECT_OK(aclmdlRIDestroy(model));
    EXPECT_ERROR(aclmdlRIExecuteAsync(model, stream), RT_INVALID_HANDLE);
    EXPECT_FOUND("destroyed-handle");
}

TEST(replays_keep_their_place_in_the_stream) {
    enum { ROUNDS = 20 };
    aclrtStream stream = open_capturable_stream();
    uint8_t *input = device_filled(1, 0), *output = device_filled(1, 0), *log = pinned_filled(ROUNDS, 0);
    begin_capture(stream, GLOBAL);
    queue_copy(output, input, 1, stream);
    aclmdlRI model = end_capture(stream);
    for (int round = 0; round < ROUNDS; round++) {
        queue_fill(input, 1, round + 1, stream);
        EXPECT_OK(aclmdlRIExecuteAsync(model, stream));
        queue_copy(log + round, output, 1, stream);
    }
    EXPECT_OK(aclrtSynchronizeStream(stream));
    for (int round = 0; round < ROUNDS; round++) EXPECT_EQ(log[round], round + 1);
}

TEST(a_second_stream_joins_through_events) {
    aclrtStream first = open_capturable_stream(), second = new_stream();
    uint8_t *input = pinned_filled(SIZE, 0), *output = pinned_filled(SIZE, 0);
    uint8_t *before = device_filled(SIZE, 0), *after = device_filled(SIZE, 0);
    aclmdlRI model = begin_capture(first, GLOBAL), joined = NULL;
    queue_copy(before, input, SIZE, first);
    follow(second, first);
    EXPECT_OK(aclmdlRICaptureGetInfo(second, NULL, &joined));
    EXPECT(joined == model);
    queue_copy(after, before, SIZE, second);
    follow(first, second);
    queue_copy(output, after, SIZE, first);
    end_capture(first);
    EXPECT_EQ(capture_status(second), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
    EXPECT_OK(aclrtDestroyStream(second));
    for (int round = 1; round <= 5; round++) {
        memset(input, round, SIZE);
        replay(model, first);
        EXPECT_EQ(output[SIZE - 1], round);
    }
}

TEST(a_captured_host_function_runs_on_each_replay) {
    aclrtStream stream = open_capturable_stream();
    int calls = 0, destructions = 0;
    begin_capture(stream, GLOBAL);
    EXPECT_OK(aclrtLaunchHostFunc(stream, count_call, &calls));
    aclmdlRI model = end_capture(stream);
    for (int i = 0; i < 3; i++) replay(model, stream);
    EXPECT_OK(aclmdlRIDestroyRegisterCallback(model, count_call, &destructions));
    EXPECT_OK(aclmdlRIDestroy(model));
    EXPECT(calls == 3 && destructions == 1);
}

TEST(an_external_event_lets_a_replay_wait_for_the_outside) {
    require_product(RECENT);
    aclrtStream stream = open_stream(), outside = new_stream();
    aclrtEvent external;
    EXPECT_OK(aclrtCreateEventWithFlag(&external, ACL_EVENT_EXTERNAL));
    begin_capture(stream, GLOBAL);
    EXPECT_OK(aclrtStreamWaitEvent(stream, external));
    EXPECT_OK(aclrtResetEvent(external, stream));
    aclmdlRI model = end_capture(stream);
    for (int round = 0; round < 2; round++) {
        EXPECT_OK(aclmdlRIExecuteAsync(model, stream));
        EXPECT(is_blocked(stream));
        EXPECT_OK(aclrtRecordEvent(external, outside));
        EXPECT_OK(aclrtSynchronizeStream(stream));
    }
}

TEST(an_external_record_needs_a_pure_sync_event_used_one_way) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    aclrtEvent timed = new_ex_event(ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE), mixed = record_new_event(stream);
    begin_capture(stream, GLOBAL);
    EXPECT_OK(aclrtRecordEventWithFlag(new_ex_event(ACL_EVENT_SYNC), stream, ACL_EVENT_RECORD_EXTERNAL));
    EXPECT_ERROR(aclrtRecordEventWithFlag(timed, stream, ACL_EVENT_RECORD_EXTERNAL), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtRecordEventWithFlag(mixed, stream, ACL_EVENT_RECORD_EXTERNAL), RT_PARAM_INVALID);
}

static uint8_t *scratch;

static void expect_synchronous_calls(aclError expected) {
    uint8_t host[SIZE] = {0};
    EXPECT_EQ(aclrtMemcpy(scratch, SIZE, host, SIZE, ACL_MEMCPY_HOST_TO_DEVICE), expected);
    EXPECT_EQ(aclrtMemset(scratch, SIZE, 0, SIZE), expected);
    EXPECT_EQ(aclrtMemcpy2d(scratch, 8, host, 8, 8, 2, ACL_MEMCPY_HOST_TO_DEVICE), expected);
    void *memory;
    EXPECT_OK(aclrtMalloc(&memory, SIZE, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtFree(memory));
}

struct probe {
    aclrtContext context;
    /* By the thread's own mode. */
    bool refused[3];
};

static void probe_under_each_own_mode(void *argument) {
    struct probe *probe = argument;
    EXPECT_OK(aclrtSetCurrentContext(probe->context));
    for (aclmdlRICaptureMode own = GLOBAL; own <= RELAXED; own++) {
        aclmdlRICaptureMode mode = own;
        EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
        EXPECT_EQ(mode, GLOBAL);
        expect_synchronous_calls(probe->refused[own] ? ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT : ACL_SUCCESS);
        EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
        EXPECT_EQ(mode, own);
    }
}

TEST(modes_restrict_the_synchronous_calls) {
    require_product(RECENT | P310P);
    aclrtContext elsewhere = new_context();
    aclrtStream stream = open_stream();
    scratch = device_filled(SIZE, 0);
    for (aclmdlRICaptureMode mode = GLOBAL; mode <= RELAXED; mode++) {
        struct probe capturer = {current_context(), {mode != RELAXED, mode != RELAXED, false}};
        struct probe bystander = {current_context(), {mode == GLOBAL, false, false}};
        struct probe stranger = {elsewhere, {false, false, false}};
        begin_capture(stream, mode);
        probe_under_each_own_mode(&capturer);
        on_another_thread(probe_under_each_own_mode, &bystander);
        on_another_thread(probe_under_each_own_mode, &stranger);
        end_capture(stream);
        expect_synchronous_calls(ACL_SUCCESS);
    }
}
