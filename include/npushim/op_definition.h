// Reads back what op_host code has registered, in any library of the process: definitions and tiling structs.
// Link with -ltiling_api.
#ifndef NPUSHIM_OP_DEFINITION_H
#define NPUSHIM_OP_DEFINITION_H

#include "kit/definition.h"

namespace npushim {
namespace host = npushim_host;
}

#endif
