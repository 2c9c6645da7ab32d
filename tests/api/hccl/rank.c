/* One rank of a job with a rank table: rank ADDEND [STEPS]. It prints the sum of all ranks' RANK + ADDEND.
 * With STEPS it first prints its pid, and repeats the sum that often. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "hccl/hccl.h"

#define MUST(call) if ((call) != 0) return printf("%s failed\n", #call), 3

int main(int argc, char **argv) {
    const int rank = atoi(getenv("RANK"));
    int32_t value = rank + atoi(argv[1]);
    void *in, *out;
    HcclComm comm;
    aclrtStream stream;
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(atoi(getenv("LOCAL_RANK"))));
    MUST(HcclCommInitClusterInfo(getenv("RANK_TABLE_FILE"), rank, &comm));
    MUST(aclrtCreateStream(&stream));
    MUST(aclrtMalloc(&in, 1 << 16, ACL_MEM_MALLOC_NORMAL_ONLY));
    MUST(aclrtMalloc(&out, 1 << 16, ACL_MEM_MALLOC_NORMAL_ONLY));
    MUST(aclrtMemcpy(in, sizeof value, &value, sizeof value, ACL_MEMCPY_HOST_TO_DEVICE));
    if (argc > 2) printf("pid %d\n", getpid()), fflush(stdout);
    for (long steps = argc > 2 ? atol(argv[2]) : 1; steps > 0; steps--) {
        MUST(HcclAllReduce(in, out, 1 << 14, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, comm, stream));
        MUST(aclrtSynchronizeStream(stream));
    }
    MUST(aclrtMemcpy(&value, sizeof value, out, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST));
    printf("sum %d\n", value);
    return HcclCommDestroy(comm);
}
