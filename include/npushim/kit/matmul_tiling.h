// The tiler of the Matmul class, for Atlas A2 and A3. Link with -ltiling_api. A setter gives 0, or -1 if it refuses.
#ifndef NPUSHIM_KIT_MATMUL_TILING_H
#define NPUSHIM_KIT_MATMUL_TILING_H

#include "../../tiling/platform/platform_ascendc.h"
#include "core_abi.h"
#include "tiling_data.h"

namespace matmul_tiling {

#ifndef __CCE__
// As the vendor's is, so on the host sizeof(half) is 8.
using half = double;
#endif

enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_BFLOAT16 = 33, DT_MAX = 40,
};
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX,
};
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32 };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool cachesInL1 = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool convertsOnVector = false)
        : mmConfigType(type),
          enableL1CacheUB(cachesInL1),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(convertsOnVector)
    {
    }
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase();
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC &) : MatmulApiTilingBase() {}
    explicit MatmulApiTilingBase(const PlatformInfo &) : MatmulApiTilingBase() {}
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition, CubeFormat, DataType type, bool isTransposed = false);
    int32_t SetBType(TPosition, CubeFormat, DataType type, bool isTransposed = false);
    int32_t SetCType(TPosition, CubeFormat, DataType) { return 0; }
    int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
    // The work that is split, and the whole matrices that it is part of.
    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(request_.shape, m, n, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb);
    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetCLayout(int32_t b, int32_t s1, int32_t n, int32_t g, int32_t s2);
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k);
    int32_t SetBatchNum(int32_t batch) { return given_.BatchNum = batch, 0; }
    int32_t EnableBias(bool hasBias = false) { return request_.has_bias = hasBias, 0; }
    int32_t SetBias(bool hasBias = false) { return EnableBias(hasBias); }
    // Each is a multiple of 16, or -1. As the vendor's does, it checks baseK and then ignores it.
    int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1);
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t biasTable = -1);
    int32_t SetTraverse(MatrixTraverse order) { return given_.iterateOrder = order == MatrixTraverse::FIRSTN, 0; }
    void SetMatmulConfigParams(const MatmulConfigParams &params)
    {
        if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
    }
    void SetMatmulConfigParams(int32_t type = 1, bool cachesInL1 = false,
                               ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse order = MatrixTraverse::NOSET, bool convertsOnVector = false)
    {
        SetMatmulConfigParams(MatmulConfigParams(type, cachesInL1, schedule, order, convertsOnVector));
    }

    // These tune how a card moves tiles, which changes no result.
    int32_t SetDequantType(DequantType) { return 0; }
    int32_t SetMadType(MatrixMadType) { return 0; }
    int32_t SetSparse(bool = false) { return 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    int32_t SetSplitRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1)
    {
        return 0;
    }

    // 0, or -1 with the reason on stderr.
    int64_t GetTiling(AscendC::tiling::TCubeTiling &tiling);
    int64_t GetTiling(optiling::TCubeTiling &tiling);
    int32_t GetBaseM() const { return given_.baseM; }
    int32_t GetBaseN() const { return given_.baseN; }
    int32_t GetBaseK() const { return given_.baseK; }

protected:
    static int32_t Set(int32_t (&sizes)[3], int32_t m, int32_t n, int32_t k)
    {
        return sizes[0] = m, sizes[1] = n, sizes[2] = k, 0;
    }

    npushim_matmul_request request_;
    // What the setters have said, and after GetTiling all of it.
    AscendC::tiling::TCubeTiling given_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t cores) { return cores < 1 ? -1 : (request_.cores = cores, 0); }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return Set(request_.single, m, n, k); }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return Set(request_.alignment, m, n, k); }
    void EnableMultiCoreSplitK(bool splits) { request_.splits_k = splits; }
    void SetSplitK(bool splits) { EnableMultiCoreSplitK(splits); }
    // After GetTiling.
    int32_t GetSingleShape(int32_t &m, int32_t &n, int32_t &k) const;
    int32_t GetCoreNum(int32_t &cores, int32_t &alongM, int32_t &alongN) const;
};

}  // namespace matmul_tiling

#endif
