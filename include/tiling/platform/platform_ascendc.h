// Typed answers from a platform table. Link with -ltiling_api.
#ifndef NPUSHIM_TILING_PLATFORM_PLATFORM_ASCENDC_H
#define NPUSHIM_TILING_PLATFORM_PLATFORM_ASCENDC_H

#include "../../npushim/kit/platform_table.h"
#include "../../platform/soc_spec.h"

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
    // The vector cores that a 310P has beside its AI cores; 0 on the others.
    uint32_t GetCoreNumVector() const;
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
    // What GroupBarrier and CubeResGroupHandle need of the workspace. All ones but on an Atlas A2 or A3.
    uint32_t GetResGroupBarrierWorkSpaceSize() const
    {
        return GetSocVersion() == SocVersion::ASCEND910B ? 1 << 20 : UINT32_MAX;
    }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return GetResGroupBarrierWorkSpaceSize(); }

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
