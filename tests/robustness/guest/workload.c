/* A correct program that uses most of the runtime from several threads, to be run under each tool.
 * The argument is the number of rounds. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "acl/acl.h"
#include "npushim.h"

#define MUST(call) \
    do { \
        int code_ = (int)(call); \
        if (code_) { \
            fprintf(stderr, "line %d: %s gave %d\n", __LINE__, #call, code_); \
            _Exit(1); \
        } \
    } while (0)

enum { THREADS = 6, BYTES = 8192, BLOCKS = 2 };

static int rounds;
static aclrtBinHandle binary;
static aclrtStream shared_stream;

static int32_t increment(const npushim_launch *launch, void *unused) {
    (void)unused;
    const size_t part = BYTES / launch->block_count;
    char *start;
    memcpy(&start, launch->args, sizeof start);
    unsigned char *bytes = npushim_view_write(launch, start + launch->block_index * part, part);
    for (size_t i = 0; bytes && i < part; i++) bytes[i]++;
    return 0;
}

static void count_call(void *calls) { ++*(int *)calls; }

static void round_trip(aclrtFuncHandle kernel, aclrtStream first, aclrtStream second, int value, int lingers) {
    void *device, *pinned;
    aclrtEvent uploaded;
    int calls = 0;
    MUST(aclrtMalloc(&device, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMallocHost(&pinned, BYTES));
    MUST(aclrtCreateEventExWithFlag(&uploaded, ACL_EVENT_SYNC));
    memset(pinned, value, BYTES);
    MUST(aclrtMemcpyAsync(device, BYTES, pinned, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, first));
    MUST(aclrtRecordEvent(uploaded, first));
    MUST(aclrtStreamWaitEvent(second, uploaded));
    MUST(aclrtLaunchKernelWithHostArgs(kernel, BLOCKS, second, NULL, &device, sizeof device, NULL, 0));
    MUST(aclrtMemcpyAsync(pinned, BYTES, device, BYTES, ACL_MEMCPY_DEVICE_TO_HOST, second));
    MUST(aclrtLaunchHostFunc(second, count_call, &calls));
    /* Long enough for the background to do the work. */
    if (lingers) nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    MUST(aclrtSynchronizeStream(second));
    MUST(calls != 1);
    for (int i = 0; i < BYTES; i++) MUST(((unsigned char *)pinned)[i] != (unsigned char)(value + 1));
    MUST(aclrtDestroyEvent(uploaded));
    MUST(aclrtFreeHost(pinned));
    MUST(aclrtFree(device));
}

static void *work(void *index) {
    aclrtStream own;
    aclrtFuncHandle kernel;
    MUST(aclrtSetDevice(0));
    MUST(aclrtBinaryGetFunction(binary, "increment", &kernel));
    MUST(aclrtCreateStream(&own));
    for (int round = 0; round < rounds; round++) {
        const int value = round + 40 * (int)(intptr_t)index;
        round_trip(kernel, round % 2 ? own : shared_stream, round % 2 ? shared_stream : own, value, round == 1);
    }
    MUST(aclrtFree(NULL) != ACL_ERROR_INVALID_PARAM || !aclGetRecentErrMsg());
    MUST(aclrtDestroyStream(own));
    MUST(aclrtResetDevice(0));
    return NULL;
}

int main(int argc, char **argv) {
    MUST(argc != 2);
    rounds = atoi(argv[1]);
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    MUST(npushim_register_kernel("increment", increment, NULL));
    MUST(aclrtBinaryLoadFromData("\177ELF", 4, NULL, &binary));
    MUST(aclrtCreateStream(&shared_stream));

    /* It stays allocated and exported at exit, where a leak checker must neither read it nor find our thread. */
    void *huge;
    char key[65];
    MUST(aclrtMalloc(&huge, (size_t)48 << 30, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemset(huge, BYTES, 1, BYTES));
    MUST(aclrtIpcMemGetExportKey(huge, BYTES, key, sizeof key, 0));

    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++) MUST(pthread_create(&threads[i], NULL, work, (void *)i));
    for (int i = 0; i < THREADS; i++) MUST(pthread_join(threads[i], NULL));
    return 0;
}
