/* What checking costs. A process has one level, so each level runs in a child that works when it is asked to. */
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"
#include "bench.h"

enum { STAGES = 3, SLOTS = 4, COPY_BYTES = 64 << 10, BATCHES_PER_REQUEST = 2000, TASKS_PER_BATCH = 9 };

/* A batch goes from pinned memory to the device, across it, and back, each copy on a stream of its own. */
static aclrtStream streams[STAGES];
static struct {
    void *buffers[STAGES + 1];
    aclrtEvent done[STAGES];
} slots[SLOTS];

static void set_up(const char *level) {
    MUST(setenv("NPUSHIM_CHECK", level, 1));
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    for (int stage = 0; stage < STAGES; stage++) MUST(aclrtCreateStream(&streams[stage]));
    for (int slot = 0; slot < SLOTS; slot++) {
        for (int index = 0; index <= STAGES; index++) {
            void **buffer = &slots[slot].buffers[index];
            MUST(index % STAGES ? aclrtMalloc(buffer, COPY_BYTES, ACL_MEM_MALLOC_HUGE_FIRST) : aclrtMallocHost(buffer, COPY_BYTES));
            MUST(aclrtMemset(*buffer, COPY_BYTES, 1, COPY_BYTES));
        }
        for (int stage = 0; stage < STAGES; stage++) MUST(aclrtCreateEventExWithFlag(&slots[slot].done[stage], ACL_EVENT_SYNC));
    }
}

/* A slot is reused once its last batch is back. Either the host waits for that, or the first stream does. */
static void run_batches(long count, size_t bytes, int host_waits) {
    for (long batch = 0; batch < count; batch++) {
        void **buffers = slots[batch % SLOTS].buffers;
        aclrtEvent *done = slots[batch % SLOTS].done;
        MUST(host_waits ? aclrtSynchronizeEvent(done[STAGES - 1]) : aclrtStreamWaitEvent(streams[0], done[STAGES - 1]));
        for (int stage = 0; stage < STAGES; stage++) {
            if (stage > 0) MUST(aclrtStreamWaitEvent(streams[stage], done[stage - 1]));
            MUST(aclrtMemcpyAsync(buffers[stage + 1], bytes, buffers[stage], bytes, ACL_MEMCPY_DEFAULT, streams[stage]));
            MUST(aclrtRecordEvent(done[stage], streams[stage]));
        }
    }
}

static int start_child(const char *level, const char *records) {
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    if (fork() == 0) {
        close(ends[0]);
        /* As `npushim run --report page.html` does. */
        MUST(setenv("NPUSHIM_RUN_RECORD", records, 1));
        set_up(level);
        for (char request; read(ends[1], &request, 1) == 1;) {
            run_batches(BATCHES_PER_REQUEST, COPY_BYTES, 1);
            MUST(aclrtSynchronizeDevice());
            MUST(write(ends[1], &request, 1) != 1);
        }
        _exit(0);
    }
    close(ends[1]);
    return ends[0];
}

static int off, api, all, recorded;

static void ask(int child) {
    char byte = 0;
    MUST(write(child, &byte, 1) != 1 || read(child, &byte, 1) != 1);
}

static void with_off(void) { ask(off); }
static void with_api(void) { ask(api); }
static void with_all(void) { ask(all); }
static void with_recording(void) { ask(recorded); }

static void compare(const char *work, bench_work level, const char *name, bench_work peer, double target) {
    bench_result result = bench_compare(level, peer, 1);
    result.ours_ns /= BATCHES_PER_REQUEST * STAGES;
    result.peer_ns /= BATCHES_PER_REQUEST * STAGES;
    bench_print(work, name, result, target);
}

/* The host never waits, so it never sees any of the work complete. */
static long peak_kib_after(long tasks) {
    struct rusage usage;
    run_batches(tasks / TASKS_PER_BATCH, 64, 0);
    for (long count = tasks / 10; count > 0; count--) {
        void *block;
        MUST(aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtFree(block));
    }
    MUST(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss;
}

int main(void) {
    off = start_child("off", ""), api = start_child("api", ""), all = start_child("all", "");
    recorded = start_child("api", "1");
    compare("64 KiB pipelined copy, --check api", with_api, "--check off", with_off, 1.1);
    compare("64 KiB pipelined copy, --check all", with_all, "--check off", with_off, 3);
    compare("64 KiB pipelined copy, recorded", with_recording, "--check api", with_api, 1.2);
    close(off), close(api), close(all), close(recorded);
    while (wait(NULL) > 0) continue;

    MUST(setenv("NPUSHIM_RUN_RECORD", "1", 1));
    set_up("all");
    const long early = peak_kib_after(1000000), late = peak_kib_after(9000000);
    printf("peak memory under --check all, recorded: %ld KiB after 1 million tasks, %ld KiB after 10 million%s\n", early, late,
           late > early * 1.1 ? "  MISSED" : "");
    fflush(stdout);
    _exit(0);
}
