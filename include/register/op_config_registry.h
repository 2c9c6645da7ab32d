// Adds a SoC to an operator from outside its definition. Link with -ltiling_api.
#ifndef NPUSHIM_REGISTER_OP_CONFIG_REGISTRY_H
#define NPUSHIM_REGISTER_OP_CONFIG_REGISTRY_H

#include "op_def.h"

// The last argument is a function that gives an ops::OpAICoreConfig.
#define REGISTER_OP_AICORE_CONFIG(Type, soc, ...) \
    static int g_##Type##_on_##soc __attribute__((unused)) = ::npushim_host::AddConfig(#Type, #soc, (__VA_ARGS__)())

#endif
