// Stands for an operator's library, which links the tiling API as real builds do.
#include "tiling/tiling_api.h"

// The devType that the init blob gets, or -1.
extern "C" __attribute__((visibility("default"))) int OperatorDevType()
{
    struct {
        Mc2InitTiling init;
        Mc2CcTiling task;
    } tiling;
    AscendC::Mc2CcTilingConfig config("tp", 2, "AllReduce=level0:doublering");
    return config.GetTiling(tiling.init) || config.GetTiling(tiling.task) ? -1 : tiling.init.reserved[46];
}
