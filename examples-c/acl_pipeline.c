/* Sums batches on the device while the next one uploads: two streams, two buffers, and events between them.
 * Link with: -lascendcl */
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"

#define MUST(call) \
    do { \
        if ((call) != ACL_SUCCESS) { \
            fprintf(stderr, "%s", aclGetRecentErrMsg()); \
            exit(1); \
        } \
    } while (0)

enum { BATCHES = 100, COUNT = 1024, BYTES = COUNT * sizeof(int32_t) };

typedef struct {
    void *host, *device;
    aclrtEvent uploaded, summed;
} Buffer;

int main(void) {
    aclrtStream upload, compute;
    Buffer buffers[2];
    void *sums;
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    MUST(aclrtCreateStream(&upload));
    MUST(aclrtCreateStream(&compute));
    MUST(aclrtMalloc(&sums, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemsetAsync(sums, BYTES, 0, BYTES, compute));
    for (Buffer *buffer = buffers; buffer < buffers + 2; buffer++) {
        MUST(aclrtMallocHost(&buffer->host, BYTES));
        MUST(aclrtMalloc(&buffer->device, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
        MUST(aclrtCreateEventExWithFlag(&buffer->uploaded, ACL_EVENT_SYNC));
        MUST(aclrtCreateEventExWithFlag(&buffer->summed, ACL_EVENT_SYNC));
    }

    for (int batch = 1; batch <= BATCHES; batch++) {
        Buffer *buffer = &buffers[batch % 2];
        /* Take out any of the three waits, and the sums come out wrong on every run. */
        MUST(aclrtSynchronizeEvent(buffer->uploaded));
        for (int i = 0; i < COUNT; i++) ((int32_t *)buffer->host)[i] = batch * i;
        MUST(aclrtStreamWaitEvent(upload, buffer->summed));
        MUST(aclrtMemcpyAsync(buffer->device, BYTES, buffer->host, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, upload));
        MUST(aclrtRecordEvent(buffer->uploaded, upload));
        MUST(aclrtStreamWaitEvent(compute, buffer->uploaded));
        MUST(aclrtReduceAsync(sums, buffer->device, BYTES, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_INT32, compute, NULL));
        MUST(aclrtRecordEvent(buffer->summed, compute));
    }

    int32_t result[COUNT];
    int right = 0;
    MUST(aclrtSynchronizeStream(compute));
    MUST(aclrtMemcpy(result, BYTES, sums, BYTES, ACL_MEMCPY_DEVICE_TO_HOST));
    for (int i = 0; i < COUNT; i++) right += result[i] == i * BATCHES * (BATCHES + 1) / 2;
    printf("%d batches through two streams: %d of %d sums are right\n", BATCHES, right, COUNT);

    for (Buffer *buffer = buffers; buffer < buffers + 2; buffer++) {
        MUST(aclrtDestroyEvent(buffer->uploaded));
        MUST(aclrtDestroyEvent(buffer->summed));
        MUST(aclrtFreeHost(buffer->host));
        MUST(aclrtFree(buffer->device));
    }
    MUST(aclrtFree(sums));
    MUST(aclrtDestroyStream(upload));
    MUST(aclrtDestroyStream(compute));
    MUST(aclrtResetDevice(0));
    MUST(aclFinalize());
    return right != COUNT;
}
