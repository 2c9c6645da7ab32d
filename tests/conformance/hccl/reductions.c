/* Each data type with each reduce op. */
#include "hccl_fixture.h"

enum { COUNT = 4500 };

static const struct {
    HcclDataType type;
    size_t size;
    int products;
} types[] = {{HCCL_DATA_TYPE_INT8, 1, RECENT},  {HCCL_DATA_TYPE_INT16, 2, RECENT}, {HCCL_DATA_TYPE_INT32, 4, RECENT},
             {HCCL_DATA_TYPE_INT64, 8, RECENT}, {HCCL_DATA_TYPE_FP16, 2, RECENT},  {HCCL_DATA_TYPE_BFP16, 2, RECENT},
             {HCCL_DATA_TYPE_FP32, 4, RECENT},  {HCCL_DATA_TYPE_UINT64, 8, P950},  {HCCL_DATA_TYPE_FP64, 8, P950}};

/* A whole number that is exact in every type. Zero has no sign. */
static void store(HcclDataType type, size_t size, int64_t value, uint8_t *to) {
    const float single = (float)value;
    const double wide = (double)value;
    const aclFloat16 half = aclFloatToFloat16(single);
    const void *from = type == HCCL_DATA_TYPE_FP16    ? (const void *)&half
                       : type == HCCL_DATA_TYPE_BFP16 ? (const void *)((const char *)&single + 2)
                       : type == HCCL_DATA_TYPE_FP32  ? (const void *)&single
                       : type == HCCL_DATA_TYPE_FP64  ? (const void *)&wide
                                                      : (const void *)&value;
    memcpy(to, from, size);
}

static int64_t input(HcclDataType type, uint32_t from, size_t index) {
    const int64_t magnitude = 1 + (int64_t)((index / 2 + from * (index % 3)) % 4);
    return type != HCCL_DATA_TYPE_UINT64 && (index + from) % 5 < 2 ? -magnitude : magnitude;
}

static int64_t combine(int op, int64_t a, int64_t b) {
    const int64_t results[] = {a + b, a * b, a > b ? a : b, a < b ? a : b};
    return results[op];
}

static void reduce_each_type(rank *self) {
    uint8_t mine[COUNT * 8], expected[COUNT * 8], *device = device_filled(sizeof mine, 0);
    for (size_t t = 0; t < sizeof types / sizeof *types; t++) {
        const HcclDataType type = types[t].type;
        const size_t size = types[t].size;
        for (int op = 0; op < 4 && product_is(types[t].products); op++) {
            if (op == HCCL_REDUCE_PROD && (type == HCCL_DATA_TYPE_INT16 || type == HCCL_DATA_TYPE_BFP16)) continue;
            const size_t count = op % 2 ? COUNT : 67;
            for (size_t i = 0; i < count; i++) {
                int64_t result = input(type, 0, i);
                for (uint32_t from = 1; from < self->size; from++) result = combine(op, result, input(type, from, i));
                store(type, size, input(type, self->id, i), mine + i * size);
                store(type, size, result, expected + i * size);
            }
            upload(device, mine, count * size);
            EXPECT_OK(HcclAllReduce(device, device, count, type, (HcclReduceOp)op, self->comm, self->stream));
            synchronize(self);
            download(mine, device, count * size);
            if (memcmp(mine, expected, count * size)) FAIL("op %d of type %d is wrong", op, type);
        }
    }
}

TEST(each_type_reduces_with_each_op) { on_ranks(3, reduce_each_type); }

static void overflow_bytes(rank *self) {
    for (int op = HCCL_REDUCE_SUM; op <= HCCL_REDUCE_PROD; op++) {
        uint8_t *device = device_filled(100, 100);
        EXPECT_OK(HcclAllReduce(device, device, 100, HCCL_DATA_TYPE_INT8, (HcclReduceOp)op, self->comm, self->stream));
        synchronize(self);
        EXPECT_BYTES(device, 100, 127);
    }
}

TEST(int8_stops_at_127) { on_ranks(2, overflow_bytes); }

static void overflow_halves(rank *self) {
    const aclrtFloatOverflowMode modes[] = {ACL_RT_OVERFLOW_MODE_INFNAN, ACL_RT_OVERFLOW_MODE_SATURATION};
    const uint16_t results[] = {0x7c00, 0x7bff};
    require_product(A2 | A3);
    for (int i = 0; i < 2; i++) {
        uint8_t *device = device_filled(8, 0x7a);
        EXPECT_OK(aclrtSetDeviceSatMode(modes[i]));
        EXPECT_OK(HcclAllReduce(device, device, 4, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, self->comm, self->stream));
        synchronize(self);
        EXPECT_EQ((uint16_t)device_word(device), results[i]);
    }
}

TEST(floats_overflow_as_the_device_is_set) { on_ranks(2, overflow_halves); }
