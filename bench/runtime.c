/* The simulator's copies and allocations beside the C library's, and beside themselves at ten times the scale. */
#include <string.h>

#include "acl/acl.h"
#include "bench.h"

enum { LARGE = 64 << 20, SMALL = 64 << 10, FEW_BLOCKS = 20000, FEW_STREAMS = 190, FEW_TASKS = 200 };

static void *host, *other_host, *pinned, *device;
static aclrtStream stream;
static size_t bytes;

static void host_copy(void) {
    memcpy(other_host, host, bytes);
    KEEP(other_host);
}

static void device_copy(void) { MUST(aclrtMemcpy(device, LARGE, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE)); }

static void queue_copy(void) { MUST(aclrtMemcpyAsync(device, LARGE, pinned, bytes, ACL_MEMCPY_HOST_TO_DEVICE, stream)); }

static void queued_copy(void) {
    queue_copy();
    MUST(aclrtSynchronizeStream(stream));
}

static void host_allocation(void) {
    void *block = aligned_alloc(64, SMALL);
    KEEP(block);
    free(block);
}

static void device_allocation(void) {
    void *block;
    MUST(aclrtMalloc(&block, SMALL, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtFree(block));
}

static void *blocks[10 * FEW_BLOCKS];
static aclrtStream streams[10 * FEW_STREAMS];

/* Each of these does the same number of calls at either scale. */
static void allocate_in_sets(int size) {
    for (int set = 0; set < 10 * FEW_BLOCKS / size; set++) {
        for (int i = 0; i < size; i++) MUST(aclrtMalloc(&blocks[i], 1024, ACL_MEM_MALLOC_HUGE_FIRST));
        for (int i = 0; i < size; i++) MUST(aclrtFree(blocks[i]));
    }
}

static void use_streams_in_sets(int size) {
    for (int set = 0; set < 10 * FEW_STREAMS / size; set++) {
        for (int i = 0; i < size; i++) MUST(aclrtCreateStream(&streams[i]));
        for (int i = 0; i < size; i++) MUST(aclrtMemsetAsync((char *)device + 64 * i, 64, i, 64, streams[i]));
        for (int i = 0; i < size; i++) MUST(aclrtDestroyStream(streams[i]));
    }
}

static void queue_in_sets(int size) {
    for (int set = 0; set < 10 * FEW_TASKS / size; set++) {
        for (int i = 0; i < size; i++) queue_copy();
        MUST(aclrtSynchronizeStream(stream));
    }
}

static void few_blocks(void) { allocate_in_sets(FEW_BLOCKS); }
static void many_blocks(void) { allocate_in_sets(10 * FEW_BLOCKS); }
static void few_streams(void) { use_streams_in_sets(FEW_STREAMS); }
static void many_streams(void) { use_streams_in_sets(10 * FEW_STREAMS); }
static void few_tasks(void) { queue_in_sets(FEW_TASKS); }
static void many_tasks(void) { queue_in_sets(10 * FEW_TASKS); }

static bench_result each_of(int count, bench_result result) {
    result.ours_ns /= count;
    result.peer_ns /= count;
    return result;
}

int main(void) {
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    MUST(aclrtCreateStream(&stream));
    MUST(aclrtMalloc(&device, LARGE, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMallocHost(&pinned, SMALL));
    MUST(posix_memalign(&host, 4096, LARGE));
    MUST(posix_memalign(&other_host, 4096, LARGE));
    memset(host, 1, LARGE);
    memset(pinned, 1, SMALL);

    bytes = LARGE;
    bench_print("64 MiB copy", "memcpy", bench_compare(device_copy, host_copy, 4), 1.1);
    bench_print("64 KiB allocate + free", "aligned_alloc + free", bench_compare(device_allocation, host_allocation, 100000), 2.5);
    bytes = SMALL;
    bench_print("64 KiB queued copy + synchronize", "memcpy", bench_compare(queued_copy, host_copy, 10000), 1.5);

    const double flat = 1.5;
    bytes = 64;
    bench_print("one of 200,000 live allocations", "one of 20,000", each_of(10 * FEW_BLOCKS, bench_compare(many_blocks, few_blocks, 1)), flat);
    bench_print("one of 1,900 streams", "one of 190", each_of(10 * FEW_STREAMS, bench_compare(many_streams, few_streams, 4)), flat);
    bench_print("one of 2,000 queued tasks", "one of 200", each_of(10 * FEW_TASKS, bench_compare(many_tasks, few_tasks, 10)), flat);
    return 0;
}
