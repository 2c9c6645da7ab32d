/* What a device says about itself. */
#include <stdio.h>

#include "acl_fixture.h"

static int64_t info(aclrtDevAttr attribute) {
    int64_t value = -1;
    EXPECT_OK(aclrtGetDeviceInfo(0, attribute, &value));
    return value;
}

static int64_t capability(aclDeviceInfo selector) {
    int64_t value = -1;
    EXPECT_OK(aclGetDeviceCapability(0, selector, &value));
    return value;
}

static const struct soc {
    const char *name;
    int cube, vector, cpu;
    size_t memory, l2_mib;
} socs[] = {
    {"Ascend910B1", 24, 48, 6, 64 * GIB, 192},        {"Ascend910B2", 24, 48, 6, 64 * GIB, 192},
    {"Ascend910B3", 20, 40, 6, 64 * GIB, 192},        {"Ascend910B4", 20, 40, 6, 32 * GIB, 96},
    {"Ascend910B4-1", 20, 40, 6, 32 * GIB, 168},      {"Ascend910_9391", 24, 48, 6, 64 * GIB, 192},
    {"Ascend910_9392", 24, 48, 6, 64 * GIB, 192},     {"Ascend910_9381", 24, 48, 6, 64 * GIB, 192},
    {"Ascend910_9382", 24, 48, 6, 64 * GIB, 192},     {"Ascend910_9372", 20, 40, 6, 64 * GIB, 192},
    {"Ascend950PR_957b", 28, 56, 5, 112 * GIB, 112},  {"Ascend950PR_958b", 32, 64, 7, 112 * GIB, 112},
    {"Ascend310P1", 10, 8, 8, 24000000000, 16},       {"Ascend310P3", 8, 7, 7, 24000000000, 16},
    {"Ascend310B1", 1, 1, 4, 32 * GIB, 4},            {"Ascend910A", 32, 0, 4, 32 * GIB, 32},
    {"Ascend910B", 30, 0, 6, 32 * GIB, 32},
};

TEST(cores_and_memory_are_the_socs) {
    const struct soc *soc = socs;
    while (strcmp(soc->name, aclrtGetSocName()))
        if (++soc == socs + sizeof socs / sizeof *socs) test_skip("the table lacks this SoC");
    EXPECT_EQ(info(ACL_DEV_ATTR_AICORE_CORE_NUM), soc->cube);
    EXPECT_EQ(info(ACL_DEV_ATTR_VECTOR_CORE_NUM), soc->vector);
    EXPECT_EQ(info(ACL_DEV_ATTR_AICPU_CORE_NUM), soc->cpu);
    EXPECT_EQ(info(ACL_DEV_ATTR_L2_CACHE_SIZE), soc->l2_mib * MIB);
    EXPECT_EQ(capability(ACL_DEVICE_INFO_AI_CORE_NUM), soc->cube);
    EXPECT_EQ(capability(ACL_DEVICE_INFO_VECTOR_CORE_NUM), soc->vector);
    EXPECT_EQ(capability(ACL_DEVICE_INFO_L2_SIZE), soc->l2_mib * MIB);
    /* A real device keeps some for itself. */
    size_t memory = info(ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE);
    EXPECT(memory <= soc->memory && memory > soc->memory / 4 * 3);
}

TEST(the_architecture_is_the_products) {
    int expected = product_is(A2 | A3) ? 2201 : product_is(P950) ? 3510 : product_is(P310P) ? 2002
                   : product_is(P310B) ? 3002 : 1001;
    EXPECT_EQ(info(ACL_DEV_ATTR_NPU_ARCH), expected);
}

TEST(only_the_950_has_simt_attributes) {
    int simt = product_is(P950);
    EXPECT_EQ(info(ACL_DEV_ATTR_WARP_SIZE), simt * 32);
    EXPECT_EQ(info(ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE), simt * 221184);
    EXPECT_EQ(info(ACL_DEV_ATTR_MAX_THREAD_PER_VECTOR_CORE), simt * 2048);
    EXPECT_EQ(info(ACL_DEV_ATTR_MAX_THREADS_PER_BLOCK), simt * 2048);
    EXPECT_EQ(info(ACL_DEV_ATTR_MAX_BLOCK_PER_GRID), simt * 65535);
    for (int axis = 0; axis < 3; axis++) {
        EXPECT_EQ(info(ACL_DEV_ATTR_MAX_BLOCK_DIM_X + axis), simt * 2048);
        EXPECT_EQ(info(ACL_DEV_ATTR_MAX_GRID_DIM_X + axis), simt * 65535);
    }
}

TEST(the_two_queries_refuse_with_different_codes) {
    int64_t value;
    EXPECT_ERROR(aclrtGetDeviceInfo(64, ACL_DEV_ATTR_AICORE_CORE_NUM, &value), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtGetDeviceInfo(0, (aclrtDevAttr)9999, &value), RT_PARAM_INVALID);
    EXPECT_ERROR(aclGetDeviceCapability(64, ACL_DEVICE_INFO_AI_CORE_NUM, &value), INVALID_PARAM);
    EXPECT_ERROR(aclGetDeviceCapability(0, (aclDeviceInfo)3, &value), INVALID_PARAM);
}

TEST(the_a2_has_all_three_cann_attributes) {
    require_product(A2);
    const aclCannAttr *attributes;
    size_t count = 0;
    EXPECT_OK(aclGetCannAttributeList(&attributes, &count));
    EXPECT_EQ(count, 3);
    for (size_t i = 0; i < count; i++) {
        int32_t value = 0;
        EXPECT_OK(aclGetCannAttribute(attributes[i], &value));
        EXPECT_EQ(value, 1);
    }
}

TEST(memory_utilization_is_unavailable) {
    open_device();
    aclrtUtilizationInfo rates = {0};
    EXPECT_OK(aclrtGetDeviceUtilizationRate(0, &rates));
    EXPECT_EQ(rates.memoryUtilization, -1);
    rates.utilizationExtend = (aclrtUtilizationExtendInfo *)&rates;
    EXPECT_ERROR(aclrtGetDeviceUtilizationRate(0, &rates), INVALID_PARAM);
}

TEST(a_bus_id_leads_back_to_its_device) {
    require_product(RECENT);
    uint32_t count;
    EXPECT_OK(aclrtGetDeviceCount(&count));
    for (int32_t device = 0; device < (int32_t)count; device++) {
        char bus[13];
        int length = 0;
        int32_t found = -1;
        EXPECT(aclrtDeviceGetPCIBusId(device, bus, 12) != ACL_SUCCESS);
        EXPECT_OK(aclrtDeviceGetPCIBusId(device, bus, 13));
        sscanf(bus, "%*4x:%*2x:%*2x.%*1x%n", &length);
        EXPECT_EQ(length, 12);
        EXPECT_OK(aclrtDeviceGetByPCIBusId(bus, &found));
        EXPECT_EQ(found, device);
    }
}

TEST(overflow_modes_depend_on_the_product) {
    open_device();
    aclrtFloatOverflowMode mode = ACL_RT_OVERFLOW_MODE_UNDEF;
    EXPECT_OK(aclrtGetDeviceSatMode(&mode));
    EXPECT_EQ(mode, product_is(RECENT) ? ACL_RT_OVERFLOW_MODE_INFNAN : ACL_RT_OVERFLOW_MODE_SATURATION);
    EXPECT_EQ(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN) == ACL_SUCCESS, product_is(RECENT));
    EXPECT_EQ(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION) == ACL_SUCCESS, !product_is(P950));
    EXPECT_OK(aclrtGetDeviceSatMode(&mode));
    EXPECT_EQ(mode, product_is(P950) ? ACL_RT_OVERFLOW_MODE_INFNAN : ACL_RT_OVERFLOW_MODE_SATURATION);
}

static uint32_t vector_cores_of_thread(void) {
    uint32_t cores = 0;
    EXPECT_OK(aclrtGetResInCurrentThread(ACL_RT_DEV_RES_VECTOR_CORE, &cores));
    return cores;
}

TEST(a_streams_core_limit_beats_the_devices) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint32_t all = info(ACL_DEV_ATTR_VECTOR_CORE_NUM), limit = 0;
    EXPECT_ERROR(aclrtSetDeviceResLimit(0, ACL_RT_DEV_RES_VECTOR_CORE, all + 1), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtSetDeviceResLimit(0, (aclrtDevResLimitType)2, 1), RT_PARAM_INVALID);
    EXPECT_EQ(vector_cores_of_thread(), all);
    EXPECT_OK(aclrtSetDeviceResLimit(0, ACL_RT_DEV_RES_VECTOR_CORE, 8));
    EXPECT_OK(aclrtSetStreamResLimit(stream, ACL_RT_DEV_RES_VECTOR_CORE, 4));
    EXPECT_OK(aclrtUseStreamResInCurrentThread(stream));
    EXPECT_EQ(vector_cores_of_thread(), 4);
    EXPECT_OK(aclrtUnuseStreamResInCurrentThread(stream));
    EXPECT_EQ(vector_cores_of_thread(), 8);
    EXPECT_OK(aclrtResetDeviceResLimit(0));
    EXPECT_OK(aclrtGetDeviceResLimit(0, ACL_RT_DEV_RES_VECTOR_CORE, &limit));
    EXPECT_EQ(limit, all);
}

TEST(products_with_graphs_update_tasks) {
    int32_t value = -1;
    open_device();
    EXPECT_OK(aclrtGetDeviceCapability(0, ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV, &value));
    EXPECT_EQ(value, product_is(RECENT | P310P));
}

TEST(a_card_of_64_gib_keeps_about_three) {
    size_t available, total;
    void *memory;
    require_product(A2 | A3);
    open_device();
    EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    if (total < 32 * GIB) test_skip("the card is smaller");
    EXPECT(total > 60.9 * GIB && total < 61.3 * GIB);
    EXPECT_EQ(info(ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE), total);
    EXPECT_ERROR(aclrtMalloc(&memory, 62 * GIB, ACL_MEM_MALLOC_HUGE_FIRST), RT_MEMORY_ALLOCATION);
}
