/* What a tiny operator costs. With a check level as its argument: how the cost of an operator on a strided view grows
 * with the view. */
#include "acl/acl.h"
#include "aclnnop/aclnn_mul.h"
#include "bench.h"

/* At both sizes the data is beyond the caches, threads are used, and temporaries are new pages. */
enum { FEW = 5000000, MANY = 10 * FEW, STRIDE = 4 };

static void *data;
static aclrtStream stream;
static aclTensor *x, *y, *z;
static uint64_t workspace_size;
static aclOpExecutor *executor;

static void tiny_operator(void) {
    MUST(aclnnMulGetWorkspaceSize(x, y, z, &workspace_size, &executor));
    MUST(aclnnMul(NULL, workspace_size, executor, stream) || aclrtSynchronizeStream(stream));
}

static void small_copy(void) {
    MUST(aclrtMemcpyAsync((char *)data + 4096, 4096, data, 4096, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    MUST(aclrtSynchronizeStream(stream));
}

static aclTensor *column(int64_t rows, int64_t stride, int64_t offset) {
    const int64_t storage = rows * stride;
    return aclCreateTensor(&rows, 1, ACL_FLOAT, &stride, offset, ACL_FORMAT_ND, &storage, 1, data);
}

static void square_a_column(int64_t rows) {
    aclTensor *in = column(rows, STRIDE, 0), *out = column(rows, STRIDE, 1);
    for (int i = 0; i < 2; i++) {
        MUST(aclnnMulGetWorkspaceSize(in, in, out, &workspace_size, &executor));
        MUST(aclnnMul(NULL, workspace_size, executor, stream));
    }
    MUST(aclrtSynchronizeStream(stream));
    MUST(aclDestroyTensor(in) || aclDestroyTensor(out));
}

static void many_rows(void) { square_a_column(MANY); }
static void few_rows(void) { square_a_column(FEW); }

int main(int argc, char **argv) {
    const size_t bytes = MANY * STRIDE * sizeof(float);
    MUST(aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&stream));
    MUST(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMemset(data, bytes, 0, bytes));
    x = column(16, 1, 0), y = column(16, 1, 16), z = column(16, 1, 32);
    if (argc > 1) {
        char work[64];
        snprintf(work, sizeof work, "50 million strided rows, check %s", argv[1]);
        bench_print(work, "5 million rows", bench_compare(many_rows, few_rows, 1), 11);
    } else {
        bench_print("a product of 16 numbers, both phases", "4 KiB queued copy", bench_compare(tiny_operator, small_copy, 20000), 3);
    }
    MUST(aclDestroyTensor(x) || aclDestroyTensor(y) || aclDestroyTensor(z));
    MUST(aclrtFree(data) || aclrtDestroyStream(stream) || aclrtResetDevice(0) || aclFinalize());
    return 0;
}
