/* The 18 values of aclrtMemAttr, in every call that takes one. */
#include "acl_fixture.h"

enum { VALUES = 18, REFUSED = 100000, UNSUPPORTED = 207000, UP_TO_THE_DRIVER = -1 };
enum pool { DDR, HBM };

static const struct row {
    enum pool pool;
    size_t page;
    /* What aclrtMallocPhysical returns. */
    int on_device, on_host;
} table[VALUES] = {
    [ACL_DDR_MEM] = {DDR, 2 * MIB, REFUSED, REFUSED},
    [ACL_HBM_MEM] = {HBM, 2 * MIB, REFUSED, REFUSED},
    [ACL_DDR_MEM_HUGE] = {DDR, 2 * MIB, REFUSED, 0},
    [ACL_DDR_MEM_NORMAL] = {DDR, 2 * MIB, REFUSED, 0},
    [ACL_HBM_MEM_HUGE] = {HBM, 2 * MIB, 0, UP_TO_THE_DRIVER},
    [ACL_HBM_MEM_NORMAL] = {HBM, 2 * MIB, 0, UP_TO_THE_DRIVER},
    [ACL_DDR_MEM_P2P_HUGE] = {DDR, 2 * MIB, REFUSED, 0},
    [ACL_DDR_MEM_P2P_NORMAL] = {DDR, 2 * MIB, REFUSED, 0},
    [ACL_HBM_MEM_P2P_HUGE] = {HBM, 2 * MIB, REFUSED, REFUSED},
    [ACL_HBM_MEM_P2P_NORMAL] = {HBM, 2 * MIB, REFUSED, REFUSED},
    [ACL_HBM_MEM_HUGE1G] = {HBM, GIB, 0, UNSUPPORTED},
    [ACL_HBM_MEM_P2P_HUGE1G] = {HBM, GIB, REFUSED, REFUSED},
    [ACL_MEM_NORMAL] = {HBM, 2 * MIB, 0, 0},
    [ACL_MEM_HUGE] = {HBM, 2 * MIB, 0, 0},
    [ACL_MEM_HUGE1G] = {HBM, GIB, 0, UNSUPPORTED},
    [ACL_MEM_P2P_NORMAL] = {HBM, 2 * MIB, 0, 0},
    [ACL_MEM_P2P_HUGE] = {HBM, 2 * MIB, 0, 0},
    [ACL_MEM_P2P_HUGE1G] = {HBM, GIB, 0, UP_TO_THE_DRIVER},
};

static size_t total_bytes(int attr) {
    size_t available = 1, total = 0;
    EXPECT_OK(aclrtGetMemInfo(attr, &available, &total));
    EXPECT(available <= total);
    return total;
}

static void expect_same_pool(int attr, int other) {
    if (total_bytes(attr) != total_bytes(other) || free_bytes(attr) != free_bytes(other))
        FAIL("attributes %d and %d report different figures", attr, other);
}

/* Pools are easier to tell apart when each kind of page is in use. */
static void use_some_memory(void) {
    void *memory;
    open_device();
    for (int policy = 0; policy <= ACL_MEM_MALLOC_NORMAL_ONLY_P2P; policy++)
        EXPECT_OK(aclrtMalloc(&memory, (4 * MIB) << policy, policy));
}

TEST(mem_info_refuses_other_values) {
    open_device();
    size_t available, total;
    EXPECT_ERROR(aclrtGetMemInfo((aclrtMemAttr)VALUES, &available, &total), RT_INVALID_MEMORY_TYPE);
    EXPECT_ERROR(aclrtGetMemInfo((aclrtMemAttr)-1, &available, &total), RT_INVALID_MEMORY_TYPE);
    EXPECT_ERROR(aclrtGetMemInfo(ACL_HBM_MEM, NULL, &total), INVALID_PARAM);
    EXPECT_ERROR(aclrtGetMemInfo(ACL_HBM_MEM, &available, NULL), INVALID_PARAM);
}

TEST(hbm_products_report_hbm_for_the_generic_values) {
    require_product(RECENT | P910);
    use_some_memory();
    size_t available, total;
    EXPECT(total_bytes(ACL_HBM_MEM) > 16 * GIB);
    expect_same_pool(ACL_MEM_NORMAL, ACL_HBM_MEM_NORMAL);
    expect_same_pool(ACL_MEM_HUGE, ACL_HBM_MEM_HUGE);
    expect_same_pool(ACL_MEM_P2P_NORMAL, ACL_HBM_MEM_P2P_NORMAL);
    expect_same_pool(ACL_MEM_P2P_HUGE, ACL_HBM_MEM_P2P_HUGE);
    if (product_is(P910)) {
        for (int attr = 0; attr < VALUES; attr++)
            if (table[attr].page == GIB) EXPECT_EQ(aclrtGetMemInfo(attr, &available, &total), UNSUPPORTED);
        return;
    }
    expect_same_pool(ACL_MEM_HUGE1G, ACL_HBM_MEM_HUGE1G);
    expect_same_pool(ACL_MEM_P2P_HUGE1G, ACL_HBM_MEM_P2P_HUGE1G);
    for (int attr = 0; attr < VALUES; attr++)
        if (table[attr].pool == DDR) EXPECT_EQ(total_bytes(attr), 0);
}

TEST(ddr_products_report_ddr_for_every_value) {
    require_product(P310P | P310B);
    use_some_memory();
    EXPECT(total_bytes(ACL_DDR_MEM) > GIB);
    expect_same_pool(ACL_HBM_MEM, ACL_DDR_MEM);
    expect_same_pool(ACL_HBM_MEM_HUGE, ACL_DDR_MEM_HUGE);
    expect_same_pool(ACL_HBM_MEM_NORMAL, ACL_DDR_MEM_NORMAL);
    expect_same_pool(ACL_HBM_MEM_P2P_HUGE, ACL_DDR_MEM_P2P_HUGE);
    expect_same_pool(ACL_HBM_MEM_P2P_NORMAL, ACL_DDR_MEM_P2P_NORMAL);
    for (int attr = ACL_HBM_MEM_HUGE1G; attr < VALUES; attr++) expect_same_pool(attr, ACL_DDR_MEM);
}

/* The granularity query accepts exactly what the allocation does. */
static void expect_physical(aclrtPhysicalMemProp properties, int expected) {
    size_t page = table[properties.memAttr].page, minimum = 0, recommended = 0;
    aclrtDrvMemHandle handle;
    aclError query = aclrtMemGetAllocationGranularity(&properties, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &minimum);
    aclError allocation = aclrtMallocPhysical(&handle, page, &properties, 0);
    if (query != expected || allocation != expected)
        FAIL("attribute %d: the query gives %d and the allocation %d, not %d", properties.memAttr, query, allocation,
             expected);
    if (expected) return;
    EXPECT_OK(aclrtMemGetAllocationGranularity(&properties, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, &recommended));
    EXPECT(minimum == page && recommended == page);
    EXPECT_OK(aclrtFreePhysical(handle));
}

TEST(physical_memory_on_a_device_follows_the_table) {
    open_device();
    for (int attr = 0; attr < VALUES; attr++) {
        bool lacks_pages = !table[attr].on_device && table[attr].page == GIB && !product_is(RECENT);
        expect_physical(physical_on_device(attr), lacks_pages ? UNSUPPORTED : table[attr].on_device);
    }
}

TEST(physical_memory_on_the_host_follows_the_table) {
    open_device();
    for (int attr = 0; attr < VALUES; attr++) {
        aclrtPhysicalMemProp properties = physical_on_device(attr);
        properties.location.type = ACL_MEM_LOCATION_TYPE_HOST;
        if (table[attr].on_host != UP_TO_THE_DRIVER) expect_physical(properties, table[attr].on_host);
    }
}

TEST(only_the_older_driver_rounds_physical_sizes) {
    open_device();
    for (int attr = 0; attr < VALUES; attr++) {
        size_t page = table[attr].page;
        if (table[attr].on_device || (page == GIB && !product_is(RECENT))) continue;
        aclrtPhysicalMemProp properties = physical_on_device(attr);
        aclrtDrvMemHandle handle;
        if (product_is(P950)) {
            EXPECT_ERROR(aclrtMallocPhysical(&handle, page + 1, &properties, 0), RT_PARAM_INVALID);
            continue;
        }
        EXPECT_OK(aclrtMallocPhysical(&handle, page + 1, &properties, 0));
        uint8_t *mapped = map_anywhere(handle, 2 * page);
        EXPECT_EQ(allocated_size(mapped), 2 * page);
        EXPECT_OK(aclrtUnmapMem(mapped));
        EXPECT_OK(aclrtFreePhysical(handle));
    }
}

TEST(a_handle_reports_an_equivalent_attribute) {
    require_product(RECENT);
    open_device();
    static const aclrtMemAttr pairs[][2] = {
        {ACL_MEM_NORMAL, ACL_HBM_MEM_NORMAL}, {ACL_MEM_HUGE, ACL_HBM_MEM_HUGE}, {ACL_MEM_HUGE1G, ACL_HBM_MEM_HUGE1G}};
    for (size_t i = 0; i < 3; i++) {
        aclrtPhysicalMemProp given = physical_on_device(pairs[i][0]), found;
        aclrtDrvMemHandle handle;
        EXPECT_OK(aclrtMallocPhysical(&handle, GIB, &given, 0));
        EXPECT_OK(aclrtMemGetAllocationPropertiesFromHandle(handle, &found));
        EXPECT(found.memAttr == pairs[i][1] || (found.memAttr == ACL_HBM_MEM_HUGE && !product_is(P950)));
        EXPECT(found.location.type == ACL_MEM_LOCATION_TYPE_DEVICE && found.location.id == 0);
    }
}
