/* Copies and fills on a stream: what is really asynchronous, and what pageable memory changes. */
#include "acl_fixture.h"

enum { SIZE = 256 };

TEST(a_queued_copy_checks_like_the_synchronous_one) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 1), *pinned = pinned_filled(SIZE, 2);
    EXPECT_OK(aclrtMemcpyAsync(NULL, 0, NULL, 0, (aclrtMemcpyKind)99, stream));
    EXPECT_ERROR(aclrtMemcpyAsync(device, 1, NULL, 2, ACL_MEMCPY_DEFAULT, stream), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpyAsync(device, 1, pinned, 2, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, stream), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpyAsync(device, 1, pinned, 2, ACL_MEMCPY_DEFAULT, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemsetAsync(device, 1, 0, 2, stream), RT_PARAM_INVALID);
    queue_copy(device, device, SIZE, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, SIZE, 1);
}

TEST(a_wrong_kind_is_corrected_between_pinned_and_device_memory) {
    aclrtStream stream = open_stream();
    uint8_t *chain[] = {pinned_filled(SIZE, 0), device_filled(SIZE, 0), device_filled(SIZE, 0), pinned_filled(SIZE, 0)};
    for (int kind = ACL_MEMCPY_HOST_TO_DEVICE; kind <= ACL_MEMCPY_DEFAULT; kind++) {
        memset(chain[0], kind, SIZE);
        aclrtNotify gate = close_gate(stream);
        for (int step = 0; step < 3; step++)
            EXPECT_OK(aclrtMemcpyAsync(chain[step + 1], SIZE, chain[step], SIZE, kind, stream));
        open_gate(gate);
        EXPECT_OK(aclrtSynchronizeStream(stream));
        EXPECT_BYTES(chain[3], SIZE, kind);
    }
}

TEST(host_to_host_cannot_be_queued) {
    aclrtStream stream = open_stream();
    uint8_t pageable[2][SIZE] = {{0}};
    uint8_t *targets[] = {pinned_filled(SIZE, 0), pageable[0]}, *sources[] = {pinned_filled(SIZE, 0), pageable[1]};
    for (int pair = 0; pair < 4; pair++) {
        uint8_t *to = targets[pair / 2], *from = sources[pair % 2];
        EXPECT_ERROR(aclrtMemcpyAsync(to, SIZE, from, SIZE, ACL_MEMCPY_HOST_TO_HOST, stream), RT_FEATURE_NOT_SUPPORT);
        EXPECT_ERROR(aclrtMemcpyAsync(to, SIZE, from, SIZE, ACL_MEMCPY_DEFAULT, stream), RT_FEATURE_NOT_SUPPORT);
    }
}

TEST(a_pageable_copy_drains_the_stream_and_ends_before_returning) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 0), pageable[SIZE] = {0};
    open_gate_soon(close_gate(stream));
    queue_fill(device, SIZE, 4, stream);
    EXPECT_OK(aclrtMemcpyAsync(pageable, SIZE, device, SIZE, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    EXPECT_EQ(pageable[SIZE - 1], 4);

    queue_fill(device, SIZE, 5, stream);
    EXPECT_OK(aclrtMemcpyAsync(device, SIZE, pageable, SIZE, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    memset(pageable, 6, SIZE);
    EXPECT_BYTES(device, SIZE, 4);
}

TEST(a_pageable_copy_needs_a_fitting_kind) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 0), pageable[SIZE] = {0};
    EXPECT_ERROR(aclrtMemcpyAsync(device, SIZE, pageable, SIZE, ACL_MEMCPY_DEVICE_TO_HOST, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpyAsync(device, SIZE, pageable, SIZE, ACL_MEMCPY_HOST_TO_HOST, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpyAsync(pageable, SIZE, device, SIZE, ACL_MEMCPY_HOST_TO_DEVICE, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpyAsync(pageable, SIZE, device, SIZE, ACL_MEMCPY_HOST_TO_HOST, stream), RT_PARAM_INVALID);
    queue_copy(device, pageable, SIZE, stream);
    queue_copy(pageable, device, SIZE, stream);
}

TEST(a_staged_source_may_be_reused_at_once) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(SIZE, 0), source[SIZE];
    memset(source, 7, SIZE);
    EXPECT_OK(aclrtMemcpyAsync(device, SIZE, source, SIZE, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, stream));
    memset(source, 8, SIZE);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, SIZE, 7);
}

TEST(a_queued_2d_copy_may_stay_on_the_device) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *pinned = pinned_filled(9, 0), *first = device_filled(15, '.'), *second = device_filled(12, '-');
    char pageable[13] = "";
    memcpy(pinned, "ab_cd_ef_", 9);
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclrtMemcpy2dAsync(first, 5, pinned, 3, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    EXPECT_OK(aclrtMemcpy2dAsync(second, 4, first, 5, 3, 3, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    open_gate(gate);
    EXPECT_OK(aclrtMemcpy2dAsync(pageable, 4, second, 4, 4, 3, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    EXPECT_OK(strcmp(pageable, "ab.-cd.-ef.-"));
}

TEST(a_queued_word_fill_of_host_memory_happens_at_once) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(8, 0);
    uint32_t *pinned = (uint32_t *)pinned_filled(8, 0);
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclrtMemsetD32Async(device, 8, 0x0A0B0C0D, 1, stream));
    EXPECT_OK(aclrtMemsetD32Async(pinned, 8, 0x0A0B0C0D, 2, stream));
    EXPECT_EQ(pinned[1], 0x0A0B0C0D);
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(device_word(device), 0x0A0B0C0D);
}

TEST(a_queued_byte_fill_of_pinned_memory_happens_at_once) {
    aclrtStream stream = open_stream();
    uint8_t *pinned = pinned_filled(SIZE, 0);
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclrtMemsetAsync(pinned, SIZE, 7, SIZE, stream));
    EXPECT_EQ(pinned[SIZE - 1], 7);
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST(pageable_memory_may_stand_for_the_devices_side) {
    aclrtStream stream = open_stream();
    uint8_t *pinned = pinned_filled(SIZE, 1), first[SIZE] = {0}, second[SIZE] = {0};
    EXPECT_OK(aclrtMemcpyAsync(first, SIZE, pinned, SIZE, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    EXPECT_EQ(first[SIZE - 1]++, 1);
    EXPECT_OK(aclrtMemcpyAsync(second, SIZE, first, SIZE, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    EXPECT_EQ(second[SIZE - 1]++, 2);
    EXPECT_OK(aclrtMemcpyAsync(first, SIZE, second, SIZE, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    EXPECT_OK(aclrtMemcpyAsync(pinned, SIZE, first, SIZE, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    EXPECT_EQ(pinned[SIZE - 1], 3);
    EXPECT_ERROR(aclrtMemcpyAsync(pinned, SIZE, first, SIZE, ACL_MEMCPY_HOST_TO_DEVICE, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpyAsync(first, SIZE, pinned, SIZE, ACL_MEMCPY_DEVICE_TO_HOST, stream), RT_PARAM_INVALID);
}
