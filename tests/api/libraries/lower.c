/* The libraries that lie below ACL on a card. */
#include <sys/wait.h>
#include <unistd.h>

#include "acl_fixture.h"
#include "base/alog_pub.h"
#include "driver/ascend_hal.h"
#include "driver/dcmi_interface_api.h"
#include "runtime/rt.h"
#include "toolchain/slog.h"

TEST(the_lower_runtime_shares_its_devices_memory_and_streams_with_acl) {
    int32_t count = 0, device = 0;
    uint32_t cores = 0;
    char soc[32], host[4];
    void *memory = NULL, *pinned = NULL;
    rtStream_t stream = NULL;
    EXPECT(rtGetDeviceCount(&count) == RT_ERROR_NONE && count == 8);
    EXPECT(rtGetSocVersion(soc, sizeof soc) == RT_ERROR_NONE && strcmp(soc, "Ascend910B3") == 0);
    EXPECT(rtGetAiCoreCount(&cores) == RT_ERROR_NONE && cores == 20);
    EXPECT_OK(rtSetDevice(3));
    EXPECT(rtGetDevice(&device) == RT_ERROR_NONE && device == 3);
    EXPECT_ERROR(rtMalloc(NULL, 4, RT_MEMORY_HBM, 0), RT_PARAM_INVALID);
    EXPECT_OK(rtMalloc(&memory, 4, RT_MEMORY_HBM, 0) || rtMallocHost(&pinned, 4, 0) || rtStreamCreate(&stream, 0));
    EXPECT_OK(rtMemset(memory, 4, 7, 4));
    EXPECT_OK(rtMemcpyAsync(pinned, 4, memory, 4, RT_MEMCPY_DEVICE_TO_HOST, stream) || rtStreamSynchronize(stream));
    EXPECT_BYTES(pinned, 4, 7);
    queue_fill(memory, 4, 8, stream);
    EXPECT_OK(rtDeviceSynchronize() || rtMemcpy(host, 4, memory, 4, RT_MEMCPY_DEVICE_TO_HOST));
    EXPECT_EQ(host[3], 8);
    EXPECT_OK(rtStreamDestroy(stream) || rtFreeHost(pinned) || rtFree(memory) || rtDeviceReset(3));
}

TEST(the_driver_sees_hidden_devices_and_maps_host_memory) {
    setenv("ASCEND_RT_VISIBLE_DEVICES", "0", 1);
    uint32_t count = 0, ids[8];
    int version = 0;
    int64_t cores = 0;
    EXPECT(drvGetDevNum(&count) == DRV_ERROR_NONE && count == 8 && halGetAPIVersion(&version) == 0 && version > 0);
    EXPECT(drvGetDevIDs(ids, 8) == DRV_ERROR_NONE && ids[7] == 7 && drvGetDevIDs(ids, 7) == DRV_ERROR_INVALID_VALUE);
    EXPECT(halGetDeviceInfo(7, MODULE_TYPE_VECTOR_CORE, INFO_TYPE_CORE_NUM, &cores) == DRV_ERROR_NONE && cores == 40);
    EXPECT_EQ(halGetDeviceInfo(8, MODULE_TYPE_AICORE, INFO_TYPE_CORE_NUM, &cores), DRV_ERROR_INVALID_DEVICE);
    EXPECT_EQ(halGetDeviceInfo(0, MODULE_TYPE_SYSTEM, 0, &cores), DRV_ERROR_NOT_SUPPORT);

    aclrtStream stream = open_stream();
    uint8_t *host = aligned_alloc(4096, 4096);
    void *mapped = NULL;
    EXPECT_OK(halHostRegister(host, 4096, HOST_MEM_MAP_DEV_PCIE_TH, 0, &mapped));
    queue_fill(mapped, 4096, 6, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(host[4095], 6);
    EXPECT_OK(halHostUnregisterEx(host, 0, HOST_MEM_MAP_DEV_PCIE_TH));
    EXPECT_EQ(halHostUnregister(host, 0), DRV_ERROR_INVALID_VALUE);
}

TEST(the_monitor_counts_an_a3s_chips_two_to_a_card) {
    setenv("NPUSHIM_MACHINE", "atlas-a3", 1);
    int count = 0, cards[MAX_CARD_NUM], chips = 0, id = 0, card = 0, mcu = 0, cpu = 0;
    struct dcmi_chip_info chip;
    enum dcmi_unit_type type = INVALID_TYPE;
    EXPECT_OK(dcmi_init());
    EXPECT(dcmi_get_card_list(&count, cards, MAX_CARD_NUM) == DCMI_OK && count == 8 && cards[7] == 7);
    EXPECT_EQ(dcmi_get_card_num_list(&count, cards, 7), DCMI_ERR_CODE_INVALID_PARAMETER);
    EXPECT(dcmi_get_device_num_in_card(7, &chips) == DCMI_OK && chips == 2);
    EXPECT(dcmi_get_device_id_in_card(7, &chips, &mcu, &cpu) == DCMI_OK && chips == 2 && mcu == -1);
    EXPECT(dcmi_get_device_logic_id(&id, 3, 1) == DCMI_OK && id == 7);
    EXPECT(dcmi_get_card_id_device_id_from_logicid(&card, &id, 7) == DCMI_OK && card == 3 && id == 1);
    EXPECT(dcmi_get_device_type(0, 1, &type) == DCMI_OK && type == NPU_TYPE);
    EXPECT_EQ(dcmi_get_device_chip_info(0, 2, &chip), DCMI_ERR_CODE_INVALID_DEVICE_ID);
    EXPECT(dcmi_get_device_chip_info(0, 1, &chip) == DCMI_OK && strncmp((char *)chip.chip_name, "910_93", 6) == 0);
}

TEST(the_monitor_shows_memory_in_use_and_leaves_a_program_free_to_fork) {
    struct dcmi_hbm_info before;
    struct dsmi_hbm_info_stru after;
    struct dcmi_proc_mem_info users[MAX_PROC_NUM_IN_DEVICE];
    int count = 9, status = 1, reading = 0;
    unsigned rate = 0;
    EXPECT(dcmi_get_device_hbm_info(0, 0, &before) == DCMI_OK && before.memory_size == 65536);
    if (fork() == 0) _exit(aclrtSetDevice(0) != ACL_SUCCESS);
    EXPECT(wait(&status) > 0 && status == 0);
    void *memory = NULL;
    open_device();
    EXPECT_OK(aclrtMalloc(&memory, 32 * GIB - MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT(dcmi_get_hbm_info(0, 0, &after) == DCMI_OK && after.memory_usage == before.memory_usage + 32768);
    EXPECT(dcmi_get_device_utilization_rate(0, 0, DCMI_UTILIZATION_RATE_HBM, &rate) == DCMI_OK && rate >= 50 && rate < 60);
    EXPECT(dcmi_get_device_resource_info(0, 0, users, &count) == DCMI_OK && count == 1);
    EXPECT(users[0].proc_id == getpid() && users[0].proc_mem_usage == 32 * GIB);
    EXPECT(dcmi_get_device_resource_info(1, 0, users, &count) == DCMI_OK && count == 0);
    EXPECT(dcmi_get_device_temperature(0, 0, &reading) == DCMI_OK && reading == 40);
    EXPECT(dcmi_get_device_power_info(0, 0, &reading) == DCMI_OK && reading == 900);
    EXPECT(dcmi_get_device_health(0, 0, &rate) == DCMI_OK && rate == 0);
    EXPECT_EQ(dcmi_get_device_frequency(0, 0, DCMI_FREQ_HBM, &rate), DCMI_ERR_CODE_NOT_SUPPORT);
}

TEST(the_log_shows_the_levels_that_are_chosen) {
    setenv("ASCEND_GLOBAL_LOG_LEVEL", "2", 1);
    capture_stderr();
    dlog_info(APP, "hidden %d", 1);
    dlog_warn(APP, "shown %d", 2);
    EXPECT_OK(dlog_setlevel(OP, DLOG_DEBUG, 0));
    AlogRecord(OP, DLOG_TYPE_RUN, DLOG_DEBUG, "shown %s\n", "\033");
    acllogRecord(APP, DLOG_DEBUG, "hidden");
    DlogFlush();
    const char *said = captured_stderr();
    EXPECT_CONTAINS(said, "]shown 2\n[DEBUG] shown \\u{1b}\n");
    EXPECT(strncmp(said, "[WARNING] [", 11) == 0 && occurrences(said, "hidden") == 0);
    EXPECT(dlog_getlevel(APP, NULL) == DLOG_WARN && acllogCheckDebugLevel(OP, DLOG_INFO) && !AlogCheckDebugLevel(APP, DLOG_INFO));
    EXPECT_EQ(dlog_setlevel(OP, 9, 0), -1);
}
