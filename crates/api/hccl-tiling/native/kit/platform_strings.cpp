// The members of the platform table that take a std::string, compiled once for each string ABI.
#include "support.h"

namespace fe {

bool PlatFormInfos::GetPlatformRes(const std::string &section, const std::string &key, std::string &value) const
{
    const auto keys = sections_.find({section.data(), section.size()});
    if (keys == sections_.end()) return false;
    const auto found = keys->second.find({key.data(), key.size()});
    if (found == keys->second.end()) return false;
    value.assign(found->second.GetString(), found->second.GetLength());
    return true;
}

void PlatFormInfos::SetPlatformRes(const std::string &section, const std::map<std::string, std::string> &values)
{
    if (!ready_) {
        npushim::kit::Complain("PlatFormInfos::SetPlatformRes", "it does nothing until Init is called");
        return;
    }
    auto &keys = sections_[{section.data(), section.size()}];
    keys.clear();
    for (const auto &[key, value] : values) keys[{key.data(), key.size()}] = {value.data(), value.size()};
}

void PlatFormInfos::SetCoreNumByCoreType(const std::string &type)
{
    const bool vector = type == "VectorCore" || type == "AIV";
    cores_ = npushim::kit::NumberOf(this, "SoCInfo", vector ? "vector_core_cnt" : "ai_core_cnt");
}

}  // namespace fe
