/* Mistakes that the default level finds. */
#include <pthread.h>

#include "acl/acl_rt_memory_soma.h"
#include "scene.h"

SCENE(a_copy_leaves_its_allocation, "out-of-bounds") { EXPECT(copy(left + 64, right, BYTES, one) != 0); }
SCENE(a_view_leaves_its_allocation, "out-of-bounds") { EXPECT_OK(copy_by_kernel(left + 64, right, BYTES, one)); }

SCENE(a_copy_names_freed_memory, "use-after-free") {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(aclrtFree(temporary));
    EXPECT(copy(left, temporary, BYTES, one) != 0);
}

SCENE(a_free_with_a_pending_task_is_reported_at_once_and_only_then, "use-after-free") {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(fill(temporary, BYTES, one));
    EXPECT_OK(aclrtFree(temporary));
    EXPECT_EQ(found("use-after-free"), 1);
    aclrtSynchronizeStream(one);
    EXPECT_EQ(found("use-after-free"), 1);
}

SCENE(a_free_follows_the_wrong_synchronize, "use-after-free") {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(copy_by_kernel(temporary, left, BYTES, one));
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_OK(aclrtFree(temporary));
}

SCENE(a_pending_kernel_does_not_get_the_next_block_at_its_address, "use-after-free") {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(copy_by_kernel(temporary, left, BYTES, one));
    EXPECT_OK(aclrtFree(temporary));
    char *next = device_buffer(BYTES);
    EXPECT(next != temporary);
    aclrtSynchronizeStream(one);
    EXPECT_OK(aclrtFree(next));
}

SCENE(a_pools_block_is_used_after_its_free, "use-after-free") {
    const aclrtMemPoolProps properties = {.allocType = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                          .location = {0, ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtMemPool pool;
    void *block;
    EXPECT_OK(aclrtMemPoolCreate(&pool, &properties));
    EXPECT_OK(aclrtMemPoolSetAttr(pool, ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD, &(uint64_t){UINT64_MAX}));
    EXPECT_OK(aclrtMemPoolMallocAsync(&block, BYTES, pool, one));
    EXPECT_OK(aclrtMemPoolFreeAsync(block, one));
    EXPECT(fill(block, BYTES, one) || aclrtSynchronizeStream(one));
    EXPECT_OK(aclrtMemPoolDestroy(pool));
}

SCENE(a_key_is_closed_twice, "invalid-free") {
    char key[256];
    EXPECT_OK(aclrtIpcMemGetExportKey(left, BYTES, key, sizeof key, 0));
    EXPECT_OK(aclrtIpcMemClose(key));
    EXPECT_EQ(aclrtIpcMemClose(key), ACL_ERROR_RT_PARAM_INVALID);
}

SCENE(a_destroyed_data_buffer_is_asked, "destroyed-handle") {
    aclDataBuffer *buffer = aclCreateDataBuffer(left, BYTES);
    EXPECT_OK(aclDestroyDataBuffer(buffer));
    EXPECT(aclGetDataBufferAddr(buffer) == NULL);
}

SCENE(a_block_is_freed_twice, "invalid-free") {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(aclrtFree(temporary));
    EXPECT_EQ(aclrtFree(temporary), ACL_ERROR_RT_PARAM_INVALID);
}

SCENE(a_free_starts_inside_a_block, "invalid-free") { EXPECT(aclrtFree(left + 64) != 0); }

SCENE(a_free_is_of_the_wrong_kind, "invalid-free") {
    char own;
    EXPECT(aclrtFree(pinned) != 0 && aclrtFreeHost(left) != 0 && aclrtFree(&own) != 0);
    EXPECT_EQ(found("invalid-free"), 3);
}

SCENE(a_destroyed_event_is_used, "destroyed-handle") {
    aclrtEvent event = recorded(one);
    EXPECT_OK(aclrtDestroyEvent(event));
    EXPECT_EQ(aclrtSynchronizeEvent(event), ACL_ERROR_RT_INVALID_HANDLE);
}

SCENE(a_destroyed_stream_is_used, "destroyed-handle") {
    aclrtStream stream;
    EXPECT_OK(aclrtCreateStream(&stream));
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT(fill(left, BYTES, stream) != 0 && aclrtDestroyStream(stream) != 0);
    EXPECT_EQ(found("destroyed-handle"), 2);
}

SCENE(a_graph_is_replayed_without_its_memory, "use-after-free") {
    char *temporary = device_buffer(BYTES);
    aclmdlRI graph;
    EXPECT_OK(aclmdlRICaptureBegin(one, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    EXPECT_OK(fill(temporary, BYTES, one));
    EXPECT_OK(aclmdlRICaptureEnd(one, &graph));
    EXPECT_OK(aclrtFree(temporary));
    temporary = device_buffer(BYTES);
    EXPECT_OK(aclmdlRIExecuteAsync(graph, one));
    EXPECT(aclrtSynchronizeStream(one) != 0);
    EXPECT_OK(aclrtFree(temporary));
}

SCENE(two_streams_wait_for_each_other, "deadlock") {
    aclrtNotify first, second;
    EXPECT_OK(aclrtCreateNotify(&first, 0));
    EXPECT_OK(aclrtCreateNotify(&second, 0));
    EXPECT_OK(aclrtWaitAndResetNotify(first, one, 0));
    EXPECT_OK(aclrtRecordNotify(second, one));
    EXPECT_OK(aclrtWaitAndResetNotify(second, two, 0));
    EXPECT_OK(aclrtRecordNotify(first, two));
    const aclError results[] = {aclrtSynchronizeStream(one), aclrtSynchronizeStream(two)};
    /* The wait that times out first lets its stream release the other. */
    EXPECT(results[0] == ACL_ERROR_RT_TASK_TIMEOUT || results[1] == ACL_ERROR_RT_TASK_TIMEOUT);
}

static void *wait_for_an_unrecorded_event(void *unused) {
    aclrtEvent event;
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC));
    EXPECT_OK(aclrtStreamWaitEvent(one, event));
    EXPECT_EQ(aclrtSynchronizeStream(one), ACL_ERROR_RT_TASK_TIMEOUT);
    return unused;
}

SCENE(a_worker_waits_while_the_main_thread_joins_it, "deadlock") {
    pthread_t worker;
    EXPECT_OK(pthread_create(&worker, NULL, wait_for_an_unrecorded_event, NULL));
    EXPECT_OK(pthread_join(worker, NULL));
}
