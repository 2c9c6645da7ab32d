/* Seeded random programs, each with one seeded mistake or none, get one verdict under every schedule, with and without
 * pauses. The program is correct by construction: each use of a buffer waits for the one before. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene.h"

enum { STREAMS = 3, BUFFERS = 4, STEPS = 30, SEEDS = 2, PAGE = 2 << 20, PAUSE_MICROSECONDS = 70000 };

static uint64_t state;
static int pauses;
static aclrtStream streams[STREAMS], idle;
static struct {
    char *device, *host;
    aclrtEvent last;
} buffers[BUFFERS];

static unsigned below(unsigned limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(state >> 33) % limit;
}

/* Nothing here tells the host of any work. */
static void dawdle(void) {
    if (pauses) usleep(PAUSE_MICROSECONDS);
    if (below(2)) EXPECT_OK(aclrtSynchronizeStream(idle));
}

static char *pinned_buffer(void) {
    void *buffer;
    EXPECT_OK(aclrtMallocHost(&buffer, BYTES));
    return memset(buffer, 0, BYTES);
}

static char *zeros(void) {
    char *buffer = device_buffer(BYTES);
    EXPECT_OK(aclrtMemset(buffer, BYTES, 0, BYTES));
    return buffer;
}

static void correct_step(void) {
    aclrtStream stream = streams[below(STREAMS)];
    const unsigned index = below(BUFFERS), bytes = 16 + below(HALF - 16), action = below(6);
    char *device = buffers[index].device, *host = buffers[index].host;
    EXPECT_OK(aclrtStreamWaitEvent(stream, buffers[index].last));
    if (action == 0) EXPECT_OK(fill(device, bytes, stream));
    if (action == 1) EXPECT_OK(copy(device, host, bytes, stream));
    if (action == 2) EXPECT_OK(copy(host, device, bytes, stream));
    if (action == 3) EXPECT_OK(copy_by_kernel(device + HALF, device, bytes, stream));
    EXPECT_OK(aclrtRecordEvent(buffers[index].last, stream));
    if (action >= 4) EXPECT_OK(aclrtSynchronizeEvent(buffers[index].last));
    if (action == 4) host[below(BYTES)]++;
    if (action == 5) {
        EXPECT_OK(aclrtFree(device));
        buffers[index].device = zeros();
    }
}

static void none(aclrtStream stream) {
    (void)stream;
    dawdle();
}

static void missing_wait(aclrtStream stream) {
    char *device = zeros();
    EXPECT_OK(fill(device, BYTES, stream));
    dawdle();
    EXPECT_OK(copy(pinned_buffer(), device, BYTES, streams[stream == streams[0]]));
}

static void store_to_source(aclrtStream stream) {
    char *host = pinned_buffer();
    EXPECT_OK(copy(zeros(), host, BYTES, stream));
    dawdle();
    host[below(BYTES)] = 1;
}

static void store_to_destination(aclrtStream stream) {
    char *host = pinned_buffer();
    EXPECT_OK(copy(host, zeros(), BYTES, stream));
    dawdle();
    host[below(BYTES)] = 1;
}

static void early_free(aclrtStream stream) {
    char *device = zeros();
    EXPECT_OK(copy(pinned_buffer(), device, BYTES, stream));
    dawdle();
    EXPECT_OK(aclrtFree(device));
}

static void early_remap(aclrtStream stream) {
    aclrtPhysicalMemProp properties = {.memAttr = ACL_HBM_MEM_HUGE, .location = {.type = ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtDrvMemHandle pages[2];
    void *address;
    EXPECT_OK(aclrtReserveMemAddress(&address, PAGE, 0, NULL, 0));
    for (int page = 0; page < 2; page++) EXPECT_OK(aclrtMallocPhysical(&pages[page], PAGE, &properties, 0));
    EXPECT_OK(aclrtMapMem(address, PAGE, 0, pages[0], 0));
    EXPECT_OK(fill(address, BYTES, stream));
    dawdle();
    EXPECT_OK(aclrtUnmapMem(address));
    EXPECT_OK(aclrtMapMem(address, PAGE, 0, pages[1], 0));
}

/* Half of the programs exit with their work pending. */
static void run_program(void (*mistake)(aclrtStream), unsigned seed) {
    state = seed;
    EXPECT_OK(aclInit(NULL));
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtCreateStream(&idle));
    for (int index = 0; index < STREAMS; index++) EXPECT_OK(aclrtCreateStream(&streams[index]));
    for (int index = 0; index < BUFFERS; index++) {
        buffers[index].device = zeros();
        buffers[index].host = pinned_buffer();
        buffers[index].last = recorded(idle);
    }
    for (int step = 0; step < STEPS; step++) correct_step();
    mistake(streams[below(STREAMS)]);
    if (seed % 2) aclrtSynchronizeDevice();
    exit(0);
}

/* The report has errors of `kind` and of no other, or with NULL none. */
static int has_only(FILE *report, const char *kind) {
    char *line = NULL;
    size_t size = 0;
    int expected = 0, others = 0;
    while (getline(&line, &size, report) > 0) {
        if (!strstr(line, "\"severity\":\"error\"")) continue;
        if (kind && strncmp(line + strlen("{\"kind\":\""), kind, strlen(kind)) == 0) expected++;
        else others++;
    }
    free(line);
    return others == 0 && (expected > 0) == (kind != NULL);
}

static void expect_verdict(void (*mistake)(aclrtStream), const char *level, const char *kind, unsigned first_seed) {
    static const char *const schedules[] = {"lazy", "eager", "random:5"};
    const char *rounds = getenv("FUZZ_ROUNDS");
    for (unsigned seed = first_seed; seed < first_seed + (rounds ? (unsigned)atoi(rounds) : SEEDS); seed++) {
        for (int variant = 0; variant < 6; variant++) {
            FILE *report = tmpfile();
            char path[32];
            int status;
            snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(report));
            if (fork() == 0) {
                unsetenv("TEST_MAKES_FINDINGS");
                setenv("NPUSHIM_CHECK", level, 1);
                setenv("NPUSHIM_SCHEDULE", schedules[variant / 2], 1);
                setenv("NPUSHIM_REPORT", path, 1);
                pauses = variant % 2;
                run_program(mistake, seed);
            }
            wait(&status);
            if (status != (kind ? 66 << 8 : 0) || !has_only(report, kind))
                FAIL("seed %u, %s, pauses %d: wait status %#x", seed, schedules[variant / 2], variant % 2, status);
            fclose(report);
        }
    }
}

TEST(a_correct_program_passes) {
    expect_verdict(none, "all", NULL, 0);
    expect_verdict(none, "api", NULL, 10);
}

TEST(a_missing_wait_is_a_race) { expect_verdict(missing_wait, "all", "race", 20); }
TEST(a_store_to_a_pending_source_is_a_race) { expect_verdict(store_to_source, "all", "race", 30); }
TEST(a_store_to_a_pending_destination_is_a_race) { expect_verdict(store_to_destination, "all", "race", 40); }

TEST(an_early_free_is_found_at_both_levels) {
    expect_verdict(early_free, "all", "use-after-free", 50);
    expect_verdict(early_free, "api", "use-after-free", 60);
}

TEST(an_early_unmap_is_found_at_both_levels) {
    expect_verdict(early_remap, "all", "use-after-free", 70);
    expect_verdict(early_remap, "api", "use-after-free", 80);
}
