/* What becomes of work when its stream, context or graph ends. */
#include <semaphore.h>
#include <stdatomic.h>

#include "kernel_fixture.h"

/* Queues a fill and a call that nothing blocks, and the same behind a gate. Only the first two may happen. */
static void expect_only_blocked_work_dropped(aclrtStream stream, aclError (*end)(aclrtStream)) {
    static int calls;
    uint8_t *host = pinned_filled(2, 0), *device = device_filled(1, 1);
    for (int i = 0; i < 2; i++) {
        queue_copy(host + i, device, 1, stream);
        EXPECT_OK(aclrtLaunchHostFunc(stream, count_call, &calls));
        close_gate(stream);
    }
    EXPECT_OK(end(stream));
    EXPECT(host[0] == 1 && host[1] == 0);
    EXPECT_EQ(calls, 1);
}

static aclError abort_device(aclrtStream unused) {
    (void)unused;
    return aclrtDeviceTaskAbort(0, 0);
}

static aclError finalize(aclrtStream unused) {
    (void)unused;
    return aclFinalize();
}

TEST(a_forced_destroy_drops_only_blocked_work) { expect_only_blocked_work_dropped(open_stream(), aclrtDestroyStreamForce); }
TEST(an_abort_drops_only_blocked_work) { expect_only_blocked_work_dropped(open_stream(), aclrtStreamAbort); }
TEST(a_device_abort_drops_only_blocked_work) { expect_only_blocked_work_dropped(open_stream(), abort_device); }
TEST(finalizing_runs_what_nothing_blocks) { expect_only_blocked_work_dropped(open_stream(), finalize); }

TEST(a_forced_destroy_runs_what_its_stream_waits_for) {
    aclrtStream producer = open_stream(), consumer = new_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    uint8_t *device = device_filled(8, 0), *host = pinned_filled(8, 0);
    queue_fill(device, 8, 7, producer);
    EXPECT_OK(aclrtRecordEvent(event, producer));
    EXPECT_OK(aclrtStreamWaitEvent(consumer, event));
    queue_copy(host, device, 8, consumer);
    EXPECT_OK(aclrtDestroyStreamForce(consumer));
    EXPECT_BYTES(host, 8, 7);
}

TEST(a_device_abort_releases_no_stream_that_waits_for_dropped_work) {
    aclrtStream producer = open_stream(), consumer = new_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    int calls = 0;
    close_gate(producer);
    EXPECT_OK(aclrtRecordEvent(event, producer));
    EXPECT_OK(aclrtStreamWaitEvent(consumer, event));
    EXPECT_OK(aclrtLaunchHostFunc(consumer, count_call, &calls));
    EXPECT_OK(aclrtDeviceTaskAbort(0, 0));
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_EQ(calls, 0);
}

static sem_t entered, released;
static atomic_int returns;

static void linger(void *unused) {
    (void)unused;
    sem_post(&entered);
    sem_wait(&released);
    sleep_ms(100);
    returns++;
}

static int32_t linger_in_kernel(const npushim_launch *block, void *unused) {
    (void)block;
    linger(unused);
    return 0;
}

/* Destroys a stream while the program's code runs in it. `end` must wait for that code, and start no more. */
static void expect_to_outlast(bool is_kernel, aclError (*end)(void)) {
    aclrtStream stream = new_stream();
    aclrtFuncHandle function = new_kernel("linger", linger_in_kernel, NULL);
    sem_init(&entered, 0, 0);
    sem_init(&released, 0, 0);
    for (int i = 0; i < 2; i++)
        EXPECT_OK(is_kernel ? launch(function, 3, stream, &i, sizeof i) : aclrtLaunchHostFunc(stream, linger, NULL));
    sem_wait(&entered);
    EXPECT_OK(aclrtDestroyStreamForce(stream));
    EXPECT_EQ(returns, 0);
    sem_post(&released);
    EXPECT_OK(end());
    EXPECT_EQ(returns, 1);
    EXPECT(sem_trywait(&entered) != 0);
}

static aclError reset(void) { return aclrtResetDeviceForce(0); }
static aclError destroy_context(void) { return aclrtDestroyContext(current_context()); }

TEST(a_reset_outlasts_the_kernel_of_a_destroyed_stream) {
    open_device();
    expect_to_outlast(true, reset);
}

TEST(a_context_outlasts_the_callback_of_a_destroyed_stream) {
    open_device();
    new_context();
    expect_to_outlast(false, destroy_context);
}

TEST(finalizing_outlasts_the_kernel_of_a_destroyed_stream) {
    open_device();
    expect_to_outlast(true, aclFinalize);
}

TEST(a_device_synchronize_outlasts_the_kernel_of_a_destroyed_stream) {
    open_device();
    expect_to_outlast(true, aclrtSynchronizeDevice);
}

TEST(a_graph_outlasts_its_replays_on_every_stream) {
    enum { STREAMS = 200 };
    aclrtStream stream = open_stream();
    aclmdlRI graph;
    int calls = 0;
    EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    EXPECT_OK(aclrtLaunchHostFunc(stream, count_call, &calls));
    EXPECT_OK(aclmdlRICaptureEnd(stream, &graph));
    for (int i = 0; i < STREAMS; i++) EXPECT_OK(aclmdlRIExecuteAsync(graph, new_stream()));
    EXPECT_OK(aclmdlRIDestroy(graph));
    EXPECT_EQ(calls, STREAMS);
}
