// What the classes hold: a handle, and the answers that they return by reference.
// Nothing here holds a std::string, so an object can pass between code of either string ABI.
#ifndef TCIM_FACADE_STATE_H
#define TCIM_FACADE_STATE_H

#include <cstring>
#include <optional>

#include "support.h"
#include "tcim/tcim_runtime.h"

namespace tcim::shim {

// A string with its terminating NUL.
using Name = std::vector<char>;
inline Name keep(const char* text) { return {text, text + std::strlen(text) + 1}; }

// The handle is null if making the object failed, and the C ABI refuses that as uninitialised.
struct Object {
    tcim_object handle = nullptr;
    Status status = UNINITIALIZED;

    Object() = default;
    Object(const Object&) = delete;
    ~Object() { release(); }

    void release() {
        if (handle) tcim_release(std::exchange(handle, nullptr));
    }
};

struct StreamState : Object {
    // The handle comes at first use: a global stream must not make npushim read its options before main.
    bool can_create = false;
    std::once_flag created;
};

struct BufferState : Object {
    tcim_buffer_description description = {};
};

struct InfoState : Object {
    tcim_info_description description = {};
    std::vector<int64_t> shape;
    std::vector<int64_t> strides;
    std::shared_ptr<QuantInfo> quant;
};

struct TensorState : Object {
    tcim_tensor_description description = {};
    TensorInfo info;
    // The program may assign to `buffer`. The handle is over `buffer_in_use`.
    Buffer buffer;
    Buffer buffer_in_use;
    std::vector<Tensor> parts;
    std::vector<std::vector<int64_t>> offsets;
};

struct DevicesState {
    Status status = UNINITIALIZED;
    std::vector<int> ids;
    Name backend;
};

struct WeightsState : Object {
    DevManager devices;
};

struct OptionState {
    // When this is empty, the option's public `device_id` names the device.
    std::optional<DevManager> devices;
    Module::WeightManager weights;
    std::vector<Name> dummies;
    size_t offset = 0;
    size_t size = 0;
    bool lazy = false;
};

struct RunState {
    int64_t rounds = 1;
    int64_t core_mask = 0;
};

struct ModuleState : Object {
    tcim_module_description description = {0, 0, 0, "", "", ""};
    std::vector<size_t> no_sizes;
    std::vector<Buffer> no_workspaces;
};

// These fill a state in once it has its handle.
tcim_status describe(BufferState& state);
tcim_status describe(InfoState& state);
tcim_status describe(TensorState& state);
tcim_status describe(ModuleState& state);

// The classes' friend, through which the facade's files reach an object's state.
struct Facade {
    template <class T>
    using State = typename decltype(T::state_)::element_type;

    // An empty or moved-from object has a blank state of its own thread.
    template <class T>
    static State<T>& state(const T& object) noexcept {
        if (object.state_) return *object.state_;
        alignas(State<T>) thread_local unsigned char storage[sizeof(State<T>)];
        thread_local State<T>& blank = *new (storage) State<T>;
        return blank;
    }

    template <class T>
    static bool same(const T& left, const T& right) noexcept {
        return left.state_ == right.state_;
    }

    // Gives the object a state unless it has one, and lets `change` alter it.
    template <class T, class Change>
    static T& edit(T& object, Change change) noexcept {
        completes([&] {
            if (!object.state_) object.state_ = std::make_shared<State<T>>();
            change(*object.state_);
        });
        return object;
    }

    // An object from a C function whose last parameter takes the new handle.
    template <class T, class Function, class... Arguments>
    static T make(Function function, const Arguments&... arguments) noexcept {
        T object;
        return edit(object, [&](State<T>& state) {
            tcim_status status = function(arguments..., &state.handle);
            if (status == TCIM_OK) status = describe(state);
            if (status != TCIM_OK) state.release();
            state.status = to_status(status);
        });
    }
};

template <class T>
tcim_object handle(const T& object) noexcept {
    return Facade::state(object).handle;
}
tcim_object handle(const Tensor& tensor) noexcept;

DevManager check_devices(const int* ids, size_t count, const char* backend) noexcept;
Status load(Module& module, tcim_model_source source, const Module::Option& option) noexcept;

}  // namespace tcim::shim

#endif
