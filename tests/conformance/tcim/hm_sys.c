/* hm_sys.h, on any M50 host. */
#include "hm_sys.h"

#include <stdio.h>
#include <string.h>

#include "test.h"

_Static_assert(sizeof(struct hm_device_info) == 132 && sizeof(struct hm_mem_info) == 12, "the vendor's sizes");

TEST(every_listed_device_answers) {
    struct hm_device_info list;
    const uint32_t count = hm_sys_get_device_info(&list);
    EXPECT(count > 0 && count == list.num_devices);
    for (uint32_t i = 0; i < count; i++) {
        const int device = (int)list.device_ids[i];
        EXPECT_OK(hm_sys_check_device_index(device));
        EXPECT(hm_sys_get_vendor_id(device) > 0 && hm_sys_get_computing_power(device) > 0);
        EXPECT_EQ(hm_sys_get_core_count(device), 2);
        const float load = hm_sys_get_ipu_utili_rate(device), core_load = hm_sys_get_ipu_core_utili_rate(device, 1);
        EXPECT(load >= 0 && load <= 1 && core_load >= 0 && core_load <= 1);

        struct hm_mem_info memory;
        uint64_t bytes, hertz;
        EXPECT_OK(hm_sys_get_mem_info(device, &memory) | hm_sys_get_ddr_size(device, &bytes));
        EXPECT(memory.mem_used + memory.mem_avail <= memory.mem_total && memory.mem_total <= bytes >> 20);
        float millivolts, celsius, watts;
        EXPECT_OK(hm_sys_get_ipu_frequency(device, &hertz) | hm_sys_get_ipu_voltage(device, &millivolts) |
                  hm_sys_get_temperature(device, &celsius) | hm_sys_get_board_power(device, &watts));
        EXPECT(hertz >= 200000000 && hertz <= 1400000000 && millivolts > 100 && celsius < 150 && watts > 0);
    }
}

TEST(texts_have_the_documented_shapes) {
    char text[128], other[128];
    unsigned a, b, c, d, e, f;
    EXPECT_OK(hm_sys_get_buildtime(text, 32));
    EXPECT_EQ(sscanf(text, "%4u-%2u-%2u %2u:%2u:%2u", &a, &b, &c, &d, &e, &f), 6);
    EXPECT_OK(hm_sys_get_bdf(0, text, sizeof text));
    EXPECT_EQ(sscanf(text, "%4x:%2x:%2x.%1x", &a, &b, &c, &d), 4);
    EXPECT_OK(hm_sys_get_bandwidth(0, text, sizeof text));
    EXPECT_EQ(sscanf(text, "%u.%u GT/s-%ulane", &a, &b, &c), 3);
    EXPECT_OK(hm_sys_get_device_version(0, text, sizeof text));
    EXPECT_OK(hm_sys_get_version(text, sizeof text) | hm_sys_get_driver_version(other, sizeof other));
    EXPECT_OK(strcmp(text, other));
    EXPECT_OK(hm_sys_get_device_sn(0, text, HM_SYS_DEVICE_SN_LEN) |
              hm_sys_get_device_name(0, other, HM_SYS_DEVICE_NAME_LEN));
    EXPECT(text[0] && other[0]);
}

TEST(bad_arguments_fail) {
    char text[32];
    struct hm_mem_info memory;
    EXPECT_EQ(hm_sys_get_device_info(NULL), 0);
    EXPECT_EQ(hm_sys_check_device_index(-1), -1);
    EXPECT_EQ(hm_sys_get_core_count(HM_MAX_DEVICES), -1);
    EXPECT_EQ(hm_sys_get_mem_info(HM_MAX_DEVICES, &memory), -1);
    EXPECT_EQ(hm_sys_get_device_sn(0, text, 2), -1);
    EXPECT_EQ(hm_sys_get_device_name(0, text, -1), -1);
    EXPECT_EQ(hm_sys_get_buildtime(text, 31), -1);
    EXPECT(hm_sys_get_ipu_utili_rate(-1) < 0 && hm_sys_get_ipu_core_utili_rate(0, 2) < 0);
    EXPECT(hm_sys_set_dvfs_mode(0, HM_DVFS_MODE_MAX) < 0);
}
