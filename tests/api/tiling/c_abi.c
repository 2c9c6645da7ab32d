/* The hccl_tiling_* functions from C, and their answers to bad input. */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <string.h>

#include "hccl/hccl_types.h"
#include "npushim/hccl_tiling.h"
#include "stderr_of.h"

#define EXPECT_REFUSED(call, reason) (EXPECT_CONTAINS(STDERR_OF(code = (call)), reason), EXPECT_EQ(code, 1))

static uint32_t code;
static hccl_tiling_config config;
static hccl_tiling_blobs blobs;
static unsigned char arena[1 + 64 + 512];
/* At an odd address, since the blobs have no alignment. */
static unsigned char *const tiling = arena + 1;

static void set_up(void) {
    EXPECT_OK(hccl_tiling_init(&config, "tp\xff\0rest", 8, HCCL_CMD_ALLTOALL, NULL, 0, HCCL_REDUCE_MAX,
                               HCCL_DATA_TYPE_FP32, HCCL_DATA_TYPE_FP16, 3));
}

TEST(decoding_gives_back_what_was_set) {
    set_up();
    EXPECT_OK(hccl_tiling_set_alg_config(&config, "mesh", 4));
    EXPECT_OK(hccl_tiling_set_skip_local_rank_copy(&config, 1));
    EXPECT_OK(hccl_tiling_set_skip_buffer_window_copy(&config, 2));
    EXPECT_OK(hccl_tiling_set_step_size(&config, 5));
    EXPECT_OK(hccl_tiling_set_debug_mode(&config, 4));
    EXPECT_OK(hccl_tiling_set_queue_num(&config, 300));
    EXPECT_OK(hccl_tiling_set_comm_block_num(&config, 400));
    EXPECT_OK(hccl_tiling_get_init(&config, tiling));
    EXPECT_OK(hccl_tiling_get_cc(&config, tiling + 64));

    EXPECT_OK(hccl_tiling_decode(tiling, 64 + 280, &blobs));
    const hccl_tiling_task *task = &blobs.tasks[0];
    EXPECT(blobs.queue_num == 300 && blobs.comm_block_num == 400 && blobs.debug_mode == 4 && blobs.dev_type == 1);
    EXPECT(blobs.task_count == 1 && task->offset == 64 && task->op_type == 10 && task->reduce_type == 2);
    EXPECT(task->dst_data_type == 4 && task->src_data_type == 3 && task->comm_engine == 3 && task->step_size == 5);
    EXPECT(task->skip_local_rank_copy == 1 && task->skip_buffer_window_copy == 2);
    EXPECT(strcmp(task->group_name, "tp\xff") == 0 && strcmp(task->alg_config, "mesh") == 0);

    EXPECT_REFUSED(hccl_tiling_decode(tiling, 64 + 279, &blobs), "at offset 64");
    EXPECT_REFUSED(hccl_tiling_decode(tiling, 63, &blobs), "has 63 bytes");
    EXPECT_REFUSED(hccl_tiling_decode(tiling, SIZE_MAX, &blobs), "tiling_data cannot have");
    EXPECT_REFUSED(hccl_tiling_decode(arena, sizeof arena, &blobs), "first member");
}

TEST(bad_input_is_named_and_changes_nothing) {
    uint32_t breaches;
    EXPECT_REFUSED(hccl_tiling_set_op_type(&config, 2), "config was not set up");
    set_up();
    const hccl_tiling_config before = config;
    EXPECT_REFUSED(hccl_tiling_init(NULL, "g", 1, 2, "", 0, 0, 0, 0, 0), "config is null");
    EXPECT_REFUSED(hccl_tiling_init(&config, NULL, 1, 2, "", 0, 0, 0, 0, 0), "group_name is null");
    EXPECT_REFUSED(hccl_tiling_set_queue_num(NULL, 1), "config is null");
    EXPECT_REFUSED(hccl_tiling_set_op_type(&config, 258), "opType is 258");
    EXPECT_REFUSED(hccl_tiling_set_group_name(&config, (const char *)arena, SIZE_MAX), "at most 127");
    EXPECT_REFUSED(hccl_tiling_set_alg_config(&config, NULL, 3), "alg_config is null");
    EXPECT_REFUSED(hccl_tiling_set_reduce_type(&config, 0, 0, 255), "srcDataType is HCCL_DATA_TYPE_RESERVED");
    EXPECT_REFUSED(hccl_tiling_get_init(&config, NULL), "init_blob is null");
    EXPECT_REFUSED(hccl_tiling_get_cc(&config, NULL), "cc_blob is null");
    EXPECT_REFUSED(hccl_tiling_get_cc(&config, tiling), "has not filled an Mc2InitTiling");
    EXPECT_REFUSED(hccl_tiling_validate(&config, "atlas-a2", NULL, NULL, 0), "breaches is null");
    EXPECT_REFUSED(hccl_tiling_validate(&config, "atlas-a9", &breaches, NULL, 0), "atlas-a3");
    EXPECT_REFUSED(hccl_tiling_use_product("m50"), "atlas-a3");
    EXPECT_REFUSED(hccl_tiling_decode(NULL, 64, &blobs), "tiling_data is null");
    EXPECT_EQ(memcmp(&config, &before, sizeof config), 0);
}

TEST(reasons_are_cut_to_fit) {
    char reasons[12] = "xxxxxxxxxxx";
    uint32_t breaches;
    set_up();
    EXPECT_OK(hccl_tiling_validate(&config, "atlas-a3", &breaches, reasons, 9));
    EXPECT_EQ(breaches, HCCL_TILING_RULE_ALG_CONFIG);
    EXPECT_EQ(memcmp(reasons, "on Atlas\0xx", 12), 0);
}

TEST(the_first_generation_910B_passes_for_an_a2_but_has_no_step_size) {
    set_up();
    EXPECT_OK(hccl_tiling_use_product("Ascend910B"));
    EXPECT_EQ(hccl_tiling_set_step_size(&config, 1), 1);
    EXPECT_OK(hccl_tiling_get_init(&config, tiling));
    EXPECT_EQ(tiling[46], 1);
}

TEST(a_machine_without_an_ascend_device_validates_but_does_not_tile) {
    uint32_t breaches;
    setenv("NPUSHIM_MACHINE", "m50", 1);
    set_up();
    EXPECT_REFUSED(hccl_tiling_get_init(&config, tiling), "no Ascend device");
    EXPECT_EQ(tiling[0], 0);
    EXPECT_OK(hccl_tiling_validate(&config, "atlas-a2", &breaches, NULL, 0));
}
