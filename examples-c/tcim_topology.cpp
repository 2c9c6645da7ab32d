// Finds the sets of Houmo devices that can share one inference over the chip-to-chip link.
// Link with: -ltcim_runtime_lite
#include <iostream>
#include <map>

#include "tcim/tcim_runtime.h"

class Echo : public tcim::LogHandler {
public:
    void OnLog(std::string_view line, int level) override {
        if (level >= 4) std::cout << "the log says: " << line << '\n';
    }
};

int main() {
    const tcim::Status status = tcim::RegisterLogHandler(std::make_unique<Echo>());
    const int count = tcim::GetDeviceNum();
    if (status != tcim::OK || count == 0) {
        std::cerr << "no Houmo device; registering the log handler gave " << status << '\n';
        return 1;
    }
    const std::string& version = tcim::GetVersion();
    std::cout << "TCIM " << version.substr(0, version.find('\n')) << ": " << count << " devices on "
              << tcim::GetSupportedBackend().front() << '\n';

    std::map<int, std::map<int, int>> groups;
    for (int device = 0; device < count; device++) {
        const int group = tcim::GetDeviceGroupId(device), chip = tcim::GetDeviceChipId(device);
        if (group < 0 || chip < 0 || !groups[group].emplace(chip, device).second) return 1;
    }
    for (const auto& [group, chips] : groups) {
        std::cout << "group " << group << ':';
        for (const auto& [chip, device] : chips) std::cout << " device " << device << " (chip " << chip << ')';
        const bool consecutive = chips.rbegin()->first - chips.begin()->first + 1 == int(chips.size());
        std::cout << (chips.size() > 1 && consecutive ? " can share a model\n" : " runs alone\n");
    }
    return tcim::GetDeviceChipId(count) < 0 ? 0 : 1;
}
