/* What the runtime costs its host: threads, wake-ups, memory, descriptors and mappings. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "acl/acl.h"
#include "footprint.h"

enum { MIB = 1 << 20 };

static long sleeps(void) {
    struct rusage usage;
    EXPECT_OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void count_call(void *calls) { ++*(int *)calls; }

TEST(all_the_streams_share_a_few_threads) {
    enum { STREAMS = 1983 };
    static aclrtStream streams[STREAMS];
    int calls = 0;
    EXPECT_OK(aclrtSetDevice(0));
    for (int i = 0; i < STREAMS; i++) {
        EXPECT_OK(aclrtCreateStream(&streams[i]));
        EXPECT_OK(aclrtLaunchHostFunc(streams[i], count_call, &calls));
    }
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_EQ(calls, STREAMS);
    EXPECT(entries("/proc/self/task") <= 16);
}

TEST(an_idle_runtime_never_wakes) {
    int calls = 0;
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtLaunchHostFunc(NULL, count_call, &calls));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    /* Our own sleep is the only switch, once the runtime has parked. A runtime that polls never gets there. */
    for (long before = -2; sleeps() - before > 1;) {
        before = sleeps();
        usleep(300000);
    }
}

TEST(two_hundred_thousand_allocations_hold_their_own_bytes) {
    enum { COUNT = 200000 };
    static void *blocks[COUNT];
    EXPECT_OK(aclrtSetDevice(0));
    for (int i = 0; i < COUNT; i++) {
        EXPECT_OK(aclrtMalloc(&blocks[i], i % 100 ? 100 + i % 900 : 3 * MIB, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMemcpy(blocks[i], sizeof i, &i, sizeof i, ACL_MEMCPY_HOST_TO_DEVICE));
    }
    EXPECT(mappings() < 1000);
    for (int i = 0, back; i < COUNT; i++) {
        EXPECT_OK(aclrtMemcpy(&back, sizeof back, blocks[i], sizeof back, ACL_MEMCPY_DEVICE_TO_HOST));
        EXPECT_EQ(back, i);
        EXPECT_OK(aclrtFree(blocks[i]));
    }
}

static void cycles(int count, void *pinned) {
    for (int i = 0; i < count; i++) {
        void *block;
        aclrtEvent event;
        const size_t size = i % 1000 ? 256u << i % 8 : 20u * MIB;
        EXPECT_OK(aclrtMalloc(&block, size, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMemcpyAsync(block, size, pinned, 256, ACL_MEMCPY_HOST_TO_DEVICE, NULL));
        EXPECT_OK(aclrtCreateEvent(&event));
        EXPECT_OK(aclrtRecordEvent(event, NULL));
        EXPECT_OK(aclrtSynchronizeEvent(event));
        EXPECT_OK(aclrtDestroyEvent(event));
        EXPECT_OK(aclrtFree(block));
    }
}

TEST(a_million_cycles_leave_nothing_behind) {
    void *pinned;
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtMallocHost(&pinned, 256));
    cycles(300000, pinned);
    const long descriptors = entries("/proc/self/fd"), mapped = mappings(), resident = resident_bytes();
    cycles(700000, pinned);
    EXPECT_EQ(entries("/proc/self/fd"), descriptors);
    /* A thread that starts late maps a stack and a heap. */
    EXPECT(mappings() <= mapped + 16);
    EXPECT(resident_bytes() <= resident + MIB);
}

TEST(freeing_large_blocks_returns_their_pages) {
    EXPECT_OK(aclrtSetDevice(0));
    for (size_t size = 2 * MIB; size <= 64 * MIB; size *= 2) {
        void *device, *pinned;
        const long before = resident_bytes();
        EXPECT_OK(aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMallocHost(&pinned, size));
        EXPECT_OK(aclrtMemset(device, size, 1, size));
        memset(pinned, 1, size);
        EXPECT(resident_bytes() >= before + (long)size);
        EXPECT_OK(aclrtFree(device));
        EXPECT_OK(aclrtFreeHost(pinned));
        EXPECT(resident_bytes() <= before + MIB);
    }
}

TEST(zeroing_a_huge_block_commits_nothing) {
    const size_t size = (size_t)48 << 30;
    void *device;
    char back[3];
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST));
    char *middle = (char *)device + size / 2;
    EXPECT_OK(aclrtMemset(device, 2, 1, 2));
    EXPECT_OK(aclrtMemset(middle, 1, 1, 1));
    EXPECT_OK(aclrtMemset((char *)device + 1, size - 1, 0, size - 1));
    EXPECT_OK(aclrtMemcpy(back, 2, device, 2, ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT_OK(aclrtMemcpy(back + 2, 1, middle, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT(back[0] == 1 && back[1] == 0 && back[2] == 0);
    EXPECT(resident_bytes() < 16 * MIB);
}
