/* Helpers that need no device: float16, element sizes and data buffers. */
#include <math.h>

#include "acl_fixture.h"

enum { SIGN = 0x8000, LARGEST = 0x7BFF };

/* Exponent 31 is an ordinary exponent here. */
static float value_of(unsigned code) {
    int exponent = code >> 10 & 31, fraction = code & 1023;
    float magnitude = exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);
    return code & SIGN ? -magnitude : magnitude;
}

TEST(every_float16_code_widens_exactly) {
    for (unsigned code = 0; code <= 0xFFFF; code++) {
        float actual = aclFloat16ToFloat(code), expected = value_of(code);
        if (memcmp(&actual, &expected, sizeof actual)) FAIL("%#x gives %a, not %a", code, actual, expected);
    }
    EXPECT(aclFloat16ToFloat(0x7C00) == 65536 && aclFloat16ToFloat(0x7E00) == 98304);
}

static void expect_narrowed(float value, unsigned magnitude) {
    unsigned expected = (signbit(value) ? SIGN : 0) | (magnitude > LARGEST ? LARGEST : magnitude);
    if (aclFloatToFloat16(value) != expected) FAIL("%a gives %#x, not %#x", value, aclFloatToFloat16(value), expected);
}

TEST(narrowing_rounds_to_nearest_even_at_every_code) {
    for (unsigned code = 0; code <= 0xFFFF; code++) {
        unsigned magnitude = code & ~SIGN;
        expect_narrowed(value_of(code), magnitude);
        if (magnitude == 0x7FFF) continue;
        float tie = (value_of(code) + value_of(code + 1)) / 2;
        expect_narrowed(nextafterf(tie, 0), magnitude);
        expect_narrowed(tie, magnitude + (magnitude & 1));
        expect_narrowed(nextafterf(tie, 2 * tie), magnitude + 1);
    }
}

TEST(narrowing_saturates) {
    const float beyond[] = {1e30f, INFINITY, NAN};
    for (size_t i = 0; i < 3; i++) {
        expect_narrowed(beyond[i], LARGEST);
        expect_narrowed(-beyond[i], LARGEST);
    }
    expect_narrowed(1e-40f, 0);
}

static size_t element_size(int type) {
    switch (type) {
    case ACL_STRING: case ACL_DT_UNDEFINED: return 0;
    case ACL_INT8: case ACL_UINT8: case ACL_BOOL: case ACL_INT4: case ACL_UINT1: return 1;
    case ACL_HIFLOAT8: case ACL_FLOAT8_E5M2: case ACL_FLOAT8_E4M3FN: case ACL_FLOAT8_E8M0: return 1;
    case ACL_FLOAT16: case ACL_BF16: case ACL_INT16: case ACL_UINT16: return 2;
    case ACL_FLOAT: case ACL_INT32: case ACL_UINT32: case ACL_COMPLEX32: return 4;
    case ACL_COMPLEX128: return 16;
    default: return 8;
    }
}

TEST(unlisted_element_types_have_eight_bytes) {
    for (int type = -2; type < 64; type++)
        if (aclDataTypeSize(type) != element_size(type)) FAIL("type %d has %zu bytes", type, aclDataTypeSize(type));
}

TEST(a_data_buffer_is_a_pointer_and_a_size) {
    char data[1];
    aclDataBuffer *buffer = aclCreateDataBuffer(NULL, 0);
    EXPECT(buffer && !aclGetDataBufferAddr(buffer));
    EXPECT_OK(aclUpdateDataBuffer(buffer, data, 4 * GIB + 7));
    EXPECT(aclGetDataBufferAddr(buffer) == data);
    EXPECT_EQ(aclGetDataBufferSizeV2(buffer), 4 * GIB + 7);
    EXPECT_EQ(aclGetDataBufferSize(buffer), 7);
    EXPECT_OK(aclDestroyDataBuffer(buffer));
}

TEST(a_null_data_buffer_is_empty_and_cannot_change) {
    EXPECT(!aclGetDataBufferAddr(NULL) && !aclGetDataBufferSize(NULL) && !aclGetDataBufferSizeV2(NULL));
    EXPECT_ERROR(aclUpdateDataBuffer(NULL, NULL, 0), INVALID_PARAM);
    EXPECT_ERROR(aclDestroyDataBuffer(NULL), INVALID_PARAM);
}
