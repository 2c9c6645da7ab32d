/* Faults that a test arms through npushim.h. */
#include "../findings/scene.h"

static uint64_t fired(void) {
    uint64_t count;
    EXPECT_OK(npushim_fault_count(&count));
    return count;
}

/* A bit for each of 32 allocations that fails. */
static uint32_t failed_allocations(const char *rules) {
    uint32_t failed = 0;
    EXPECT_OK(npushim_fault_arm(rules));
    for (int index = 0; index < 32; index++) {
        void *buffer = NULL;
        if (aclrtMalloc(&buffer, BYTES, ACL_MEM_MALLOC_HUGE_FIRST)) failed |= 1u << index;
        EXPECT_EQ(buffer == NULL, failed >> index & 1);
        if (buffer) EXPECT_OK(aclrtFree(buffer));
    }
    EXPECT_EQ(fired(), __builtin_popcount(failed));
    EXPECT_OK(npushim_fault_clear());
    return failed;
}

SCENE(calls_are_counted_from_the_arming, NULL) {
    EXPECT_EQ(failed_allocations("fail:aclrtMalloc,nth=3"), 4);
    EXPECT_EQ(failed_allocations("fail:aclrtMal*,from=31; fail:aclrtMalloc,nth=1"), 0xC0000001);
    EXPECT_EQ(failed_allocations("fail:aclrtMalloc,rank=1"), 0);
}

SCENE(a_seed_repeats_its_faults, NULL) {
    const uint32_t first = failed_allocations("fail:aclrtMalloc,chance=0.5,seed=1");
    EXPECT(first != 0 && first != UINT32_MAX);
    EXPECT_EQ(failed_allocations("fail:aclrtMalloc,chance=50%,seed=1"), first);
    EXPECT(failed_allocations("fail:aclrtMalloc,chance=0.5,seed=2") != first);
}

SCENE(a_failed_call_has_its_code_and_does_nothing, NULL) {
    EXPECT_OK(npushim_fault_arm("fail:aclrtMemset,code=507899"));
    EXPECT_EQ(aclrtMemset(pinned, BYTES, 1, BYTES), 507899);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "was injected");
    EXPECT_EQ(pinned[0], 0);
}

SCENE(a_bad_rule_arms_nothing, NULL) {
    EXPECT_EQ(npushim_fault_arm("fail:aclrtFree; fail:aclrtMaloc"), ACL_ERROR_INVALID_PARAM);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "did you mean aclrtMalloc?");
    EXPECT_EQ(npushim_fault_arm(NULL), ACL_ERROR_INVALID_PARAM);
}

SCENE(memory_runs_out_at_the_chosen_size, NULL) {
    void *more;
    EXPECT_OK(npushim_fault_arm("oom:100MiB"));
    char *most = device_buffer(60 << 20);
    EXPECT_EQ(aclrtMalloc(&more, 60 << 20, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
    EXPECT_OK(aclrtFree(most));
    EXPECT_OK(aclrtFree(device_buffer(60 << 20)));
}

SCENE(a_failed_task_shows_at_the_next_synchronize, NULL) {
    EXPECT_OK(npushim_fault_arm("task:aclrtMemsetAsync,nth=2,code=507011"));
    EXPECT_OK(fill(left, HALF, one));
    EXPECT_OK(fill(left + HALF, HALF, one));
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_EQ(aclrtSynchronizeStream(one), 507011);
    EXPECT_OK(copy_now(pinned, left, BYTES));
    EXPECT(pinned[0] == 7 && pinned[HALF] == 0);
}

SCENE(a_stalled_stream_times_out_until_it_is_released, NULL) {
    EXPECT_OK(npushim_fault_arm("stall:aclrtMemsetAsync,nth=1"));
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(fill(right, BYTES, two));
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(one, 50), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    EXPECT_OK(npushim_stream_release(one));
    EXPECT_OK(aclrtSynchronizeStream(one));
}

SCENE(a_timed_stall_ends, NULL) {
    EXPECT_OK(npushim_fault_arm("stall:aclrtMemsetAsync,for=200ms"));
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(aclrtSynchronizeStream(one));
    EXPECT_EQ(fired(), 1);
}

SCENE(a_lost_device_fails_until_it_is_reset, NULL) {
    void *more;
    EXPECT_OK(npushim_fault_arm("lose:aclrtSynchronizeStream,device=0"));
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_EQ(aclrtSynchronizeStream(one), ACL_ERROR_RT_LOST_HEARTBEAT);
    EXPECT_EQ(fill(left, BYTES, two), ACL_ERROR_RT_LOST_HEARTBEAT);
    EXPECT_EQ(copy_now(pinned, left, BYTES), ACL_ERROR_RT_LOST_HEARTBEAT);
    EXPECT(aclrtMalloc(&more, BYTES, ACL_MEM_MALLOC_HUGE_FIRST) != 0);
    aclrtDeviceStatus lost, other;
    EXPECT_OK(aclrtQueryDeviceStatus(0, &lost) | aclrtQueryDeviceStatus(1, &other));
    EXPECT(lost == ACL_RT_DEVICE_STATUS_ABNORMAL && other == ACL_RT_DEVICE_STATUS_NORMAL);
    EXPECT_OK(aclrtSetDevice(1));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_OK(npushim_fault_clear());
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(fill(left, BYTES, NULL));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
}
