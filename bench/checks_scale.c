/* How the cost of checking grows: each job beside one of a tenth its size, which should take a tenth of the time. */
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_mul.h"
#include "bench.h"

/* Both sizes are beyond the depth of a queue. */
enum { SMALL = 5000, LARGE = 10 * SMALL, ROW = 32, BYTES = LARGE * ROW };

static aclrtStream one, two;
static char *device, *other, *pinned;
static long size;

static void fills_on_two_streams(void) {
    for (long row = 0; row < size; row++) MUST(aclrtMemsetAsync(device + row * ROW, ROW, 1, ROW, row % 2 ? one : two));
}

static void uploads_of_rows(void) {
    for (long row = 0; row < size; row++)
        MUST(aclrtMemcpyAsync(device + row * ROW, ROW, pinned + row * ROW, ROW, ACL_MEMCPY_HOST_TO_DEVICE, one));
}

static void rows_up_and_down(void) {
    MUST(aclrtMemcpy2dAsync(device, ROW, pinned, ROW, ROW / 2, size, ACL_MEMCPY_HOST_TO_DEVICE, one));
    MUST(aclrtMemcpy2dAsync(pinned, ROW, device, ROW, ROW / 2, size, ACL_MEMCPY_DEVICE_TO_HOST, one));
}

static void blocks_with_a_task_each(void) {
    static void *blocks[LARGE];
    for (long index = 0; index < size; index++) {
        MUST(aclrtMalloc(&blocks[index], ROW, ACL_MEM_MALLOC_NORMAL_ONLY));
        MUST(aclrtMemsetAsync(blocks[index], ROW, 1, ROW, one));
    }
    MUST(aclrtSynchronizeStream(one));
    for (long index = 0; index < size; index++) MUST(aclrtFree(blocks[index]));
}

static void products_of_a_column(void) {
    int64_t rows = size, stride = ROW / sizeof(float), storage = rows * stride;
    aclTensor *in = aclCreateTensor(&rows, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &storage, 1, device);
    aclTensor *out = aclCreateTensor(&rows, 1, ACL_FLOAT, &stride, 1, ACL_FORMAT_ND, &storage, 1, device);
    for (int repeat = 0; repeat < 4; repeat++) {
        uint64_t workspace;
        aclOpExecutor *executor;
        MUST(aclnnMulGetWorkspaceSize(in, in, out, &workspace, &executor));
        MUST(aclnnMul(other, workspace, executor, one));
    }
    MUST(aclDestroyTensor(in) || aclDestroyTensor(out));
}

static bench_work job;

static void run_job(long rows) {
    size = rows;
    job();
    MUST(aclrtSynchronizeDevice());
}

static void large(void) { run_job(LARGE); }
static void small(void) { run_job(SMALL); }

static void compare(const char *level, const char *name, bench_work work) {
    char title[80];
    snprintf(title, sizeof title, "%s, --check %s", name, level);
    job = work;
    bench_print(title, "a tenth of it", bench_compare(large, small, 1), 20);
}

static void at_level(const char *level) {
    MUST(setenv("NPUSHIM_CHECK", level, 1));
    MUST(aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&one) || aclrtCreateStream(&two));
    MUST(aclrtMalloc((void **)&device, BYTES, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMemset(device, BYTES, 0, BYTES));
    MUST(aclrtMalloc((void **)&other, BYTES, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMallocHost((void **)&pinned, BYTES));
    compare(level, "50,000 fills", fills_on_two_streams);
    compare(level, "50,000 uploads", uploads_of_rows);
    compare(level, "50,000 copied rows", rows_up_and_down);
    compare(level, "50,000 blocks", blocks_with_a_task_each);
    compare(level, "50,000 strided rows", products_of_a_column);
    _exit(0);
}

int main(void) {
    static const char *const levels[] = {"api", "all"};
    for (int index = 0; index < 2; index++) {
        int status;
        if (fork() == 0) at_level(levels[index]);
        MUST(wait(&status) < 0 || status != 0);
    }
    return 0;
}
