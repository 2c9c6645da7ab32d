/* npushim_malloc_attr with each of the 18 attributes. */
#include "acl_fixture.h"
#include "npushim.h"

#define NORMAL (4 * KIB)
#define HUGE (2 * MIB)
#define ROW(attr, page) {attr, #attr, page}

/* A page of 0 depends on the size. */
static const struct row {
    aclrtMemAttr attr;
    const char *name;
    size_t page;
} rows[] = {
    ROW(ACL_DDR_MEM, 0),             ROW(ACL_HBM_MEM, 0),
    ROW(ACL_DDR_MEM_HUGE, HUGE),     ROW(ACL_DDR_MEM_NORMAL, NORMAL),
    ROW(ACL_HBM_MEM_HUGE, HUGE),     ROW(ACL_HBM_MEM_NORMAL, NORMAL),
    ROW(ACL_DDR_MEM_P2P_HUGE, HUGE), ROW(ACL_DDR_MEM_P2P_NORMAL, NORMAL),
    ROW(ACL_HBM_MEM_P2P_HUGE, HUGE), ROW(ACL_HBM_MEM_P2P_NORMAL, NORMAL),
    ROW(ACL_HBM_MEM_HUGE1G, GIB),    ROW(ACL_HBM_MEM_P2P_HUGE1G, GIB),
    ROW(ACL_MEM_NORMAL, NORMAL),     ROW(ACL_MEM_HUGE, HUGE),
    ROW(ACL_MEM_HUGE1G, GIB),        ROW(ACL_MEM_P2P_NORMAL, NORMAL),
    ROW(ACL_MEM_P2P_HUGE, HUGE),     ROW(ACL_MEM_P2P_HUGE1G, GIB),
};

static bool is_missing(const struct row *row) {
    return (strstr(row->name, "DDR") && product_is(RECENT)) || (row->page == GIB && !product_is(RECENT));
}

static void expect_allocation(const struct row *row, size_t size) {
    size_t page = row->page ? row->page : size <= MIB ? NORMAL : HUGE, before = free_bytes(ACL_HBM_MEM);
    uint8_t *memory;
    aclrtPtrAttributes attributes;
    EXPECT_OK(npushim_malloc_attr((void **)&memory, size, row->attr));
    EXPECT_OK(aclrtPointerGetAttributes(memory, &attributes));
    size_t granted = allocated_size(memory), whole_pages = (size + page - 1) / page * page;
    bool is_rounded = page == NORMAL ? granted >= size && granted <= whole_pages : granted == whole_pages;
    if (!is_rounded || attributes.pageSize != page)
        FAIL("%s gives %zu bytes for %zu, in pages of %u", row->name, granted, size, attributes.pageSize);
    EXPECT_EQ((uintptr_t)memory % 64, 0);
    EXPECT_OK(aclrtMemset(memory + granted - 1, 1, 7, 1));
    EXPECT_BYTES(memory + granted - 1, 1, 7);
    EXPECT_OK(aclrtFree(memory));
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), before);
}

TEST(each_kind_rounds_to_its_page) {
    const size_t sizes[] = {1, MIB, HUGE, HUGE + 1, GIB, GIB + 1};
    open_device();
    for (const struct row *row = rows; row < rows + 18; row++) {
        /* Whether a 910 has DDR for programs is not known. */
        if (is_missing(row) || (strstr(row->name, "DDR") && product_is(P910))) continue;
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) expect_allocation(row, sizes[i]);
    }
}

TEST(a_kind_that_the_device_lacks_is_refused_by_name) {
    open_device();
    for (const struct row *row = rows; row < rows + 18; row++) {
        void *memory = NULL;
        if (!is_missing(row)) continue;
        EXPECT_ERROR(npushim_malloc_attr(&memory, 64, row->attr), RT_FEATURE_NOT_SUPPORT);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), row->name);
        EXPECT(!memory);
    }
}

TEST(it_refuses_what_aclrtMalloc_does) {
    void *memory;
    EXPECT_ERROR(npushim_malloc_attr(&memory, 64, ACL_HBM_MEM), RT_CONTEXT_NULL);
    open_device();
    EXPECT_ERROR(npushim_malloc_attr(NULL, 64, ACL_HBM_MEM), INVALID_PARAM);
    EXPECT_ERROR(npushim_malloc_attr(&memory, 0, ACL_HBM_MEM), INVALID_PARAM);
    EXPECT_ERROR(npushim_malloc_attr(&memory, SIZE_MAX, ACL_MEM_HUGE), INVALID_PARAM);
    EXPECT_ERROR(npushim_malloc_attr(&memory, 256 * GIB, ACL_MEM_HUGE), RT_MEMORY_ALLOCATION);
    EXPECT_ERROR(npushim_malloc_attr(&memory, 64, (aclrtMemAttr)18), RT_INVALID_MEMORY_TYPE);
}
