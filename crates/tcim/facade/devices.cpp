// The free functions that carry strings, under the vendor's exact symbols.
#include "support.h"
#include "tcim/tcim_runtime.h"

namespace tcim {

int GetDeviceChipId(int device_id, const std::string& backend_name) {
    int id = -1;
    tcim_get_device_chip_id(device_id, Terminated(backend_name), &id);
    return id;
}

int GetDeviceGroupId(int device_id, const std::string& backend_name) {
    int id = -1;
    tcim_get_device_group_id(device_id, Terminated(backend_name), &id);
    return id;
}

int64_t GetDeviceNum(const std::string& backend_name) {
    int64_t count = 0;
    tcim_get_device_num(Terminated(backend_name), &count);
    return count;
}

const std::vector<std::string>& GetSupportedBackend() { return lasting(supported_backends()); }

const std::string& GetVersion() { return lasting(fetch_text(tcim_get_version)); }

}  // namespace tcim
