// The Matmul tiler, against what the vendor's gave.
#include <fstream>

#include "test.h"
#include "tiling/tiling_api.h"

using namespace matmul_tiling;

TEST(work_is_split_as_the_vendors_tiler_splits_it) {
    std::ifstream file(TILINGS);
    int rows = 0;
    for (std::string line; std::getline(file, line);) {
        if (line[0] == '#') continue;
        std::istringstream words(line);
        int it[20];
        for (int &number : it) words >> number;
        const DataType type = it[1] == 32   ? DataType::DT_FLOAT
                              : it[1] == 16 ? DataType::DT_FLOAT16
                              : it[1] == 8  ? DataType::DT_INT8
                                            : DataType::DT_INT4;
        MultiCoreMatmulTiling tiler(*platform_ascendc::PlatformAscendCManager::GetInstance());
        tiler.SetDim(it[0]), tiler.EnableBias(it[4]), tiler.SetShape(it[5], it[6], it[7]),
            tiler.SetOrgShape(it[5], it[6], it[7]);
        tiler.SetAType(TPosition::GM, CubeFormat::ND, type, it[2]),
            tiler.SetBType(TPosition::GM, CubeFormat::ND, type, it[3]);
        tiler.SetSingleShape(it[8], it[9], it[10]), tiler.SetFixSplit(it[11], it[12]);
        TCubeTiling got;
        EXPECT_EQ(tiler.GetTiling(got), it[13] == 0 ? -1 : 0);
        const int sizes[] = {got.usedCoreNum, got.singleCoreM, got.singleCoreN, got.singleCoreK,
                             got.baseM,       got.baseN,       got.baseK};
        if (!std::equal(sizes, sizes + 7, it + 13)) {
            FAIL("%s: got %d %d %d %d %d %d %d", line.c_str(), sizes[0], sizes[1], sizes[2], sizes[3], sizes[4],
                 sizes[5], sizes[6]);
        }
        rows++;
    }
    EXPECT(rows > 50);
}
