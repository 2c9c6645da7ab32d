// The Matmul tiler's setters. The core does the splitting.
#include "npushim/kit/matmul_tiling.h"
#include "support.h"

namespace matmul_tiling {
namespace {

constexpr int32_t kL1 = 524032, kL0C = 131072, kUb = 196352;

int32_t BitsOf(DataType type)
{
    switch (type) {
        case DataType::DT_INT4: return 4;
        case DataType::DT_INT8: case DataType::DT_UINT8: return 8;
        case DataType::DT_FLOAT: case DataType::DT_INT32: case DataType::DT_UINT32: return 32;
        default: return 16;
    }
}

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase() : request_()
{
    Set(request_.shape, -1, -1, -1);
    Set(request_.single, -1, -1, -1);
    request_.base[0] = request_.base[1] = -1;
    request_.cores = 1;
    request_.element_bits = 32;
    request_.l1_bytes = kL1;
}

int32_t MatmulApiTilingBase::SetAType(TPosition, CubeFormat, DataType type, bool isTransposed)
{
    request_.element_bits = BitsOf(type);
    request_.is_a_transposed = isTransposed;
    return 0;
}

int32_t MatmulApiTilingBase::SetBType(TPosition, CubeFormat, DataType, bool isTransposed)
{
    request_.is_b_transposed = isTransposed;
    return 0;
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb)
{
    given_.M = m, given_.N = n, given_.Ka = ka, given_.Kb = kb;
    return 0;
}

int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
{
    given_.ALayoutInfoB = b, given_.ALayoutInfoS = s, given_.ALayoutInfoN = n, given_.ALayoutInfoG = g,
    given_.ALayoutInfoD = d;
    return 0;
}

int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
{
    given_.BLayoutInfoB = b, given_.BLayoutInfoS = s, given_.BLayoutInfoN = n, given_.BLayoutInfoG = g,
    given_.BLayoutInfoD = d;
    return 0;
}

int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s1, int32_t n, int32_t g, int32_t s2)
{
    given_.CLayoutInfoB = b, given_.CLayoutInfoS1 = s1, given_.CLayoutInfoN = n, given_.CLayoutInfoG = g,
    given_.CLayoutInfoS2 = s2;
    return 0;
}

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k)
{
    SetALayout(batchA, m, 1, 1, k);
    SetBLayout(batchB, n, 1, 1, k);
    SetCLayout(batchA > batchB ? batchA : batchB, m, 1, 1, n);
    return SetBatchNum(given_.CLayoutInfoB);
}

int32_t MatmulApiTilingBase::SetFixSplit(int32_t baseM, int32_t baseN, int32_t baseK)
{
    for (const int32_t base : {baseM, baseN, baseK}) {
        if (base != -1 && (base <= 0 || base % 16 != 0)) return -1;
    }
    request_.base[0] = baseM, request_.base[1] = baseN;
    return 0;
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1, int32_t l0c, int32_t ub, int32_t)
{
    if (l1 < -1 || l1 > kL1 || l0c < -1 || l0c > kL0C || ub < -1 || ub > kUb) return -1;
    request_.l1_bytes = l1 == -1 ? kL1 : l1;
    return 0;
}

int64_t MatmulApiTilingBase::GetTiling(AscendC::tiling::TCubeTiling &tiling)
{
    npushim_matmul_request request = request_;
    const int32_t whole[] = {given_.M, given_.N, given_.Ka};
    for (int axis = 0; axis < 3; axis++) {
        if (request.shape[axis] == -1) request.shape[axis] = whole[axis];
    }
    npushim_matmul_split split;
    if (NPUSHIM_CORE(npushim_kit_tile_matmul, &request, &split) != 0) return -1;
    AscendC::tiling::TCubeTiling &it = given_;
    if (it.M <= 0) SetOrgShape(request.shape[0], request.shape[1], request.shape[2]);
    it.usedCoreNum = split.cores;
    it.singleCoreM = split.single[0], it.singleCoreN = split.single[1], it.singleCoreK = split.single[2];
    it.baseM = split.base[0], it.baseN = split.base[1], it.baseK = split.base[2];
    it.isBias = request.has_bias;
    // One tile of each matrix is in L1 at a time, in two buffers.
    it.stepM = it.stepN = it.stepKa = it.stepKb = it.dbL0C = it.batchM = it.batchN = it.singleBatchM = it.singleBatchN =
        1;
    it.depthA1 = it.depthB1 = it.dbL0A = it.dbL0B = 2;
    it.shareL1Size = 2 * (it.baseM + it.baseN) * it.baseK * request.element_bits / 8;
    it.shareL0CSize = 4 * it.baseM * it.baseN;
    tiling = it;
    return 0;
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling &tiling)
{
    AscendC::tiling::TCubeTiling plain;
    if (GetTiling(plain) != 0) return -1;
    std::memcpy(tiling.NpushimBytes(), &plain, sizeof plain);
    return 0;
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t &m, int32_t &n, int32_t &k) const
{
    m = given_.singleCoreM, n = given_.singleCoreN, k = given_.singleCoreK;
    return given_.usedCoreNum > 0 ? 0 : -1;
}

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t &cores, int32_t &alongM, int32_t &alongN) const
{
    if (given_.usedCoreNum <= 0) return -1;
    cores = given_.usedCoreNum;
    alongM = (given_.M + given_.singleCoreM - 1) / given_.singleCoreM;
    alongN = (given_.N + given_.singleCoreN - 1) / given_.singleCoreN;
    return 0;
}

}  // namespace matmul_tiling
