// Stream, DevManager and Module, apart from the members that carry strings.
#include "state.h"

namespace tcim {

using shim::Facade;
using shim::handle;

namespace {

shim::StreamState& created(const Stream& stream) {
    shim::StreamState& state = Facade::state(stream);
    if (state.can_create) {
        std::call_once(state.created, [&] { state.status = to_status(tcim_stream_create(&state.handle)); });
    }
    return state;
}

}  // namespace

// Stream. Cores are not modelled, so there is nothing to yield.

Stream::Stream(bool) {
    Facade::edit(*this, [](shim::StreamState& state) { state.can_create = true; });
}
Status Stream::GetInitStatus() const { return created(*this).status; }
Status Stream::Sync() { return to_status(tcim_stream_sync(created(*this).handle)); }
Status Stream::SyncYield() { return Sync(); }

// DevManager

DevManager shim::check_devices(const int* ids, size_t count, const char* backend) noexcept {
    DevManager devices;
    return Facade::edit(devices, [&](DevicesState& state) {
        state.ids.assign(ids, ids + count);
        state.backend = keep(backend);
        state.status = to_status(tcim_check_devices(ids, count, backend));
    });
}

int DevManager::DevCount() const { return static_cast<int>(Facade::state(*this).ids.size()); }
Status DevManager::GetInitStatus() const { return Facade::state(*this).status; }
Status DevManager::Verify() const { return GetInitStatus(); }
// A machine has one backend, so any names that it takes mean the same.
bool DevManager::operator==(const DevManager& other) const {
    return Facade::state(*this).ids == Facade::state(other).ids && Verify() == other.Verify();
}
bool DevManager::operator!=(const DevManager& other) const { return !(*this == other); }

// Module::WeightManager

Module::WeightManager Module::WeightManager::CreateWeightManager(int device_id) {
    return CreateWeightManager(shim::check_devices(&device_id, 1, ""));
}
Module::WeightManager Module::WeightManager::CreateWeightManager(const DevManager& devices) {
    WeightManager weights;
    return Facade::edit(weights, [&](shim::WeightsState& state) {
        state.devices = devices;
        state.status = devices.Verify();
        if (state.status == OK) state.status = to_status(tcim_weight_manager_create(&state.handle));
    });
}
Status Module::WeightManager::GetInitStatus() const { return Facade::state(*this).status; }

// Module::Option and Module::RunOption

Module::Option::Option(int device_id) : device_id(device_id) {
    Facade::edit(*this, [](shim::OptionState&) {});
}
Module::Option::Option(const DevManager& devices) : device_id(devices.DevCount() ? Facade::state(devices).ids[0] : 0) {
    Facade::edit(*this, [&](shim::OptionState& state) { state.devices = devices; });
}
Module::Option::Option(WeightManager& weights) : Option(Facade::state(weights).devices) {
    Facade::edit(*this, [&](shim::OptionState& state) { state.weights = weights; });
}
Module::Option& Module::Option::SetModelOffset(size_t offset, size_t size) {
    return Facade::edit(*this, [&](shim::OptionState& state) {
        state.offset = offset;
        state.size = size;
    });
}
Module::Option& Module::Option::EnableIOLazyMode(bool lazy) {
    return Facade::edit(*this, [&](shim::OptionState& state) { state.lazy = lazy; });
}
Module::Option& Module::Option::EnableLazyMode(bool lazy) { return EnableIOLazyMode(lazy); }
Module::Option& Module::Option::EnableHostLazyLoading(bool) { return *this; }
Module::Option& Module::Option::EnableProfile(size_t) {
    tcim_log(WARNING_LEVEL, "npushim does not simulate EnableProfile; no profile is written");
    return *this;
}

Module::RunOption::RunOption() {
    Facade::edit(*this, [](shim::RunState&) {});
}
Module::RunOption& Module::RunOption::Rounds(const int64_t rounds) {
    return Facade::edit(*this, [&](shim::RunState& state) { state.rounds = rounds; });
}
Module::RunOption& Module::RunOption::CoreMask(const int64_t mask) {
    return Facade::edit(*this, [&](shim::RunState& state) { state.core_mask = mask; });
}
int64_t Module::RunOption::GetRounds() const { return Facade::state(*this).rounds; }
int64_t Module::RunOption::GetCoreMask() const { return Facade::state(*this).core_mask; }

// Module

tcim_status shim::describe(ModuleState& state) { return tcim_module_describe(state.handle, &state.description); }

Status shim::load(Module& module, tcim_model_source source, const Module::Option& option) noexcept {
    const OptionState& state = Facade::state(option);
    source.offset = state.offset;
    source.size = state.size;
    tcim_load_options options = {&option.device_id, 1, nullptr, handle(state.weights), nullptr, 0, state.lazy};
    if (state.devices) {
        const DevicesState& devices = Facade::state(*state.devices);
        options.device_ids = devices.ids.data();
        options.device_count = devices.ids.size();
        options.backend = devices.backend.data();
    }
    const Module loaded = guarded([&] {
        std::vector<const char*> dummies;
        for (const Name& name : state.dummies) dummies.push_back(name.data());
        options.dummy_names = dummies.data();
        options.dummy_count = dummies.size();
        return Facade::make<Module>(tcim_module_load, &source, &options);
    });
    // A failed load leaves a working module as it was.
    if (loaded || !module) module = loaded;
    return loaded.GetInitStatus();
}

Module::Module(const void* data, uint64_t len, const Option& option) { LoadModel(data, len, option); }
Module Module::LoadFromMem(const void* data, uint64_t len, const Option& option) { return {data, len, option}; }
Status Module::LoadModel(const void* data, uint64_t len, const Option& option) {
    return shim::load(*this, {nullptr, data, len, 0, 0}, option);
}

Status Module::GetInitStatus() const { return Facade::state(*this).status; }
Module::operator bool() const noexcept { return GetInitStatus() == OK; }
bool Module::operator!() const noexcept { return GetInitStatus() != OK; }
bool Module::operator==(const Module& other) const noexcept { return Facade::same(*this, other); }
bool Module::operator!=(const Module& other) const noexcept { return !(*this == other); }

size_t Module::GetInputNum() const { return Facade::state(*this).description.input_count; }
size_t Module::GetOutputNum() const { return Facade::state(*this).description.output_count; }
int64_t Module::GetCoreNum() const { return Facade::state(*this).description.core_count; }

Status Module::Run(bool sync, const RunOption& option) {
    return to_status(tcim_module_run(handle(*this), sync, option.GetRounds(), option.GetCoreMask()));
}
Status Module::Sync() { return to_status(tcim_module_sync(handle(*this))); }
Status Module::SetStream(Stream& stream) {
    return to_status(tcim_module_set_stream(handle(*this), created(stream).handle));
}

const std::vector<size_t>& Module::GetMemSize() {
    tcim_log(ERROR_LEVEL,
             "GetMemSize is not supported, as in the vendor's runtime; dev_ctrl's GetMemInfo shows memory in use");
    return Facade::state(*this).no_sizes;
}
std::vector<Buffer>& Module::GetWorkspaces() {
    tcim_log(ERROR_LEVEL, "npushim does not simulate GetWorkspaces; the list is empty");
    return Facade::state(*this).no_workspaces;
}

}  // namespace tcim
