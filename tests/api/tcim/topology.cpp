#include <cstdlib>
#include <sstream>

#include "capture.h"

using namespace std::string_literals;

static void use_machine(const char* machine) { setenv("NPUSHIM_MACHINE", machine, 1); }

TEST(ctc_groups_and_a_lone_chip) {
    use_machine(HERE "/seven_chips.toml");
    const int chips[] = {0, 1, 2, 3, 0, 1, 0}, groups[] = {0, 0, 0, 0, 1, 1, 2};
    EXPECT_EQ(tcim::GetDeviceNum(), 7);
    for (const char* backend : {"", "Xh2HalBackend", "Xh2aHalBackend", "xh2"}) {
        for (int device = 0; device < 7; device++) {
            EXPECT_EQ(tcim::GetDeviceChipId(device, backend), chips[device]);
            EXPECT_EQ(tcim::GetDeviceGroupId(device, backend), groups[device]);
        }
    }
    EXPECT_REFUSED(tcim::GetDeviceChipId(7), -1, "there is no device 7; the ids are 0 to 6");
}

TEST(chips_of_a_card_without_a_link_differ_in_both_ids) {
    use_machine(HERE "/duo_card.toml");
    EXPECT(tcim::GetDeviceChipId(0) != tcim::GetDeviceChipId(1));
    EXPECT(tcim::GetDeviceGroupId(0) != tcim::GetDeviceGroupId(1));
}

TEST(the_other_products_backend_has_no_devices) {
    use_machine("m30");
    EXPECT(tcim::GetSupportedBackend() == std::vector{"Xh1HdiBackend"s});
    EXPECT(tcim::GetVersion().find('\n') == std::string::npos);
    EXPECT_REFUSED(tcim::GetDeviceNum("Xh2HalBackend"), 0, "this machine's M30 has Xh1HdiBackend");
}

TEST(an_m50_version_has_three_lines_and_lasts) {
    const std::string& version = tcim::GetVersion();
    EXPECT_CONTAINS(version.c_str(), "v1.4.0\n- Git Commit: npushim\n- Build Time: 2026-");
    EXPECT(&tcim::GetVersion() == &version);
    EXPECT(&tcim::GetSupportedBackend() == &tcim::GetSupportedBackend());
}

TEST(a_machine_without_houmo_devices) {
    use_machine("atlas-a2");
    EXPECT(tcim::GetSupportedBackend().empty());
    EXPECT_REFUSED(tcim::GetDeviceNum(), 0, "no Houmo device");
    EXPECT(tcim::GetDeviceGroupId(0) < 0);
}

TEST(a_wrong_machine_file_is_named) {
    use_machine(HERE "/misspelt.toml");
    EXPECT_REFUSED(tcim::GetDeviceNum(), 0, "misspelt.toml:3");
    EXPECT_REFUSED(tcim::GetDeviceChipId(0), -1, "devics");
}

TEST(variables_choose_the_default_backend) {
    setenv("TCIM_BACKEND", "Xh1HdiBackend", 1);
    EXPECT_REFUSED(tcim::GetDeviceNum(), 0, "(from TCIM_BACKEND)");
    EXPECT_EQ(tcim::GetDeviceNum("Xh2HalBackend"), 4);
    setenv("TCIM_FORCE_BACKEND", "Xh2HalBackend", 1);
    EXPECT_EQ(tcim::GetDeviceNum(), 4);
}

TEST(nuls_and_invalid_utf8_name_no_backend) {
    for (const std::string& name : {"Xh2HalBackend\0x"s, "\0"s, "Xh2HalBackend\xff"s, std::string(1 << 20, 'x')}) {
        EXPECT_REFUSED(tcim::GetDeviceNum(name), 0, "there is no backend");
        EXPECT(tcim::GetDeviceChipId(0, name) < 0 && tcim::GetDeviceGroupId(0, name) < 0);
    }
}

TEST(a_status_prints_as_its_name) {
    std::ostringstream text;
    text << tcim::ERR_UNDEFINED << ' ' << tcim::OK << ' ' << tcim::Status::RECOVERING << ' ' << tcim::Status(99) << ' '
         << tcim::Status(-7);
    EXPECT(text.str() == "ERR_UNDEFINED OK RECOVERING 99 -7");
}
