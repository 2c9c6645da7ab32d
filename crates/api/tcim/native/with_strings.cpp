// Every function whose signature has a string, and so has a symbol for each string ABI.
#define TCIM_USE_DEPERATED_API
#include "state.h"

namespace tcim {

using shim::Facade;
using shim::handle;

namespace {

std::string copy(const char* text) noexcept {
    return guarded([&] { return std::string(text); });
}

std::string port_name(const Module& module, tcim_direction direction, int index) noexcept {
    const char* name = "";
    tcim_module_get_name(handle(module), direction, index, &name);
    return copy(name);
}

}  // namespace

// The free functions, under the vendor's exact symbols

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

// Buffer, Tensor and DevManager. The simulator has one kind of device memory.

Buffer Buffer::CreateDeviceBuffer(size_t size, int device_id, const std::string& backend_name, const std::string&) {
    return Facade::make<Buffer>(tcim_buffer_create_device, size, device_id, Terminated(backend_name));
}
Buffer Buffer::CreateDeviceBuffer(void* dev_ptr, size_t size, int device_id, const std::string& backend_name) {
    return Facade::make<Buffer>(tcim_buffer_wrap_device, dev_ptr, size, device_id, Terminated(backend_name));
}
Tensor Tensor::CreateDeviceTensor(const TensorInfo& info, size_t mem_size, int device_id,
                                  const std::string& backend_name) {
    return Facade::make<Tensor>(tcim_tensor_create_device, handle(info), mem_size, device_id, Terminated(backend_name));
}

DevManager DevManager::Create(int device_id, const std::string& backend_name) {
    return shim::check_devices(&device_id, 1, Terminated(backend_name));
}
DevManager DevManager::Create(const std::vector<int>& device_ids, const std::string& backend_name) {
    return shim::check_devices(device_ids.data(), device_ids.size(), Terminated(backend_name));
}
DevManager DevManager::Create(const std::vector<std::pair<std::string, int>>& devices) {
    return guarded([&] {
        std::vector<int> ids;
        for (const auto& device : devices) ids.push_back(device.second);
        // A machine has one backend, so each name must suit all the devices.
        for (size_t i = 1; i < devices.size(); i++) {
            const DevManager manager = Create(ids, devices[i].first);
            if (manager.Verify() != OK) return manager;
        }
        return Create(ids, devices.empty() ? "" : devices[0].first);
    });
}

// Module

Module::Option& Module::Option::SetDummyTensors(std::vector<std::string>& names) {
    return Facade::edit(*this, [&](shim::OptionState& state) {
        state.dummies.clear();
        for (const std::string& name : names) state.dummies.push_back(shim::keep(Terminated(name)));
    });
}
Module::Option& Module::Option::SetInOutDftMemType(const std::string&) { return *this; }

Module::Module(const std::string& file, const Option& option) { LoadModel(file, option); }
Module Module::LoadFromFile(const std::string& file, const Option& option) { return {file, option}; }
Status Module::LoadModel(const std::string& file, const Option& option) {
    return shim::load(*this, {Terminated(file), nullptr, 0, 0, 0}, option);
}
std::string Module::LoadModelInfo(const std::string& file) {
    const Terminated path(file);
    const tcim_model_source source = {path, nullptr, 0, 0, 0};
    return fetch_text(tcim_load_model_info, &source);
}
std::string Module::LoadModelInfo(const void* data, size_t size) {
    const tcim_model_source source = {nullptr, data, size, 0, 0};
    return fetch_text(tcim_load_model_info, &source);
}

std::string Module::GetInputName(int index) const { return port_name(*this, TCIM_INPUT, index); }
std::string Module::GetOutputName(int index) const { return port_name(*this, TCIM_OUTPUT, index); }
TensorInfo Module::GetInputInfo(const std::string& name) const {
    return Facade::make<TensorInfo>(tcim_module_get_info, handle(*this), TCIM_INPUT, Terminated(name));
}
TensorInfo Module::GetOutputInfo(const std::string& name) const {
    return Facade::make<TensorInfo>(tcim_module_get_info, handle(*this), TCIM_OUTPUT, Terminated(name));
}
std::string Module::GetCustomMsg() const { return copy(Facade::state(*this).description.custom_message); }
const std::string& Module::GetModelVersion() { return lasting(copy(Facade::state(*this).description.version)); }
const std::string& Module::GetBackendName() { return lasting(copy(Facade::state(*this).description.backend)); }

Status Module::SetInput(const std::string& name, const Tensor& tensor) {
    return to_status(tcim_module_set_input(handle(*this), Terminated(name), handle(tensor)));
}
Status Module::SetDevInput(const std::string& name, const Tensor& tensor) {
    return to_status(tcim_module_bind(handle(*this), TCIM_INPUT, Terminated(name), handle(tensor)));
}
Status Module::SetDevOutput(const std::string& name, Tensor& tensor) {
    return to_status(tcim_module_bind(handle(*this), TCIM_OUTPUT, Terminated(name), handle(tensor)));
}
Tensor Module::GetDevInput(const std::string& name) {
    return Facade::make<Tensor>(tcim_module_get_tensor, handle(*this), TCIM_INPUT, Terminated(name));
}
Tensor Module::GetDevOutput(const std::string& name) {
    return Facade::make<Tensor>(tcim_module_get_tensor, handle(*this), TCIM_OUTPUT, Terminated(name));
}
Tensor Module::GetOutput(const std::string& name) {
    return Facade::make<Tensor>(tcim_module_get_output, handle(*this), Terminated(name));
}
Status Module::GetOutput(const std::string& name, Tensor& dst) {
    return to_status(tcim_module_copy_out(handle(*this), TCIM_OUTPUT, Terminated(name), handle(dst)));
}

Tensor Module::GetInput(const std::string& name) { return GetDevInput(name); }
Status Module::GetInput(const std::string& name, Tensor& dst) {
    return to_status(tcim_module_copy_out(handle(*this), TCIM_INPUT, Terminated(name), handle(dst)));
}
Tensor Module::GetOutput(const std::string& name, tcim::Device where) {
    return where == CPU ? GetOutput(name) : GetDevOutput(name);
}
Status Module::SetOutput(const std::string& name, Tensor& tensor) { return SetDevOutput(name, tensor); }

Status Module::DumpInOut(const std::string& dir) {
    return to_status(tcim_module_dump_in_out(handle(*this), Terminated(dir)));
}
Status Module::LoadDumpInput(const std::string& dir) {
    return to_status(tcim_module_load_dump_input(handle(*this), Terminated(dir)));
}

}  // namespace tcim
