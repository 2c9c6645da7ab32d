/* Makes findings, and then ends as its argument says. endings.sh checks the status and the output. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"
#include "npushim.h"

enum { BYTES = 1024 };

static void *device;
static aclrtStream one, two;

static void overrun(void) { aclrtMemset(device, 8 * BYTES, 0, 8 * BYTES); }
static void handler(void) { printf(" handler"); }
__attribute__((destructor)) static void destructor(void) { printf(" destructor"); }

static void fill(aclrtStream stream) { aclrtMemsetAsync(device, BYTES, 1, BYTES, stream); }
static void allocate(size_t bytes) { aclrtMalloc(&(void *){NULL}, bytes, ACL_MEM_MALLOC_HUGE_FIRST); }
static void known_cache(void) { allocate(64); }
static void new_leak(void) { allocate(128); }

static void race(void) {
    fill(one);
    fill(two);
    aclrtSynchronizeDevice();
}

static void known_race(void) { race(); }
static void new_race(void) { race(); }

static void through_wrappers(void) {
    for (int step = 0; step < 600; step++) {
        fill(one);
        aclrtSynchronizeStream(one);
    }
    known_race();
    new_race();
    known_cache();
    new_leak();
    aclrtDestroyStream(one);
    aclrtDestroyStream(two);
}

static void without_descriptors(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
    while (open("/dev/null", O_RDONLY) >= 0) continue;
    overrun();
    _exit(0);
}

static void after_closing_all(void) {
    for (int number = 3; number < 1024; number++) close(number);
    const int own = open("own", O_RDWR | O_CREAT, 0600);
    for (int number = own + 1; number < 300; number++) dup2(own, number);
    overrun();
    _exit(0);
}

static void give_up(void) {
    void *block;
    aclrtMalloc(&block, BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
    npushim_stream_hold(one);
    aclrtMemsetAsync(block, BYTES, 0, BYTES, one);
    aclrtSynchronizeStreamWithTimeout(one, 1);
    aclrtFree(block);
    aclrtDestroyStreamForce(one);
}

static int32_t write_a_byte(const npushim_launch *launch, void *unused) {
    (void)unused;
    npushim_view_write(launch, *(void *const *)launch->args, 1);
    return 0;
}

static void free_under_a_kernel(void) {
    aclrtBinHandle binary;
    aclrtFuncHandle function;
    void *block;
    npushim_register_kernel("write", write_a_byte, NULL);
    aclrtBinaryLoadFromData("\177ELF", 4, NULL, &binary);
    aclrtBinaryGetFunction(binary, "write", &function);
    aclrtMalloc(&block, BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtLaunchKernelWithHostArgs(function, 1, one, NULL, &block, sizeof block, NULL, 0);
    aclrtFree(block);
}

static void poll_the_device(void) {
    char *block, flag = 0;
    aclrtMalloc((void **)&block, BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(device, BYTES, 0, BYTES);
    aclrtMemsetAsync(block, BYTES, 1, BYTES, one);
    fill(one);
    while (!flag) aclrtMemcpy(&flag, 1, device, 1, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(block);
}

static void end_the_main_thread(void) {
    fill(one);
    aclrtSynchronizeStream(one);
    pthread_exit(NULL);
}

static void leave(int number) {
    signal(number, SIG_DFL);
    alarm(20);
    exit(0);
}

static void until_a_signal(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = leave, .sa_flags = SA_NODEFER}, NULL);
    ualarm(5000, 0);
    for (;;) {
        fill(one);
        aclrtSynchronizeStream(one);
    }
}

static int status_of_child(void) {
    int status;
    if (fork() == 0) exit(0);
    wait(&status);
    return WEXITSTATUS(status);
}

int main(int argc, char **argv) {
    /* Else the exit handler's printf allocates, which it may not do after a signal. */
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    uint64_t count;
    if (aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&one) || aclrtCreateStream(&two)) return 2;
    if (aclrtMalloc(&device, BYTES, ACL_MEM_MALLOC_HUGE_FIRST)) return 2;
    atexit(handler);
    for (char **step = argv + 1; step < argv + argc; step++) {
        if (strcmp(*step, "overrun") == 0) overrun();
        else if (strcmp(*step, "leak") == 0) new_leak();
        else if (strcmp(*step, "count") == 0) npushim_finding_count("out-of-bounds", &count);
        else if (strcmp(*step, "count-races") == 0) npushim_finding_count("race", &count);
        else if (strcmp(*step, "fork") == 0) fprintf(stderr, "the child's status is %d\n", status_of_child());
        else if (strcmp(*step, "wrappers") == 0) through_wrappers();
        else if (strcmp(*step, "no-descriptors") == 0) without_descriptors();
        else if (strcmp(*step, "close-all") == 0) after_closing_all();
        else if (strcmp(*step, "give-up") == 0) give_up();
        else if (strcmp(*step, "free-under-kernel") == 0) free_under_a_kernel();
        else if (strcmp(*step, "poll") == 0) poll_the_device();
        else if (strcmp(*step, "thread-exit") == 0) end_the_main_thread();
        else if (strcmp(*step, "signal") == 0) until_a_signal();
        else return atoi(*step);
    }
    printf("main");
    return aclrtFree(device);
}
