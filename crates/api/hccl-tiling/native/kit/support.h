// What the kit's files share.
#ifndef NPUSHIM_CXX_KIT_SUPPORT_H
#define NPUSHIM_CXX_KIT_SUPPORT_H

#include <cstdlib>
#include <string>

#include "../core.h"
#include "npushim/kit/core_abi.h"
#include "npushim/kit/place.h"
#include "npushim/kit/platform_table.h"

// Static, since their callers are compiled for both string ABIs.
namespace npushim::kit {

static inline void Complain(const char *call, const std::string &reason)
{
    NPUSHIM_CORE(npushim_kit_complain, call, reason.c_str());
}

static inline std::string TextOf(const fe::PlatFormInfos *table, const char *section, const char *key)
{
    std::string value;
    if (table == nullptr) Complain("PlatformAscendC", "its platform info is null, so every number reads as zero");
    else table->GetPlatformRes(section, key, value);
    return value;
}

static inline uint64_t NumberOf(const fe::PlatFormInfos *table, const char *section, const char *key)
{
    return std::strtoull(TextOf(table, section, key).c_str(), nullptr, 10);
}

}  // namespace npushim::kit

#endif
