/* Succeeds on the SoC that its first argument names. A second argument makes it overrun a buffer. */
#include <string.h>

#include "acl/acl.h"

int main(int argc, char **argv) {
    void *block;
    const size_t count = argc > 2 ? 4096 : 64;
    return aclInit(NULL) || strcmp(aclrtGetSocName(), argv[1]) || aclrtSetDevice(0) ||
           aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtMemsetAsync(block, count, 0, count, NULL) ||
           aclrtSynchronizeStream(NULL) || aclrtFree(block) || aclrtResetDevice(0) || aclFinalize();
}
