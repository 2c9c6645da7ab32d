/* Communicators, and the arguments of collectives. */
#include <stdatomic.h>

#include "hostile.h"

enum { RETIRED = 32 };

_Thread_local uint32_t own_rank, rank_count = 1;
/* Those that have lost their slot. A call may still be waiting in one. */
static HcclComm _Atomic retired[RETIRED];
static atomic_uint retired_count;

static void retire(HcclComm communicator) {
    if (communicator) HcclCommDestroy(atomic_exchange(&retired[retired_count++ % RETIRED], communicator));
}

bool retire_all(HcclComm *communicators, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) retire(communicators[i]);
    return true;
}

void destroy_communicators_of(unsigned whose) {
    for (int i = 0; i < SLOTS; i++) HcclCommDestroy(slots_of(whose, "HcclComm")[i]);
}

void destroy_all_communicators(void) {
    for (unsigned whose = 0; whose < MOST_THREADS; whose++) destroy_communicators_of(whose);
    for (int i = 0; i < RETIRED; i++) HcclCommDestroy(retired[i]);
}

HcclComm *any_communicator_slot(void) {
    HcclComm *place = any_slot("HcclComm");
    if (place) retire(*place);
    return place;
}

void end_groups(void) {
    for (int depth = 0; depth < 100 && HcclGroupEnd() != HCCL_E_NOT_SUPPORT; depth++) continue;
}

void prepare_lone_rank(void) {
    HcclRootInfo root;
    HcclComm communicator;
    if (HcclGetRootInfo(&root) || HcclCommInitRootInfo(1, &root, 0, &communicator)) return;
    for (int i = 0; i < SLOTS / 2; i++) {
        HcclComm *place = slot("HcclComm");
        retire(*place);
        *place = communicator;
    }
    prepare_kernel_client(communicator, *slot("aclrtStream"));
}

void prepare_rank(HcclComm communicator) {
    void **streams = slots_of(owner, "aclrtStream");
    for (int i = 0; i < SLOTS; i++) {
        aclrtDestroyStreamForce(streams[i]);
        aclrtCreateStream(&streams[i]);
        slots_of(owner, "HcclComm")[i] = communicator;
    }
    prepare_kernel_client(communicator, streams[0]);
}

static uint32_t neighbour(void) { return (own_rank ^ 1) < rank_count ? own_rank ^ 1 : own_rank; }

void exchange_with_neighbour(void) {
    void *data = any_buffer(), *communicator = *slot("HcclComm"), *stream = *slot("aclrtStream");
    const uint64_t count = any_count();
    (own_rank % 2 ? HcclRecv : HcclSend)(data, count, HCCL_DATA_TYPE_INT32, neighbour(), communicator, stream);
}

HcclSendRecvItem *any_batch(void) {
    HcclSendRecvItem *items = any_zeros();
    const uint64_t count = any_count();
    for (int i = 0; items && i < 9; i++) {
        items[i].sendRecvType = (HcclSendRecvType)usually(i % 2);
        items[i].buf = any_buffer();
        items[i].count = (uint64_t)usually((int64_t)count);
        items[i].dataType = (HcclDataType)usually(HCCL_DATA_TYPE_FP16);
        items[i].remoteRank = (uint32_t)usually(neighbour());
    }
    return items;
}

HcclCommConfig *any_communicator_config(void) {
    HcclCommConfig *config = draw(20) ? scratch() : NULL;
    if (!config || draw(20) == 0) return config;
    HcclCommConfigInit(config);
    if (draw(4) == 0) memset(config->hcclCommName, 'n', draw(2) ? 3 : sizeof config->hcclCommName);
    if (draw(4) == 0) strcpy(config->hcclBufferName, "shared");
    if (draw(4) == 0) config->hcclBufferSize = (uint32_t)usually(2);
    if (draw(4) == 0) config->hcclExecTimeOut = (int32_t)usually(1);
    /* Its size, its version, or any field. */
    uint32_t *word = (uint32_t *)config + draw(draw(2) ? 6 : sizeof *config / 4);
    if (draw(4) == 0 && word != &config->hcclBufferSize) *word = (uint32_t)any_number();
    return config;
}

char *any_communicator_name(void) {
    char *name = scratch();
    HcclGetCommName(*slot("HcclComm"), name);
    return draw(10) ? name : any_text();
}

HcclRootInfo *any_root_info(void) {
    HcclRootInfo *root = any_zeros();
    if (draw(8)) HcclGetRootInfo(root);
    if (root && draw(8) == 0) root->internal[draw(24)] ^= 1;
    return root;
}

void *any_ranks(void) {
    uint32_t *ranks = any_zeros();
    for (uint32_t i = 0; ranks && i < 20; i++) ranks[i] = (uint32_t)usually(i);
    return ranks;
}

uint64_t any_count(void) { return (uint64_t)usually(draw(2) ? BLOCK : draw(40000)); }

static void *list(int64_t first, int64_t step) {
    int64_t *values = draw(40) ? scratch() : NULL;
    for (int i = 0; values && i < MOST_THREADS * MOST_THREADS; i++) values[i] = first + i * step;
    if (values && draw(8) == 0) {
        int64_t *spoilt = &values[draw(rank_count)];
        *spoilt = draw(2) ? extreme() : draw(9);
    }
    return values;
}

void *any_counts(void) { return list(draw(20) ? BLOCK : 0, 0); }
void *any_displacements(void) { return list(0, draw(4) ? BLOCK : draw(9)); }
