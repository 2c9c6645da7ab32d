// What a Matmul object is declared with. Most of a configuration tunes how a card moves tiles, and changes nothing
// here.
#pragma once

#include <kernel_tiling/kernel_tiling.h>
#include <npushim/tensors.h>

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

// Kernels initialize these by name and by place, so the fields are in the vendor's order.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag = true, isPerTensor, hasAntiQuantOffset, doIBShareNorm, doSpecialMDL, enableInit = true;
    BatchMode batchMode;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true,
         enableSetTail = true;
    bool enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse, enableL1CacheUB, intraBlockPartSum;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType;
    bool enableDoubleCache, isBiasBatch = true, enableStaticPadZeros, isPartialOutput, enableMixDualMaster,
                            isA2B2Shared;
    bool isEnableChannelSplit, enableKdimReorderLoad, isCO1Shared;
    uint32_t sharedCO1BufferSize = 64 << 10;
    BatchOutMode bmmOutMode;
    bool enableL1BankConflictOptimise, enableRelu;
};

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;

    constexpr void ApplyTo(MatmulConfig &it) const
    {
        it.singleCoreM = singleCoreM, it.singleCoreN = singleCoreN, it.singleCoreK = singleCoreK;
        it.basicM = basicM, it.basicN = basicN, it.basicK = basicK;
    }
};
struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;

    constexpr void ApplyTo(MatmulConfig &it) const
    {
        it.isPerTensor = isPerTensor, it.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};
struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;

    constexpr void ApplyTo(MatmulConfig &it) const
    {
        it.isNBatch = isNBatch, it.batchMode = batchMode, it.isBiasBatch = isBiasBatch;
    }
};
struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit, enableKdimReorderLoad;
    bool enableL1BankConflictOptimise, enableRelu;

    constexpr void ApplyTo(MatmulConfig &it) const
    {
        it.iterateOrder = iterateOrder, it.isPartialOutput = isPartialOutput,
        it.isEnableChannelSplit = isEnableChannelSplit;
        it.enableRelu = enableRelu;
    }
};
struct MatmulBiasParams {
    bool enableSetBias = true;

    constexpr void ApplyTo(MatmulConfig &it) const { it.enableSetBias = enableSetBias; }
};

template <MatmulConfigMode mode, class... Params>
constexpr MatmulConfig GetMMConfig(const Params &...params)
{
    MatmulConfig config{};
    config.doNorm = mode == MatmulConfigMode::CONFIG_NORM,
    config.doMultiDataLoad = mode == MatmulConfigMode::CONFIG_MDL;
    config.doSpecialMDL = mode == MatmulConfigMode::CONFIG_SPECIALMDL,
    config.doIBShareNorm = mode == MatmulConfigMode::CONFIG_IBSHARE;
    (params.ApplyTo(config), ...);
    return config;
}
constexpr MatmulConfig GetNormalConfig(bool = false, bool = false, bool = false, BatchMode = BatchMode::NONE,
                                       bool = true, IterateOrder order = IterateOrder::UNDEF, ScheduleType = {},
                                       bool = true, bool isDualMaster = false, BatchOutMode = SINGLE_BATCH)
{
    MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_NORM>();
    config.iterateOrder = order, config.enableMixDualMaster = isDualMaster;
    return config;
}
constexpr MatmulConfig GetMDLConfig(bool = false, bool = false, uint32_t = 0, bool = false, bool = false, bool = false,
                                    bool = false, bool = true, bool = true, bool = false, bool isDualMaster = false,
                                    bool = false, bool = false)
{
    MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>();
    config.enableMixDualMaster = isDualMaster;
    return config;
}
template <class... Tuning>
constexpr MatmulConfig GetSpecialMDLConfig(Tuning...) { return GetMMConfig<MatmulConfigMode::CONFIG_SPECIALMDL>(); }
template <class... Tuning>
constexpr MatmulConfig GetIBShareNormConfig(Tuning...) { return GetMMConfig<MatmulConfigMode::CONFIG_IBSHARE>(); }
template <class... Tuning>
constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, Tuning...)
{
    return GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulShapeParams{0, 0, 0, m, n, k});
}
inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(),
                              MM_CFG_BB = GetBasicConfig(128, 128, 128), CFG_IBSHARE_NORM = GetIBShareNormConfig();

// A tiling that is known when compiling. A size of -1 is left to the host's.
struct MatmulApiStaticTiling : TCubeTiling {
    MatmulConfig cfg;
};

namespace AscendC {

using ::CubeFormat, ::LayoutMode, ::MatmulApiStaticTiling, ::MatmulConfig;

template <TPosition at, CubeFormat shape, class Element, bool mayTranspose = false,
          LayoutMode batches = LayoutMode::NONE, bool isShared = false, TPosition origin = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = at, srcPos = origin;
    static constexpr CubeFormat format = shape;
    static constexpr bool isTrans = mayTranspose, ibShare = isShared;
    static constexpr LayoutMode layout = batches;
};

template <TPosition at, TPosition, CubeFormat shape, class Element, bool mayTranspose = false,
          LayoutMode batches = LayoutMode::NONE, bool isShared = false>
struct SparseMatmulType : MatmulType<at, shape, Element, mayTranspose, batches, isShared> {};

template <class T>
struct GetMmDstType {
    using Type = std::conditional_t<shim_::kIsFloat<T>, float, int32_t>;
};

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig &config, int32_t = 0)
{
    const auto given = [](uint32_t size) { return size == 0 ? -1 : int32_t(size); };
    MatmulApiStaticTiling it{{}, config};
    it.M = it.singleCoreM = given(config.singleCoreM), it.N = it.singleCoreN = given(config.singleCoreN);
    it.Ka = it.Kb = it.singleCoreK = given(config.singleCoreK);
    it.baseM = given(config.basicM), it.baseN = given(config.basicN), it.baseK = given(config.basicK);
    it.usedCoreNum = it.stepM = it.stepN = it.stepKa = it.stepKb = it.depthA1 = it.depthB1 = 1;
    it.isBias = config.enableSetBias;
    return it;
}

struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0, curN = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

using MatmulCopyIn = void (*)(shim_::Local<int8_t>, const void *, int, int, int, int, uint64_t, uint64_t);
template <void (*copyOut)(const void *, shim_::Local<int8_t>, const void *, uint64_t, uint64_t) = nullptr,
          MatmulCopyIn copyA = nullptr, MatmulCopyIn copyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = copyOut;
    static constexpr MatmulCopyIn CopyA1Ptr = copyA, CopyB1Ptr = copyB;
};

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1, L1_SIZE = 512 << 10;
}

namespace Impl::Detail {

// A policy says which tiles are computed.
#define NPUSHIM_POLICY(name, condition) \
    template <const auto &, class...> \
    struct name { \
        static constexpr bool Computes([[maybe_unused]] int row, [[maybe_unused]] int column) { return condition; } \
    };
NPUSHIM_POLICY(MatmulPolicy, true) NPUSHIM_POLICY(NBuffer33MatmulPolicy, true)
NPUSHIM_POLICY(TrianUpperMatmulPolicy, row <= column) NPUSHIM_POLICY(TrianLowerMatmulPolicy, row >= column)
#undef NPUSHIM_POLICY

}  // namespace Impl::Detail
}  // namespace AscendC
