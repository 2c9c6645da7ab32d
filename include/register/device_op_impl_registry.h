// Tiling that a graph may run on the device's AI CPU. A call of the operator tiles on the host, with the function of
// its definition, so nothing is registered.
#ifndef NPUSHIM_REGISTER_DEVICE_OP_IMPL_REGISTRY_H
#define NPUSHIM_REGISTER_DEVICE_OP_IMPL_REGISTRY_H

#include "../npushim/kit/kit.h"

namespace optiling {

struct DeviceOpImplRegister {
    explicit DeviceOpImplRegister(const char *) {}
    template <class Function> DeviceOpImplRegister &Tiling(Function) { return *this; }
};

}  // namespace optiling

#define DEVICE_IMPL_OP_OPTILING(op) \
    static optiling::DeviceOpImplRegister g_device_tiling_of_##op __attribute__((unused)) = \
        optiling::DeviceOpImplRegister(#op)

#endif
