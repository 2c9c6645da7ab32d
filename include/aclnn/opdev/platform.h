// The SoC, as wrappers of custom operators ask for it. Link with -lascendcl.
#ifndef NPUSHIM_ACLNN_OPDEV_PLATFORM_H
#define NPUSHIM_ACLNN_OPDEV_PLATFORM_H

#include <cstring>

#include "../../acl/acl.h"

namespace op {

enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND910_93, ASCEND910_95, ASCEND950 = ASCEND910_95, ASCEND910E, ASCEND310, ASCEND310P,
    ASCEND310B, ASCEND310C, RESERVED_VERSION = 99999,
};

class PlatformInfo {
public:
    // Custom operators run only on the Atlas A2 and A3, so any other is RESERVED_VERSION.
    SocVersion GetSocVersion() const
    {
        const char *name = aclrtGetSocName();
        if (name != nullptr && std::strncmp(name, "Ascend910_93", 12) == 0) return SocVersion::ASCEND910_93;
        const bool isA2 = name != nullptr && std::strncmp(name, "Ascend910B", 10) == 0 && name[10] != '\0';
        return isA2 ? SocVersion::ASCEND910B : SocVersion::RESERVED_VERSION;
    }
};

inline const PlatformInfo &GetCurrentPlatformInfo()
{
    static const PlatformInfo info{};
    return info;
}

}  // namespace op

#endif
