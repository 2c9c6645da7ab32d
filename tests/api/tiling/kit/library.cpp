// The scratch sizes and tilers of the high-level library.
#include <fstream>

#include "test.h"
#include "tiling/tiling_api.h"

#include "library_cases.h"

TEST(scratch_sizes_and_row_tilings_are_the_vendors)
{
    std::ifstream file(LIBRARY_SIZES);
    std::string expected;
    EXPECT(std::getline(file, expected));
    for (const std::string &line : LibraryLines({{1, 8}, {37, 300}, {96, 1024}})) {
        EXPECT(std::getline(file, expected));
        if (line != expected) FAIL("got\n%s\nand not\n%s", line.c_str(), expected.c_str());
    }
    EXPECT(!std::getline(file, expected));
}

namespace optiling {
BEGIN_TILING_DATA_DEF(Attention)
TILING_DATA_FIELD_DEF(uint8_t, mode);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
}  // namespace optiling

TEST(tilers_fill_nested_classes_as_the_kernel_reads_them)
{
    optiling::Attention host;
    // A row of floats takes 8 + 100 + 64 of them, so this holds 20 rows, which are cut to 16.
    AscendC::SoftMaxTilingFunc(ge::Shape({5, 10, 100}), 4, 20 * 172 * 4, host.softmax);
    matmul_tiling::MatmulApiTiling tiler;
    tiler.SetShape(32, 48, 64);
    EXPECT_OK(tiler.GetTiling(host.cube));
    host.cube.set_stepKa(3);
    struct {
        uint64_t mode;
        SoftMaxTiling softmax;
        TCubeTiling cube;
    } kernel;
    EXPECT_EQ(host.GetDataSize(), sizeof kernel);
    host.SaveToBuffer(&kernel, sizeof kernel);
    EXPECT(kernel.softmax.srcM == 50 && kernel.softmax.splitM == 16 && kernel.softmax.rangeM == 3 &&
           kernel.softmax.tailM == 2);
    EXPECT(kernel.cube.N == 48 && kernel.cube.stepKa == 3 && !AscendC::IsBasicBlockInSoftMax(host.softmax));
}

TEST(a_transposes_sizes_are_where_kernels_put_them)
{
    ConfusionTransposeTiling it;
    AscendC::GetTransposeTilingInfo(ge::Shape({48, 64}), 0, 4, 7, it);
    EXPECT(it.param0 == 8 && it.param1 == 48 && it.param2 == 64 && it.param3 == 3 && it.param4 == 48 && it.param5 == 8);
    AscendC::GetTransposeTilingInfo(ge::Shape({2, 3, 20, 40}), 0, 2, 1, it);
    EXPECT(it.param0 == 16 && it.param1 == 2 && it.param2 == 3 && it.param3 == 48 && it.param4 == 32);
}

TEST(empty_shapes_and_sizes_do_not_crash_a_tiler)
{
    for (const ge::Shape &shape : {ge::Shape(), ge::Shape({0, 0, 0}), ge::Shape({1, 0, 64})}) {
        SoftMaxTiling softmax;
        RmsNormTiling norm;
        AscendC::SoftMaxFlashV2TilingFunc(shape, 0, 0, 0, softmax, true, true, true);
        EXPECT(softmax.splitM == 0 && !AscendC::GetRmsNormTilingInfo(shape, shape, 1 << 16, 0, norm));
    }
}
