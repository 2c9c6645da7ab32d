// Typed answers from a platform table. Link with -ltiling_api.
#ifndef NPUSHIM_TILING_PLATFORM_PLATFORM_ASCENDC_H
#define NPUSHIM_TILING_PLATFORM_PLATFORM_ASCENDC_H

#include "../../npushim/kit/platform_table.h"

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3510 = 3510,
    DAV_RESV = 0xFFFF,
};

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class SocVersion {
    ASCEND910 = 0,
    // Atlas A2, and Atlas A3 too.
    ASCEND910B = 1,
    ASCEND310P = 2,
    ASCEND310B = 3,
    ASCEND950 = 4,
    ASCEND910_95 = ASCEND950,
    // Never returned.
    ASCEND910_93 = 12,
    ASCEND350,
    RESERVED_VERSION = 99999,
};

// Reads the table on every call. A number that is missing reads as 0.
class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos *table) : table_(table) {}

    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    // On Atlas A2 and A3, UB and L1 are 256 bytes less than the table says.
    void GetCoreMemSize(const CoreMemType &type, uint64_t &bytes) const;
    // The block dim for `slices` pieces of work, where a block is one cube core with its vector cores.
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t aicCores, uint32_t aivCores) const;
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t aicCores, uint32_t aivCores) const
    {
        return CalcTschBlockDim(slices, aicCores, aivCores);
    }
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;
    uint32_t GetLibApiWorkSpaceSize() const;

private:
    fe::PlatFormInfos *table_;
};

// For code outside an operator's tiling function.
class PlatformAscendCManager {
public:
    // The platform of the SoC in use, or of the one named. Null if there is no such SoC. It is never freed.
    static PlatformAscendC *GetInstance(const char *socVersion = nullptr);
};

}  // namespace platform_ascendc

#endif
