// fe::PlatFormInfos. Link with -ltiling_api.
#ifndef NPUSHIM_PLATFORM_PLATFORM_INFOS_DEF_H
#define NPUSHIM_PLATFORM_PLATFORM_INFOS_DEF_H

#include "../npushim/kit/platform_table.h"

// The vendor's header has these, and operators rely on them.
using std::map;
using std::string;
using std::vector;

#endif
