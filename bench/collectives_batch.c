/* How the time of sends and receives grows with their number, as a ratio for ten times as many. */
#include "acl/acl.h"
#include "bench.h"
#include "hccl/hccl.h"

enum { MOST = 20000 };

static HcclComm comm;
static aclrtStream stream;
static HcclSendRecvItem items[2 * MOST];
static uint32_t pairs;

/* The second batch is queued while the first is pending. */
static void two_batches(void) {
    for (int batch = 0; batch < 2; batch++) MUST(HcclBatchSendRecv(items, 2 * pairs, comm, stream));
    MUST(aclrtSynchronizeStream(stream));
}

static void one_group(void) {
    MUST(HcclGroupStart());
    for (uint32_t i = 0; i < 2 * pairs; i++)
        MUST((i % 2 ? HcclRecv : HcclSend)(items[i].buf, 1, HCCL_DATA_TYPE_INT32, 0, comm, stream));
    MUST(HcclGroupEnd());
    MUST(aclrtSynchronizeStream(stream));
}

static double median_ms(void (*body)(void), uint32_t count) {
    double times[5];
    pairs = count;
    for (int round = 0; round < 5; round++) times[round] = bench_time_ns(body, 1) / 1e6;
    return bench_median(times, 5);
}

static void compare(const char *name, void (*body)(void)) {
    const double few = median_ms(body, MOST / 10), many = median_ms(body, MOST);
    printf("%s of %d sends and receives: %.1f ms, %.1f times that of a tenth as many\n", name, MOST, many, many / few);
}

int main(void) {
    int32_t device = 0;
    char *buffer;
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(device));
    MUST(HcclCommInitAll(1, &device, &comm));
    MUST(aclrtCreateStream(&stream));
    MUST(aclrtMalloc((void **)&buffer, 16 * MOST, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemset(buffer, 16 * MOST, 0, 16 * MOST));
    for (size_t i = 0; i < 2 * MOST; i++)
        items[i] = (HcclSendRecvItem){i % 2 ? HCCL_RECV : HCCL_SEND, buffer + 8 * i, 1, HCCL_DATA_TYPE_INT32, 0};
    compare("Two batches", two_batches);
    compare("A group", one_group);
    MUST(aclrtFree(buffer));
    MUST(aclrtDestroyStream(stream));
    return HcclCommDestroy(comm);
}
