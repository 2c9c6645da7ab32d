#include "tiling/tiling_api.h"

int main() {
    Mc2InitTiling init;
    return AscendC::Mc2CcTilingConfig("group", 2, "AllReduce=level0:fullmesh").GetTiling(init) || init.reserved[0] != 100;
}
