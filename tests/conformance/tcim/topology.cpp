// What the manual promises of the free functions, on any Houmo host.
#include <climits>
#include <regex.h>
#include <set>
#include <utility>

#include "tcim/tcim_runtime.h"
#include "test.h"

TEST(the_default_backend_is_a_supported_one) {
    const std::vector<std::string>& backends = tcim::GetSupportedBackend();
    EXPECT(!backends.empty());
    EXPECT(tcim::GetDeviceNum() > 0);
    EXPECT_EQ(tcim::GetDeviceNum(backends[0]), tcim::GetDeviceNum());
}

TEST(group_and_chip_id_together_name_one_device) {
    std::set<std::pair<int, int>> places;
    for (int device = 0; device < tcim::GetDeviceNum(); device++) {
        const int group = tcim::GetDeviceGroupId(device), chip = tcim::GetDeviceChipId(device);
        EXPECT(group >= 0 && chip >= 0);
        EXPECT(places.insert({group, chip}).second);
    }
}

TEST(on_m30_both_ids_are_the_device_id) {
    if (tcim::GetSupportedBackend()[0] != "Xh1HdiBackend") test_skip("not an M30");
    for (int device = 0; device < tcim::GetDeviceNum(); device++) {
        EXPECT_EQ(tcim::GetDeviceGroupId(device, "Xh1HdiBackend"), device);
        EXPECT_EQ(tcim::GetDeviceChipId(device, "Xh1HdiBackend"), device);
    }
}

TEST(a_bad_id_or_backend_gives_a_negative_id) {
    for (const auto query : {tcim::GetDeviceChipId, tcim::GetDeviceGroupId}) {
        for (const int device : {-1, INT_MIN, INT_MAX, int(tcim::GetDeviceNum())}) EXPECT(query(device, "") < 0);
        EXPECT(query(0, "NoSuchBackend") < 0);
    }
}

TEST(the_version_starts_with_three_numbers) {
    regex_t pattern;
    EXPECT_OK(regcomp(&pattern, "^v?[0-9]+\\.[0-9]+\\.[0-9]+[ \n]", REG_EXTENDED));
    EXPECT_OK(regexec(&pattern, tcim::GetVersion().c_str(), 0, nullptr, 0));
    regfree(&pattern);
}

TEST(a_replaced_handler_gets_no_more_lines) {
    struct Counter : tcim::LogHandler {
        explicit Counter(int& lines) : lines(lines) {}
        void OnLog(std::string_view, int) override { lines++; }
        int& lines;
    };
    static int first, second;
    EXPECT(tcim::RegisterLogHandler(nullptr) != tcim::OK);
    EXPECT_OK(tcim::RegisterLogHandler(std::make_unique<Counter>(first)));
    EXPECT_OK(tcim::RegisterLogHandler(std::make_unique<Counter>(second)));
    const int before = first;
    tcim::GetDeviceChipId(-1);
    EXPECT_EQ(first, before);
    EXPECT(second > 0);
}
