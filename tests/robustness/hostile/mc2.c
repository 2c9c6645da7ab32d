/* Tiling blobs, and the clients that run their tasks. */
#include "hccl/hccl_mc2.h"
#include "hostile.h"
#include "npushim/mc2.h"

enum { INIT_BLOB = 64, CC_BLOB = 280 };

static const struct {
    HcclCMDType type;
    const char *algorithm;
} tasks[] = {
    {HCCL_CMD_ALLREDUCE, "AllReduce=level0:doublering"},
    {HCCL_CMD_ALLGATHER, "AllGather=level0:doublering"},
    {HCCL_CMD_REDUCE_SCATTER, "ReduceScatter=level0:doublering"},
    {HCCL_CMD_ALLTOALL, "AlltoAll=level0:fullmesh;level1:pairwise"},
    {HCCL_CMD_ALLTOALLV, "AlltoAll=level0:fullmesh;level1:pairwise"},
    {HCCL_CMD_BATCH_WRITE, "BatchWrite=level0:fullmesh"},
    {HCCL_CMD_HALF_ALLTOALLV, ""},
};

static _Thread_local char *windows[MOST_THREADS];
static _Thread_local void *driven_client;
static _Thread_local int8_t driven_task;

bool drive_task(void *client, int8_t task) {
    static const char *const steps[] = {"mc2_commit", "mc2_commit", "mc2_wait", "mc2_query", "mc2_iterate"};
    driven_client = client, driven_task = task;
    for (int i = 0; i < 6; i++) attempt_each(i == 0 ? steps[0] : PICK(steps));
    driven_client = NULL;
    return true;
}

void *any_client(void) { return driven_client ? driven_client : any_handle("npushim_mc2"); }

int8_t any_task(void) { return (int8_t)usually(driven_client ? driven_task : 0); }

uint32_t any_task_type(void) { return (uint32_t)usually(PICK(tasks).type); }

size_t any_task_offset(void) { return INIT_BLOB + CC_BLOB * draw(COUNT(tasks)); }

static uint8_t any_setting(void) { return draw(6) ? 0 : (uint8_t)usually(1 + draw(2)); }

/* The first `count` tasks. Settings other than the defaults need `is_odd`. */
static void *tiling(const char *group, unsigned count, bool is_odd) {
    static const uint8_t narrow[] = {HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_HIF8, HCCL_DATA_TYPE_FP8E5M2};
    static const uint8_t wide[] = {HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_BFP16, HCCL_DATA_TYPE_FP32};
    char *blobs = scratch();
    hccl_tiling_config config;
    hccl_tiling_init(&config, group, strlen(group), tasks[0].type, "", 0, 0, 0, 0, 0);
    if (is_odd) hccl_tiling_set_queue_num(&config, any_setting()), hccl_tiling_set_debug_mode(&config, any_setting());
    hccl_tiling_get_init(&config, blobs);
    for (unsigned i = 0; i < count; i++) {
        hccl_tiling_set_op_type(&config, tasks[i].type);
        hccl_tiling_set_alg_config(&config, tasks[i].algorithm, strlen(tasks[i].algorithm));
        if (is_odd) {
            const bool widens = draw(3) == 0;
            const uint8_t input = widens ? PICK(narrow) : (uint8_t)draw(18);
            const uint8_t output = (uint8_t)usually(widens ? PICK(wide) : input);
            hccl_tiling_set_reduce_type(&config, draw(2) ? HCCL_REDUCE_SUM : draw(4), output, input);
            hccl_tiling_set_comm_engine(&config, draw(4) ? 0 : 6);
            hccl_tiling_set_step_size(&config, tasks[i].type == HCCL_CMD_ALLTOALLV ? (uint8_t)draw(3) : 0);
            hccl_tiling_set_skip_local_rank_copy(&config, any_setting());
            hccl_tiling_set_skip_buffer_window_copy(&config, any_setting());
        }
        hccl_tiling_get_cc(&config, blobs + INIT_BLOB + CC_BLOB * i);
    }
    return blobs;
}

void prepare_kernel_client(HcclComm communicator, aclrtStream stream) {
    char group[COMM_NAME_MAX_LENGTH] = "";
    void *context = NULL, **clients = slots_of(owner, "npushim_mc2");
    HcclGetCommName(communicator, group);
    hccl_tiling_use_product(NULL);
    HcclAllocComResourceByTiling(communicator, stream, tiling(group, 1, false), &context);
    keep("context", context);
    for (int i = 0; i < SLOTS; i++) {
        npushim_mc2_open(context, tiling(group, COUNT(tasks), true), &clients[i]);
        for (unsigned task = 0; task < COUNT(tasks); task++) npushim_mc2_bind(clients[i], INIT_BLOB + CC_BLOB * task);
    }
    for (uint32_t rank = 0; rank < rank_count; rank++)
        npushim_mc2_windows(clients[0], rank, (uint8_t **)&windows[rank], NULL);
}

void *any_tiling(void) {
    const char *group = any_communicator_name();
    const unsigned count = draw(COUNT(tasks) + 1);
    uint32_t *blobs = tiling(group ? group : "", count, draw(2));
    /* An offset that is spoilt so stays inside the scratch memory. */
    const unsigned spoilt = draw(draw(2) ? INIT_BLOB : INIT_BLOB + CC_BLOB) / 4;
    if (draw(4) == 0) blobs[spoilt] = draw(draw(2) ? 10 : 1 << 16);
    return draw(10) ? blobs : any_handle("void*");
}

void *any_blob(size_t offset) {
    /* A configuration remembers its init blob. */
    static _Thread_local char *blobs;
    if (!blobs) blobs = calloc(4, MIB);
    return draw(20) ? blobs + offset : NULL;
}

hccl_tiling_config *any_tiling_config(void) {
    static _Thread_local hccl_tiling_config configs[2];
    return draw(10) ? &PICK(configs) : any_zeros();
}

/* The items of a BatchWrite, in the layout of the Atlas A2 or in that of the A3. */
void *any_writes(void) {
    uint64_t *item = scratch(), *first = item;
    for (unsigned is_a2 = draw(2), i = 0; i < 4; i++, item += is_a2 ? 4 : 8) {
        const uint64_t count = (uint64_t)usually(BLOCK), peer = draw(rank_count);
        if (is_a2) {
            item[0] = (uintptr_t)windows[own_rank] + (uint64_t)usually(0);
            item[1] = (uintptr_t)windows[peer] + (uint64_t)usually(64);
            item[2] = count, item[3] = (uint64_t)usually((int64_t)peer) << 32;
        } else {
            item[3] = count << 32;
            item[4] = (uintptr_t)any_buffer();
            item[5] = (uintptr_t)any_buffer();
        }
    }
    return draw(20) ? first : any_handle("void*");
}
