/* Synchronous copies and fills. */
#include "acl_fixture.h"

enum { SIZE = 256 };
#define UP ACL_MEMCPY_HOST_TO_DEVICE
#define DOWN ACL_MEMCPY_DEVICE_TO_HOST

TEST(a_copy_checks_count_then_pointers_then_kind_then_room) {
    open_device();
    uint8_t *device = device_filled(SIZE, 1), host[SIZE] = {0};
    EXPECT_OK(aclrtMemcpy(NULL, 0, NULL, 0, (aclrtMemcpyKind)99));
    EXPECT_ERROR(aclrtMemcpy(NULL, 1, host, 2, UP), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpy(device, 1, NULL, 2, UP), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpy(device, 1, host, 2, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpy(device, 1, host, 2, ACL_MEMCPY_INTER_DEVICE_TO_DEVICE), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpy(device, 1, host, 2, UP), RT_PARAM_INVALID);
    EXPECT_OK(aclrtMemcpy(device, SIZE, device, SIZE, ACL_MEMCPY_DEVICE_TO_DEVICE));
    EXPECT_BYTES(device, SIZE, 1);
}

TEST(addresses_decide_the_direction_whatever_the_kind) {
    open_device();
    uint8_t source[SIZE], result[SIZE];
    uint8_t *chain[] = {source, device_filled(SIZE, 0), device_filled(SIZE, 0), pinned_filled(SIZE, 0), result};
    for (int kind = ACL_MEMCPY_HOST_TO_HOST; kind <= ACL_MEMCPY_DEFAULT; kind++) {
        for (int i = 0; i < SIZE; i++) source[i] = (uint8_t)(i * 7 + kind);
        for (int step = 0; step < 4; step++) EXPECT_OK(aclrtMemcpy(chain[step + 1], SIZE, chain[step], SIZE, kind));
        EXPECT_OK(memcmp(result, source, SIZE));
    }
}

TEST(a_large_unaligned_copy_touches_only_its_range) {
    open_device();
    size_t size = 5 * MIB + 3;
    uint8_t *source = malloc(size), *result = malloc(size), *device = device_filled(size + 2, 0xEE);
    for (size_t i = 0; i < size; i++) source[i] = (uint8_t)(i ^ i >> 8 ^ i >> 16);
    upload(device + 1, source, size);
    download(result, device + 1, size);
    EXPECT_OK(memcmp(result, source, size));
    EXPECT_BYTES(device, 1, 0xEE);
    EXPECT_BYTES(device + size + 1, 1, 0xEE);
}

TEST(a_copy_waits_for_no_stream) {
    aclrtStream stream = open_stream();
    aclrtNotify gates[] = {close_gate(stream), close_gate(NULL)};
    EXPECT_BYTES(device_filled(SIZE, 2), SIZE, 2);
    open_gate(gates[0]);
    open_gate(gates[1]);
}

TEST(a_fill_uses_the_low_byte) {
    open_device();
    uint8_t *targets[] = {device_filled(SIZE, 1), pinned_filled(SIZE, 1)};
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(aclrtMemset(targets[i], SIZE, 0x1234, 100));
        EXPECT_ERROR(aclrtMemset(targets[i], 100, 0, 101), RT_PARAM_INVALID);
        EXPECT_BYTES(targets[i], 100, 0x34);
        EXPECT_BYTES(targets[i] + 100, SIZE - 100, 1);
    }
    EXPECT_OK(aclrtMemset(NULL, 0, 0, 0));
    EXPECT_ERROR(aclrtMemset(NULL, 1, 0, 1), INVALID_PARAM);
}

TEST(a_word_fill_counts_words) {
    require_product(RECENT);
    open_device();
    uint8_t *device = device_filled(SIZE, 0);
    uint32_t pageable[4];
    EXPECT_ERROR(aclrtMemsetD32(device + 2, 16, 1, 1), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemsetD32(device, 15, 1, 4), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemsetD32(pageable, 16, 1, 4), INVALID_PARAM);
    EXPECT_OK(aclrtMemsetD32(device, SIZE, 0x01020304, 3));
    EXPECT_EQ(device_word(device), 0x0102030401020304);
    EXPECT_EQ(device_word(device + 8), 0x01020304);
}

TEST(a_2d_copy_honours_both_pitches) {
    open_device();
    char result[] = "------------", *device = (char *)device_filled(15, '.'), whole[16] = "";
    EXPECT_OK(aclrtMemcpy2d(device, 5, "ab_cd_ef_", 3, 2, 3, UP));
    download(whole, device, 15);
    EXPECT_OK(strcmp(whole, "ab...cd...ef..."));
    EXPECT_OK(aclrtMemcpy2d(result, 4, device, 5, 3, 3, DOWN));
    EXPECT_OK(strcmp(result, "ab.-cd.-ef.-"));
}

TEST(a_2d_copy_checks_its_shape_and_direction) {
    open_device();
    uint8_t *device = device_filled(SIZE, 1), host[SIZE] = {0};
    EXPECT_OK(aclrtMemcpy2d(device, 8, host, 8, 0, 2, UP));
    EXPECT_OK(aclrtMemcpy2d(device, 8, host, 8, 8, 0, UP));
    EXPECT_ERROR(aclrtMemcpy2d(device, 7, host, 8, 8, 2, UP), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpy2d(device, 8, host, 7, 8, 2, UP), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpy2d(device, 8, host, 8, 8, 2, ACL_MEMCPY_HOST_TO_HOST), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemcpy2d(device, 5000001, host, 5000001, 5000001, 1, UP), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpy2d(device, 1, host, 1, 1, 5242881, UP), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpy2d(device, 8, device + 64, 8, 8, 2, ACL_MEMCPY_DEVICE_TO_DEVICE), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtMemcpy2d(device, 8, device + 64, 8, 8, 2, ACL_MEMCPY_DEFAULT), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemcpy2d(host, 8, host + 64, 8, 8, 2, ACL_MEMCPY_DEFAULT), RT_PARAM_INVALID);
    EXPECT_BYTES(device, SIZE, 1);
}
