// dev_ctrl and hm_sys, which see the same devices as the runtime.
#include "fixture.h"
#include "hm_sys.h"
#include "tcim/tcim_dev_ctrl.h"

using namespace tcim::dev_ctrl;

TEST(both_apis_count_the_same_memory) {
    const Buffer buffer = Buffer::CreateDeviceBuffer((size_t(20) << 30) + 1, 2);
    MemInfo ours;
    hm_mem_info theirs;
    EXPECT_OK(HalDeviceFactory::Create("Xh2aHalBackend")->GetMemInfo(2, &ours) | hm_sys_get_mem_info(2, &theirs));
    EXPECT(ours.mem_total == 24448 && ours.mem_used == 20481 && ours.mem_avail == 3967);
    EXPECT(theirs.mem_total == 24448 && theirs.mem_used == 20481 && theirs.mem_avail == 3967);
    EXPECT_EQ(used_mib(1), 0);
}

TEST(both_apis_set_the_same_clock) {
    const auto hal = HalDeviceFactory::Create();
    DvfsMode mode;
    hm_dvfs_mode raw;
    uint64_t slow, fast;
    EXPECT_OK(hal->SetDvfsMode(1, DvfsMode::kOnDemand) | hm_sys_get_dvfs_mode(1, &raw));
    EXPECT_OK(hm_sys_get_ipu_frequency(1, &slow) | hal->GetIpuFrequency(0, &fast));
    EXPECT(raw == HM_DVFS_ONDEMAND && slow == 200000000 && fast == 1400000000);
    EXPECT_OK(hm_sys_set_dvfs_mode(1, HM_DVFS_PERFORMANCE));
    EXPECT(hal->GetDvfsMode(1, &mode) == tcim::OK && mode == DvfsMode::kPerformance);
    EXPECT_REFUSED(hal->SetDvfsMode(1, DvfsMode(2)), tcim::INVALID_ARGUMENT, "2 is not a DVFS mode");
    EXPECT_REFUSED(hal->GetDvfsMode(1, nullptr), tcim::INVALID_ARGUMENT, "mode is null");
}

TEST(a_device_is_busy_during_a_run) {
    Workspace here;
    const auto probe = [](const npushim_model_run*) {
        float percent = 0;
        HalDeviceFactory::Create()->GetIpuUtilRate(0, &percent);
        return percent == 100 && hm_sys_get_ipu_utili_rate(0) == 1 && hm_sys_get_ipu_utili_rate(1) == 0
                   ? TCIM_OK
                   : TCIM_ERR_FATAL;
    };
    EXPECT_OK(npushim_register_model("double", probe, nullptr));
    Module module = here.load();
    EXPECT_OK(module.Run(true));
    EXPECT(hm_sys_get_ipu_utili_rate(0) == 0);
}

TEST(the_smi_group_is_not_the_runtimes) {
    setenv("NPUSHIM_MACHINE", HERE "/seven_chips.toml", 1);
    int groups[7], chip;
    for (int device = 0; device < 7; device++) {
        EXPECT_OK(hm_sys_get_ctc_phy_id(device, &groups[device], &chip));
        EXPECT(groups[device] != tcim::GetDeviceGroupId(device) && chip == tcim::GetDeviceChipId(device));
    }
    EXPECT(groups[0] == groups[3] && groups[3] != groups[4] && groups[4] == groups[5] && groups[5] != groups[6]);
    char version[32];
    EXPECT_OK(hm_sys_get_driver_version(version, sizeof version));
    EXPECT_EQ(tcim::GetVersion().find(version + std::string("\n")), 0);
}

TEST(a_reset_needs_the_devices_memory_released) {
    const auto hal = HalDeviceFactory::Create();
    Buffer buffer = Buffer::CreateDeviceBuffer(1, 1);
    std::string events;
    const auto token = std::make_shared<int>();
    const auto after =
        hal->RegisterPostResetCallback(1, [&events, token](int id) { events += "after" + std::to_string(id); });
    hal->RegisterPreResetCallback(0, [&](int) { events += "wrong "; });
    EXPECT_REFUSED(hal->IpuReset(1), tcim::INVALID_ARGUMENT, "still holds 4096 bytes on device 1");

    hal->RegisterPreResetCallback(1, [&](int) { events += "before ", buffer = Buffer(), throw 1; });
    EXPECT_REFUSED(hal->IpuReset(1), tcim::OK, "callback threw");
    EXPECT(events == "before after1");
    hal->UnregisterResetCallback(after);
    hal->UnregisterResetCallback(after);
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_REFUSED(hal->RegisterPreResetCallback(1, nullptr), 0, "the callback is null");
}

TEST(m30_has_no_clock_control) {
    setenv("NPUSHIM_MACHINE", "m30", 1);
    Workspace here;
    hm_device_info list;
    EXPECT_REFUSED(HalDeviceFactory::Create()->SetDvfsMode(0, DvfsMode::kOnDemand), tcim::UNSUPPORTED, "Xh1HdiBackend");
    EXPECT_REFUSED(here.load().Run(true, Module::RunOption().CoreMask(1)), tcim::UNSUPPORTED, "no core mask");
    EXPECT_CONTAINS(on_stderr([&] { EXPECT_EQ(hm_sys_get_device_info(&list), 0); }).c_str(), "drives the M50");
}
