/* Correct programs that a careless checker would report. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "acl/acl_rt_memory_soma.h"
#include "scene.h"

SCENE(an_event_orders_two_streams, NULL) {
    EXPECT_OK(fill(left, BYTES, one));
    order(one, two);
    EXPECT_OK(copy_by_kernel(right, left, BYTES, two));
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_OK(copy_now(pinned, left, BYTES));
}

SCENE(a_notify_orders_though_its_wait_is_queued_first, NULL) {
    aclrtNotify notify;
    EXPECT_OK(aclrtCreateNotify(&notify, 0));
    own(notify, aclrtDestroyNotify);
    EXPECT_OK(aclrtWaitAndResetNotify(notify, two, 0));
    EXPECT_OK(copy(left, pinned, BYTES, two));
    memset(pinned, 1, BYTES);
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(aclrtRecordNotify(notify, one));
}

SCENE(a_value_wait_orders_after_the_copy_that_ends_it, NULL) {
    *(uint64_t *)pinned = 5;
    EXPECT_OK(aclrtValueWait(right, 5, ACL_STREAM_WAIT_VALUE_EQ, two));
    EXPECT_OK(fill(left, BYTES, two));
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(copy(right, pinned, 8, one));
}

SCENE(disjoint_halves_and_shared_reads, NULL) {
    EXPECT_OK(copy(left, right, HALF, one));
    EXPECT_OK(copy(left + HALF, right, HALF, two));
}

SCENE(interleaved_rows, NULL) {
    EXPECT_OK(aclrtMemcpy2dAsync(left, 64, pinned, 32, 32, 16, ACL_MEMCPY_HOST_TO_DEVICE, one));
    EXPECT_OK(aclrtMemcpy2dAsync(left + 32, 64, pinned, 32, 32, 16, ACL_MEMCPY_HOST_TO_DEVICE, two));
}

SCENE(two_streams_reduce_into_one_buffer, NULL) {
    EXPECT_OK(aclrtReduceAsync(left, right, BYTES, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_FLOAT, one, NULL));
    EXPECT_OK(aclrtReduceAsync(left, right, BYTES, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_FLOAT, two, NULL));
}

SCENE(a_caching_allocator_reuses_blocks_in_stream_order, NULL) {
    for (int step = 0; step < 100; step++) {
        char *block = left + step * 37 % HALF;
        EXPECT_OK(fill(block, HALF, one));
        EXPECT_OK(copy(right, block, HALF, one));
    }
}

SCENE(a_pool_passes_a_block_from_stream_to_stream, NULL) {
    aclrtMemPoolProps properties = {.allocType = ACL_MEM_ALLOCATION_TYPE_PINNED, .location.type = ACL_MEM_LOCATION_TYPE_DEVICE};
    aclrtMemPool pool;
    uint64_t keep = 1 << 30;
    EXPECT_OK(aclrtMemPoolCreate(&pool, &properties));
    own(pool, aclrtMemPoolDestroy);
    EXPECT_OK(aclrtMemPoolSetAttr(pool, ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD, &keep));
    for (int step = 0; step < 6; step++) {
        aclrtStream stream = step % 2 ? one : two;
        void *block;
        EXPECT_OK(aclrtMemPoolMallocAsync(&block, BYTES, pool, stream));
        EXPECT_OK(fill(block, BYTES, stream));
        EXPECT_OK(aclrtMemPoolFreeAsync(block, stream));
        EXPECT_OK(aclrtMemPoolTrimTo(pool, step == 3 ? 0 : keep));
    }
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void *take_turns(void *unused) {
    EXPECT_OK(aclrtSetDevice(0));
    for (int step = 0; step < 50; step++) {
        pthread_mutex_lock(&turn);
        EXPECT_OK(aclrtSynchronizeStream(one));
        memset(pinned, step, BYTES);
        EXPECT_OK(copy(left, pinned, BYTES, one));
        pthread_mutex_unlock(&turn);
    }
    return unused;
}

SCENE(threads_hand_over_a_stream_under_a_mutex, NULL) {
    pthread_t other;
    EXPECT_OK(pthread_create(&other, NULL, take_turns, NULL));
    take_turns(NULL);
    EXPECT_OK(pthread_join(other, NULL));
}

/* Uploads into a new buffer, lets `learn` find out that this is done, and then reuses and frees. */
static void reuse_after(void (*learn)(void)) {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(copy(temporary, pinned, HALF, one));
    learn();
    memset(pinned, 1, HALF);
    EXPECT_OK(aclrtMemset(temporary, BYTES, 0, BYTES));
    EXPECT_OK(aclrtFree(temporary));
}

static void query_stream(void) {
    aclrtStreamStatus status;
    do EXPECT_OK(aclrtStreamQuery(one, &status));
    while (status != ACL_STREAM_STATUS_COMPLETE);
}

static void query_event(void) {
    aclrtEventRecordedStatus status;
    aclrtEvent event = recorded(one);
    do EXPECT_OK(aclrtQueryEventStatus(event, &status));
    while (status != ACL_EVENT_RECORDED_STATUS_COMPLETE);
}

static void ask_for_time(void) {
    uint64_t time;
    for (aclrtEvent event = recorded(one); aclrtEventGetTimestamp(event, &time) != 0;) usleep(1000);
}

static void poll_pinned_flag(void) {
    EXPECT_OK(fill(right, 4, one));
    EXPECT_OK(copy(pinned + HALF, right, 4, one));
    while (!*(volatile char *)(pinned + HALF)) usleep(100);
}

static void poll_device_word(void) {
    EXPECT_OK(aclrtValueWrite(right, 1, 0, one));
    for (uint64_t word = 0; !word; usleep(100)) EXPECT_OK(copy_now(&word, right, sizeof word));
}

static void post(void *semaphore) { sem_post(semaphore); }

static void await_callback(void) {
    static sem_t called;
    sem_init(&called, 0, 0);
    EXPECT_OK(aclrtLaunchHostFunc(one, post, &called));
    sem_wait(&called);
}

static void destroy_stream(void) {
    EXPECT_OK(aclrtDestroyStream(one));
    EXPECT_OK(aclrtCreateStream(&one));
}

SCENE(completion_seen_by_a_stream_query, NULL) { reuse_after(query_stream); }
SCENE(completion_seen_by_an_event_query, NULL) { reuse_after(query_event); }
SCENE(completion_seen_by_a_timestamp, NULL) { reuse_after(ask_for_time); }
SCENE(completion_seen_in_pinned_memory, NULL) { reuse_after(poll_pinned_flag); }
SCENE(completion_seen_in_device_memory, NULL) { reuse_after(poll_device_word); }
SCENE(completion_seen_by_a_callback, NULL) { reuse_after(await_callback); }
SCENE(completion_seen_by_destroying_the_stream, NULL) { reuse_after(destroy_stream); }

SCENE(destructors_release_streams_after_their_context, NULL) {
    aclrtContext context, before;
    aclrtStream stream;
    EXPECT_OK(aclrtGetCurrentContext(&before));
    EXPECT_OK(aclrtCreateContext(&context, 0));
    EXPECT_OK(aclrtCreateStream(&stream));
    EXPECT_OK(aclrtDestroyContext(context));
    EXPECT_OK(aclrtSetCurrentContext(before));
    EXPECT(aclrtSynchronizeStream(stream) != 0);
    EXPECT(aclrtDestroyStream(stream) != 0);
}

SCENE(a_free_follows_a_wait_for_a_stream_that_waited, NULL) {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(fill(temporary, BYTES, one));
    order(one, two);
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_OK(aclrtFree(temporary));
}

SCENE(memory_is_freed_once_a_polled_download_has_arrived, NULL) {
    const char *schedule = getenv("NPUSHIM_SCHEDULE");
    if (schedule && *schedule && strcmp(schedule, "lazy") != 0) test_skip("only lazy leaves the copy to the background");
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(fill(temporary, BYTES, one));
    EXPECT_OK(copy(pinned, temporary, BYTES, one));
    while (!*(volatile char *)(pinned + BYTES - 1)) usleep(100);
    EXPECT_OK(aclrtFree(temporary));
}

static void refill(void *buffer) { memset(buffer, ((char *)buffer)[0] + 1, BYTES); }

SCENE(callbacks_and_copies_refill_a_staging_buffer_in_stream_order, NULL) {
    for (int step = 0; step < 3; step++) {
        EXPECT_OK(aclrtLaunchHostFunc(one, refill, pinned));
        EXPECT_OK(copy(left, pinned, BYTES, one));
        EXPECT_OK(fill(left, BYTES, one));
        EXPECT_OK(copy(pinned, left, BYTES, one));
        EXPECT_OK(copy(right, pinned, BYTES, one));
    }
}

SCENE(a_graph_with_a_branch_is_replayed, NULL) {
    aclmdlRI graph;
    EXPECT_OK(aclmdlRICaptureBegin(one, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    EXPECT_OK(fill(left, BYTES, one));
    order(one, two);
    EXPECT_OK(copy(right, left, BYTES, two));
    order(two, one);
    EXPECT_OK(aclmdlRICaptureEnd(one, &graph));
    own(graph, aclmdlRIDestroy);
    for (int replay = 0; replay < 5; replay++) EXPECT_OK(aclmdlRIExecuteAsync(graph, one));
}

SCENE(unwritten_bytes_move_on_the_device_and_stay_there, NULL) {
    char *fresh = device_buffer(BYTES);
    EXPECT_OK(copy_by_kernel(fresh, right, HALF, one));
    EXPECT_OK(copy(left, fresh, BYTES, one));
    EXPECT_OK(copy(pinned, left, HALF, one));
    EXPECT_OK(aclrtFreeWithDevSync(fresh));
}

static void *record_late(void *notify) {
    EXPECT_OK(aclrtSetDevice(0));
    usleep(300000);
    EXPECT_OK(aclrtRecordNotify(notify, two));
    return NULL;
}

SCENE(a_slow_thread_is_no_deadlock, NULL) {
    aclrtNotify notify;
    pthread_t other;
    EXPECT_OK(aclrtCreateNotify(&notify, 0));
    own(notify, aclrtDestroyNotify);
    EXPECT_OK(pthread_create(&other, NULL, record_late, notify));
    EXPECT_OK(aclrtWaitAndResetNotify(notify, one, 0));
    EXPECT_OK(aclrtSynchronizeStream(one));
    EXPECT_OK(pthread_join(other, NULL));
}
