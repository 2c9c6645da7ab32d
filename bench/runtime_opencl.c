/* The simulator beside another runtime that runs on the CPU. The arguments are the two builds of runtime_start.c. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"
#include "opencl_device.h"

enum { BYTES = 4096 };

static void *pinned, *device;
static aclrtStream stream;
static cl_command_queue queue;
static cl_mem buffer;
static char **programs;

static void acl_copy(void) {
    MUST(aclrtMemcpyAsync(device, BYTES, pinned, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    MUST(aclrtSynchronizeStream(stream));
}

static void opencl_copy(void) {
    MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, pinned, 0, NULL, NULL));
    MUST(clFinish(queue));
}

static void run(char *program) {
    char *arguments[] = {program, NULL};
    pid_t child;
    int status = -1;
    MUST(posix_spawn(&child, program, NULL, NULL, arguments, environ));
    waitpid(child, &status, 0);
    MUST(status);
}

static void acl_start(void) { run(programs[0]); }
static void opencl_start(void) { run(programs[1]); }

int main(int argc, char **argv) {
    MUST(argc != 3);
    programs = argv + 1;
    cl_context context;
    queue = open_pocl(&context);
    buffer = allocate_on_pocl(context, BYTES);
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    MUST(aclrtCreateStream(&stream));
    MUST(aclrtMalloc(&device, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMallocHost(&pinned, BYTES));
    memset(pinned, 1, BYTES);

    bench_print("4 KiB queued copy + synchronize", "the same on PoCL", bench_compare(acl_copy, opencl_copy, 2000), 0.05);
    bench_print("start, init, one allocation, exit", "the same on PoCL", bench_compare(acl_start, opencl_start, 3), 0.1);
    return 0;
}
