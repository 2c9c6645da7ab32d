// Runs the operator on four ranks. Its tiling comes from tiling.cpp, and a stand-in does the kernel's work.
// c++ -std=c++17 -I$ASCEND_HOME_PATH/include tiling.cpp run.cpp -L$ASCEND_HOME_PATH/lib64 -ltiling_api -lascendcl
//     -lhccl -lnpushim -pthread
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "adv_api/hccl/hccl.h"
#include "hccl/hccl.h"
#include "hccl/hccl_mc2.h"
#include "npushim.h"
#include "npushim/tiling_case.h"
#include "tiling_data.h"

#define MUST(call) \
    do { \
        if (const int code = (call)) { \
            std::fprintf(stderr, "%s failed with %d\n", #call, code); \
            std::_Exit(1); \
        } \
    } while (0)

namespace {

// Rows this long fit 48 or 64 to a tile, so x travels in several tiles and a tail.
constexpr uint32_t kRanks = 4, kM = 150, kK = 1024, kN = 8;

struct Arguments {
    uint8_t *context, *x, *w, *y, *workspace;
    AllGatherMatmulTiling tiling;
};

// Multiplies `rows` rows of every rank's x, from row `first` on.
bool Multiply(const npushim_launch *launch, const Arguments &args, uint32_t first, uint32_t rows)
{
    const AllGatherMatmulTiling &tiling = args.tiling;
    const size_t k = tiling.k, n = tiling.n;
    const auto *w = static_cast<const float *>(npushim_view_read(launch, args.w, k * n * sizeof(float)));
    for (size_t rank = 0; rank < tiling.ranks; rank++) {
        const size_t row = rank * tiling.m + first;
        const uint8_t *gathered = args.workspace + tiling.gatheredOffset + row * k * sizeof(float);
        const auto *x = static_cast<const float *>(npushim_view_read(launch, gathered, rows * k * sizeof(float)));
        auto *y = static_cast<float *>(npushim_view_write(launch, args.y + row * n * sizeof(float), rows * n * sizeof(float)));
        if (!w || !x || !y) return false;
        for (size_t cell = 0; cell < rows * n; cell++) {
            y[cell] = 0;
            for (size_t i = 0; i < k; i++) y[cell] += x[cell / n * k + i] * w[i * n + cell % n];
        }
    }
    return true;
}

int32_t Kernel(const npushim_launch *launch, void *)
{
    Arguments args;
    std::memcpy(&args, launch->args, sizeof args);
    const AllGatherMatmulTiling &tiling = args.tiling;
    AscendC::Hccl<> hccl;
    hccl.InitV2(args.context, &tiling);
    if (hccl.SetCcTilingV2(offsetof(AllGatherMatmulTiling, gather))) return 1;

    const auto gather = [&](uint32_t first, uint32_t rows, uint8_t repeat) {
        const size_t offset = size_t{first} * tiling.k * sizeof(float);
        const auto handle = hccl.AllGather<true>(args.x + offset, args.workspace + tiling.gatheredOffset + offset,
                                                 rows * tiling.k, AscendC::HCCL_DATA_TYPE_FP32, tiling.m * tiling.k, repeat);
        for (uint32_t tile = 0; tile < repeat; tile++) {
            if (hccl.Wait(handle) || !Multiply(launch, args, first + tile * rows, rows)) return false;
        }
        return true;
    };
    const bool done = gather(0, tiling.tileRows, tiling.tiles) &&
                      (tiling.tailRows == 0 || gather(tiling.tiles * tiling.tileRows, tiling.tailRows, 1));
    hccl.Finalize();
    return done ? 0 : 1;
}

// Small whole numbers, so that every sum is exact. The row counts through all ranks.
float X(size_t row, size_t column) { return static_cast<float>((row * 7 + column) % 11 + row / kM); }
float W(size_t row, size_t column) { return static_cast<float>((row + column * 3) % 5) - 2; }

uint8_t *Allocate(size_t bytes)
{
    void *block;
    MUST(aclrtMalloc(&block, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return static_cast<uint8_t *>(block);
}

uint8_t *Upload(float (*element)(size_t, size_t), size_t firstRow, size_t rows, size_t columns)
{
    std::vector<float> values(rows * columns);
    for (size_t i = 0; i < values.size(); i++) values[i] = element(firstRow + i / columns, i % columns);
    const size_t bytes = values.size() * sizeof(float);
    uint8_t *block = Allocate(bytes);
    MUST(aclrtMemcpy(block, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    return block;
}

// Gives the number of right elements of y.
size_t RunRank(uint32_t rank, const HcclRootInfo &root)
{
    HcclComm comm;
    aclrtStream stream;
    char group[COMM_NAME_MAX_LENGTH];
    MUST(aclrtSetDevice(rank));
    MUST(aclrtCreateStream(&stream));
    MUST(HcclCommInitRootInfo(kRanks, &root, rank, &comm));
    MUST(HcclGetCommName(comm, group));

    // The communicator has made its group known, so the tiling function finds the rank count.
    const auto tiled = npushim::TilingCase("AllGatherMatmul")
                           .Input(ge::DT_FLOAT, {kM, kK})
                           .Input(ge::DT_FLOAT, {kK, kN})
                           .Output(ge::DT_FLOAT, {kRanks * kM, kN})
                           .Attr(group)
                           .Run();
    MUST(tiled.status != ge::GRAPH_SUCCESS);
    std::vector<float> y(kRanks * kM * kN);
    const size_t bytes = y.size() * sizeof(float);
    Arguments args{nullptr,         Upload(X, rank * kM, kM, kK),  Upload(W, 0, kK, kN),
                   Allocate(bytes), Allocate(tiled.workspaces[0]), *tiled.As<AllGatherMatmulTiling>()};
    MUST(args.tiling.tiles < 2 || args.tiling.tailRows == 0);
    MUST(HcclAllocComResourceByTiling(comm, stream, &args.tiling, reinterpret_cast<void **>(&args.context)));

    aclrtBinHandle binary;
    aclrtFuncHandle kernel;
    MUST(aclrtBinaryLoadFromData("\177ELF", 4, nullptr, &binary));
    MUST(aclrtBinaryGetFunction(binary, "all_gather_matmul", &kernel));
    MUST(aclrtLaunchKernelWithHostArgs(kernel, tiled.blockDim, stream, nullptr, &args, sizeof args, nullptr, 0));
    MUST(aclrtSynchronizeStream(stream));
    MUST(aclrtMemcpy(y.data(), bytes, args.y, bytes, ACL_MEMCPY_DEVICE_TO_HOST));

    size_t right = 0;
    for (size_t cell = 0; cell < y.size(); cell++) {
        float expected = 0;
        for (size_t i = 0; i < kK; i++) expected += X(cell / kN, i) * W(i, cell % kN);
        right += y[cell] == expected;
    }
    for (uint8_t *block : {args.x, args.w, args.y, args.workspace}) MUST(aclrtFree(block));
    MUST(aclrtBinaryUnLoad(binary));
    MUST(HcclCommDestroy(comm));
    MUST(aclrtDestroyStream(stream));
    MUST(aclrtResetDevice(rank));
    return right;
}

}  // namespace

int main()
{
    HcclRootInfo root;
    MUST(aclInit(nullptr));
    MUST(npushim_register_kernel("all_gather_matmul", Kernel, nullptr));
    MUST(aclrtSetDevice(0));
    MUST(HcclGetRootInfo(&root));

    std::atomic<size_t> right{0};
    std::vector<std::thread> ranks;
    for (uint32_t rank = 0; rank < kRanks; rank++) ranks.emplace_back([&, rank] { right += RunRank(rank, root); });
    for (auto &rank : ranks) rank.join();

    constexpr size_t all = size_t{kRanks} * kRanks * kM * kN;
    std::printf("%s: %zu of %zu results on %u ranks are right\n", aclrtGetSocName(), right.load(), all, kRanks);
    MUST(aclrtResetDevice(0));
    MUST(aclFinalize());
    return right != all;
}
