/* Reservations, physical memory and mappings. */
#include "acl_fixture.h"

#define PAGE (2 * MIB)

static uint8_t *reserve(size_t size) {
    void *address = NULL;
    EXPECT_OK(aclrtReserveMemAddress(&address, size, 0, NULL, 0));
    EXPECT_EQ((uintptr_t)address % PAGE, 0);
    return address;
}

TEST(reserving_checks_flags_and_alignment) {
    open_device();
    void *address;
    EXPECT_OK(aclrtReserveMemAddress(&address, PAGE, 0, NULL, 1));
    EXPECT_ERROR(aclrtReserveMemAddress(&address, PAGE, 0, NULL, 2), INVALID_PARAM);
    EXPECT_ERROR(aclrtReserveMemAddress(&address, 0, 0, NULL, 0), INVALID_PARAM);
    EXPECT_ERROR(aclrtReserveMemAddress(&address, PAGE, PAGE, NULL, 0), RT_PARAM_INVALID);
}

TEST(a_wanted_address_is_aligned_to_the_size) {
    require_product(~P950);
    open_device();
    void *address;
    char *wanted = (char *)(20 * 1024 * GIB);
    EXPECT_ERROR(aclrtReserveMemAddress(&address, PAGE, 0, wanted + 4096, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtReserveMemAddress(&address, 3 * PAGE, 0, wanted + 2 * PAGE, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtReserveMemAddress(&address, 514 * MIB, 0, wanted + 512 * MIB, 0), RT_PARAM_INVALID);
    EXPECT_OK(aclrtReserveMemAddress(&address, 3 * PAGE, 0, wanted + 4 * PAGE, 0));
    EXPECT(address == wanted + 4 * PAGE);
    EXPECT_OK(aclrtReserveMemAddress(&address, 3 * GIB, 0, wanted + GIB, 0));
    EXPECT(address == wanted + GIB);
}

/* Allocates with good properties, but for one change. */
#define PHYSICAL_WITH(change) \
    (properties = physical_on_device(ACL_MEM_HUGE), change, aclrtMallocPhysical(&handle, PAGE, &properties, 0))

TEST(physical_memory_checks_each_property) {
    open_device();
    aclrtDrvMemHandle handle;
    aclrtPhysicalMemProp properties = physical_on_device(ACL_HBM_MEM_HUGE);
    EXPECT_ERROR(aclrtMallocPhysical(&handle, PAGE, &properties, 1), INVALID_PARAM);
    EXPECT_ERROR(aclrtMallocPhysical(&handle, 0, &properties, 0), INVALID_PARAM);
    EXPECT_ERROR(aclrtMallocPhysical(&handle, 256 * GIB, &properties, 0), RT_MEMORY_ALLOCATION);
    EXPECT_ERROR(PHYSICAL_WITH(properties.handleType = ACL_MEM_HANDLE_TYPE_POSIX), INVALID_PARAM);
    EXPECT_ERROR(PHYSICAL_WITH(properties.allocationType = 1), INVALID_PARAM);
    EXPECT_ERROR(PHYSICAL_WITH(properties.memAttr = 18), INVALID_PARAM);
    EXPECT_ERROR(PHYSICAL_WITH(properties.location.type = ACL_MEM_LOCATION_TYPE_UNREGISTERED), INVALID_PARAM);
    EXPECT_ERROR(PHYSICAL_WITH(properties.location.type = ACL_MEM_LOCATION_TYPE_MANAGED), INVALID_PARAM);
    EXPECT_ERROR(PHYSICAL_WITH(properties.location.id = 64), RT_INVALID_DEVICEID);
    EXPECT_ERROR(PHYSICAL_WITH(properties.reserve = 1), RT_PARAM_INVALID);
    aclrtMemLocation second_host = {1, ACL_MEM_LOCATION_TYPE_HOST};
    EXPECT_ERROR(PHYSICAL_WITH(properties.location = second_host), RT_FEATURE_NOT_SUPPORT);
}

TEST(the_granularity_query_ignores_handle_and_allocation_types) {
    open_device();
    size_t granularity;
    aclrtPhysicalMemProp properties = physical_on_device(ACL_HBM_MEM_HUGE);
    properties.handleType = ACL_MEM_HANDLE_TYPE_POSIX;
    properties.allocationType = 1;
    EXPECT_OK(aclrtMemGetAllocationGranularity(&properties, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &granularity));
    EXPECT_ERROR(aclrtMemGetAllocationGranularity(&properties, 2, &granularity), RT_FEATURE_NOT_SUPPORT);
}

TEST(neighbouring_mappings_form_one_buffer) {
    open_device();
    uint8_t *base = reserve(4 * PAGE), *seam = base + 2 * PAGE;
    aclrtDrvMemHandle low = new_physical(PAGE), high = new_physical(2 * PAGE);
    EXPECT_OK(aclrtMapMem(base + PAGE, PAGE, 0, low, 0));
    EXPECT_OK(aclrtMapMem(seam, 2 * PAGE, 0, high, 0));
    EXPECT_OK(aclrtMemset(seam - 64, 128, 7, 128));
    EXPECT_BYTES(seam - 64, 128, 7);

    void *start;
    size_t size;
    EXPECT_OK(aclrtMemGetAddressRange(seam + PAGE, &start, &size));
    EXPECT(start == seam && size == 2 * PAGE);
}

TEST(contents_belong_to_the_handle) {
    open_device();
    aclrtDrvMemHandle handle = new_physical(PAGE);
    uint8_t *first = map_anywhere(handle, PAGE), *second = map_anywhere(handle, PAGE);
    EXPECT_OK(aclrtMemset(first, 64, 9, 64));
    EXPECT_BYTES(second, 64, 9);
    EXPECT_OK(aclrtUnmapMem(first));
    EXPECT_OK(aclrtUnmapMem(second));
    EXPECT_BYTES(map_anywhere(handle, PAGE), 64, 9);
}

TEST(a_mapping_takes_a_whole_handle_and_free_addresses) {
    open_device();
    uint8_t *base = reserve(4 * PAGE);
    aclrtDrvMemHandle handle = new_physical(2 * PAGE);
    EXPECT_ERROR(aclrtMapMem(base, 0, 0, handle, 0), INVALID_PARAM);
    EXPECT_ERROR(aclrtMapMem(base, 2 * PAGE, 0, handle, 1), INVALID_PARAM);
    EXPECT_ERROR(aclrtMapMem(base, 2 * PAGE, PAGE, handle, 0), RT_PARAM_INVALID);
    EXPECT_EITHER(aclrtMapMem(base, PAGE, 0, handle, 0), RT_PARAM_INVALID, RT_DRV_INTERNAL_ERROR);
    EXPECT_EITHER(aclrtMapMem(base + 3 * PAGE, 2 * PAGE, 0, handle, 0), RT_PARAM_INVALID, RT_DRV_INTERNAL_ERROR);
    EXPECT_OK(aclrtMapMem(base, 2 * PAGE, 0, handle, 0));
    EXPECT_EITHER(aclrtMapMem(base + PAGE, 2 * PAGE, 0, handle, 0), RT_PARAM_INVALID, RT_DRV_INTERNAL_ERROR);
}

TEST(unmap_and_release_take_a_start) {
    open_device();
    uint8_t *base = map_anywhere(new_physical(2 * PAGE), 2 * PAGE);
    EXPECT_ERROR(aclrtReleaseMemAddress(device_filled(64, 0)), RT_PARAM_INVALID);
    if (product_is(P950)) EXPECT_ERROR(aclrtReleaseMemAddress(base), RT_DRV_INTERNAL_ERROR);
    EXPECT_ERROR(aclrtUnmapMem(base + PAGE), RT_DRV_INTERNAL_ERROR);
    EXPECT_OK(aclrtUnmapMem(base));
    EXPECT_ERROR(aclrtUnmapMem(base), RT_DRV_INTERNAL_ERROR);
    EXPECT_OK(aclrtReleaseMemAddress(base));
    EXPECT_ERROR(aclrtReleaseMemAddress(base), RT_PARAM_INVALID);
    EXPECT_FOUND("invalid-free");
}

TEST(memory_goes_with_the_last_reference) {
    open_device();
    size_t size = 64 * PAGE, before = free_bytes(ACL_HBM_MEM);
    aclrtDrvMemHandle handle = new_physical(size), retained;
    uint8_t *mapped = map_anywhere(handle, size);
    EXPECT_OK(aclrtMemRetainAllocationHandle(mapped, &retained));
    EXPECT_OK(aclrtFreePhysical(handle));
    EXPECT_OK(aclrtFreePhysical(retained));
    EXPECT_ERROR(aclrtFreePhysical(handle), RT_PARAM_INVALID);
    EXPECT_FOUND("invalid-free");
    EXPECT_OK(aclrtMemset(mapped, 64, 4, 64));
    EXPECT_BYTES(mapped, 64, 4);
    size_t while_mapped = free_bytes(ACL_HBM_MEM);
    EXPECT(before - while_mapped >= size);
    EXPECT_OK(aclrtUnmapMem(mapped));
    EXPECT(free_bytes(ACL_HBM_MEM) - while_mapped >= size);
}

static const aclrtMemAccessDesc device_writes = {
    ACL_RT_MEM_ACCESS_FLAGS_READWRITE, {0, ACL_MEM_LOCATION_TYPE_DEVICE}, {0}};

TEST(a_mapping_without_access_waits_for_a_grant) {
    open_device();
    uint8_t *base = reserve(PAGE);
    aclrtMemAccessDesc grant = device_writes;
    uint64_t flags = 99;
    EXPECT_OK(aclrtMemMapNoAccess(base, PAGE, 0, new_physical(PAGE), 0));
    EXPECT_OK(aclrtMemGetAccess(base, &grant.location, &flags));
    EXPECT_EQ(flags, ACL_RT_MEM_ACCESS_FLAGS_NONE);
    EXPECT_OK(aclrtMemSetAccess(base, PAGE, &grant, 1));
    EXPECT_OK(aclrtMemSetAccess(base, PAGE, &grant, 1));
    EXPECT_OK(aclrtMemGetAccess(base, &grant.location, &flags));
    EXPECT_EQ(flags, ACL_RT_MEM_ACCESS_FLAGS_READWRITE);
    EXPECT_OK(aclrtMemset(base, 64, 6, 64));
    EXPECT_BYTES(base, 64, 6);
}

#define GRANT_WITH(change) (grant = device_writes, change, aclrtMemSetAccess(base, PAGE, &grant, 1))

TEST(a_grant_is_checked) {
    open_device();
    uint8_t *base = map_anywhere(new_physical(PAGE), PAGE);
    aclrtMemAccessDesc grant = device_writes;
    EXPECT_ERROR(aclrtMemSetAccess(NULL, PAGE, &grant, 1), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemSetAccess(base, PAGE, NULL, 1), RT_PARAM_INVALID);
    if (product_is(P950)) return;
    aclrtMemLocation second_host = {1, ACL_MEM_LOCATION_TYPE_HOST};
    EXPECT_ERROR(aclrtMemSetAccess(base, PAGE, &grant, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(GRANT_WITH(grant.location = second_host), RT_PARAM_INVALID);
    EXPECT_ERROR(GRANT_WITH(grant.location.type = ACL_MEM_LOCATION_TYPE_MANAGED), RT_PARAM_INVALID);
    EXPECT_ERROR(GRANT_WITH(grant.flags = ACL_RT_MEM_ACCESS_FLAGS_NONE), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(GRANT_WITH(grant.flags = ACL_RT_MEM_ACCESS_FLAGS_READ), RT_FEATURE_NOT_SUPPORT);
}
