// The manual's rules, through the validator and as findings of GetTiling.
#include <sys/wait.h>

#include <cstring>

#include "../../conformance/tiling/vectors.h"
#include "adv_api/hccl/hccl_common.h"
#include "hccl/hccl_types.h"
#include "npushim.h"
#include "npushim/hccl_tiling.h"
#include "stderr_of.h"
#include "tiling/tiling_api.h"

using AscendC::Mc2CcTilingConfig;

static_assert(int(AscendC::HcclCMDType::HCCL_CMD_HALF_ALLTOALLV) == 20 && HCCL_CMD_HALF_ALLTOALLV == 20);
static_assert(AscendC::HCCL_REDUCE_RESERVED == 4 && HCCL_REDUCE_RESERVED == 255);

namespace {

struct InitFirst {
    Mc2InitTiling init;
    Mc2CcTiling tasks[4];
};

hccl_tiling_config Make(uint32_t op, const std::string &alg = "", uint8_t dst = 0, uint8_t src = 0, uint8_t engine = 0)
{
    hccl_tiling_config config;
    EXPECT_OK(hccl_tiling_init(&config, "tp", 2, op, alg.data(), alg.size(), 0, dst, src, engine));
    return config;
}

uint32_t Breaches(const hccl_tiling_config &config, const char *product)
{
    uint32_t breaches = ~0U;
    EXPECT_OK(hccl_tiling_validate(&config, product, &breaches, nullptr, 0));
    return breaches;
}

uint64_t Findings()
{
    uint64_t count = 0;
    EXPECT_OK(npushim_finding_count("tiling", &count));
    return count;
}

// Fills `count` tasks, which must succeed, and gives what was said about it.
std::string Fill(const char *product, Mc2CcTilingConfig config, int count = 1)
{
    EXPECT_OK(hccl_tiling_use_product(product));
    InitFirst tiling;
    uint32_t failures = config.GetTiling(tiling.init);
    std::string said;
    for (int i = 0; i < count; i++) said += STDERR_OF(failures += config.GetTiling(tiling.tasks[i]));
    EXPECT_EQ(failures, 0);
    return said;
}

}  // namespace

TEST(the_validator_agrees_with_the_documented_column)
{
    for (const Row &row : ReadRows()) {
        hccl_tiling_config first, config;
        EXPECT_OK(hccl_tiling_init(&first, row.group.data(), row.group.size(), row.opType, row.algConfig.data(),
                                   row.algConfig.size(), row.reduceType, row.dstType, row.srcType, row.commEngine));
        config = first;
        uint32_t breaches = 0;
        // The column looks only at the constructor's values.
        for (const Call &call : row.calls) {
            const std::string text = call.Text();
            if (call.name == "Cc") breaches |= Breaches(config, row.soc.c_str());
            if (call.name == "New") config = first;
            if (call.name == "SetOpType") hccl_tiling_set_op_type(&config, call.Number());
            if (call.name == "SetGroupName") hccl_tiling_set_group_name(&config, text.data(), text.size());
            if (call.name == "SetAlgConfig") hccl_tiling_set_alg_config(&config, text.data(), text.size());
            if (call.name == "SetCommEngine") hccl_tiling_set_comm_engine(&config, call.Number());
            if (call.name == "SetReduceType")
                hccl_tiling_set_reduce_type(&config, call.Number(), call.Number(1), call.Number(2));
        }
        if ((breaches == 0) != row.documented) FAIL("line %d: the breaches are %#x", row.line, breaches);
    }
}

TEST(each_product_allows_exactly_the_manuals_ops_and_engines)
{
    auto bits = [](std::initializer_list<int> values) {
        uint32_t set = 0;
        for (int value : values) set |= 1U << value;
        return set;
    };
    const struct {
        const char *product;
        uint32_t ops, engines;
    } manual[] = {
        {"atlas-a2", bits({2, 6, 7, 10, 18}), bits({0, 1, 2, 3, 4})},
        {"atlas-a3", bits({2, 6, 7, 8, 10, 18}), bits({0, 2, 3, 4})},
        {"Ascend950DT_9571", bits({2, 6, 7, 8, 10, 20}), bits({0, 2, 3, 4, 5, 6})},
        {"Ascend950PR_9599", bits({2, 6, 7, 8, 10, 20}), bits({0, 2, 3, 4, 6})},
    };
    for (const auto &[product, ops, engines] : manual) {
        for (uint8_t value = 0; value < 32; value++) {
            const uint32_t breaches = Breaches(Make(value, "", 0, 0, value), product);
            EXPECT_EQ(!(breaches & HCCL_TILING_RULE_OP_TYPE), ops >> value & 1);
            EXPECT_EQ(!(breaches & (HCCL_TILING_RULE_COMM_ENGINE | HCCL_TILING_RULE_SOC_ENGINE)), engines >> value & 1);
        }
    }
    EXPECT_EQ(Breaches(Make(2), "ascend-310p"), HCCL_TILING_RULE_PRODUCT);
}

TEST(the_350_allows_exactly_the_manuals_type_pairs)
{
    for (int src = 0; src < 20; src++) {
        for (int dst = 0; dst < 20; dst++) {
            const bool wide = src == dst && ((src >= 1 && src <= 4) || src == 11);
            const bool quantised = (src == 0 || (src >= 14 && src <= 16)) && (dst == 3 || dst == 4 || dst == 11);
            const bool moved = src == dst && src <= 16 && src != 6 && src != 12 && src != 13;
            auto expected = [](bool allowed) { return allowed ? 0 : HCCL_TILING_RULE_DATA_TYPES; };
            EXPECT_EQ(Breaches(Make(2, "", dst, src), "atlas-350"), expected(wide));
            EXPECT_EQ(Breaches(Make(7, "", dst, src), "atlas-350"), expected(wide || quantised));
            for (int op : {6, 8, 10, 20}) EXPECT_EQ(Breaches(Make(op, "", dst, src), "atlas-350"), expected(moved));
            EXPECT_EQ(Breaches(Make(2, "", dst, src), "atlas-a2"), 0);
        }
    }
}

TEST(the_setters_values_have_rules_too)
{
    auto config = Make(HCCL_CMD_REDUCE_SCATTER, "ReduceScatter=level0:doublering");
    EXPECT_OK(hccl_tiling_set_step_size(&config, 2));
    EXPECT_OK(hccl_tiling_set_skip_local_rank_copy(&config, 1));
    EXPECT_OK(hccl_tiling_set_skip_buffer_window_copy(&config, 2));
    EXPECT_EQ(Breaches(config, "atlas-a2"), HCCL_TILING_RULE_STEP_SIZE | HCCL_TILING_RULE_SKIP_LOCAL_RANK_COPY |
                                                HCCL_TILING_RULE_SKIP_BUFFER_WINDOW_COPY);
    EXPECT_EQ(Breaches(config, "atlas-a3"), 0);

    config = Make(HCCL_CMD_BATCH_WRITE, "BatchWrite=level0:fullmesh");
    EXPECT_OK(hccl_tiling_set_queue_num(&config, 2));
    EXPECT_OK(hccl_tiling_set_comm_block_num(&config, 20));
    EXPECT_EQ(Breaches(config, "atlas-a3"), 0);
    EXPECT_OK(hccl_tiling_set_comm_block_num(&config, 21));
    EXPECT_EQ(Breaches(config, "atlas-a3"), HCCL_TILING_RULE_QUEUES);
    EXPECT_EQ(Breaches(config, "atlas-a2"), 0);
    EXPECT_EQ(Findings(), 0);
}

TEST(a_breach_is_a_warning_that_names_rule_product_and_allowed_values)
{
    EXPECT_CONTAINS(Fill("atlas-a3", Mc2CcTilingConfig("tp", 6, "AllGather=level0:ring")).c_str(),
                    "warning: tiling in Mc2CcTilingConfig::GetTiling: on Atlas A3 the manual does not allow algConfig "
                    "\"AllGather=level0:ring\" for opType 6 (ALLGATHER); allowed: \"AllGather=level0:doublering\"\n");
    EXPECT_CONTAINS(Fill("atlas-a2", Mc2CcTilingConfig("tp", 8, "")).c_str(),
                    "on Atlas A2 the manual does not allow opType 8 (ALLTOALLV); allowed: 2 (ALLREDUCE), 6 (");
    EXPECT_CONTAINS(Fill("atlas-350", Mc2CcTilingConfig("tp", 2, "")).c_str(),
                    "srcDataType 0 (INT8) with dstDataType 0 (INT8); allowed: srcDataType 1 (INT16), ");
    EXPECT_EQ(Findings(), 3);
}

TEST(a_documented_configuration_gets_no_finding)
{
    EXPECT(Fill("atlas-a3", Mc2CcTilingConfig("tp", 6, "AllGather=level0:doublering"), 3).empty());
    EXPECT(Fill(nullptr, Mc2CcTilingConfig("tp", 2, "anything"), 4).empty());
    EXPECT_EQ(Findings(), 0);
}

TEST(what_only_the_launch_refuses_is_a_warning)
{
    EXPECT_CONTAINS(Fill("atlas-a3", Mc2CcTilingConfig("tp", 6, "AllGather=level0:doublering"), 4).c_str(),
                    "the launch will fail: on Atlas A3 HCCL refuses 4 cc blobs; allowed: 1 to 3");
}

TEST(a_long_string_is_a_finding_and_a_failure)
{
    InitFirst tiling;
    Mc2CcTilingConfig config(std::string(129, 'g'), 2, "");
    EXPECT_OK(config.GetTiling(tiling.init));
    const char *said = STDERR_OF(config.GetTiling(tiling.tasks[0]));
    EXPECT_CONTAINS(said, "on Atlas A2 the manual does not allow groupName to have 129 bytes; allowed: 128");
    EXPECT_CONTAINS(said, "Mc2CcTilingConfig::GetTiling returned 1: groupName has 129 bytes");
}

TEST(an_init_blob_that_is_not_first_is_an_error)
{
    struct {
        Mc2CcTiling task;
        Mc2InitTiling init;
    } tiling;
    Mc2CcTilingConfig config("tp", 2, "");
    EXPECT_OK(config.GetTiling(tiling.init));
    uint32_t code = 1;
    EXPECT_CONTAINS(STDERR_OF(code = config.GetTiling(tiling.task)),
                    "error: tiling in Mc2CcTilingConfig::GetTiling: the Mc2CcTiling lies 512 bytes before its");
    EXPECT_EQ(code, 0);
    hccl_tiling_blobs blobs;
    EXPECT_EQ(hccl_tiling_decode(&tiling, sizeof tiling, &blobs), 1);
}

TEST(assignment_copies_the_settings_and_the_init_blob)
{
    InitFirst tiling;
    Mc2CcTilingConfig first("ep", 10, ""), second("tp", 2, "");
    EXPECT_OK(first.GetTiling(tiling.init));
    second = first;
    EXPECT_OK(first.SetGroupName("changed"));
    EXPECT_OK(second.GetTiling(tiling.tasks[0]));
    EXPECT_EQ(tiling.init.reserved[4], 1);
    EXPECT_EQ(std::memcmp(tiling.tasks[0].reserved + 16, "ep", 3), 0);
}

TEST(tiling_works_in_a_forked_child)
{
    EXPECT_OK(aclrtGetSocName() == nullptr);
    Fill(nullptr, Mc2CcTilingConfig("tp", 2, ""));
    const pid_t child = fork();
    if (child == 0) _exit(Fill(nullptr, Mc2CcTilingConfig("tp", 8, "")).empty());
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}
