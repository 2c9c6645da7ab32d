/* Stream-ordered memory pools. */
#include "acl/acl_rt_memory_soma.h"
#include "acl_fixture.h"

static const aclrtMemPoolProps good = {.allocType = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                       .handleType = ACL_MEM_HANDLE_TYPE_NONE,
                                       .location = {0, ACL_MEM_LOCATION_TYPE_DEVICE},
                                       .maxSize = GIB};

static uint64_t attribute(aclrtMemPool pool, aclrtMemPoolAttr which) {
    uint64_t value = 99;
    EXPECT_OK(aclrtMemPoolGetAttr(pool, which, &value));
    return value;
}

#define CREATE_WITH(change) (properties = good, change, aclrtMemPoolCreate(&pool, &properties))

TEST(pool_calls_check_their_arguments) {
    require_product(A2);
    aclrtStream stream = open_stream();
    aclrtMemPool pool;
    aclrtMemPoolProps properties;
    EXPECT_ERROR(CREATE_WITH(properties.allocType = 1), INVALID_PARAM);
    EXPECT_ERROR(CREATE_WITH(properties.location.type = ACL_MEM_LOCATION_TYPE_HOST), INVALID_PARAM);
    EXPECT_ERROR(CREATE_WITH(properties.reserved[31] = 1), INVALID_PARAM);
    EXPECT_OK(aclrtMemPoolCreate(&pool, &good));
    void *memory = &pool;
    EXPECT_ERROR(aclrtMemPoolMallocAsync(&memory, 64, pool, NULL), INVALID_PARAM);
    EXPECT_OK(aclrtMemPoolMallocAsync(&memory, 0, pool, stream));
    EXPECT(memory == &pool);
}

TEST(pool_memory_lives_until_its_stream_reaches_the_free) {
    require_product(A2);
    aclrtStream stream = open_stream();
    aclrtMemPool pool;
    uint8_t *results = pinned_filled(4, 0);
    EXPECT_OK(aclrtMemPoolCreate(&pool, &good));
    aclrtNotify gate = close_gate(stream);
    for (int round = 0; round < 4; round++) {
        void *memory;
        EXPECT_OK(aclrtMemPoolMallocAsync(&memory, MIB, pool, stream));
        queue_fill(memory, MIB, round + 1, stream);
        queue_copy(results + round, (char *)memory + MIB - 1, 1, stream);
        EXPECT_OK(aclrtMemPoolFreeAsync(memory, stream));
    }
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(memcmp(results, "\1\2\3\4", 4));
    EXPECT_OK(aclrtMemPoolDestroy(pool));
}

TEST(a_pool_counts_what_it_uses_and_keeps) {
    require_product(A2);
    aclrtStream stream = open_stream();
    aclrtMemPool pool;
    void *memory;
    uint64_t keep = GIB;
    EXPECT_OK(aclrtMemPoolCreate(&pool, &good));
    EXPECT_OK(aclrtMemPoolSetAttr(pool, ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD, &keep));
    EXPECT_EQ(attribute(pool, ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD), keep);
    EXPECT_OK(aclrtMemPoolMallocAsync(&memory, 4 * MIB, pool, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(attribute(pool, ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT), 4 * MIB);
    EXPECT_OK(aclrtMemPoolFreeAsync(memory, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(attribute(pool, ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT), 0);
    EXPECT_EQ(attribute(pool, ACL_RT_MEM_POOL_ATTR_USED_MEM_HIGH), 4 * MIB);
    EXPECT(attribute(pool, ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_CURRENT) >= 4 * MIB);
    EXPECT_OK(aclrtMemPoolTrimTo(pool, 0));
    EXPECT_EQ(attribute(pool, ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_CURRENT), 0);
}

TEST(a_refused_free_leaves_the_block_in_use) {
    require_product(A2);
    aclrtStream stream = open_stream();
    aclrtMemPool pool;
    void *memory;
    EXPECT_OK(aclrtMemPoolCreate(&pool, &good));
    EXPECT_OK(aclrtMemPoolMallocAsync(&memory, 4 * MIB, pool, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtDeviceTaskAbort(0, 0));
    EXPECT(aclrtMemPoolFreeAsync(memory, stream) != ACL_SUCCESS);
    EXPECT_EQ(attribute(pool, ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT), 4 * MIB);
}
