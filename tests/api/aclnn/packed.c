/* Elements that are narrower than usual, and matrices in tiles. Runs on the Atlas 350, which has all the types. */
#include "operator_headers.h"
#include "tensors.h"

TEST(eight_bit_floats_round_as_their_formats_say) {
    open_device();
    aclTensor *x = floats(ON_DEVICE(float, 1.0625, 1.1875, -448, 0.001953125), DIMS(4));
    uint8_t *codes = device_filled(4, 0);
    void *back = device_filled(16, 0);
    RUN(aclnnCast, x, ACL_FLOAT8_E4M3FN, dense(codes, ACL_FLOAT8_E4M3FN, DIMS(4)));
    EXPECT_VALUES(codes, uint8_t, 0x38, 0x3a, 0xfe, 0x01);
    RUN(aclnnCast, x, ACL_FLOAT8_E5M2, dense(codes, ACL_FLOAT8_E5M2, DIMS(4)));
    EXPECT_VALUES(codes, uint8_t, 0x3c, 0x3d, 0xdf, 0x18);
    RUN(aclnnCast, x, ACL_HIFLOAT8, dense(codes, ACL_HIFLOAT8, DIMS(4)));
    RUN(aclnnCast, dense(codes, ACL_HIFLOAT8, DIMS(4)), ACL_FLOAT, floats(back, DIMS(4)));
    EXPECT_VALUES(back, float, 1.125, 1.25, -512, 0.001953125);
    EXPECT_REFUSAL(PLAN(aclnnGelu, x, dense(codes, ACL_FLOAT8_E5M2, DIMS(4))), PARAM_INVALID, "fp8_e5m2");
}

TEST(int4_is_the_low_nibble_first) {
    open_device();
    aclTensor *x = dense(ON_DEVICE(int32_t, 1, -2, 7, -8, 0, 19), ACL_INT32, DIMS(3, 2));
    uint8_t *bytes = device_filled(4, 0xaa);
    RUN(aclnnCast, x, ACL_INT4, dense(bytes, ACL_INT4, DIMS(3, 2)));
    EXPECT_VALUES(bytes, uint8_t, 0xe1, 0x87, 0x30, 0xaa);
    EXPECT_REFUSAL(PLAN(aclnnCast, dense(NULL, ACL_INT32, DIMS(3)), ACL_INT4, dense(bytes, ACL_INT4, DIMS(3))),
                   PARAM_INVALID, "an even number");
    EXPECT_REFUSAL(PLAN(aclnnCast, x, ACL_INT4, view(bytes, ACL_INT4, 1, NULL, DIMS(3, 2))), PARAM_INVALID,
                   "middle of a byte");
}

TEST(uint64_is_converted_and_copied_but_not_compared) {
    open_device();
    aclTensor *x = dense(ON_DEVICE(uint64_t, 3, UINT64_MAX), ACL_UINT64, DIMS(2));
    void *out = device_filled(16, 0);
    RUN(aclnnCast, x, ACL_DOUBLE, dense(out, ACL_DOUBLE, DIMS(2)));
    EXPECT_VALUES(out, double, 3, 0x1p64);
    RUN(aclnnInplaceCopy, view(out, ACL_UINT64, 1, (int64_t[]){-1}, DIMS(2)), x);
    EXPECT_VALUES(out, uint64_t, UINT64_MAX, 3);
    RUN(aclnnCast, x, ACL_INT64, dense(out, ACL_INT64, DIMS(2)));
    EXPECT_VALUES(out, int64_t, 3, -1);
    EXPECT_REFUSAL(PLAN(aclnnLtTensor, x, x, dense(out, ACL_BOOL, DIMS(2))), INNER_FIND_KERNEL_ERROR, "ACL_UINT64");
}

enum { ROWS = 17, COLUMNS = 33 };

TEST(a_weight_is_tiled_in_place) {
    open_device();
    for (int size = 1; size <= 2; size++) {
        const aclDataType type = size == 1 ? ACL_INT8 : ACL_FLOAT16;
        const int width = 32 / size;
        static uint8_t plain[ROWS * COLUMNS * 2], expected[32 * 48 * 2], actual[sizeof expected];
        memset(expected, 0, sizeof expected);
        for (int i = 0; i < ROWS * COLUMNS * size; i++) {
            const int row = i / size / COLUMNS, column = i / size % COLUMNS;
            plain[i] = (uint8_t)(1 + i % 251);
            expected[((column / width * 32 + row) * width + column % width) * size + i % size] = plain[i];
        }
        uint64_t count;
        EXPECT_OK(aclnnCalculateMatmulWeightSizeV2(aclCreateIntArray(DIMS(ROWS, COLUMNS)), type, &count));
        void *data = device_filled(count * size, 0xff);
        upload(data, plain, ROWS * COLUMNS * size);
        aclTensor *weight = dense(data, type, DIMS(ROWS, COLUMNS));
        RUN(aclnnTransMatmulWeight, weight);
        download(actual, data, count * size);
        EXPECT(memcmp(actual, expected, count * size) == 0);
        aclFormat format;
        EXPECT_OK(aclGetFormat(weight, &format));
        EXPECT_EQ(format, ACL_FORMAT_FRACTAL_NZ);
        EXPECT_REFUSAL(PLAN(aclnnTransMatmulWeight, weight), PARAM_INVALID, "must be in ACL_FORMAT_ND");
        RUN(aclnnNpuFormatCast, weight, dense(data, type, DIMS(ROWS, COLUMNS)));
        download(actual, data, count * size);
        EXPECT(memcmp(actual, plain, ROWS * COLUMNS * size) == 0);
    }
}

/* As llama.cpp does: the weight is tiled on the default stream, and nothing waits before another stream reads it. */
TEST(a_missing_wait_for_the_tiling_is_named_and_spoils_nothing) {
    open_device();
    enum { N = 32 };
    static uint16_t shift[N][N];
    for (int i = 0; i < N; i++) shift[i][(i + 1) % N] = 0x4000;
    void *data = on_device(shift, sizeof shift);
    float x[N], y[N];
    for (int i = 0; i < N; i++) x[i] = (float)i;
    void *out = device_filled(sizeof y, 0);
    aclrtStream stream;
    EXPECT_OK(aclrtCreateStream(&stream));
    QUEUE(NULL, aclnnTransMatmulWeight, dense(data, ACL_FLOAT16, DIMS(N, N)));
    aclTensor *transposed =
        aclCreateTensor(DIMS(N, N), ACL_FLOAT16, (int64_t[]){1, N}, 0, ACL_FORMAT_FRACTAL_NZ, DIMS(N * N), data);
    QUEUE(stream, aclnnMm, floats(on_device(x, sizeof x), DIMS(1, N)), transposed, floats(out, DIMS(1, N)), 2);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    download(y, out, sizeof y);
    for (int i = 0; i < N; i++) EXPECT(y[i] == 2 * x[(i + 1) % N]);
    EXPECT_EQ(found("race"), 1);
}

TEST(an_operator_that_checks_for_tiles_refuses_them) {
    open_device();
    aclTensor *x = dense(NULL, ACL_FLOAT16, DIMS(16, 16));
    aclTensor *tiled = aclCreateTensor(DIMS(16, 16), ACL_FLOAT16, NULL, 0, ACL_FORMAT_FRACTAL_NZ, DIMS(256), NULL);
    EXPECT_REFUSAL(PLAN(aclnnMatmul, tiled, x, x, 0), PARAM_INVALID, "self: it is in ACL_FORMAT_FRACTAL_NZ");
    EXPECT_REFUSAL(PLAN(aclnnMatmulWeightNz, x, x, x, 0), PARAM_INVALID, "mat2 must be in FRACTAL_NZ");
    EXPECT_REFUSAL(PLAN(aclnnInplaceCopy, x, tiled), INNER_FIND_KERNEL_ERROR, "src in FRACTAL_NZ");
}

/* As ggml stores Q4_0: by columns, with a scale for each 32 rows of each. Its storageDims leave out the offset of an
 * expert, and a card does not look at those of a transposed factor. */
TEST(a_weight_of_int4_may_lie_by_columns) {
    open_device();
    uint8_t codes[3][32] = {{0}};
    memset(codes[1], 0x1f, 16), memset(codes[1] + 16, 0x02, 16), memset(codes[2], 0x87, 32);
    uint16_t x[64];
    for (int i = 0; i < 64; i++) x[i] = i % 2 ? 0x4000 : 0x3c00;
    aclTensor *weight = aclCreateTensor(DIMS(64, 2), ACL_INT4, (int64_t[]){1, 64}, 64, ACL_FORMAT_ND, DIMS(128),
                                        on_device(codes, sizeof codes));
    uint16_t *scales = ON_DEVICE(uint16_t, 0, 0x3c00, 0x3800, 0x4000, 0x4000), *y = ON_DEVICE(uint16_t, 0, 0);
    RUN(aclnnWeightQuantBatchMatmulV2, dense(on_device(x, sizeof x), ACL_FLOAT16, DIMS(1, 64)), weight,
        aclCreateTensor(DIMS(2, 2), ACL_FLOAT16, (int64_t[]){1, 2}, 1, ACL_FORMAT_ND, DIMS(4), scales), NULL, NULL,
        NULL, NULL, 32, dense(y, ACL_FLOAT16, DIMS(1, 2)));
    /* 16 * (-1 + 2) + 16 * 2 / 2 = 32, and 32 * (7 - 16) * 2 = -576. */
    EXPECT_VALUES(y, uint16_t, 0x5000, 0xe080);
}

TEST(a_weight_without_room_for_its_padding_is_refused) {
    open_device();
    EXPECT_OK(PLAN(aclnnTransMatmulWeight, dense(device_filled(2048, 0), ACL_FLOAT16, DIMS(1, 1024))));
    EXPECT_EQ(aclnnTransMatmulWeight(new_workspace(), workspace_size, executor, NULL), ACLNN_ERR_PARAM_INVALID);
    EXPECT_EQ(found("out-of-bounds"), 1);
}

TEST(a_part_of_a_tiled_matrix_is_refused) {
    open_device();
    aclTensor *half = aclCreateTensor(DIMS(16, 32), ACL_FLOAT16, NULL, 0, ACL_FORMAT_FRACTAL_NZ, DIMS(2, 2, 16, 16), NULL);
    EXPECT_REFUSAL(PLAN(aclnnNpuFormatCast, half, dense(NULL, ACL_FLOAT16, DIMS(16, 32))), PARAM_INVALID, "storageDims");
}

TEST(tiles_are_as_wide_as_the_other_factor_needs) {
    int64_t *shape;
    uint64_t rank;
    int format;
    aclTensor *weight = dense(NULL, ACL_INT32, DIMS(3, ROWS, COLUMNS));
    EXPECT_OK(aclnnNpuFormatCastCalculateSizeAndFormat(weight, 29, ACL_FLOAT16, &shape, &rank, &format));
    EXPECT(rank == 5 && memcmp(shape, (int64_t[]){3, 3, 2, 16, 16}, 40) == 0);
    EXPECT_EQ(format, ACL_FORMAT_FRACTAL_NZ_C0_16);
    EXPECT_OK(aclnnNpuFormatCastCalculateSizeAndFormat(weight, 29, -1, &shape, &rank, &format));
    EXPECT(rank == 5 && memcmp(shape, (int64_t[]){3, 5, 2, 16, 8}, 40) == 0);
    EXPECT_EQ(format, ACL_FORMAT_FRACTAL_NZ);
    EXPECT_REFUSAL(aclnnNpuFormatCastCalculateSizeAndFormat(weight, ACL_FORMAT_NC1HWC0, -1, &shape, &rank, &format),
                   INNER_FIND_KERNEL_ERROR, "NC1HWC0");
}

static aclTensorList *list_of(const aclTensor *tensor) { return aclCreateTensorList(&tensor, 1); }

TEST(groups_are_read_when_the_work_runs) {
    open_device();
    float *out = ON_DEVICE(float, 9, 9, 9);
    int64_t *totals = ON_DEVICE(int64_t, 1, 2);
    aclTensorList *x = list_of(floats(ON_DEVICE(float, 1, 2, 3, 4, 5, 6), DIMS(3, 2)));
    aclTensorList *weight = list_of(floats(ON_DEVICE(float, 1, 10, 100, 1000), DIMS(2, 2, 1)));
    aclTensor *groups = dense(totals, ACL_INT64, DIMS(2));
    aclTensorList *y = list_of(floats(out, DIMS(3, 1)));
    RUN(aclnnGroupedMatmulV4, x, weight, 0, 0, 0, 0, 0, 0, groups, 0, 0, 0, 3, 0, 0, 0, y, NULL, NULL);
    EXPECT_VALUES(out, float, 21, 4300, 9);
    upload(totals, (int64_t[]){2, 1}, 16);
    QUEUE(NULL, aclnnGroupedMatmulV4, x, weight, 0, 0, 0, 0, 0, 0, groups, 0, 0, 0, 3, 0, 0, 0, y, NULL, NULL);
    EXPECT_EQ(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "running totals, so group 1 goes from 2 to 1");
}
