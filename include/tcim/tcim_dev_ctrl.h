// Control of Houmo devices. Needs C++17; link with -ltcim_dev_ctrl.
#ifndef NPUSHIM_TCIM_TCIM_DEV_CTRL_H
#define NPUSHIM_TCIM_TCIM_DEV_CTRL_H

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tcim_status.h"

namespace tcim {
namespace dev_ctrl {

// In MiB.
struct MemInfo {
    uint32_t mem_total = 0;
    uint32_t mem_used = 0;
    uint32_t mem_avail = 0;
};

enum class DvfsMode : int { kPerformance = 0, kOnDemand = 1 };

// Takes the device id.
using ResetCallback = std::function<void(int)>;
using ResetCallbackHandle = uint64_t;

// What a backend lacks returns UNSUPPORTED.
class TCIM_API HalDevice {
public:
    virtual ~HalDevice() = default;

    // -1 on failure.
    virtual int GetDeviceCount() = 0;
    // The device's modules and buffers must be gone once the pre-reset callbacks have run.
    virtual Status IpuReset(int device_id) = 0;
    // 0 on failure.
    virtual ResetCallbackHandle RegisterPreResetCallback(int device_id, ResetCallback callback) = 0;
    virtual ResetCallbackHandle RegisterPostResetCallback(int device_id, ResetCallback callback) = 0;
    virtual void UnregisterResetCallback(ResetCallbackHandle handle) = 0;

    virtual Status GetDvfsMode(int device_id, DvfsMode* mode) = 0;
    virtual Status SetDvfsMode(int device_id, DvfsMode mode) = 0;
    virtual Status GetIpuFrequency(int device_id, uint64_t* hertz) = 0;
    virtual Status GetMemInfo(int device_id, MemInfo* info) = 0;
    // From 0 to 100.
    virtual Status GetIpuUtilRate(int device_id, float* percent) = 0;
    virtual std::string GetBackendName() const = 0;
};

class TCIM_API HalDeviceFactory {
public:
    // Null if the machine lacks the backend. An empty name is the default one.
    static std::shared_ptr<HalDevice> Create(const std::string& backend_name = "");
    static std::vector<std::string> GetSupportedBackends();
};

}  // namespace dev_ctrl
}  // namespace tcim

#endif
