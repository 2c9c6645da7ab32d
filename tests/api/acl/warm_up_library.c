/* Needs each kind of our threads while dlopen holds the loader's lock. */
#include <stddef.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_mul.h"

int steps_done;
static aclrtContext context;

/* A refusal keeps its text for the thread, and this one is a finding, whose stack is looked up. */
static void overrun(void *device) {
    aclrtSetCurrentContext(context);
    steps_done += aclrtMemset(device, (size_t)1 << 30, 0, (size_t)1 << 30) != ACL_SUCCESS;
}

__attribute__((constructor)) static void warm_up(void) {
    int64_t count = 1 << 19;
    const size_t size = count * sizeof(float);
    void *device, *flag;
    uint64_t workspace;
    aclOpExecutor *executor;
    if (aclrtSetDevice(0) || aclrtGetCurrentContext(&context) || aclrtMallocHost(&flag, 1)) return;
    if (aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMemset(device, size, 0, size)) return;

    aclTensor *x = aclCreateTensor(&count, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &count, 1, device);
    steps_done += !aclnnMulGetWorkspaceSize(x, x, x, &workspace, &executor) && !aclnnMul(NULL, 0, executor, NULL);
    if (aclrtLaunchHostFunc(NULL, overrun, device) || aclrtSynchronizeStream(NULL)) return;
    steps_done++;

    *(char *)flag = 1;
    if (aclrtMemcpyAsync(flag, 1, device, 1, ACL_MEMCPY_DEVICE_TO_HOST, NULL)) return;
    while (*(volatile char *)flag) {}
    steps_done++;
    aclDestroyTensor(x);
}
