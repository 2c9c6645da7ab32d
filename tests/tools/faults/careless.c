/* Handles three errors badly: after one it leaks, after one it crashes, and after one it hangs. */
#include <stdlib.h>
#include <unistd.h>

#include "acl/acl.h"

int main(void) {
    void *device, *host = NULL;
    if (aclInit(NULL) || aclrtSetDevice(0)) return 1;
    if (aclrtMalloc(&device, 64, ACL_MEM_MALLOC_HUGE_FIRST)) return 3;
    if (aclrtMemset(device, 64, 0, 64)) return 1;
    aclrtMallocHost(&host, 64);
    *(volatile char *)host = 1;
    if (aclrtSynchronizeDevice()) pause();
    aclrtFreeHost(host);
    aclrtFree(device);
    return 0;
}
