/* Products of matrices. A card needs their operators' models, in the directory that BLAS_MODELS names. */
#include "acl/ops/acl_cblas.h"
#include "acl_fixture.h"

#define N ACL_TRANS_N
#define T ACL_TRANS_T
#define HIGH ACL_COMPUTE_HIGH_PRECISION

/* A is 2 by 3 and B is 3 by 2. A * B is {58, 64, 139, 154}, and A times B's first three numbers is {50, 122}. */
static const int A[] = {1, 2, 3, 4, 5, 6}, A_T[] = {1, 4, 2, 5, 3, 6}, B[] = {7, 8, 9, 10, 11, 12}, B_T[] = {7, 9, 11, 8, 10, 12};
static const int C[] = {1, 2, 3, 4}, TWO[] = {2}, MINUS_ONE[] = {-1};
static const int MATRIX[] = {115, 126, 275, 304}, VECTOR[] = {99, 242};

static aclrtStream stream;

static void open_blas(void) {
    require_product(~P950);
    stream = open_stream();
    EXPECT_OK(aclopSetModelDir(getenv("BLAS_MODELS") ? getenv("BLAS_MODELS") : "."));
}

static void encode(void *host, aclDataType type, const int *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (type == ACL_INT8) ((int8_t *)host)[i] = (int8_t)values[i];
        if (type == ACL_INT32) ((int32_t *)host)[i] = values[i];
        if (type == ACL_FLOAT) ((float *)host)[i] = (float)values[i];
        if (type == ACL_FLOAT16) ((aclFloat16 *)host)[i] = aclFloatToFloat16((float)values[i]);
    }
}

static void *on_device(aclDataType type, const int *values, size_t count) {
    int32_t host[6];
    void *device = device_filled(sizeof host, 0);
    encode(host, type, values, count);
    upload(device, host, count * aclDataTypeSize(type));
    return device;
}
#define ON_DEVICE(type, values) on_device(type, values, sizeof values / sizeof *values)

static void expect_result(const void *device, aclDataType type, const int *values, size_t count) {
    int32_t actual[4], expected[4];
    EXPECT_OK(aclrtSynchronizeStream(stream));
    encode(expected, type, values, count);
    download(actual, device, count * aclDataTypeSize(type));
    EXPECT_OK(memcmp(actual, expected, count * aclDataTypeSize(type)));
}

TEST(each_pair_of_types_and_each_transposition_gives_the_product) {
    static const aclDataType types[][2] = {{ACL_FLOAT16, ACL_FLOAT16}, {ACL_FLOAT16, ACL_FLOAT}, {ACL_INT8, ACL_FLOAT}, {ACL_INT8, ACL_INT32}};
    open_blas();
    for (int i = 0; i < 4; i++) {
        const aclDataType in = types[i][0], out = types[i][1];
        void *a = i & 1 ? ON_DEVICE(in, A_T) : ON_DEVICE(in, A), *b = i & 2 ? ON_DEVICE(in, B_T) : ON_DEVICE(in, B);
        void *alpha = ON_DEVICE(out, TWO), *beta = ON_DEVICE(out, MINUS_ONE), *c = ON_DEVICE(out, C), *y = ON_DEVICE(out, C);
        EXPECT_OK(aclblasGemmEx(i & 1 ? T : N, i & 2 ? T : N, N, 2, 2, 3, alpha, a, -1, in, b, -1, in, beta, c, -1, out, HIGH, stream));
        expect_result(c, out, MATRIX, 4);
        EXPECT_OK(aclblasGemvEx(i & 1 ? T : N, 2, 3, alpha, a, -1, in, ON_DEVICE(in, B), -1, in, beta, y, -1, out, HIGH, stream));
        expect_result(y, out, VECTOR, 2);
    }
}

static void expect_with_handle(aclopHandle *handle, aclDataType in, aclDataType out, const int *expected, size_t count) {
    void *data[] = {ON_DEVICE(in, A), ON_DEVICE(in, B), ON_DEVICE(out, C), ON_DEVICE(out, TWO), ON_DEVICE(out, MINUS_ONE)};
    const aclDataBuffer *inputs[5];
    for (int i = 0; i < 5; i++) inputs[i] = aclCreateDataBuffer(data[i], 24);
    aclDataBuffer *output = aclCreateDataBuffer(data[2], 24);
    EXPECT(aclopExecWithHandle(handle, 4, inputs, 1, &output, stream) != ACL_SUCCESS);
    EXPECT_OK(aclopExecWithHandle(handle, 5, inputs, 1, &output, stream));
    expect_result(data[2], out, expected, count);
    aclopDestroyHandle(handle);
}

#define EXPECT_TYPED(stem, in, out) \
    do { \
        void *a = ON_DEVICE(in, A), *b = ON_DEVICE(in, B), *c = ON_DEVICE(out, C), *y = ON_DEVICE(out, C); \
        void *alpha = ON_DEVICE(out, TWO), *beta = ON_DEVICE(out, MINUS_ONE); \
        aclopHandle *handles[4]; \
        EXPECT_OK(aclblas##stem##gemm(N, N, N, 2, 2, 3, alpha, a, -1, b, -1, beta, c, -1, HIGH, stream)); \
        EXPECT_OK(aclblas##stem##gemv(N, 2, 3, alpha, a, -1, b, -1, beta, y, -1, HIGH, stream)); \
        expect_result(c, out, MATRIX, 4); \
        expect_result(y, out, VECTOR, 2); \
        EXPECT_OK(aclblasCreateHandleFor##stem##gemm(N, N, N, 2, 2, 3, HIGH, &handles[0])); \
        EXPECT_OK(aclblasCreateHandleForGemmEx(N, N, N, 2, 2, 3, in, in, out, HIGH, &handles[1])); \
        EXPECT_OK(aclblasCreateHandleFor##stem##gemv(N, 2, 3, HIGH, &handles[2])); \
        EXPECT_OK(aclblasCreateHandleForGemvEx(N, 2, 3, in, in, out, HIGH, &handles[3])); \
        for (int i = 0; i < 4; i++) expect_with_handle(handles[i], in, out, i < 2 ? MATRIX : VECTOR, i < 2 ? 4 : 2); \
    } while (0)

TEST(the_typed_functions_and_the_handles_give_the_same) {
    open_blas();
    EXPECT_TYPED(H, ACL_FLOAT16, ACL_FLOAT16);
    EXPECT_TYPED(S8, ACL_INT8, ACL_INT32);
}

TEST(sizes_and_types_are_checked) {
    aclopHandle *handle = NULL;
    open_blas();
    EXPECT_ERROR(aclblasCreateHandleForHgemm(N, N, N, 2, 0, 3, HIGH, &handle), INVALID_PARAM);
    EXPECT(aclblasCreateHandleForGemmEx(N, N, N, 2, 2, 3, ACL_DOUBLE, ACL_DOUBLE, ACL_DOUBLE, HIGH, &handle) != ACL_SUCCESS);
}
