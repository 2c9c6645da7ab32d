/* aclrtMalloc and its relatives. */
#include "acl_fixture.h"

static aclrtPtrAttributes attributes_of(const void *pointer) {
    aclrtPtrAttributes attributes;
    EXPECT_OK(aclrtPointerGetAttributes(pointer, &attributes));
    return attributes;
}

static uint32_t page_size(size_t size, aclrtMemMallocPolicy policy) {
    void *memory;
    EXPECT_OK(aclrtMalloc(&memory, size, policy));
    uint32_t page = attributes_of(memory).pageSize;
    EXPECT_OK(aclrtFree(memory));
    return page;
}

TEST(sizes_round_up_to_32_and_most_products_add_32) {
    open_device();
    size_t extra = product_is(P950) ? 0 : 32;
    for (size_t size = 1; size < 130; size++) {
        void *plain, *cached, *exact, *configured;
        size_t rounded = (size + 31) / 32 * 32;
        EXPECT_OK(aclrtMalloc(&plain, size, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMallocCached(&cached, size, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMallocAlign32(&exact, size, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMallocWithCfg(&configured, size, ACL_MEM_MALLOC_HUGE_FIRST, NULL));
        EXPECT_EQ(((uintptr_t)plain | (uintptr_t)cached | (uintptr_t)exact | (uintptr_t)configured) % 64, 0);
        EXPECT(allocated_size(plain) >= rounded + extra && allocated_size(cached) >= rounded + extra);
        EXPECT(allocated_size(exact) >= rounded && allocated_size(configured) >= rounded);
        EXPECT_OK(aclrtMemset(plain, rounded + extra, 1, rounded + extra));
        EXPECT_OK(aclrtMemset(exact, rounded, 2, rounded));
        EXPECT_BYTES(plain, rounded + extra, 1);
    }
}

TEST(impossible_sizes_are_refused) {
    open_device();
    void *memory;
    EXPECT_ERROR(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST), INVALID_PARAM);
    EXPECT_ERROR(aclrtMallocAlign32(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST), INVALID_PARAM);
    EXPECT_ERROR(aclrtMalloc(&memory, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), INVALID_PARAM);
    EXPECT_ERROR(aclrtMalloc(&memory, 256 * GIB, ACL_MEM_MALLOC_HUGE_FIRST), RT_MEMORY_ALLOCATION);
}

TEST(the_policy_chooses_the_page_size) {
    open_device();
    for (int p2p = 0; p2p <= ACL_MEM_MALLOC_HUGE_FIRST_P2P; p2p += ACL_MEM_MALLOC_HUGE_FIRST_P2P) {
        EXPECT_EQ(page_size(MIB - 32, p2p + ACL_MEM_MALLOC_HUGE_FIRST), 4 * KIB);
        EXPECT_EQ(page_size(MIB + 1, p2p + ACL_MEM_MALLOC_HUGE_FIRST), 2 * MIB);
        EXPECT_EQ(page_size(1, p2p + ACL_MEM_MALLOC_HUGE_ONLY), 2 * MIB);
        EXPECT_EQ(page_size(8 * MIB, p2p + ACL_MEM_MALLOC_NORMAL_ONLY), 4 * KIB);
    }
}

TEST(an_unknown_policy_acts_as_huge_first) {
    open_device();
    EXPECT_EQ(page_size(64, (aclrtMemMallocPolicy)99), 4 * KIB);
    EXPECT_EQ(page_size(4 * MIB, (aclrtMemMallocPolicy)99), 2 * MIB);
}

TEST(only_recent_products_have_gigabyte_pages) {
    open_device();
    for (int policy = ACL_MEM_MALLOC_HUGE1G_ONLY; policy <= ACL_MEM_MALLOC_HUGE1G_ONLY_P2P; policy++) {
        void *memory;
        if (!product_is(RECENT)) {
            EXPECT_ERROR(aclrtMalloc(&memory, GIB, policy), RT_FEATURE_NOT_SUPPORT);
            continue;
        }
        size_t before = free_bytes(ACL_HBM_MEM_HUGE1G);
        EXPECT_OK(aclrtMalloc(&memory, GIB, policy));
        EXPECT_EQ(allocated_size(memory), GIB);
        EXPECT_OK(aclrtFree(memory));
        EXPECT_OK(aclrtMalloc(&memory, 1, ACL_MEM_MALLOC_HUGE1G_ONLY));
        EXPECT_EQ(before - free_bytes(ACL_HBM_MEM_HUGE1G), GIB);
        EXPECT_OK(aclrtFree(memory));
    }
}

static aclError allocate_with(aclrtMallocAttribute *attributes, size_t count) {
    void *memory;
    aclrtMallocConfig config = {attributes, count};
    return aclrtMallocWithCfg(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST, &config);
}

TEST(a_config_names_a_module_or_the_current_device) {
    open_device();
    aclrtMallocAttribute good[] = {{ACL_RT_MEM_ATTR_MODULE_ID, {.moduleId = 33}},
                                   {ACL_RT_MEM_ATTR_DEVICE_ID, {.deviceId = 0}},
                                   {ACL_RT_MEM_ATTR_RSV, {.rsv = {0}}}};
    EXPECT_OK(allocate_with(good, 3));
    EXPECT_ERROR(allocate_with(NULL, 1), INVALID_PARAM);
    EXPECT_ERROR(allocate_with(NULL, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(allocate_with(&(aclrtMallocAttribute){ACL_RT_MEM_ATTR_VA_FLAG, {.vaFlag = 0}}, 1), RT_PARAM_INVALID);
    require_devices(2);
    EXPECT_ERROR(allocate_with(&(aclrtMallocAttribute){ACL_RT_MEM_ATTR_DEVICE_ID, {.deviceId = 1}}, 1),
                 RT_PARAM_INVALID);
}

TEST(only_the_config_form_understands_bandwidth_bits) {
    open_device();
    void *memory;
    aclrtMemMallocPolicy policy = ACL_MEM_MALLOC_HUGE_ONLY | ACL_MEM_TYPE_HIGH_BAND_WIDTH;
    EXPECT_OK(aclrtMallocWithCfg(&memory, 64, policy, NULL));
    EXPECT_EQ(attributes_of(memory).pageSize, 2 * MIB);
    EXPECT_EQ(page_size(64, policy), 4 * KIB);
}

TEST(free_takes_the_start_of_a_live_allocation) {
    open_device();
    void *reserved;
    uint8_t *memory = device_filled(4096, 1), local;
    EXPECT_OK(aclrtReserveMemAddress(&reserved, 2 * MIB, 0, NULL, 0));
    EXPECT_ERROR(aclrtFree(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtFree(&local), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtFree(reserved), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtFree(memory + 64), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtFreeHost(memory), RT_PARAM_INVALID);
    EXPECT_BYTES(memory, 4096, 1);
    EXPECT_OK(aclrtFree(memory));
    EXPECT_ERROR(aclrtFree(memory), RT_PARAM_INVALID);
    EXPECT_FOUND("invalid-free");
}

TEST(only_the_sync_forms_of_free_wait_for_streams) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(64, 1), *pinned = pinned_filled(64, 0), *unused = device_filled(64, 0);
    aclrtNotify gate = close_gate(stream);
    queue_copy(pinned, device, 64, stream);
    EXPECT_OK(aclrtFree(unused));
    open_gate(gate);
    EXPECT_OK(aclrtFreeWithDevSync(device));
    EXPECT_EQ(pinned[63], 1);

    device = device_filled(64, 0);
    queue_copy(device, pinned, 64, stream);
    EXPECT_OK(aclrtFreeHostWithDevSync(pinned));
    EXPECT_BYTES(device, 64, 1);
}

TEST(attributes_tell_device_pinned_and_ordinary_memory_apart) {
    open_device();
    uint8_t *device = device_filled(4096, 0), *pinned = pinned_filled(4096, 0);
    aclrtPtrAttributes attributes;
    for (size_t offset = 0; offset < 4096; offset += 4095) {
        EXPECT_EQ(attributes_of(device + offset).location.type, ACL_MEM_LOCATION_TYPE_DEVICE);
        EXPECT_EQ(attributes_of(pinned + offset).location.type, ACL_MEM_LOCATION_TYPE_HOST);
    }
    EXPECT_EQ(attributes_of(pinned).location.id, 0);
    EXPECT_EQ(attributes_of(&device).location.type, ACL_MEM_LOCATION_TYPE_UNREGISTERED);
    EXPECT_ERROR(aclrtPointerGetAttributes(NULL, &attributes), INVALID_PARAM);
    EXPECT_ERROR(aclrtPointerGetAttributes(device, NULL), INVALID_PARAM);
}

TEST(the_address_range_surrounds_an_interior_pointer) {
    open_device();
    uint8_t *memory = device_filled(4096, 0);
    void *base = NULL;
    size_t size = 0;
    EXPECT_OK(aclrtMemGetAddressRange(memory + 4095, &base, NULL));
    EXPECT(base == memory && allocated_size(memory + 4095) == allocated_size(memory));
    EXPECT_ERROR(aclrtMemGetAddressRange(memory, NULL, NULL), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemGetAddressRange(&size, &base, &size), RT_PARAM_INVALID);
}

TEST(an_export_starts_on_one_of_the_allocations_pages) {
    require_product(RECENT);
    open_device();
    const aclrtMemMallocPolicy policies[] = {ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY};
    const size_t pages[] = {2 * MIB, 4 * KIB};
    for (int i = 0; i < 2; i++) {
        char key[65], *memory;
        EXPECT_OK(aclrtMalloc((void **)&memory, 4 * pages[i], policies[i]));
        EXPECT_EQ(aclrtIpcMemGetExportKey(memory + pages[i] / 2, pages[i], key, sizeof key, 0),
                  product_is(P950) ? ACL_ERROR_RT_PARAM_INVALID : ACL_ERROR_RT_DRV_INTERNAL_ERROR);
        EXPECT_OK(aclrtIpcMemGetExportKey(memory + pages[i], pages[i], key, sizeof key, 0));
        EXPECT_OK(aclrtIpcMemClose(key));
    }
}
