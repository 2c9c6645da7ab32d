/* Memory that the host can touch: pinned, registered and managed. */
#include "acl_fixture.h"

#define PAGE (4 * KIB)

static aclrtMemLocationType location_of(const void *pointer) {
    aclrtPtrAttributes attributes;
    EXPECT_OK(aclrtPointerGetAttributes(pointer, &attributes));
    return attributes.location.type;
}

static uint8_t *page_filled(int value) { return memset(aligned_alloc(PAGE, PAGE), value, PAGE); }

TEST(pinned_memory_is_aligned_and_rounded) {
    open_device();
    void *host;
    for (size_t size = 1; size < 100; size += 7) {
        EXPECT_OK(aclrtMallocHost(&host, size));
        EXPECT_EQ((uintptr_t)host % 64, 0);
        size_t rounded = (size + 31) / 32 * 32;
        EXPECT_OK(aclrtMemset(host, rounded, 3, rounded));
        EXPECT_EQ(((uint8_t *)host)[rounded - 1], 3);
    }
    EXPECT_OK(aclrtFreeHost(host));
    EXPECT_ERROR(aclrtMallocHost(&host, 0), INVALID_PARAM);
    EXPECT_ERROR(aclrtMallocHost(NULL, 1), INVALID_PARAM);
    EXPECT_ERROR(aclrtFreeHost(NULL), INVALID_PARAM);
}

TEST(older_products_cannot_register_memory) {
    require_product(~RECENT);
    open_device();
    void *alias;
    EXPECT_ERROR(aclrtHostRegister(page_filled(0), PAGE, ACL_HOST_REGISTER_MAPPED, &alias), RT_FEATURE_NOT_SUPPORT);
}

TEST(memory_is_registered_once) {
    require_product(RECENT);
    open_device();
    uint8_t *host = page_filled(8);
    void *alias = NULL, *again = NULL;
    EXPECT_ERROR(aclrtHostUnregister(host), HOST_MEMORY_NOT_REGISTERED);
    EXPECT_OK(aclrtHostRegister(host, PAGE, ACL_HOST_REGISTER_MAPPED, &alias));
    EXPECT_EQ(location_of(host + 100), ACL_MEM_LOCATION_TYPE_HOST);
    EXPECT_ERROR(aclrtHostRegisterV2(host, PAGE, ACL_HOST_REG_MAPPED), HOST_MEMORY_ALREADY_REGISTERED);
    EXPECT_ERROR(aclrtHostGetDevicePointer(host, &again, 1), INVALID_PARAM);
    EXPECT_OK(aclrtHostGetDevicePointer(host, &again, 0));
    EXPECT(alias && again == alias);
    EXPECT_OK(aclrtHostUnregister(host));
    EXPECT_EQ(location_of(host), ACL_MEM_LOCATION_TYPE_UNREGISTERED);
    EXPECT_EQ(host[PAGE - 1], 8);
    EXPECT_ERROR(aclrtHostUnregister(host), HOST_MEMORY_NOT_REGISTERED);
    EXPECT_FOUND("invalid-free");
}

TEST(registering_checks_its_arguments) {
    require_product(RECENT);
    open_device();
    uint8_t *host = page_filled(0);
    void *alias;
    EXPECT_ERROR(aclrtHostRegister(host, PAGE, (aclrtHostRegisterType)1, &alias), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtHostRegisterV2(host, PAGE, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtHostRegisterV2(host, PAGE, 0x100), RT_PARAM_INVALID);
    EXPECT(aclrtHostRegisterV2(host + 64, 64, ACL_HOST_REG_MAPPED) != ACL_SUCCESS);
    EXPECT_OK(aclrtHostRegisterV2(host, PAGE, ACL_HOST_REG_PINNED));
    EXPECT_ERROR(aclrtHostGetDevicePointer(host, &alias, 0), RT_PARAM_INVALID);
}

TEST(registered_memory_is_copied_asynchronously) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *host = page_filled(0), *device = device_filled(PAGE, 5);
    EXPECT_OK(aclrtHostRegisterV2(host, PAGE, ACL_HOST_REG_PINNED));
    aclrtNotify gate = close_gate(stream);
    queue_copy(host, device, PAGE, stream);
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(host, PAGE, 5);
}

TEST(host_and_device_share_managed_memory) {
    require_product(A2 | A3);
    aclrtStream stream = open_stream();
    void *managed;
    EXPECT_ERROR(aclrtMemAllocManaged(&managed, 2 * MIB, 0), INVALID_PARAM);
    EXPECT_OK(aclrtMemAllocManaged(&managed, 2 * MIB, ACL_RT_MEM_ATTACH_GLOBAL));
    EXPECT_EQ(location_of(managed), ACL_MEM_LOCATION_TYPE_MANAGED);
    uint8_t *bytes = memset(managed, 1, 128), *device = device_filled(64, 0);
    queue_copy(device, bytes, 64, stream);
    queue_fill(bytes + 64, 64, 2, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(device, 64, 1);
    EXPECT_EQ(bytes[127], 2);
    EXPECT_OK(aclrtFree(managed));
}

TEST(managed_memory_remembers_advice) {
    require_product(A2 | A3);
    open_device();
    void *managed;
    aclrtMemManagedLocation device = {ACL_MEM_LOCATIONTYPE_DEVICE, 0};
    EXPECT_OK(aclrtMemAllocManaged(&managed, 2 * MIB, ACL_RT_MEM_ATTACH_GLOBAL));
    for (int32_t set = 1; set >= 0; set--) {
        int32_t found = -1;
        aclrtMemManagedAdviseType advice = set ? ACL_MEM_ADVISE_SET_READ_MOSTLY : ACL_MEM_ADVISE_UNSET_READ_MOSTLY;
        EXPECT_OK(aclrtMemManagedAdvise(managed, 2 * MIB, advice, device));
        EXPECT_OK(aclrtMemManagedGetAttr(ACL_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, managed, 2 * MIB, &found, sizeof found));
        EXPECT_EQ(found, set);
    }
}

TEST(the_types_of_registration_combine) {
    require_product(RECENT);
    open_device();
    void *alias;
    const aclrtHostRegisterType both = ACL_HOST_REGISTER_IOMEMORY | ACL_HOST_REGISTER_READONLY;
    /* A driver may still find that the page is no I/O memory. */
    EXPECT(aclrtHostRegister(page_filled(0), PAGE, both, &alias) != ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
}
