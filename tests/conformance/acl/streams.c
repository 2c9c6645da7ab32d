/* Creating, waiting for and ending streams. */
#include <pthread.h>

#include "acl_fixture.h"

enum { SIZE = 64 };

static aclrtStreamStatus status_of(aclrtStream stream) {
    aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
    EXPECT_OK(aclrtStreamQuery(stream, &status));
    return status;
}

TEST(tasks_run_in_order) {
    aclrtStream streams[] = {open_stream(), NULL};
    uint8_t *device = device_filled(1, 0), *log = pinned_filled(200, 0);
    for (int s = 0; s < 2; s++) {
        for (int i = 0; i < 200; i++) {
            queue_fill(device, 1, i + s, streams[s]);
            queue_copy(log + i, device, 1, streams[s]);
        }
        EXPECT_OK(aclrtSynchronizeStream(streams[s]));
        for (int i = 0; i < 200; i++) EXPECT_EQ(log[i], i + s);
    }
}

TEST(a_stream_takes_more_tasks_than_it_holds) {
    aclrtStream stream = open_stream();
    enum { TASKS = 5000 };
    uint8_t *device = device_filled(TASKS, 0);
    for (int i = 0; i < TASKS; i++) queue_fill(device + i, 1, 1, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, TASKS, 1);
}

TEST(the_default_stream_and_others_do_not_wait_for_each_other) {
    aclrtStream streams[] = {open_stream(), NULL};
    uint8_t *device = device_filled(SIZE, 0);
    for (int held = 0; held < 2; held++) {
        aclrtNotify gate = close_gate(streams[held]);
        queue_fill(device, SIZE, held + 1, streams[!held]);
        EXPECT_OK(aclrtSynchronizeStream(streams[!held]));
        EXPECT_BYTES(device, SIZE, held + 1);
        EXPECT_EQ(status_of(streams[held]), ACL_STREAM_STATUS_NOT_READY);
        open_gate(gate);
    }
}

TEST(a_host_that_only_polls_sees_the_work_finish) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 0);
    EXPECT_EQ(status_of(stream), ACL_STREAM_STATUS_COMPLETE);
    queue_fill(device, SIZE, 1, stream);
    while (status_of(stream) != ACL_STREAM_STATUS_COMPLETE) sleep_ms(1);
    EXPECT_BYTES(device, SIZE, 1);

    volatile uint8_t *flag = pinned_filled(1, 0);
    queue_copy((void *)flag, device, 1, stream);
    while (!*flag) sleep_ms(1);
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST(priorities_are_clamped_and_unknown_flags_dropped) {
    aclrtStream stream = open_stream();
    uint32_t priority = 99, flags = 0;
    int32_t least = -1, greatest = -1;
    EXPECT_OK(aclrtDeviceGetStreamPriorityRange(&least, &greatest));
    EXPECT(least == 7 && greatest == 0);
    EXPECT_OK(aclrtStreamGetPriority(stream, &priority));
    EXPECT_EQ(priority, 0);
    for (uint32_t wanted = 0; wanted < 10; wanted++) {
        EXPECT_OK(
            aclrtCreateStreamWithConfig(&stream, wanted, ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC | 0x10000));
        EXPECT_OK(aclrtStreamGetPriority(stream, &priority));
        EXPECT_EQ(priority, wanted < 7 ? wanted : 7);
    }
    EXPECT_OK(aclrtStreamGetFlags(stream, &flags));
    EXPECT_EQ(flags, ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC);
    EXPECT_ERROR(aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_DEVICE_USE_ONLY | ACL_STREAM_FAST_SYNC),
                 RT_PARAM_INVALID);
}

TEST(streams_have_distinct_ids) {
    int32_t first = -1, second = -1;
    EXPECT_OK(aclrtStreamGetId(open_stream(), &first));
    EXPECT_OK(aclrtStreamGetId(new_stream(), &second));
    EXPECT(first >= 0 && second >= 0 && first != second);
}

TEST(special_streams_synchronize_at_once) {
    open_device();
    aclrtStream persistent = new_stream_with(ACL_STREAM_PERSISTENT);
    EXPECT_OK(aclrtSynchronizeStream(persistent));
    EXPECT_OK(aclrtSynchronizeStream(new_stream_with(ACL_STREAM_CPU_SCHEDULE)));
    EXPECT_OK(aclrtSynchronizeStream(new_stream_with(ACL_STREAM_DEVICE_USE_ONLY)));
}

TEST(work_goes_on_after_a_timeout) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 0);
    aclrtNotify gate = close_gate(stream);
    queue_fill(device, SIZE, 1, stream);
    EXPECT_ERROR(aclrtSynchronizeStreamWithTimeout(stream, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSynchronizeStreamWithTimeout(stream, -2), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSynchronizeStreamWithTimeout(stream, 2), RT_STREAM_SYNC_TIMEOUT);
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream, -1));
    EXPECT_BYTES(device, SIZE, 1);
}

TEST(destroy_waits_for_work_unless_forced) {
    aclrtStream stream = open_stream(), stuck = new_stream();
    uint8_t *device = device_filled(SIZE, 0);
    open_gate_soon(close_gate(stream));
    queue_fill(device, SIZE, 1, stream);
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_BYTES(device, SIZE, 1);
    close_gate(stuck);
    EXPECT_OK(aclrtDestroyStreamForce(stuck));
    EXPECT_ERROR(aclrtDestroyStreamForce(NULL), INVALID_PARAM);
}

TEST(stop_on_failure_is_for_good_and_for_the_whole_context) {
    aclrtStream stream = open_stream(), other = new_stream();
    EXPECT_OK(aclrtSetStreamFailureMode(stream, ACL_CONTINUE_ON_FAILURE));
    EXPECT_OK(aclrtSetStreamFailureMode(stream, 2));
    EXPECT_OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
    EXPECT_OK(aclrtSetStreamFailureMode(stream, 3));
    EXPECT_ERROR(aclrtSetStreamFailureMode(stream, ACL_CONTINUE_ON_FAILURE), RT_FEATURE_NOT_SUPPORT);
    aclrtStreamAttrValue value = {0};
    EXPECT_OK(aclrtGetStreamAttribute(other, ACL_STREAM_ATTR_FAILURE_MODE, &value));
    EXPECT_EQ(value.failureMode, ACL_STOP_ON_FAILURE);
    new_context();
    EXPECT_OK(aclrtSetStreamFailureMode(new_stream(), ACL_CONTINUE_ON_FAILURE));
}

TEST(attributes_are_read_back) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    aclrtStreamAttrValue tag = {.userCustomTag = 77}, found = {0};
    uint32_t overflow = 0;
    EXPECT_OK(aclrtSetStreamAttribute(stream, ACL_STREAM_ATTR_USER_CUSTOM_TAG, &tag));
    EXPECT_OK(aclrtGetStreamAttribute(stream, ACL_STREAM_ATTR_USER_CUSTOM_TAG, &found));
    EXPECT_EQ(found.userCustomTag, 77);
    EXPECT_ERROR(aclrtSetStreamAttribute(stream, (aclrtStreamAttr)99, &tag), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSetStreamOverflowSwitch(stream, 2), INVALID_PARAM);
    EXPECT_OK(aclrtSetStreamOverflowSwitch(stream, 1));
    EXPECT_OK(aclrtGetStreamOverflowSwitch(stream, &overflow));
    EXPECT_OK(aclrtGetStreamAttribute(stream, ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK, &found));
    EXPECT(overflow == 1 && found.overflowSwitch == 1);
}

static aclrtContext waiters_context;

static void *wait_until_aborted(void *stream) {
    EXPECT_OK(aclrtSetCurrentContext(waiters_context));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_STREAM_ABORT);
    return NULL;
}

TEST(abort_drops_the_rest_and_wakes_a_waiter) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 0);
    pthread_t waiter;
    waiters_context = current_context();
    aclrtNotify gate = close_gate(stream);
    queue_fill(device, SIZE, 1, stream);
    EXPECT_OK(pthread_create(&waiter, NULL, wait_until_aborted, stream));
    /* Nothing shows that the waiter has begun to wait. */
    sleep_ms(200);
    EXPECT_OK(aclrtStreamAbort(stream));
    EXPECT_OK(pthread_join(waiter, NULL));
    open_gate(gate);
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_BYTES(device, SIZE, 0);
}

TEST(calls_fail_after_the_devices_tasks_are_aborted) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 0);
    close_gate(stream);
    EXPECT_OK(aclrtDeviceTaskAbort(0, 0));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_DEVICE_TASK_ABORT);
    EXPECT_ERROR(aclrtMemsetAsync(device, SIZE, 1, SIZE, stream), RT_DEVICE_TASK_ABORT);
}

static aclrtStream seen[3];

static void note_stream_state(aclrtStream stream, aclrtStreamState state, void *calls) {
    seen[state] = stream;
    ++*(int *)calls;
}

TEST(stream_state_callbacks_are_keyed_by_name) {
    int calls = 0;
    open_device();
    EXPECT_OK(aclrtRegStreamStateCallback("watcher", note_stream_state, &calls));
    aclrtStream stream = new_stream();
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_OK(aclrtRegStreamStateCallback("watcher", NULL, NULL));
    new_stream();
    EXPECT(calls == 2 && seen[ACL_RT_STREAM_STATE_CREATE_POST] == stream &&
           seen[ACL_RT_STREAM_STATE_DESTROY_PRE] == stream);
}
