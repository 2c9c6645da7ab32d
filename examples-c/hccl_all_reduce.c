/* Averages gradients over the ranks of a rank table, as data-parallel training does.
 * Ranks: 4
 * Link with: -lascendcl -lhccl
 */
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "hccl/hccl.h"

#define MUST(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(1)))

enum { COUNT = 1 << 16 };

int main(void) {
    const char *table = getenv("RANK_TABLE_FILE"), *rank_text = getenv("RANK"), *device_text = getenv("LOCAL_RANK");
    if (!table || !rank_text || !device_text) return fputs("start this with: npushim run -n 4 --\n", stderr), 2;
    const int rank = atoi(rank_text), device = atoi(device_text);

    HcclComm comm;
    aclrtStream stream;
    uint32_t ranks;
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(device));
    MUST(aclrtCreateStream(&stream));
    MUST(HcclCommInitClusterInfo(table, rank, &comm));
    MUST(HcclGetRankSize(comm, &ranks));

    static float gradients[COUNT];
    void *buffer;
    for (int i = 0; i < COUNT; i++) gradients[i] = (float)(i + 2 * rank);
    MUST(aclrtMalloc(&buffer, sizeof gradients, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemcpy(buffer, sizeof gradients, gradients, sizeof gradients, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(HcclAllReduce(buffer, buffer, COUNT, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, stream));
    MUST(aclrtSynchronizeStream(stream));
    MUST(aclrtMemcpy(gradients, sizeof gradients, buffer, sizeof gradients, ACL_MEMCPY_DEVICE_TO_HOST));

    int wrong = 0;
    for (int i = 0; i < COUNT; i++) wrong += gradients[i] / ranks != i + ranks - 1;
    printf("device %d has the average of %d gradients over %u ranks: %d wrong values\n", device, COUNT, ranks, wrong);

    MUST(aclrtFree(buffer));
    MUST(HcclCommDestroy(comm));
    MUST(aclrtDestroyStream(stream));
    MUST(aclrtResetDevice(device));
    MUST(aclFinalize());
    return wrong != 0;
}
