/* Tasks that the runtime itself performs: writing and awaiting a word, and reducing. */
#include "acl_fixture.h"

TEST(value_calls_take_a_device_word_and_known_flags) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *word = device_filled(8, 0);
    uint64_t on_host = 0;
    EXPECT_ERROR(aclrtValueWrite(&on_host, 1, 0, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtValueWait(pinned_filled(8, 0), 0, ACL_STREAM_WAIT_VALUE_EQ, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtValueWrite(word, 1, 1, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtValueWait(word, 0, 4, stream), RT_PARAM_INVALID);
    EXPECT_OK(aclrtValueWrite(word, 0x1122334455667788, 0, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(device_word(word), 0x1122334455667788);
}

TEST(a_value_wait_ends_on_its_condition) {
    require_product(RECENT);
    static const struct {
        uint32_t flag;
        uint64_t operand, blocks, passes;
    } rows[] = {{ACL_STREAM_WAIT_VALUE_GEQ, 5, 4, 5},
                {ACL_STREAM_WAIT_VALUE_GEQ, UINT64_MAX - 1, UINT64_MAX - 2, 3},
                {ACL_STREAM_WAIT_VALUE_EQ, 5, 6, 5},
                {ACL_STREAM_WAIT_VALUE_AND, 6, 9, 4},
                {ACL_STREAM_WAIT_VALUE_NOR, ~6ULL, 6, 4}};
    aclrtStream waiter = open_stream(), writer = new_stream();
    uint8_t *word = device_filled(8, 0);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        upload(word, &rows[i].blocks, 8);
        EXPECT_OK(aclrtValueWait(word, rows[i].operand, rows[i].flag, waiter));
        if (!is_blocked(waiter)) FAIL("row %zu does not wait", i);
        EXPECT_OK(aclrtValueWrite(word, rows[i].passes, 0, writer));
        EXPECT_OK(aclrtSynchronizeStream(waiter));
        EXPECT_OK(aclrtSynchronizeStream(writer));
    }
}

TEST(a_copy_from_the_host_ends_a_value_wait) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *word = device_filled(8, 0);
    EXPECT_OK(aclrtValueWait(word, 1, ACL_STREAM_WAIT_VALUE_EQ, stream));
    EXPECT(is_blocked(stream));
    upload(word, &(uint64_t){1}, 8);
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

/* Each row has four elements: the target, the source, then their sum, maximum and minimum. The last is left alone. */
static void expect_reductions(aclDataType type, size_t width, const void *rows) {
    aclrtStream stream = new_stream();
    size_t size = 4 * width;
    const char *row = rows;
    uint8_t *target = device_filled(size, 0), *source = device_filled(size, 0), result[16];
    upload(source, row + size, size);
    for (int kind = 0; kind < 3; kind++) {
        upload(target, row, size);
        EXPECT_OK(
            aclrtReduceAsync(target, source, 3 * width, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM + kind, type, stream, NULL));
        EXPECT_OK(aclrtSynchronizeStream(stream));
        download(result, target, size);
        if (memcmp(result, row + (2 + kind) * size, size)) FAIL("type %d, reduction %d is wrong", type, kind);
    }
}

#define NUMBERS {1, -2, 3, 4, /**/ 2, 1, -4, 1, /**/ 3, -1, -1, 4, /**/ 2, 1, 3, 4, /**/ 1, -2, -4, 4}
/* The same, from the codes of 1, 2, 3 and 4. */
#define CODES(one, two, three, four) \
    {one, 0x8000 | two, three, four, /**/ two, one, 0x8000 | four, one, /**/ three, 0x8000 | one, 0x8000 | one, four, \
     two, one, three, four, /**/ one, 0x8000 | two, 0x8000 | four, four}

TEST(reductions_count_bytes_and_work_by_element) {
    require_product(A2 | A3);
    open_device();
    expect_reductions(ACL_INT8, 1, (int8_t[])NUMBERS);
    expect_reductions(ACL_INT16, 2, (int16_t[])NUMBERS);
    expect_reductions(ACL_INT32, 4, (int32_t[])NUMBERS);
    expect_reductions(ACL_FLOAT, 4, (float[])NUMBERS);
    expect_reductions(ACL_FLOAT16, 2, (uint16_t[])CODES(0x3C00, 0x4000, 0x4200, 0x4400));
    expect_reductions(ACL_BF16, 2, (uint16_t[])CODES(0x3F80, 0x4000, 0x4040, 0x4080));
}

TEST(a_reduction_checks_its_arguments) {
    require_product(A2 | A3);
    aclrtStream stream = open_stream();
    uint8_t *to = device_filled(64, 0), *from = device_filled(64, 0);
    aclrtReduceKind sum = ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM;
    EXPECT_ERROR(aclrtReduceAsync(to, from, 8, sum, ACL_STRING, stream, NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtReduceAsync(to, from, 8, sum, ACL_FLOAT, stream, to), INVALID_PARAM);
    EXPECT_ERROR(aclrtReduceAsync(to, from, 0, sum, ACL_FLOAT, stream, NULL), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtReduceAsync(to, from, 8, (aclrtReduceKind)9, ACL_FLOAT, stream, NULL), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtReduceAsync(to + 2, from, 8, sum, ACL_FLOAT, stream, NULL), RT_ADDR_UNALIGNED);
    EXPECT_ERROR(aclrtReduceAsync(to, from + 1, 8, sum, ACL_FLOAT16, stream, NULL), RT_ADDR_UNALIGNED);
}

TEST(a_stopped_stream_of_the_device_cannot_be_synchronized) {
    require_product(RECENT);
    open_device();
    aclrtStream stream = new_stream_with(ACL_STREAM_DEVICE_USE_ONLY);
    EXPECT_OK(aclrtStreamStop(stream));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_INTERNAL_ERROR);
    EXPECT_OK(aclrtDestroyStreamForce(stream));
}
