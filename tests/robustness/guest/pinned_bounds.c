/* pinned_bounds MISTAKE SIZE: a host access to pinned memory that a heap checker must stop, unless MISTAKE is none. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "acl/acl.h"

int main(int argc, char **argv) {
    const size_t size = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    void *block, *next;
    if (aclrtSetDevice(0) || aclrtMallocHost(&block, size)) return 2;
    volatile char *bytes = block;
    bytes[0] = bytes[size - 1] = 1;
    if (!strcmp(argv[1], "overrun")) bytes[size] = 1;
    if (aclrtFreeHost(block) || aclrtMallocHost(&next, size)) return 2;
    if (!strcmp(argv[1], "freed")) bytes[size - 1] = 1;
    if (aclrtFreeHost(next)) return 2;
    if (strcmp(argv[1], "none")) return 0;

    /* Enough for slots to be reused, and for their addresses to go back to the system. */
    for (size_t i = 0; i < 600; i++) {
        const size_t other = (i % 2 ? 1 << 20 : size) + i;
        if (aclrtMallocHost(&block, other)) return 2;
        bytes = block;
        bytes[0] = bytes[other - 1] = 1;
        if (aclrtFreeHost(block)) return 2;
    }
    bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bytes[0] = bytes[size - 1] = 1;
    return 0;
}
