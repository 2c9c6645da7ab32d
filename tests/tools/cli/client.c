/* Prints the machine that it finds. With the argument "overrun" it also copies past the end of an allocation,
 * and ignores the result. With "hold COMMAND" it runs the command while it holds 600 MiB. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"

int main(int argc, char **argv) {
    uint32_t devices = 0;
    if (aclInit(NULL) || aclrtGetDeviceCount(&devices) || aclrtSetDevice(0)) return 1;
    printf("%u %s\n", devices, aclrtGetSocName());

    if (argc > 1 && strcmp(argv[1], "overrun") == 0) {
        static char data[4096];
        void *block = NULL;
        if (aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST)) return 1;
        aclrtMemcpy(block, sizeof data, data, sizeof data, ACL_MEMCPY_HOST_TO_DEVICE);
        if (aclrtFree(block)) return 1;
    }
    if (argc > 2 && strcmp(argv[1], "hold") == 0) {
        void *block = NULL;
        aclError code = aclrtMalloc(&block, (size_t)600 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
        printf("allocation: %d\n", code);
        if (code == ACL_SUCCESS && (system(argv[2]) != 0 || aclrtFree(block))) return 1;
    }
    return aclrtResetDevice(0) || aclFinalize();
}
