// A SoC's description, as strings by section and key.
#ifndef NPUSHIM_KIT_PLATFORM_TABLE_H
#define NPUSHIM_KIT_PLATFORM_TABLE_H

#include <map>
#include <string>

#include "types.h"

namespace fe {

class PlatFormInfos {
public:
    // Empties the table. Until this is called, sections cannot be set.
    bool Init();

    // False, with `value` untouched, if there is no such key.
    bool GetPlatformRes(const std::string &section, const std::string &key, std::string &value) const;
    bool GetPlatformResWithLock(const std::string &section, const std::string &key, std::string &value) const
    {
        return GetPlatformRes(section, key, value);
    }
    // Replaces the whole section.
    void SetPlatformRes(const std::string &section, const std::map<std::string, std::string> &values);
    void SetPlatformResWithLock(const std::string &section, const std::map<std::string, std::string> &values)
    {
        SetPlatformRes(section, values);
    }

    uint32_t GetCoreNum() const { return cores_; }
    void SetCoreNum(const uint32_t &cores) { cores_ = cores; }
    // From vector_core_cnt for "VectorCore" or "AIV", else from ai_core_cnt.
    void SetCoreNumByCoreType(const std::string &type);

private:
    std::map<ge::AscendString, std::map<ge::AscendString, ge::AscendString>> sections_;
    bool ready_ = false;
    uint32_t cores_ = 0;
};

}  // namespace fe

#endif
