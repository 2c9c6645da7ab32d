// c++ -std=c++17 -I$ASCEND_HOME_PATH/include tiling.cpp tiling_test.cpp -L$ASCEND_HOME_PATH/lib64 -ltiling_api
//     -lgtest_main -lgtest
#include <gtest/gtest.h>

#include "hccl/hccl_types.h"
#include "npushim/tiling_case.h"
#include "tiling_data.h"

namespace {

constexpr size_t kSystemWorkspace = 16 << 20;

npushim::TilingCase Case(ge::DataType type, int64_t m, int64_t k, int64_t n, int64_t ranks = 4)
{
    return npushim::TilingCase("AllGatherMatmul")
        .Input(type, {m, k})
        .Input(type, {k, n})
        .Output(type, {ranks * m, n})
        .Attr("tp")
        .Group("tp", ranks);
}

struct Expected {
    const char *product;
    uint32_t tileRows, tiles, tailRows, blockDim, engine;
};

class OnProduct : public testing::TestWithParam<Expected> {};

// A row of 1024 halves has 2048 bytes. Half of L1 is 262016 bytes on A2 and A3: 127 rows, so tiles of 112, and
// 1000 = 8 * 112 + 104. On the 350 it is 262144 bytes: 128 rows, and 1000 = 7 * 128 + 104.
// 4096 columns have work for 32 cores, which is more than any of the three has.
INSTANTIATE_TEST_SUITE_P(AllGatherMatmul, OnProduct,
                         testing::Values(Expected{"atlas-a2", 112, 8, 104, 20, 0},
                                         Expected{"atlas-a3", 112, 8, 104, 24, 0},
                                         Expected{"atlas-350", 128, 7, 104, 28, 6}));

TEST_P(OnProduct, TilesALargeProblem)
{
    const Expected &expected = GetParam();
    const auto result = Case(ge::DT_FLOAT16, 1000, 1024, 4096).Run(expected.product);
    ASSERT_EQ(result.status, ge::GRAPH_SUCCESS) << result.error;
    EXPECT_EQ(result.findings, std::vector<std::string>{});
    EXPECT_EQ(result.tilingKey, HCCL_DATA_TYPE_FP16);
    EXPECT_EQ(result.blockDim, expected.blockDim);
    EXPECT_EQ(result.workspaces, std::vector<size_t>{kSystemWorkspace + 4 * 1000 * 2048});

    const auto *tiling = result.As<AllGatherMatmulTiling>();
    ASSERT_NE(tiling, nullptr);
    EXPECT_EQ(tiling->ranks, 4U);
    EXPECT_EQ(tiling->tileRows, expected.tileRows);
    EXPECT_EQ(tiling->tiles, expected.tiles);
    EXPECT_EQ(tiling->tailRows, expected.tailRows);

    ASSERT_EQ(result.blobs.task_count, 1U);
    const hccl_tiling_task &task = result.blobs.tasks[0];
    EXPECT_EQ(task.offset, offsetof(AllGatherMatmulTiling, gather));
    EXPECT_EQ(task.op_type, HCCL_CMD_ALLGATHER);
    EXPECT_STREQ(task.group_name, "tp");
    EXPECT_EQ(task.src_data_type, HCCL_DATA_TYPE_FP16);
    EXPECT_EQ(task.comm_engine, expected.engine);
}

TEST(AllGatherMatmul, ASmallProblemIsOneTileOnFewCores)
{
    for (const auto &product : npushim::Mc2Products()) {
        const auto result = Case(ge::DT_FLOAT, 5, 8, 129, 2).Run(product);
        ASSERT_EQ(result.status, ge::GRAPH_SUCCESS) << product;
        EXPECT_EQ(result.blockDim, 2U);
        EXPECT_EQ(result.workspaces, std::vector<size_t>{kSystemWorkspace + 2 * 5 * 8 * 4});
        EXPECT_EQ(result.As<AllGatherMatmulTiling>()->tiles, 1U);
        EXPECT_EQ(result.As<AllGatherMatmulTiling>()->tailRows, 0U);
    }
}

// 16 rows of 8192 halves are 262144 bytes, which is 128 more than an A3 has.
TEST(AllGatherMatmul, OnlyThe350HasRoomForTheWidestRows)
{
    EXPECT_EQ(Case(ge::DT_BF16, 64, 8192, 64).Run("atlas-a3").status, ge::GRAPH_FAILED);
    EXPECT_EQ(Case(ge::DT_BF16, 64, 8192, 64).Run("atlas-350").status, ge::GRAPH_SUCCESS);
}

TEST(AllGatherMatmul, RefusesOtherTypesAndEmptyMatrices)
{
    for (const auto &result : {Case(ge::DT_INT8, 64, 64, 64).Run(), Case(ge::DT_FLOAT, 0, 64, 64).Run()}) {
        EXPECT_EQ(result.status, ge::GRAPH_FAILED);
        EXPECT_EQ(result.error, "");
    }
}

}  // namespace
