/* Plays the scenes that its arguments name. A comment at the end of a line lets a test find that line. */
#define _GNU_SOURCE
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_abs.h"
#include "hccl/hccl.h"
#include "npushim.h"

#define MUST(call) ((call) ? (fprintf(stderr, "%s failed\n", #call), exit(2)) : (void)0)

enum { KIB = 1 << 10, MIB = 1 << 20 };

static int rank, ranks;
static aclrtStream stream;

static void *allocate(size_t bytes) {
    void *block;
    MUST(aclrtMallocAlign32(&block, bytes, ACL_MEM_MALLOC_NORMAL_ONLY)); /* allocate */
    return block;
}

static void overrun(void) {
    void *block = allocate(4 * KIB);
    aclrtMemset(block, 8 * KIB, 0, 8 * KIB); /* overrun */
    MUST(aclrtFree(block));
}

static void leak(void) { allocate(4 * KIB); /* leak */ }

static void touch(const char *name) { fclose(fopen(name, "w")); }

static void fill_the_device(void) {
    void *weights[3], *cache, *refused;
    for (int i = 0; i < 3; i++) MUST(aclrtMallocAlign32(&weights[i], 20 * MIB, ACL_MEM_MALLOC_HUGE_FIRST)); /* weights */
    MUST(aclrtMallocAlign32(&cache, 2 * MIB, ACL_MEM_MALLOC_HUGE_FIRST)); /* cache */
    MUST(!aclrtMalloc(&refused, 10 * MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    puts(aclGetRecentErrMsg());
}

static void print_usage(void) {
    uint64_t live, peak;
    MUST(npushim_memory_usage(0, &live, &peak));
    printf("%" PRIu64 "/%" PRIu64 " ", live / KIB, peak / KIB);
}

static void usage(void) {
    void *small = allocate(1000), *large = allocate(64 * KIB);
    print_usage();
    MUST(aclrtFree(large));
    print_usage();
    MUST(npushim_memory_reset_peak(0));
    print_usage();
    MUST(aclrtFree(small));
    print_usage();
    MUST(!npushim_memory_usage(99, NULL, NULL));
}

static HcclComm join(void) {
    HcclComm comm;
    MUST(HcclCommInitClusterInfo(getenv("RANK_TABLE_FILE"), rank, &comm)); /* join */
    return comm;
}

static void leak_objects(void) {
    const aclrtPhysicalMemProp properties = {.allocationType = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                             .memAttr = ACL_HBM_MEM_HUGE,
                                             .location = {.type = ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtStream lost;
    aclrtEvent event;
    aclrtNotify notify;
    aclrtContext context;
    aclrtDrvMemHandle physical;
    aclmdlRI graph;
    void *addresses;
    MUST(aclrtCreateStream(&lost)); /* stream */
    MUST(aclrtCreateEvent(&event));
    MUST(aclrtCreateNotify(&notify, 0));
    MUST(aclrtMallocPhysical(&physical, 2 * MIB, &properties, 0));
    MUST(aclrtReserveMemAddress(&addresses, 4 * MIB, 0, NULL, 0));
    MUST(aclmdlRICaptureBegin(lost, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    MUST(aclmdlRICaptureEnd(lost, &graph));
    join();
    MUST(aclrtCreateContext(&context, 0));
    MUST(aclrtSetDevice(0));
}

static void mismatch(void) {
    HcclComm comm = join();
    void *data = allocate(4 * KIB);
    MUST(aclrtMemset(data, 4 * KIB, 0, 4 * KIB));
    MUST(HcclBarrier(comm, stream));
    if (rank == 1) {
        MUST(HcclBroadcast(data, 8, HCCL_DATA_TYPE_FP32, 0, comm, stream)); /* broadcast */
    } else {
        MUST(HcclAllReduce(data, data, 8, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, stream)); /* reduce */
    }
    aclrtSynchronizeStream(stream);
    MUST(HcclCommDestroy(comm));
    MUST(aclrtFree(data));
}

/* The timeouts keep these from being deadlocks. */
static void wait_for_a_signal(void) {
    aclrtNotify notify;
    MUST(aclrtCreateNotify(&notify, 0));
    MUST(aclrtWaitAndResetNotify(notify, stream, 250)); /* blocked */
    touch("ready");
    aclrtSynchronizeStreamWithTimeout(stream, 250000); /* synchronize */
}

static void wait_for_a_rank(void) {
    HcclComm comm = join();
    MUST(HcclBarrier(comm, stream));
    MUST(aclrtSynchronizeStream(stream));
    if (rank == 1) sleep(250);
    MUST(HcclBarrier(comm, stream)); /* barrier */
    touch("ready");
    aclrtSynchronizeStream(stream);
}

static void on_signal(int number) { _exit(number == SIGTERM ? 9 : 2); }

static void handle_sigterm(void) { signal(SIGTERM, on_signal); }

static void stay_busy(void) {
    touch("ready");
    for (;;) MUST(aclrtFree(allocate(KIB)));
}

static void ranges(void) {
    const int64_t shape[] = {2, 3};
    void *data = allocate(KIB);
    aclTensor *tensor = aclCreateTensor(shape, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, shape, 2, data);
    aclOpExecutor *executor;
    uint64_t size;
    MUST(npushim_range_push("step 1"));
    MUST(aclnnAbsGetWorkspaceSize(tensor, tensor, &size, &executor));
    MUST(aclnnAbs(NULL, size, executor, stream)); /* operator */
    MUST(aclrtSynchronizeStream(stream));
    MUST(npushim_range_pop());
    MUST(!npushim_range_pop());
}

static void configure(void) { MUST(aclInit("acl.json")); }

static void run_smi(void) {
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    MUST(setenv("PID", pid, 1) || system("npu-smi info | grep -c \"| $PID \""));
}

/* The rest are steps of training, with 400 allocations each. The last rank keeps too much. */
static void load_weights(void **weights) {
    for (int layer = 0; layer < 8; layer++) weights[layer] = allocate(6 * MIB);
}

static void forward(void **activations, int count) {
    for (int i = 0; i < count; i++) {
        activations[i] = allocate(128 * KIB);
        MUST(aclrtMemsetAsync(activations[i], 64, 0, 64, stream));
    }
}

static void backward(void **activations, int count) {
    MUST(aclrtSynchronizeStream(stream));
    while (count-- > 0) {
        void *gradient = allocate(4 * MIB);
        MUST(aclrtFree(activations[count]));
        MUST(aclrtFree(gradient));
    }
}

static void train(void) {
    const int steps = atoi(getenv("STEPS"));
    void *weights[8], *activations[200], **history = calloc(steps, sizeof *history);
    load_weights(weights);
    for (int step = 0; step < steps; step++) {
        forward(activations, 200);
        backward(activations, 200);
        history[step] = rank == ranks - 1 ? allocate(MIB) : NULL;
    }
    for (int step = 0; step < steps; step++) MUST(history[step] && aclrtFree(history[step]));
    for (int layer = 0; layer < 8; layer++) MUST(aclrtFree(weights[layer]));
    free(history);
}

static const struct {
    const char *name;
    void (*play)(void);
} SCENES[] = {{"overrun", overrun},          {"leak", leak},
              {"full", fill_the_device},     {"usage", usage},
              {"objects", leak_objects},     {"mismatch", mismatch},
              {"signal", wait_for_a_signal}, {"rank", wait_for_a_rank},
              {"handler", handle_sigterm},   {"busy", stay_busy},
              {"ranges", ranges},            {"smi", run_smi},
              {"train", train},            {"config", configure}};

static int number(const char *variable, int otherwise) { return getenv(variable) ? atoi(getenv(variable)) : otherwise; }

int main(int argc, char **argv) {
    rank = number("RANK", 0);
    ranks = number("WORLD_SIZE", 1);
    MUST(aclrtSetDevice(number("LOCAL_RANK", 0)));
    MUST(aclrtCreateStream(&stream));
    for (int i = 1; i < argc; i++) {
        for (size_t scene = 0; scene < sizeof SCENES / sizeof *SCENES; scene++) {
            if (strcmp(argv[i], SCENES[scene].name) == 0) SCENES[scene].play();
        }
        if (strcmp(argv[i], "print") == 0) printf("printed ");
    }
    MUST(aclrtDestroyStream(stream));
    return aclrtResetDevice(number("LOCAL_RANK", 0));
}
