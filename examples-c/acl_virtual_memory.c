/* Builds a growing buffer as caching allocators do: reserve addresses once, then map pages as it grows.
 * Link with: -lascendcl */
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"

#define MUST(call) \
    do { \
        if ((call) != ACL_SUCCESS) { \
            fprintf(stderr, "%s", aclGetRecentErrMsg()); \
            exit(1); \
        } \
    } while (0)

enum { PAGES = 3 };

static double free_gib(void) {
    size_t available, total;
    MUST(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    return available / (double)(1 << 30);
}

int main(void) {
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    const double at_first = free_gib();

    aclrtPhysicalMemProp prop = {.memAttr = ACL_HBM_MEM_HUGE1G, .location = {.type = ACL_MEM_LOCATION_TYPE_DEVICE}};
    size_t page;
    MUST(aclrtMemGetAllocationGranularity(&prop, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &page));
    void *base;
    aclrtDrvMemHandle pages[PAGES];
    MUST(aclrtReserveMemAddress(&base, 16 * page, 0, NULL, 0));
    for (int i = 0; i < PAGES; i++) {
        MUST(aclrtMallocPhysical(&pages[i], page, &prop, 0));
        MUST(aclrtMapMem((char *)base + i * page, page, 0, pages[i], 0));
    }

    const char text[] = "across two pages";
    char back[sizeof text];
    char *seam = (char *)base + page - sizeof text / 2;
    MUST(aclrtMemcpy(seam, sizeof text, text, sizeof text, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(aclrtMemcpy(back, sizeof back, seam, sizeof text, ACL_MEMCPY_DEVICE_TO_HOST));
    printf("%s: %.0f GiB free, %.0f after mapping %d pages of %zu MiB\n", aclrtGetSocName(), at_first, free_gib(), PAGES,
           page >> 20);
    printf("read back \"%s\"\n", back);
    int wrong = free_gib() != at_first - PAGES;
    for (size_t i = 0; i < sizeof text; i++) wrong |= back[i] != text[i];

    for (int i = 0; i < PAGES; i++) {
        MUST(aclrtUnmapMem((char *)base + i * page));
        MUST(aclrtFreePhysical(pages[i]));
    }
    MUST(aclrtReleaseMemAddress(base));
    wrong |= free_gib() != at_first;
    MUST(aclrtResetDevice(0));
    MUST(aclFinalize());
    return wrong;
}
