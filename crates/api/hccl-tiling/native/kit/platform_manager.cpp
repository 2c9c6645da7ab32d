// The platforms that code outside a tiling function asks for.
#include <map>
#include <mutex>
#include <string>

#include "npushim/tiling_case.h"
#include "platform/platform_info.h"
#include "tiling/platform/platform_ascendc.h"

fe::PlatformInfoManager &fe::PlatformInfoManager::Instance()
{
    static PlatformInfoManager instance;
    return instance;
}

namespace platform_ascendc {

PlatformAscendC *PlatformAscendCManager::GetInstance(const char *socVersion)
{
    struct Platform {
        fe::PlatFormInfos table;
        PlatformAscendC view{&table};
    };
    static std::mutex lock;
    static auto &known = *new std::map<std::string, Platform>;
    const std::lock_guard<std::mutex> guard(lock);
    const std::string name = socVersion == nullptr ? "" : socVersion;
    Platform &platform = known[name];
    if (platform.table.GetCoreNum() == 0) {
        npushim::ProductScope scope(name);
        if (scope.Platform() == nullptr) return nullptr;
        platform.table = *scope.Platform();
    }
    return &platform.view;
}

}  // namespace platform_ascendc
