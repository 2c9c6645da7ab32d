// Finds the sets of Houmo devices that can share one inference over the chip-to-chip (CTC) link, with the vendor's C++
// functions. The C ABI under them must agree, and also says why a set cannot.
// Order: 3
// Link with: -ltcim_runtime_lite -lnpushim
#include <iostream>
#include <map>
#include <vector>

#include "npushim/tcim.h"
#include "tcim/tcim_runtime.h"

// Device ids by chip id.
using Group = std::map<int, int>;

// A null backend is the default one.
static bool CAbiAgrees(int device, int group, int chip) {
    int c_group = -1;
    int c_chip = -1;
    return tcim_get_device_group_id(device, nullptr, &c_group) == TCIM_OK && c_group == group &&
           tcim_get_device_chip_id(device, nullptr, &c_chip) == TCIM_OK && c_chip == chip;
}

static bool CanShareAModel(const std::vector<int>& devices) {
    return devices.size() > 1 && tcim_check_ctc(devices.data(), devices.size(), nullptr) == TCIM_OK;
}

int main() {
    const int count = tcim::GetDeviceNum();
    if (count == 0) {
        std::cerr << "there is no Houmo device\n";
        return 1;
    }
    const std::string& version = tcim::GetVersion();
    std::cout << "TCIM " << version.substr(0, version.find('\n')) << ": " << count << " devices on "
              << tcim::GetSupportedBackend().front() << '\n';

    std::map<int, Group> groups;
    for (int device = 0; device < count; device++) {
        const int group = tcim::GetDeviceGroupId(device);
        const int chip = tcim::GetDeviceChipId(device);
        if (!CAbiAgrees(device, group, chip) || groups[group].count(chip) != 0) return 1;
        groups[group][chip] = device;
    }

    std::vector<int> one_of_each;
    for (const auto& [id, group] : groups) {
        std::vector<int> devices;
        std::cout << "group " << id << ':';
        for (const auto& [chip, device] : group) {
            std::cout << " device " << device << " (chip " << chip << ')';
            devices.push_back(device);
        }
        // The vendor's rule: one group, and consecutive chip ids.
        const bool consecutive = group.rbegin()->first - group.begin()->first + 1 == int(group.size());
        const bool shares = group.size() > 1 && consecutive;
        std::cout << (shares ? " can share a model\n" : " runs alone\n");
        if (shares != CanShareAModel(devices)) return 1;
        one_of_each.push_back(devices.front());
    }

    if (CanShareAModel(one_of_each)) return 1;
    if (one_of_each.size() > 1) std::cout << "tcim_check_ctc: " << tcim_last_error() << '\n';
    return 0;
}
