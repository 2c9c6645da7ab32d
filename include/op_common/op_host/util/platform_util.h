// The platform's figures, straight from a tiling or parse context. Link with -ltiling_api.
#ifndef NPUSHIM_OP_COMMON_OP_HOST_UTIL_PLATFORM_UTIL_H
#define NPUSHIM_OP_COMMON_OP_HOST_UTIL_PLATFORM_UTIL_H

#include "../../../tiling/platform/platform_ascendc.h"
#include "../../log/log.h"

namespace npushim_host {

template <class Context> platform_ascendc::PlatformAscendC PlatformOf(const Context *context)
{
    return platform_ascendc::PlatformAscendC(context == nullptr ? nullptr : context->GetPlatformInfo());
}

}  // namespace npushim_host

namespace Ops {
namespace Base {

template <class Context> uint32_t GetAivCoreNum(const Context *it)
{
    return npushim_host::PlatformOf(it).GetCoreNumAiv();
}
template <class Context> uint32_t GetAicCoreNum(const Context *it)
{
    return npushim_host::PlatformOf(it).GetCoreNumAic();
}
template <class Context> uint32_t GetUbSize(const Context *it)
{
    uint64_t bytes = 0;
    npushim_host::PlatformOf(it).GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return static_cast<uint32_t>(bytes);
}
template <class Context> uint32_t GetUbBlockSize(const Context *) { return 32; }
template <class Context> uint32_t GetVRegSize(const Context *) { return 256; }

}  // namespace Base
}  // namespace Ops

#endif
