/* Host functions, and callbacks that a subscribed thread serves. */
#include <pthread.h>
#include <stdatomic.h>

#include "acl_fixture.h"

enum { PATIENCE_MS = 60000 };

struct visit {
    uint8_t *cell, found;
    pthread_t thread;
    atomic_int calls;
};

/* Notes what the stream left in the cell, and leaves one more than that. */
static void visit_cell(void *argument) {
    struct visit *visit = argument;
    visit->thread = pthread_self();
    sleep_ms(2);
    visit->found = (*visit->cell)++;
    visit->calls++;
}

static uint64_t self(void) { return (uint64_t)pthread_self(); }

TEST(a_host_function_runs_in_order_on_the_runtimes_thread) {
    aclrtStream stream = open_stream();
    struct visit visit = {.cell = pinned_filled(1, 0)};
    uint8_t *device = device_filled(1, 5);
    queue_copy(visit.cell, device, 1, stream);
    EXPECT_OK(aclrtLaunchHostFunc(stream, visit_cell, &visit));
    queue_copy(device, visit.cell, 1, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT(visit.calls == 1 && visit.found == 5 && !pthread_equal(visit.thread, pthread_self()));
    EXPECT_BYTES(device, 1, 6);
}

TEST(a_host_function_runs_though_nobody_waits) {
    aclrtStream stream = open_stream();
    struct visit visit = {.cell = pinned_filled(1, 0)};
    EXPECT_OK(aclrtLaunchHostFunc(stream, visit_cell, &visit));
    while (!visit.calls) sleep_ms(1);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(visit.calls, 1);
}

TEST(a_stream_has_host_functions_or_a_subscriber) {
    aclrtStream hosted = open_stream(), subscribed = new_stream();
    struct visit visit = {.cell = pinned_filled(1, 0)};
    EXPECT_ERROR(aclrtLaunchHostFunc(hosted, NULL, NULL), RT_PARAM_INVALID);
    EXPECT_OK(aclrtLaunchHostFunc(hosted, visit_cell, &visit));
    EXPECT_ERROR(aclrtSubscribeReport(self(), hosted), RT_STREAM_SUBSCRIBE);
    EXPECT_ERROR(aclrtLaunchCallback(visit_cell, &visit, ACL_CALLBACK_BLOCK, hosted), RT_STREAM_SUBSCRIBE);
    EXPECT_OK(aclrtSubscribeReport(self(), subscribed));
    EXPECT_ERROR(aclrtSubscribeReport(self(), subscribed), RT_STREAM_SUBSCRIBE);
    EXPECT_ERROR(aclrtLaunchHostFunc(subscribed, visit_cell, &visit), RT_STREAM_SUBSCRIBE);
    EXPECT_OK(aclrtSynchronizeDevice());
}

TEST(a_blocking_callback_holds_its_stream_until_it_is_served) {
    aclrtStream stream = open_stream();
    struct visit visit = {.cell = pinned_filled(1, 0)};
    uint8_t *device = device_filled(1, 5);
    EXPECT_OK(aclrtSubscribeReport(self(), stream));
    queue_copy(visit.cell, device, 1, stream);
    EXPECT_OK(aclrtLaunchCallback(visit_cell, &visit, ACL_CALLBACK_BLOCK, stream));
    queue_copy(device, visit.cell, 1, stream);
    EXPECT(is_blocked(stream) && visit.calls == 0);
    EXPECT_OK(aclrtProcessReport(PATIENCE_MS));
    EXPECT(visit.calls == 1 && visit.found == 5 && pthread_equal(visit.thread, pthread_self()));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, 1, 6);
}

TEST(a_thread_serves_many_streams_and_other_callbacks_hold_none) {
    aclrtStream streams[] = {open_stream(), new_stream()};
    struct visit visit = {.cell = pinned_filled(1, 0)};
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(aclrtSubscribeReport(self(), streams[i]));
        EXPECT_OK(aclrtLaunchCallback(visit_cell, &visit, ACL_CALLBACK_NO_BLOCK, streams[i]));
        EXPECT_OK(aclrtSynchronizeStream(streams[i]));
    }
    EXPECT_EQ(visit.calls, 0);
    while (visit.calls < 2) EXPECT_OK(aclrtProcessReport(-1));
    EXPECT_ERROR(aclrtProcessReport(1), RT_REPORT_TIMEOUT);
}

static atomic_bool stop_serving;

static void *serve(void *context) {
    EXPECT_OK(aclrtSetCurrentContext(context));
    while (!stop_serving)
        if (aclrtProcessReport(5) == ACL_ERROR_RT_THREAD_SUBSCRIBE) sleep_ms(1);
    return NULL;
}

TEST(the_serving_loop_may_start_before_the_subscription) {
    aclrtStream stream = open_stream();
    struct visit visit = {.cell = pinned_filled(1, 0)};
    pthread_t server;
    EXPECT_OK(pthread_create(&server, NULL, serve, current_context()));
    sleep_ms(2);
    EXPECT_OK(aclrtSubscribeReport((uint64_t)server, stream));
    for (int i = 0; i < 3; i++) EXPECT_OK(aclrtLaunchCallback(visit_cell, &visit, ACL_CALLBACK_BLOCK, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT(visit.calls == 3 && pthread_equal(visit.thread, server));
    EXPECT_OK(aclrtUnSubscribeReport((uint64_t)server, stream));
    stop_serving = true;
    EXPECT_OK(pthread_join(server, NULL));
}

TEST(subscriptions_are_checked) {
    aclrtStream stream = open_stream();
    EXPECT_ERROR(aclrtProcessReport(0), INVALID_PARAM);
    EXPECT_ERROR(aclrtProcessReport(-2), INVALID_PARAM);
    EXPECT_ERROR(aclrtProcessReport(-1), RT_THREAD_SUBSCRIBE);
    EXPECT_ERROR(aclrtLaunchCallback(visit_cell, NULL, ACL_CALLBACK_BLOCK, stream), RT_STREAM_NO_CB_REG);
    EXPECT_ERROR(aclrtUnSubscribeReport(self(), stream), RT_STREAM_SUBSCRIBE);
    EXPECT_OK(aclrtSubscribeReport(self(), stream));
    EXPECT_ERROR(aclrtLaunchCallback(visit_cell, NULL, (aclrtCallbackBlockType)2, stream), INVALID_PARAM);
    EXPECT_ERROR(aclrtLaunchCallback(NULL, NULL, ACL_CALLBACK_BLOCK, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtUnSubscribeReport(self() + 1, stream), RT_THREAD_SUBSCRIBE);
    EXPECT_OK(aclrtUnSubscribeReport(self(), stream));
    EXPECT_ERROR(aclrtProcessReport(-1), RT_THREAD_SUBSCRIBE);
}

TEST(a_thread_serves_one_device) {
    require_devices(2);
    EXPECT_OK(aclrtSubscribeReport(self(), open_stream()));
    EXPECT_OK(aclrtSetDevice(1));
    EXPECT_ERROR(aclrtSubscribeReport(self(), new_stream()), RT_THREAD_SUBSCRIBE);
}
