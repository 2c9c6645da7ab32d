/* Each collective with its stream synchronize, beside Open MPI's, in the same processes. A size is that of the
 * larger buffer. Arguments keep only the rows whose name holds all of them. */
#include <mpi.h>
#include <string.h>

#include "acl/acl.h"
#include "bench.h"
#include "hccl/hccl.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define SYNCHRONIZED(call) MUST(call); MUST(aclrtSynchronizeStream(stream))

enum { LARGEST = 64 << 20 };

static int rank, ranks, count, block;
static HcclComm comm;
static aclrtStream stream;
static void *device_in, *device_out;
static float *host_in, *host_out;

static void reduce_as(HcclDataType type, int elements) {
    SYNCHRONIZED(HcclAllReduce(device_in, device_out, elements, type, HCCL_REDUCE_SUM, comm, stream));
}
static void our_all_reduce(void) { reduce_as(HCCL_DATA_TYPE_FP32, count); }
static void our_all_reduce_fp16(void) { reduce_as(HCCL_DATA_TYPE_FP16, 2 * count); }
static void our_all_reduce_bf16(void) { reduce_as(HCCL_DATA_TYPE_BFP16, 2 * count); }
static void our_all_gather(void) {
    SYNCHRONIZED(HcclAllGather(device_in, device_out, block, HCCL_DATA_TYPE_FP32, comm, stream));
}
static void our_reduce_scatter(void) {
    SYNCHRONIZED(HcclReduceScatter(device_in, device_out, block, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, stream));
}
static void our_all_to_all(void) {
    const HcclDataType type = HCCL_DATA_TYPE_FP32;
    SYNCHRONIZED(HcclAlltoAll(device_in, block, type, device_out, block, type, comm, stream));
}

static void mpi_all_reduce(void) { MPI_Allreduce(host_in, host_out, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD); }
static void mpi_all_gather(void) {
    MPI_Allgather(host_in, block, MPI_FLOAT, host_out, block, MPI_FLOAT, MPI_COMM_WORLD);
}
static void mpi_reduce_scatter(void) {
    MPI_Reduce_scatter_block(host_in, host_out, block, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}
static void mpi_all_to_all(void) {
    MPI_Alltoall(host_in, block, MPI_FLOAT, host_out, block, MPI_FLOAT, MPI_COMM_WORLD);
}

/* What an AllGather or an AlltoAll has to do at least. */
static void copy_as_much(void) {
    memcpy(host_out, host_in, count * sizeof(float));
    MPI_Barrier(MPI_COMM_WORLD);
}

enum { ALL_SIZES = -1 };

/* A work with one size is not compared with Open MPI, and runs on one host only. */
static const struct {
    const char *name, *peer_name;
    bench_work ours, peer;
    int size;
} works[] = {
    {"AllReduce", "MPI_Allreduce", our_all_reduce, mpi_all_reduce, ALL_SIZES},
    {"AllGather", "MPI_Allgather", our_all_gather, mpi_all_gather, ALL_SIZES},
    {"ReduceScatter", "MPI_Reduce_scatter_block", our_reduce_scatter, mpi_reduce_scatter, ALL_SIZES},
    {"AlltoAll", "MPI_Alltoall", our_all_to_all, mpi_all_to_all, ALL_SIZES},
    {"AllGather", "memcpy on each rank", our_all_gather, copy_as_much, 2},
    {"AlltoAll", "memcpy on each rank", our_all_to_all, copy_as_much, 2},
    {"fp16 AllReduce", "our fp32 AllReduce", our_all_reduce_fp16, our_all_reduce, 1},
    {"bf16 AllReduce", "our fp32 AllReduce", our_all_reduce_bf16, our_all_reduce, 1},
};

typedef struct {
    const char *name;
    int bytes;
    long repeats;
    /* For AllReduce, on 2 ranks and on more. */
    double targets[2];
} size;

static const size on_one_host[] = {
    {"1 KiB", 1 << 10, 4000, {1.5, 0.75}}, {"1 MiB", 1 << 20, 160, {0.45, 0.33}}, {"64 MiB", LARGEST, 8, {0.33, 0.3}}};
static const size on_two_hosts[] = {
    {"1 KiB", 1 << 10, 1000, {2, 2}}, {"1 MiB", 1 << 20, 40, {1, 1}}, {"16 MiB", 16 << 20, 8, {0.8, 0.8}}};

static void set_up(void) {
    HcclRootInfo root;
    MUST(aclInit(NULL));
    MUST(aclrtSetDevice(rank));
    if (rank == 0) MUST(HcclGetRootInfo(&root));
    MPI_Bcast(&root, sizeof root, MPI_BYTE, 0, MPI_COMM_WORLD);
    MUST(HcclCommInitRootInfo(ranks, &root, rank, &comm));
    MUST(aclrtCreateStream(&stream));
    MUST(aclrtMalloc(&device_in, LARGEST, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMalloc(&device_out, LARGEST, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(!(host_in = malloc(LARGEST)) || !(host_out = malloc(LARGEST)));
    /* Whole numbers, so that the order of a sum does not show. */
    for (size_t i = 0; i < LARGEST / sizeof(float); i++) host_in[i] = (float)((i * 7 + rank) % 251);
    MUST(aclrtMemcpy(device_in, LARGEST, host_in, LARGEST, ACL_MEMCPY_HOST_TO_DEVICE));
}

static void check_against_mpi(size_t bytes) {
    void *ours = malloc(bytes);
    MUST(aclrtMemcpy(ours, bytes, device_out, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    MUST(memcmp(ours, host_out, bytes));
    free(ours);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    set_up();
    const bool spans_hosts = getenv("NPUSHIM_NETWORK");
    const size *sizes = spans_hosts ? on_two_hosts : on_one_host;
    for (size_t w = 0; w < COUNT_OF(works); w++) {
        for (size_t s = 0; s < COUNT_OF(on_one_host); s++) {
            char name[64];
            snprintf(name, sizeof name, "%s, %s%d ranks, %s", works[w].name, spans_hosts ? "2 x " : "",
                     spans_hosts ? ranks / 2 : ranks, sizes[s].name);
            const bool beside_mpi = works[w].size == ALL_SIZES;
            bool wanted = beside_mpi || ((int)s == works[w].size && !spans_hosts);
            for (int i = 1; i < argc; i++) wanted = wanted && strstr(name, argv[i]);
            if (!wanted) continue;

            count = sizes[s].bytes / sizeof(float);
            block = count / ranks;
            const long repeats = sizes[s].repeats / ranks;
            const bench_result result = bench_compare(works[w].ours, works[w].peer, repeats ? repeats : 1);
            if (beside_mpi) check_against_mpi(sizeof(float) * (works[w].peer == mpi_reduce_scatter ? block : block * ranks));
            if (rank == 0) bench_print(name, works[w].peer_name, result, w == 0 ? sizes[s].targets[ranks > 2] : 0);
        }
    }
    MUST(HcclCommDestroy(comm));
    return MPI_Finalize();
}
