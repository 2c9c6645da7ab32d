// tcim::dev_ctrl. Compiled once for each string ABI.
#include "support.h"
#include "tcim/tcim_dev_ctrl.h"

namespace tcim::dev_ctrl {
namespace {

class Backend : public HalDevice {
public:
    explicit Backend(std::string name) : name_(std::move(name)) {}

    int GetDeviceCount() override {
        int64_t count = -1;
        tcim_get_device_num(name_.c_str(), &count);
        return static_cast<int>(count);
    }

    Status IpuReset(int device_id) override { return to_status(tcim_dev_ipu_reset(device_id, name_.c_str())); }

    ResetCallbackHandle RegisterPreResetCallback(int device_id, ResetCallback callback) override {
        return register_callback(device_id, false, std::move(callback));
    }

    ResetCallbackHandle RegisterPostResetCallback(int device_id, ResetCallback callback) override {
        return register_callback(device_id, true, std::move(callback));
    }

    void UnregisterResetCallback(ResetCallbackHandle handle) override { tcim_dev_unregister_reset_callback(handle); }

    Status GetDvfsMode(int device_id, DvfsMode* mode) override {
        int number;
        const tcim_status status = tcim_dev_get_dvfs_mode(device_id, name_.c_str(), mode ? &number : nullptr);
        if (status == TCIM_OK) *mode = static_cast<DvfsMode>(number);
        return to_status(status);
    }

    Status SetDvfsMode(int device_id, DvfsMode mode) override {
        return to_status(tcim_dev_set_dvfs_mode(device_id, name_.c_str(), static_cast<int>(mode)));
    }

    Status GetIpuFrequency(int device_id, uint64_t* hertz) override {
        return to_status(tcim_dev_get_ipu_frequency(device_id, name_.c_str(), hertz));
    }

    Status GetMemInfo(int device_id, MemInfo* info) override {
        tcim_mem_info memory;
        const tcim_status status = tcim_dev_get_mem_info(device_id, name_.c_str(), info ? &memory : nullptr);
        if (status == TCIM_OK) *info = {memory.total, memory.used, memory.available};
        return to_status(status);
    }

    Status GetIpuUtilRate(int device_id, float* percent) override {
        return to_status(tcim_dev_get_ipu_util_rate(device_id, name_.c_str(), percent));
    }

    std::string GetBackendName() const override {
        return guarded([&] { return name_; });
    }

private:
    static void call(void* user, int device_id) {
        ResetCallback& callback = *static_cast<ResetCallback*>(user);
        if (!completes([&] { callback(device_id); })) tcim_log(ERROR_LEVEL, "a reset callback threw an exception");
    }

    static void destroy(void* user) { delete static_cast<ResetCallback*>(user); }

    ResetCallbackHandle register_callback(int device_id, bool after_reset, ResetCallback function) {
        return guarded([&] {
            auto kept = std::make_unique<ResetCallback>(std::move(function));
            const tcim_reset_callback callback = {kept.get(), *kept ? call : nullptr, destroy};
            ResetCallbackHandle handle = 0;
            tcim_dev_register_reset_callback(device_id, name_.c_str(), after_reset, &callback, &handle);
            if (handle) kept.release();
            return handle;
        });
    }

    std::string name_;
};

}  // namespace

std::shared_ptr<HalDevice> HalDeviceFactory::Create(const std::string& backend_name) {
    return guarded([&] {
        std::string name = fetch_text(tcim_dev_get_backend_name, static_cast<const char*>(Terminated(backend_name)));
        return name.empty() ? nullptr : std::make_shared<Backend>(std::move(name));
    });
}

std::vector<std::string> HalDeviceFactory::GetSupportedBackends() { return supported_backends(); }

}  // namespace tcim::dev_ctrl
