/* Work that leaves its memory is stopped and reported. */
#include "acl/acl_rt_memory_soma.h"
#include "kernel_fixture.h"

enum { SIZE = 256 };

static uint64_t findings(const char *kind) {
    uint64_t count = 0;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

#define EXPECT_REFUSED(call) EXPECT_EITHER(call, RT_PARAM_INVALID, RT_DRV_INTERNAL_ERROR)

TEST(a_copy_that_leaves_its_allocation_is_a_rejection_and_a_finding) {
    open_device();
    uint8_t *device = device_filled(SIZE, 1), host[4 * SIZE] = {0};
    EXPECT_REFUSED(aclrtMemcpy(device, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE));
    EXPECT_REFUSED(aclrtMemcpy(host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT_EQ(findings("out-of-bounds"), 2);
    EXPECT_EQ(host[0], 0);
    EXPECT_BYTES(device, SIZE, 1);
}

TEST(ranges_that_wrap_around_touch_nothing) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 1), *pinned = pinned_filled(SIZE, 2);
    EXPECT_REFUSED(aclrtMemcpy(device, SIZE_MAX, pinned, SIZE_MAX, ACL_MEMCPY_DEFAULT));
    EXPECT_REFUSED(aclrtMemcpy2d(device, SIZE_MAX / 2 + 1, pinned, 8, 8, 3, ACL_MEMCPY_DEFAULT));
    EXPECT_REFUSED(aclrtMemcpy2d(device, 8, pinned, SIZE_MAX, 8, 2, ACL_MEMCPY_DEFAULT));
    EXPECT_REFUSED(aclrtMemset(device, SIZE_MAX, 0, SIZE_MAX));
    EXPECT(aclrtMemcpyAsync(pinned, SIZE_MAX, device, SIZE_MAX, ACL_MEMCPY_DEFAULT, stream) ||
           aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, SIZE, 1);
    EXPECT_BYTES(pinned, SIZE, 2);
}

TEST(addresses_without_usable_memory_are_refused) {
    open_device();
    void *reserved;
    uint8_t *freed = device_filled(SIZE, 1);
    EXPECT_OK(aclrtFree(freed));
    EXPECT_REFUSED(aclrtMemset(freed, 1, 0, 1));
    EXPECT_OK(aclrtReserveMemAddress(&reserved, 2 * MIB, 0, NULL, 0));
    EXPECT_REFUSED(aclrtMemset(reserved, 1, 0, 1));
    EXPECT_OK(aclrtMemMapNoAccess(reserved, 2 * MIB, 0, new_physical(2 * MIB), 0));
    EXPECT_REFUSED(aclrtMemset(reserved, 1, 0, 1));
}

TEST(a_view_beyond_the_allocation_fails_the_launch) {
    aclrtStream stream = open_stream();
    uint8_t *output = device_filled(SIZE, 0);
    EXPECT_OK(launch_stamp(new_stamp(), 1, stream, output + allocated_size(output) - 4, 1));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_AICORE_EXCEPTION);
    EXPECT_EQ(findings("out-of-bounds"), 1);
}

TEST(queued_work_does_not_write_to_the_next_owner_of_freed_memory) {
    aclrtStream stream = open_stream();
    uint8_t *freed = device_filled(SIZE, 0);
    EXPECT_OK(npushim_stream_hold(stream));
    queue_fill(freed, SIZE, 1, stream);
    EXPECT_OK(aclrtFree(freed));
    uint8_t *successor = device_filled(SIZE, 2);
    EXPECT_OK(npushim_stream_release(stream));
    aclrtSynchronizeStream(stream);
    EXPECT_EQ(findings("use-after-free"), 1);
    EXPECT_BYTES(successor, SIZE, 2);
}

TEST(an_export_inside_a_page_passes_with_a_warning_on_request) {
    char key[65];
    setenv("NPUSHIM_CARD_RULES", "warn", 1);
    open_device();
    EXPECT_OK(aclrtIpcMemGetExportKey(device_filled(8192, 0) + 64, 64, key, sizeof key, 0));
    EXPECT_EQ(findings("card-rule"), 1);
}

TEST(a_pools_block_is_freed_only_once) {
    const aclrtMemPoolProps properties = {.allocType = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                          .location = {0, ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtStream stream = open_stream();
    aclrtMemPool pool;
    void *block;
    EXPECT_OK(aclrtMemPoolCreate(&pool, &properties));
    EXPECT_OK(aclrtMemPoolMallocAsync(&block, SIZE, pool, stream));
    EXPECT_OK(npushim_stream_hold(stream));
    EXPECT_OK(aclrtMemPoolFreeAsync(block, stream));
    EXPECT_REFUSED(aclrtMemPoolFreeAsync(block, stream));
    EXPECT_REFUSED(aclrtFree(block));
    EXPECT_EQ(findings("invalid-free"), 2);
    EXPECT_OK(npushim_stream_release(stream));
}
