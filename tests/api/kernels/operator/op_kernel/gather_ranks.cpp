#include "gather_tiling.h"
#include "kernel_operator.h"
#include "lib/hccl/hccl.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void gather_ranks(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(GatherTiling);
    GET_TILING_DATA(given, tiling);
    assert(GetHcclContext<0>() == nullptr);
    Hccl hccl;
    hccl.InitV2(GetHcclContext<1>(), &given);
    hccl.SetCcTilingV2(offsetof(GatherTiling, task));
    hccl.Wait(hccl.AllGather<true>(x, y, given.count, HCCL_DATA_TYPE_INT32, 0));
    SyncAll();
    hccl.Finalize();
}
