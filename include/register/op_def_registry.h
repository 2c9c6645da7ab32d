// Registers an operator's definition. Link with -ltiling_api.
#ifndef NPUSHIM_REGISTER_OP_DEF_REGISTRY_H
#define NPUSHIM_REGISTER_OP_DEF_REGISTRY_H

#include "op_config_registry.h"
#include "op_def.h"

// Registers the definition and its functions alike, where the vendor picks by OP_TILING_LIB and OP_PROTO_LIB.
#define OP_ADD(Type, ...) \
    static int g_##Type##_added __attribute__((unused)) = ::npushim_host::AddDefinition(#Type, Type(#Type))

#endif
