/* This program has a bug on purpose. One stream uploads a batch and another reads it, and nothing makes the second
 * wait for the first. Every call succeeds, and on a card the data is right most of the time.
 *
 * Link with: -lascendcl
 * Finds: race
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"

#define MUST(call) \
    do { \
        if ((call) != ACL_SUCCESS) exit(1); \
    } while (0)

enum { BYTES = 1 << 16 };

static void upload(void *batch, const void *host, aclrtStream stream) {
    MUST(aclrtMemcpyAsync(batch, BYTES, host, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, stream));
}

static void consume(void *result, const void *batch, aclrtStream stream) {
    MUST(aclrtMemcpyAsync(result, BYTES, batch, BYTES, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
}

int main(void) {
    aclrtStream transfer, compute;
    void *host, *batch, *result;
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    MUST(aclrtCreateStream(&transfer));
    MUST(aclrtCreateStream(&compute));
    MUST(aclrtMallocHost(&host, BYTES));
    MUST(aclrtMalloc(&batch, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMalloc(&result, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    memset(host, 1, BYTES);

    puts("This program lacks a wait between two streams, on purpose. npushim should say so:");
    fflush(stdout);
    upload(batch, host, transfer);
    /* Missing here: aclrtRecordEvent(uploaded, transfer) and aclrtStreamWaitEvent(compute, uploaded). */
    consume(result, batch, compute);
    MUST(aclrtSynchronizeDevice());

    MUST(aclrtFree(result));
    MUST(aclrtFree(batch));
    MUST(aclrtFreeHost(host));
    MUST(aclrtDestroyStream(compute));
    MUST(aclrtDestroyStream(transfer));
    MUST(aclrtResetDevice(0));
    MUST(aclFinalize());
    return 0;
}
