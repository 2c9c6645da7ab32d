/* Programs for a sweep, chosen by the first argument. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "npushim.h"

static void *allocate(void) {
    void *block = NULL;
    return aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST) ? NULL : block;
}

/* Counts from 1, in a file. */
static long number_of_this_run(void) {
    FILE *runs = fopen("runs", "a");
    if (!runs || fputc('x', runs) < 0) exit(2);
    const long number = ftell(runs);
    fclose(runs);
    return number;
}

/* Ten rounds. If the fill of round `careless` fails, its block leaks. Round `kept` always leaks its block. */
static int loop(int careless, int kept) {
    for (int round = 1; round <= 10; round++) {
        void *block = allocate();
        if (!block) return 1;
        const aclError code = aclrtMemset(block, 64, 0, 64);
        if (round != kept && !(code && round == careless)) aclrtFree(block);
        if (code) return 1;
    }
    return 0;
}

/* Seven calls through one wrapper, of which only the middle one is not checked. */
static int wrapper(void) {
    for (int i = 0; i < 3; i++) aclrtFree(allocate());
    void *unchecked = allocate();
    if (!unchecked) abort();
    aclrtFree(unchecked);
    for (int i = 0; i < 3; i++) aclrtFree(allocate());
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    const char *scene = argv[1];
    if (!strcmp(scene, "flaky") && number_of_this_run() == 2) abort();
    if (!strcmp(scene, "once") && number_of_this_run() > 1) return 0;
    if (aclInit(NULL) || aclrtSetDevice(0)) return 1;
    if (!strcmp(scene, "loop") && argc == 4) return loop(atoi(argv[2]), atoi(argv[3]));
    if (!strcmp(scene, "wrapper")) return wrapper();
    if (!strcmp(scene, "cache")) return allocate() ? loop(1, 0) : 1;
    if (!strcmp(scene, "code")) exit(aclrtSynchronizeDevice());
    if (!strcmp(scene, "ranks")) {
        const int rank = atoi(getenv("RANK"));
        if (aclrtSynchronizeDevice() && rank == 1) abort();
        return loop(rank == 0, 0);
    }
    if (!strcmp(scene, "held")) {
        aclrtStream stream;
        void *block = allocate();
        if (aclrtCreateStream(&stream) || npushim_stream_hold(stream)) return 1;
        if (aclrtMemsetAsync(block, 64, 0, 64, stream)) return 1;
        if (aclrtSetDevice(0) == ACL_SUCCESS) npushim_stream_release(stream);
        return aclrtSynchronizeStream(stream) || aclrtFree(block);
    }
    if (!strcmp(scene, "machine")) {
        if (strcmp(aclrtGetSocName(), "Ascend910B4") == 0 && aclrtSynchronizeDevice()) abort();
        return 0;
    }
    return loop(0, 0);
}
