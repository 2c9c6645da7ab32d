/* Random numbers. Each bound is at least five standard errors wide. */
#include <math.h>

#include "acl_fixture.h"

enum { COUNT = 4096 };

static aclrtRandomParaInfo given(const void *value, uint8_t size) {
    aclrtRandomParaInfo info = {.size = size};
    memcpy(info.valueOrAddr, value, size);
    return info;
}

/* The result, on the host. */
static void *draw(int function, aclDataType type, const void *pair, uint64_t seed, uint64_t counter) {
    const uint8_t size = (uint8_t)aclDataTypeSize(type);
    const uint64_t count = COUNT;
    aclrtRandomNumTaskInfo task = {.dataType = type, .randomSeed = given(&seed, 8), .randomNum = given(&count, 8)};
    task.randomNumFuncParaInfo.funcType = function;
    task.randomNumFuncParaInfo.paramInfo.uniformDisInfo = (aclrtUniformDisInfo){given(pair, size), given((const char *)pair + size, size)};
    task.randomResultAddr = device_filled(8 * COUNT, 0);
    task.randomCounterAddr = device_filled(16, 0);
    upload(task.randomCounterAddr, &counter, sizeof counter);
    aclrtStream stream = new_stream();
    EXPECT_OK(aclrtRandomNumAsync(&task, stream, NULL));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    void *host = pinned_filled(8 * COUNT, 0);
    download(host, task.randomResultAddr, 8 * COUNT);
    return host;
}

static void open_random_device(void) {
    require_product(A2 | A3);
    open_device();
}

static void expect_moments(const float *values, double mean, double deviation, double low, double high) {
    double sum = 0, squares = 0;
    for (int i = 0; i < COUNT; i++) {
        EXPECT(values[i] >= low && values[i] <= high);
        sum += values[i] - mean, squares += (values[i] - mean) * (values[i] - mean);
    }
    EXPECT(fabs(sum / COUNT) < 0.08 * deviation && fabs(sqrt(squares / COUNT) / deviation - 1) < 0.06);
}

TEST(floats_have_their_distributions) {
    open_random_device();
    const float pair[] = {3, 5};
    expect_moments(draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_FLOAT, pair, 1, 0), 4, 2 / sqrt(12), 3, 5);
    expect_moments(draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_NORMAL_DIS, ACL_FLOAT, pair, 1, 0), 3, 5, -40, 40);
    expect_moments(draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_TRUNCATED_NORMAL_DIS, ACL_FLOAT, pair, 1, 0), 3, 5 * 0.8796, -7, 13);
}

TEST(integers_and_halves_stay_in_their_range) {
    open_random_device();
    const int32_t *integers = draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_INT32, (int32_t[]){-2, 2}, 1, 0);
    const uint16_t *halves = draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_FLOAT16, (uint16_t[]){0x3C00, 0x4000}, 1, 0);
    int seen = 0;
    for (int i = 0; i < COUNT; i++) {
        EXPECT(integers[i] >= -2 && integers[i] < 2 && halves[i] >= 0x3C00 && halves[i] < 0x4000);
        seen |= 1 << (integers[i] + 2);
    }
    EXPECT_EQ(seen, 15);
}

TEST(a_dropout_mask_has_a_bit_for_each_element) {
    open_random_device();
    const uint8_t *mask = draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK, ACL_FLOAT, (float[]){0.25f, 0}, 1, 0);
    int kept = 0;
    for (int i = 0; i < COUNT / 8; i++) kept += __builtin_popcount(mask[i]);
    EXPECT(abs(kept - COUNT * 3 / 4) < 150);
    EXPECT_BYTES(mask + COUNT / 8, COUNT, 0);
}

TEST(the_seed_and_the_counter_decide_the_numbers) {
    open_random_device();
    const float pair[] = {0, 1};
    const void *first = draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_FLOAT, pair, 7, 0);
    EXPECT(memcmp(first, draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_FLOAT, pair, 7, 0), COUNT) == 0);
    EXPECT(memcmp(first, draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_FLOAT, pair, 8, 0), COUNT) != 0);
    EXPECT(memcmp(first, draw(ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_FLOAT, pair, 7, COUNT), COUNT) != 0);
}
