/* Batches of copies. */
#include "acl_fixture.h"

enum { ENTRIES = 3, SIZE = 64, TOO_MANY = 4097 };

/* Entries 0 and 1 go up to the device, and entry 2 comes down. Entry i carries the byte i + 1. */
static struct batch {
    void *to[TOO_MANY], *from[TOO_MANY];
    size_t room[TOO_MANY], sizes[TOO_MANY], count;
    aclrtMemcpyBatchAttr attributes[4];
    size_t starts[4], attribute_count, failed;
} good, batch;

static aclrtStream prepare(void) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    aclrtMemLocation host = {0, ACL_MEM_LOCATION_TYPE_HOST}, device = {0, ACL_MEM_LOCATION_TYPE_DEVICE};
    for (int i = 0; i < ENTRIES; i++) {
        good.to[i] = (i < 2 ? device_filled : pinned_filled)(SIZE, 0);
        good.from[i] = (i < 2 ? pinned_filled : device_filled)(SIZE, i + 1);
        good.room[i] = good.sizes[i] = SIZE;
    }
    good.count = ENTRIES;
    good.attributes[0] = (aclrtMemcpyBatchAttr){.dstLoc = device, .srcLoc = host};
    good.attributes[1] = (aclrtMemcpyBatchAttr){.dstLoc = host, .srcLoc = device};
    good.starts[1] = good.attribute_count = 2;
    batch = good;
    return stream;
}

#define LISTS \
    batch.to, batch.room, batch.from, batch.sizes, batch.count, batch.attributes, batch.starts, batch.attribute_count
#define COPY_WITH(change) (batch = good, change, aclrtMemcpyBatch(LISTS, &batch.failed))

static void expect_arrival_and_clear(void) {
    for (int i = 0; i < ENTRIES; i++) {
        EXPECT_BYTES(batch.to[i], SIZE, i + 1);
        EXPECT_OK(aclrtMemset(batch.to[i], SIZE, 0, SIZE));
    }
}

TEST(all_four_forms_copy_in_both_directions) {
    aclrtStream stream = prepare();
    EXPECT_OK(aclrtMemcpyBatch(LISTS, &batch.failed));
    EXPECT_EQ(batch.failed, SIZE_MAX);
    expect_arrival_and_clear();
    EXPECT_OK(aclrtMemcpyBatchV2(LISTS));
    expect_arrival_and_clear();
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclrtMemcpyBatchAsync(LISTS, &batch.failed, stream));
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    expect_arrival_and_clear();
    EXPECT_OK(aclrtMemcpyBatchAsyncV2(LISTS, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    expect_arrival_and_clear();
}

TEST(the_front_layer_checks_counts_sizes_and_reserved_bytes) {
    prepare();
    EXPECT_ERROR(aclrtMemcpyBatch(LISTS, NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpyBatchV2(NULL, batch.room, batch.from, batch.sizes, 1, batch.attributes, batch.starts, 1),
                 INVALID_PARAM);
    EXPECT_ERROR(COPY_WITH(batch.count = 0), INVALID_PARAM);
    EXPECT_ERROR(COPY_WITH(batch.room[1] = SIZE - 1), INVALID_PARAM);
    EXPECT_ERROR(COPY_WITH(batch.attributes[1].rsv[15] = 1), INVALID_PARAM);
    EXPECT_OK(COPY_WITH(memset(batch.sizes, 0, sizeof batch.sizes)));
    for (int i = 0; i < ENTRIES; i++) EXPECT_BYTES(good.to[i], SIZE, 0);
}

TEST(attributes_cover_the_entries_in_order) {
    prepare();
    EXPECT_ERROR(COPY_WITH(batch.attribute_count = 0), RT_PARAM_INVALID);
    EXPECT_ERROR(COPY_WITH(batch.count = 1), RT_PARAM_INVALID);
    EXPECT_ERROR(COPY_WITH(batch.starts[0] = 1), RT_PARAM_INVALID);
    EXPECT_ERROR(COPY_WITH(batch.starts[1] = 0), RT_PARAM_INVALID);
    EXPECT_EQ(batch.failed, SIZE_MAX);
}

TEST(a_bad_entry_is_named) {
    prepare();
    EXPECT_ERROR(COPY_WITH(batch.starts[1] = 1), RT_PARAM_INVALID);
    EXPECT_EQ(batch.failed, 1);
    EXPECT_ERROR(COPY_WITH(batch.to[2] = good.to[0]), RT_PARAM_INVALID);
    EXPECT_EQ(batch.failed, 2);
}

TEST(a_synchronous_batch_has_at_most_4096_entries) {
    prepare();
    uint8_t *host = pinned_filled(TOO_MANY, 9), *device = device_filled(TOO_MANY, 0);
    for (int i = 0; i < TOO_MANY; i++) {
        good.to[i] = device + i;
        good.from[i] = host + i;
        good.room[i] = good.sizes[i] = 1;
    }
    good.attribute_count = 1;
    EXPECT_ERROR(COPY_WITH(batch.count = TOO_MANY), RT_PARAM_INVALID);
    EXPECT_OK(COPY_WITH(batch.count = TOO_MANY - 1));
    EXPECT_BYTES(device, TOO_MANY - 1, 9);
}
