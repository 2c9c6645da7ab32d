/* Usage: hostile SEED CALLS. Passes if nothing crashes or hangs, and enough calls got past the argument checks.
 * Pointers are null, stale or foreign, but never shorter than a call may assume: no runtime survives that. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acl/acl.h"
#include "acl/acl_rt_memory_soma.h"
#include "npushim.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) ((array)[draw(COUNT(array))])

enum { THREADS = 3, DEVICES = 2, KINDS = 32, SLOTS = 4, MIB = 1 << 20, ROOM = 512 * MIB };

static _Thread_local uint64_t state;
static _Thread_local char *scratch, *blank, *text_buffer;
static char *plain_memory;
/* The handles that calls gave out, by type. All threads share them, so they go stale at any time. */
static void **pools[KINDS];
static const char *_Atomic kinds[KINDS];
static atomic_long calls_done;
static atomic_int running = THREADS;
static long calls_each;

static unsigned draw(unsigned bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(state >> 33) % bound;
}

static void *room(void) { return mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); }

static uint64_t number(void) {
    static const uint64_t usual[] = {0, 0, 0, 0, 0, 1, 1, 1, 2, 4, 8, 4096, 2 * MIB};
    static const uint64_t odd[] = {3, 5, 6, 9, 10, 13, 17, 32, 96, 101, 1ull << 48, 1ull << 63, SIZE_MAX - 31, SIZE_MAX - 1, SIZE_MAX};
    return draw(5) ? PICK(usual) : PICK(odd);
}

static void **pool(const char *kind) {
    for (int i = 0;; i++) {
        const char *found = NULL;
        if (atomic_compare_exchange_strong(&kinds[i], &found, kind) || strcmp(found, kind) == 0) return pools[i];
    }
}

static void *slot(const char *kind) { return draw(20) ? pool(kind) + draw(SLOTS) : NULL; }

static int keep(const char *kind, void *made) { return !(pool(kind)[draw(SLOTS)] = made); }

static void *handle(const char *kind) {
    const int is_address = strcmp(kind, "void") == 0;
    switch (draw(16)) {
    case 0: return NULL;
    case 1: return plain_memory;
    case 2: return is_address ? NULL : pools[draw(KINDS)][draw(SLOTS)];
    default: return pool(kind)[draw(SLOTS)];
    }
}

static void *filled(void) {
    for (int i = 0; i < 40; i++) ((uint32_t *)scratch)[i] = draw(3) ? 0 : draw(6);
    return scratch;
}

static void *numbers(void) { return draw(20) ? filled() : NULL; }

static void *zeros(void) { return draw(2) ? memset(blank, 0, 256) : NULL; }

/* Now and then it still holds the key that an export wrote. */
static char *text(void) {
    static const char *const texts[] = {"", "kernel", "kernel", "runtime", "/dev/zero", "/", "\377\376%s%n\n", "npushim-0"};
    return draw(10) == 0 ? NULL : draw(3) == 0 ? text_buffer : strcpy(text_buffer, PICK(texts));
}

static long do_nothing(void) { return 0; }

static void (*callback(void))(void) { return draw(4) ? (void (*)(void))do_nothing : NULL; }

#define CALL(name, call) \
    static int call_##name(void) { return call; }
#include "calls.h"
#undef CALL

static struct {
    int (*call)(void);
    atomic_int succeeded;
} functions[] = {
#define CALL(name, call) {call_##name, 0},
#include "calls.h"
};

/* Gives the next calls something real to work on. */
static void prepare(void) {
    const int device = (int)draw(DEVICES);
    if (aclrtSetDevice(device) || aclrtSynchronizeStreamWithTimeout(NULL, 1)) {
        aclrtDeviceTaskAbort(device, 0);
        aclrtResetDeviceForce(device);
        aclrtSetDevice(device);
    }
    aclrtPhysicalMemProp prop = {.memAttr = ACL_MEM_HUGE, .location = {device, ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtCreateStream(slot("aclrtStream"));
    aclrtMalloc(slot("void"), 2 * MIB, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMallocPhysical(slot("aclrtDrvMemHandle"), 2 * MIB, &prop, 0);
    aclrtBinaryLoadFromData("\177ELF kernel", 11, NULL, slot("aclrtBinHandle"));
    aclrtBinaryGetFunction(handle("aclrtBinHandle"), "kernel", slot("aclrtFuncHandle"));
}

static void *work(void *seed) {
    state = (uintptr_t)seed;
    scratch = room(), blank = room(), text_buffer = room();
    for (long i = 0; i < calls_each; i++, calls_done++) {
        if (i % 200 == 0) prepare();
        const unsigned chosen = draw(COUNT(functions));
        if (functions[chosen].call() == 0) functions[chosen].succeeded = 1;
    }
    running--;
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    calls_each = atol(argv[2]);
    plain_memory = room();
    for (int i = 0; i < KINDS; i++) pools[i] = room();
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void *)(atol(argv[1]) * THREADS + i));

    /* Random waits block for ever, as they would on a card. An abort must always end them. */
    for (long seen = -1; running; seen = calls_done, usleep(3000)) {
        for (int device = 0; seen == calls_done && device < 64; device++) aclrtDeviceTaskAbort(device, 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);

    size_t succeeded = 0;
    for (size_t i = 0; i < COUNT(functions); i++) succeeded += functions[i].succeeded;
    printf("%zu of %zu functions succeeded at least once\n", succeeded, COUNT(functions));
    return COUNT(functions) < 395 || succeeded < 170;
}
