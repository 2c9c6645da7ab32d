/* How time and memory grow with the number of ranks. Start it with `npushim run -n N`. */
#include <string.h>

#include "acl/acl.h"
#include "bench.h"
#include "hccl/hccl.h"

enum { LARGEST = 16 << 20 };

static HcclComm comm;
static aclrtStream stream;
static void *buffer;
static size_t bytes;

static void all_reduce(void) {
    MUST(HcclAllReduce(buffer, buffer, bytes / sizeof(float), HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, stream));
    MUST(aclrtSynchronizeStream(stream));
}

static double median_ms(size_t size, long repeats) {
    double times[7];
    bytes = size;
    for (int round = 0; round < 7; round++) times[round] = bench_time_ns(all_reduce, repeats) / 1e6;
    return bench_median(times, 7);
}

static float kib_in(const char *path, const char *format) {
    FILE *file = fopen(path, "r");
    char line[256];
    float kib = 0;
    MUST(!file);
    while (fgets(line, sizeof line, file) && sscanf(line, format, &kib) != 1) continue;
    fclose(file);
    return kib;
}

/* This process's share of all memory, with its page tables, averaged over the ranks and without `buffer`. */
static double overhead_mib(int ranks) {
    bytes = sizeof(float);
    all_reduce();
    float kib = kib_in("/proc/self/smaps_rollup", "Pss: %f") + kib_in("/proc/self/status", "VmPTE: %f");
    MUST(aclrtMemcpy(buffer, bytes, &kib, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    all_reduce();
    MUST(aclrtMemcpy(&kib, bytes, buffer, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    return (kib / ranks - LARGEST / 1024) / 1024;
}

int main(void) {
    MUST(!getenv("RANK_TABLE_FILE"));
    const int rank = atoi(getenv("RANK")), ranks = atoi(getenv("WORLD_SIZE"));
    const double start = bench_now_ns();
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(atoi(getenv("LOCAL_RANK"))));
    MUST(HcclCommInitClusterInfo(getenv("RANK_TABLE_FILE"), rank, &comm));
    MUST(aclrtCreateStream(&stream));
    const double start_ms = (bench_now_ns() - start) / 1e6;
    MUST(aclrtMalloc(&buffer, LARGEST, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemset(buffer, LARGEST, 0, LARGEST));

    const double small_ms = median_ms(1 << 10, 100), medium_ms = median_ms(1 << 20, 5);
    const double medium_mib = overhead_mib(ranks), large_ms = median_ms(LARGEST, 1), large_mib = overhead_mib(ranks);
    if (rank == 0)
        printf("%2d ranks: start %4.0f ms; AllReduce of 1 KiB %.3f ms, 1 MiB %5.2f ms, 16 MiB %5.1f ms; "
               "memory of a rank beyond its buffer after 1 MiB %.2f MiB, after 16 MiB %.2f MiB\n",
               ranks, start_ms, small_ms, medium_ms, large_ms, medium_mib, large_mib);
    return HcclCommDestroy(comm);
}
