// A tensor-parallel matmul on four ranks. Each holds a quarter of the inner dimension, and its kernel hands every
// finished tile of rows to an AllReduce while it computes the next.
// Link with: -lascendcl -lhccl -ltiling_api -lnpushim -pthread
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "adv_api/hccl/hccl.h"
#include "hccl/hccl.h"
#include "hccl/hccl_mc2.h"
#include "npushim.h"
#include "tiling/hccl/hccl_tiling.h"

#define MUST(call) ((call) == 0 ? (void)0 : (std::fprintf(stderr, "%s failed\n", #call), std::_Exit(1)))

constexpr int RANKS = 4, ROWS = 64, INNER = 128, COLUMNS = 48, TILES = 4;
constexpr int SHARE = INNER / RANKS, TILE = ROWS / TILES * COLUMNS;

// Small whole numbers, so that every sum is exact.
static float Left(int row, int inner) { return static_cast<float>((row * 3 + inner) % 7 - 3); }
static float Right(int inner, int column) { return static_cast<float>((inner * 5 + column) % 9 - 4); }

struct TilingData {
    Mc2InitTiling init;
    Mc2CcTiling allReduce;
};

struct Arguments {
    void *context;
    float *left, *right, *product;
    TilingData tiling;
};

// Stands in for the device kernel.
static int32_t MatmulAllReduce(const npushim_launch *launch, void *)
{
    const auto &args = *static_cast<const Arguments *>(launch->args);
    const auto *left = static_cast<const float *>(npushim_view_read(launch, args.left, ROWS * SHARE * sizeof(float)));
    const auto *right = static_cast<const float *>(npushim_view_read(launch, args.right, SHARE * COLUMNS * sizeof(float)));
    auto *product = static_cast<float *>(npushim_view_write(launch, args.product, ROWS * COLUMNS * sizeof(float)));
    if (!left || !right || !product) return 1;

    AscendC::Hccl<> hccl;
    hccl.InitV2(static_cast<GM_ADDR>(args.context), &args.tiling);
    hccl.SetCcTilingV2(offsetof(TilingData, allReduce));
    GM_ADDR buffer = reinterpret_cast<GM_ADDR>(args.product);
    const AscendC::HcclHandle task =
        hccl.AllReduce(buffer, buffer, TILE, AscendC::HCCL_DATA_TYPE_FP32, AscendC::HCCL_REDUCE_SUM, TILES);
    if (task < 0) return 1;
    for (int tile = 0; tile < TILES; tile++) {
        for (int cell = tile * TILE; cell < (tile + 1) * TILE; cell++) {
            product[cell] = 0;
            for (int k = 0; k < SHARE; k++) product[cell] += left[cell / COLUMNS * SHARE + k] * right[k * COLUMNS + cell % COLUMNS];
        }
        hccl.Commit(task);
    }
    for (int tile = 0; tile < TILES; tile++) hccl.Wait(task);
    hccl.Finalize();
    return 0;
}

template <typename Cell> static float *OnDevice(int rows, int columns, Cell cell)
{
    std::vector<float> host;
    for (int i = 0; i < rows * columns; i++) host.push_back(cell(i / columns, i % columns));
    const size_t bytes = host.size() * sizeof(float);
    void *device = nullptr;
    MUST(aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemcpy(device, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    return static_cast<float *>(device);
}

static void RunRank(int rank, HcclComm comm, std::vector<float> *result)
{
    aclrtStream stream;
    MUST(aclrtSetDevice(rank));
    MUST(aclrtCreateStream(&stream));
    Arguments args{};
    args.left = OnDevice(ROWS, SHARE, [&](int row, int k) { return Left(row, rank * SHARE + k); });
    args.right = OnDevice(SHARE, COLUMNS, [&](int k, int column) { return Right(rank * SHARE + k, column); });
    args.product = OnDevice(ROWS, COLUMNS, [](int, int) { return 0.0f; });

    char group[COMM_NAME_MAX_LENGTH];
    MUST(HcclGetCommName(comm, group));
    AscendC::Mc2CcTilingConfig config(group, HCCL_CMD_ALLREDUCE, "AllReduce=level0:doublering", HCCL_REDUCE_SUM,
                                      HCCL_DATA_TYPE_FP32, HCCL_DATA_TYPE_FP32);
    MUST(config.GetTiling(args.tiling.init));
    MUST(config.GetTiling(args.tiling.allReduce));
    MUST(HcclAllocComResourceByTiling(comm, stream, &args.tiling, &args.context));

    // With a stand-in, any ELF file will do as the kernel's binary.
    static const char image[] = "\177ELF";
    aclrtBinHandle binary;
    aclrtFuncHandle kernel;
    MUST(aclrtBinaryLoadFromData(image, sizeof image, nullptr, &binary));
    MUST(aclrtBinaryGetFunction(binary, "matmul_all_reduce", &kernel));
    MUST(aclrtLaunchKernelWithHostArgs(kernel, 1, stream, nullptr, &args, sizeof args, nullptr, 0));
    MUST(aclrtSynchronizeStream(stream));

    const size_t bytes = result->size() * sizeof(float);
    MUST(aclrtMemcpy(result->data(), bytes, args.product, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    for (float *buffer : {args.left, args.right, args.product}) MUST(aclrtFree(buffer));
    MUST(aclrtBinaryUnLoad(binary));
    MUST(HcclCommDestroy(comm));
    MUST(aclrtDestroyStream(stream));
    MUST(aclrtResetDevice(rank));
}

int main()
{
    int32_t devices[RANKS] = {0, 1, 2, 3};
    HcclComm comms[RANKS];
    MUST(aclInit(nullptr));
    MUST(npushim_register_kernel("matmul_all_reduce", MatmulAllReduce, nullptr));
    MUST(aclrtSetDevice(0));
    MUST(HcclCommInitAll(RANKS, devices, comms));

    std::vector<std::vector<float>> results(RANKS, std::vector<float>(ROWS * COLUMNS));
    std::vector<std::thread> threads;
    for (int rank = 0; rank < RANKS; rank++) threads.emplace_back(RunRank, rank, comms[rank], &results[rank]);
    for (std::thread &thread : threads) thread.join();
    MUST(aclrtResetDevice(0));
    MUST(aclFinalize());

    int wrong = 0;
    for (int cell = 0; cell < ROWS * COLUMNS; cell++) {
        float expected = 0;
        for (int inner = 0; inner < INNER; inner++) expected += Left(cell / COLUMNS, inner) * Right(inner, cell % COLUMNS);
        for (const std::vector<float> &result : results) wrong += result[cell] != expected;
    }
    std::printf("%d x %d x %d matmul on %d ranks, reduced in %d tiles: %d wrong values\n", ROWS, INNER, COLUMNS, RANKS,
                TILES, wrong);
    return wrong != 0;
}
