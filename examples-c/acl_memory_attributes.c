/* Allocates with each of the 18 aclrtMemAttr values, and shows how much of the device a small block takes.
 * Order: 2
 * Machines: atlas-a2 ascend-310p
 * Link with: -lascendcl -lnpushim
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "npushim.h"

#define MUST(call) \
    do { \
        if ((call) != ACL_SUCCESS) { \
            fprintf(stderr, "%s", aclGetRecentErrMsg()); \
            exit(1); \
        } \
    } while (0)

enum { BLOCK = 1000, NORMAL_PAGE = 4 << 10, HUGE_PAGE = 2 << 20, GIB_PAGE = 1 << 30 };

typedef struct {
    const char *name;
    aclrtMemAttr value;
    bool needs_ddr;
    size_t page; /* Where the name gives no page size, a small block gets a normal page. */
} Attribute;

#define NAMED(value) #value, value

static const Attribute ATTRIBUTES[] = {
    {NAMED(ACL_DDR_MEM), true, NORMAL_PAGE},
    {NAMED(ACL_HBM_MEM), false, NORMAL_PAGE},
    {NAMED(ACL_DDR_MEM_HUGE), true, HUGE_PAGE},
    {NAMED(ACL_DDR_MEM_NORMAL), true, NORMAL_PAGE},
    {NAMED(ACL_HBM_MEM_HUGE), false, HUGE_PAGE},
    {NAMED(ACL_HBM_MEM_NORMAL), false, NORMAL_PAGE},
    {NAMED(ACL_DDR_MEM_P2P_HUGE), true, HUGE_PAGE},
    {NAMED(ACL_DDR_MEM_P2P_NORMAL), true, NORMAL_PAGE},
    {NAMED(ACL_HBM_MEM_P2P_HUGE), false, HUGE_PAGE},
    {NAMED(ACL_HBM_MEM_P2P_NORMAL), false, NORMAL_PAGE},
    {NAMED(ACL_HBM_MEM_HUGE1G), false, GIB_PAGE},
    {NAMED(ACL_HBM_MEM_P2P_HUGE1G), false, GIB_PAGE},
    {NAMED(ACL_MEM_NORMAL), false, NORMAL_PAGE},
    {NAMED(ACL_MEM_HUGE), false, HUGE_PAGE},
    {NAMED(ACL_MEM_HUGE1G), false, GIB_PAGE},
    {NAMED(ACL_MEM_P2P_NORMAL), false, NORMAL_PAGE},
    {NAMED(ACL_MEM_P2P_HUGE), false, HUGE_PAGE},
    {NAMED(ACL_MEM_P2P_HUGE1G), false, GIB_PAGE},
};

typedef struct {
    const char *soc, *title;
    bool has_ddr, has_gib_pages;
} Product;

/* A product with DDR serves HBM attributes from it, but not the other way round. */
static const Product PRODUCTS[] = {
    {"Ascend910B3", "Atlas A2, with HBM", false, true},
    {"Ascend310P3", "Ascend 310P, with DDR", true, false},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const Product *this_product(void) {
    for (size_t i = 0; i < COUNT(PRODUCTS); i++) {
        if (strcmp(PRODUCTS[i].soc, aclrtGetSocName()) == 0) return &PRODUCTS[i];
    }
    fputs("run this with --machine atlas-a2 or --machine ascend-310p\n", stderr);
    exit(1);
}

static size_t free_bytes(void) {
    size_t available, total;
    MUST(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    return available;
}

static bool holds_data(void *block, const char *text) {
    const size_t size = strlen(text) + 1;
    char back[BLOCK];
    MUST(aclrtMemcpy(block, BLOCK, text, size, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(aclrtMemcpy(back, sizeof back, block, size, ACL_MEMCPY_DEVICE_TO_HOST));
    return memcmp(back, text, size) == 0;
}

/* The bytes that a block takes from the device, or 0 if the product does not support the attribute. */
static size_t measure(const Attribute *attribute) {
    const size_t before = free_bytes();
    void *block;
    const aclError code = npushim_malloc_attr(&block, BLOCK, attribute->value);
    if (code == ACL_ERROR_RT_FEATURE_NOT_SUPPORT) return 0;
    MUST(code);
    const size_t taken = before - free_bytes();
    const bool works = holds_data(block, attribute->name);
    MUST(aclrtFree(block));
    if (!works || taken == 0 || free_bytes() != before) {
        fprintf(stderr, "a block of %s lost its data, or was counted wrongly\n", attribute->name);
        exit(1);
    }
    return taken;
}

static size_t expected(const Attribute *attribute, const Product *product) {
    if (attribute->needs_ddr && !product->has_ddr) return 0;
    if (attribute->page == GIB_PAGE && !product->has_gib_pages) return 0;
    return attribute->page;
}

static void print_size(size_t bytes) {
    if (bytes == 0) puts("not supported");
    else if (bytes >= 1 << 30) printf("%zu GiB\n", bytes >> 30);
    else if (bytes >= 1 << 20) printf("%zu MiB\n", bytes >> 20);
    else printf("%zu KiB\n", bytes >> 10);
}

int main(void) {
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(0));
    const Product *product = this_product();

    size_t taken[COUNT(ATTRIBUTES)];
    for (size_t i = 0; i < COUNT(ATTRIBUTES); i++) taken[i] = measure(&ATTRIBUTES[i]);

    int wrong = 0;
    printf("%s: a block of %d bytes takes\n", product->title, BLOCK);
    for (size_t i = 0; i < COUNT(ATTRIBUTES); i++) {
        printf("  %2d %-24s", ATTRIBUTES[i].value, ATTRIBUTES[i].name);
        print_size(taken[i]);
        wrong += taken[i] != expected(&ATTRIBUTES[i], product);
    }

    MUST(aclrtResetDevice(0));
    MUST(aclFinalize());
    return wrong != 0;
}
