/* The three kinds of event: plain, made with flags (a latch), and "Ex". */
#include "acl_fixture.h"

enum { SIZE = 64, TIMED_SYNC = ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE };

static aclrtEvent new_plain_event(void) {
    aclrtEvent event;
    EXPECT_OK(aclrtCreateEvent(&event));
    return event;
}

static aclrtEvent new_latch(uint32_t flags) {
    aclrtEvent event;
    EXPECT_OK(aclrtCreateEventWithFlag(&event, flags));
    return event;
}

static bool is_complete(aclrtEvent event) {
    aclrtEventRecordedStatus status = 99;
    EXPECT_OK(aclrtQueryEventStatus(event, &status));
    EXPECT(status <= 1);
    return status == 1;
}

static void expect_creation(aclError (*create)(aclrtEvent *, uint32_t), uint32_t flags, bool valid) {
    aclrtEvent event;
    aclError code = create(&event, flags);
    if (code != (valid ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID)) FAIL("flags %#x give %d", flags, code);
}

TEST(each_kind_has_its_own_valid_flags) {
    require_product(RECENT);
    open_device();
    for (uint32_t flags = 0; flags <= 0x81; flags++) {
        bool mix = flags >= 1 && flags <= 0xF;
        expect_creation(aclrtCreateEventWithFlag, flags, mix || flags == 0x10 || flags == 0x20);
        expect_creation(aclrtCreateEventExWithFlag, flags, mix || flags == 0x40);
    }
}

TEST(before_any_record_the_kinds_differ) {
    aclrtStream stream = open_stream();
    aclrtEvent plain = new_plain_event(), latch = new_latch(ACL_EVENT_SYNC), ex = new_ex_event(ACL_EVENT_SYNC);
    aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
    EXPECT(!is_complete(plain) && !is_complete(latch) && is_complete(ex));
    EXPECT_OK(aclrtQueryEvent(plain, &status));
    EXPECT_EQ(status, 0);
    EXPECT(!aclrtSynchronizeEvent(plain) && !aclrtSynchronizeEvent(latch) && !aclrtSynchronizeEvent(ex));

    EXPECT_ERROR(aclrtStreamWaitEvent(stream, plain), RT_PARAM_INVALID);
    EXPECT_OK(aclrtStreamWaitEvent(stream, ex));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtStreamWaitEvent(stream, latch));
    EXPECT(is_blocked(stream));
    EXPECT_OK(aclrtRecordEvent(latch, new_stream()));
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST(every_kind_orders_two_streams) {
    aclrtStream producer = open_stream(), consumer = new_stream();
    aclrtEvent events[] = {new_plain_event(), new_latch(ACL_EVENT_SYNC), new_ex_event(ACL_EVENT_SYNC)};
    uint8_t *device = device_filled(SIZE, 0), *result = pinned_filled(SIZE, 0);
    for (int i = 0; i < 3; i++) {
        aclrtNotify gate = close_gate(producer);
        queue_fill(device, SIZE, i + 1, producer);
        EXPECT_OK(aclrtRecordEvent(events[i], producer));
        EXPECT_OK(aclrtStreamWaitEvent(consumer, events[i]));
        queue_copy(result, device, SIZE, consumer);
        EXPECT(is_blocked(consumer) && !is_complete(events[i]));
        open_gate(gate);
        EXPECT_OK(aclrtSynchronizeStream(consumer));
        EXPECT(result[SIZE - 1] == i + 1 && is_complete(events[i]));
    }
}

TEST(an_event_made_only_for_timing_cannot_be_waited_for) {
    aclrtStream stream = open_stream();
    const uint32_t flags[] = {ACL_EVENT_TIME_LINE, ACL_EVENT_CAPTURE_STREAM_PROGRESS,
                              ACL_EVENT_TIME_LINE | ACL_EVENT_CAPTURE_STREAM_PROGRESS};
    for (int i = 0; i < 6; i++) {
        aclrtEvent event = (i % 2 ? new_latch : new_ex_event)(flags[i / 2]);
        EXPECT_OK(aclrtRecordEvent(event, stream));
        EXPECT_ERROR(aclrtStreamWaitEvent(stream, event), RT_FEATURE_NOT_SUPPORT);
        EXPECT_ERROR(aclrtResetEvent(event, stream), RT_FEATURE_NOT_SUPPORT);
    }
}

TEST(a_latch_stays_set_until_reset) {
    aclrtStream stream = open_stream(), other = new_stream();
    aclrtEvent latch = new_latch(ACL_EVENT_SYNC);
    EXPECT_OK(aclrtRecordEvent(latch, other));
    EXPECT_OK(aclrtStreamWaitEvent(stream, latch));
    EXPECT_OK(aclrtStreamWaitEvent(stream, latch));
    EXPECT_OK(aclrtResetEvent(latch, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));

    aclrtEventWaitStatus status = ACL_EVENT_WAIT_STATUS_RESERVED;
    EXPECT_OK(aclrtStreamWaitEvent(stream, latch));
    EXPECT(is_blocked(stream));
    EXPECT_OK(aclrtQueryEventWaitStatus(latch, &status));
    EXPECT_EQ(status, 1);
    EXPECT_OK(aclrtRecordEvent(latch, other));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtQueryEventWaitStatus(latch, &status));
    EXPECT_EQ(status, 0);
}

TEST(a_wait_for_an_ex_event_means_the_latest_earlier_record) {
    aclrtStream fast = open_stream(), slow = new_stream(), early = new_stream(), late = new_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    aclrtNotify gate = close_gate(slow);
    EXPECT_OK(aclrtRecordEvent(event, fast));
    EXPECT_OK(aclrtStreamWaitEvent(early, event));
    EXPECT_OK(aclrtRecordEvent(event, slow));
    EXPECT_OK(aclrtStreamWaitEvent(late, event));
    EXPECT_OK(aclrtRecordEvent(event, fast));
    EXPECT_OK(aclrtSynchronizeStream(early));
    EXPECT(is_blocked(late));
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(late));
}

TEST(ex_events_lack_reset_and_the_older_queries) {
    aclrtStream stream = open_stream();
    aclrtEvent ex = new_ex_event(ACL_EVENT_SYNC);
    aclrtEventStatus status;
    aclrtEventWaitStatus wait_status;
    EXPECT_ERROR(aclrtResetEvent(ex, stream), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtQueryEvent(ex, &status), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtQueryEventWaitStatus(ex, &wait_status), RT_FEATURE_NOT_SUPPORT);
    EXPECT_OK(aclrtResetEvent(new_plain_event(), stream));
}

TEST(the_host_waits_for_an_event_and_not_for_what_follows) {
    aclrtStream stream = open_stream();
    aclrtEvent event = new_plain_event();
    aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
    aclrtNotify before = close_gate(stream);
    EXPECT_OK(aclrtRecordEvent(event, stream));
    aclrtNotify after = close_gate(stream);
    EXPECT_ERROR(aclrtSynchronizeEventWithTimeout(event, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSynchronizeEventWithTimeout(event, -2), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSynchronizeEventWithTimeout(event, 2), RT_EVENT_SYNC_TIMEOUT);
    EXPECT_OK(aclrtQueryEvent(event, &status));
    EXPECT_EQ(status, 1);
    open_gate(before);
    EXPECT_OK(aclrtSynchronizeEventWithTimeout(event, -1));
    EXPECT(is_complete(event));
    open_gate(after);
}

TEST(a_host_that_only_polls_an_event_sees_it_complete) {
    aclrtStream stream = open_stream();
    aclrtEvent event = new_plain_event();
    uint8_t *device = device_filled(SIZE, 0);
    queue_fill(device, SIZE, 1, stream);
    EXPECT_OK(aclrtRecordEvent(event, stream));
    while (!is_complete(event)) sleep_ms(1);
    EXPECT_BYTES(device, SIZE, 1);
}

TEST(a_streams_wait_times_out_in_seconds) {
    aclrtStream stream = open_stream(), under_default = new_stream();
    aclrtEvent never = new_latch(ACL_EVENT_SYNC);
    EXPECT_ERROR(aclrtStreamWaitEventWithTimeout(stream, never, -1), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtStreamWaitEventWithTimeout(stream, NULL, 1), RT_PARAM_INVALID);
    EXPECT_OK(aclrtStreamWaitEventWithTimeout(stream, never, 1));
    EXPECT_OK(aclrtSetOpWaitTimeout(1));
    EXPECT_OK(aclrtStreamWaitEvent(under_default, never));
    EXPECT(is_blocked(stream) && is_blocked(under_default));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_TASK_TIMEOUT);
    EXPECT_ERROR(aclrtSynchronizeStream(under_default), RT_TASK_TIMEOUT);
}

TEST(elapsed_time_is_end_minus_start_in_milliseconds) {
    aclrtStream stream = open_stream();
    aclrtEvent start = new_plain_event(), end = new_ex_event(TIMED_SYNC);
    float forward = 0, backward = 0;
    uint64_t began = 0, ended = 0;
    EXPECT_OK(aclrtRecordEvent(start, stream));
    EXPECT_ERROR(aclrtEventElapsedTime(&forward, start, end), RT_INTERNAL_ERROR);
    EXPECT_ERROR(aclrtEventGetTimestamp(end, &ended), RT_INTERNAL_ERROR);
    EXPECT_OK(aclrtSynchronizeEvent(start));
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclrtRecordEvent(end, stream));
    EXPECT_ERROR(aclrtEventElapsedTime(&forward, start, end), RT_EVENT_TIMESTAMP_INVALID);
    EXPECT_ERROR(aclrtEventGetTimestamp(end, &ended), RT_EVENT_TIMESTAMP_INVALID);
    sleep_ms(6);
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeEvent(end));

    EXPECT_OK(aclrtEventElapsedTime(&forward, start, end));
    EXPECT_OK(aclrtEventElapsedTime(&backward, end, start));
    EXPECT_OK(aclrtEventGetTimestamp(start, &began));
    EXPECT_OK(aclrtEventGetTimestamp(end, &ended));
    float microseconds_apart = (float)(ended - began) - forward * 1000;
    EXPECT(forward >= 5 && backward == -forward && microseconds_apart > -10 && microseconds_apart < 10);
}

TEST(an_event_without_a_time_line_has_no_time) {
    aclrtStream stream = open_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    float elapsed;
    EXPECT_OK(aclrtRecordEvent(event, stream));
    EXPECT_OK(aclrtSynchronizeEvent(event));
    EXPECT_ERROR(aclrtEventElapsedTime(&elapsed, event, event), RT_EVENT_TIMESTAMP_INVALID);
}

TEST(a_pending_event_may_be_destroyed_and_awaited_from_another_device) {
    require_devices(2);
    aclrtStream producer = open_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    aclrtNotify gate = close_gate(producer);
    EXPECT_OK(aclrtRecordEvent(event, producer));
    EXPECT_OK(aclrtSetDevice(1));
    aclrtStream consumer = new_stream();
    EXPECT_OK(aclrtStreamWaitEvent(consumer, event));
    EXPECT_OK(aclrtDestroyEvent(event));
    EXPECT(is_blocked(consumer));
    EXPECT_OK(aclrtSetDevice(0));
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(consumer));
}

TEST(external_and_device_only_events_are_not_for_the_host) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    aclrtEvent external = new_latch(ACL_EVENT_EXTERNAL), device_only = new_latch(ACL_EVENT_DEVICE_USE_ONLY);
    aclrtEvent shared = new_ex_event(ACL_EVENT_IPC);
    aclrtEventRecordedStatus status;
    float elapsed;
    EXPECT_OK(aclrtRecordEvent(external, stream));
    EXPECT_OK(aclrtRecordEvent(shared, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_ERROR(aclrtSynchronizeEvent(external), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtQueryEventStatus(external, &status), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtEventElapsedTime(&elapsed, external, external), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtEventElapsedTime(&elapsed, shared, shared), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtRecordEvent(device_only, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtStreamWaitEvent(stream, device_only), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtResetEvent(device_only, stream), RT_PARAM_INVALID);
}

TEST(external_records_and_waits_need_a_capture) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    EXPECT_ERROR(aclrtRecordEventWithFlag(event, stream, 2), INVALID_PARAM);
    EXPECT_ERROR(aclrtStreamWaitEventWithFlag(stream, event, 0, 2), INVALID_PARAM);
    EXPECT_ERROR(aclrtStreamWaitEventWithFlag(stream, event, 5, ACL_EVENT_WAIT_EXTERNAL), INVALID_PARAM);
    EXPECT_ERROR(aclrtRecordEventWithFlag(event, stream, ACL_EVENT_RECORD_EXTERNAL), RT_STREAM_NOT_CAPTURED);
    EXPECT_ERROR(aclrtStreamWaitEventWithFlag(stream, event, 0, ACL_EVENT_WAIT_EXTERNAL), RT_STREAM_NOT_CAPTURED);
    EXPECT_OK(aclrtRecordEventWithFlag(event, stream, ACL_EVENT_RECORD_DEFAULT));
    EXPECT_OK(aclrtStreamWaitEventWithFlag(stream, event, 0, ACL_EVENT_WAIT_DEFAULT));
}
