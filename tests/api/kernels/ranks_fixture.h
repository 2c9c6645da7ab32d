// Runs a lambda as the kernel of one rank.
#include <signal.h>
#include <unistd.h>


#include "../hccl/findings.h"
#include "hccl/hccl_mc2.h"
#include "kernel_operator.h"
#include "tiling/hccl/hccl_tiling.h"

using namespace AscendC;

struct Tiling {
    Mc2InitTiling init;
    Mc2CcTiling task;
};

template <class Body>
__global__ __vector__ void OnVectors(GM_ADDR context, Body body) { SetHcclContext<0>(context), body(); }
template <class Body>
__global__ __mix__(1, 2) void OnBoth(GM_ADDR context, Body body) { SetHcclContext<0>(context), body(); }

// A rank's blobs, on the device, and its context.
struct Operator {
    aclrtStream stream;
    uint8_t *context, *tiling;

    explicit Operator(const rank *self, int op = ::HCCL_CMD_ALLGATHER, const char *algorithm = "AllGather=level0:doublering",
                      uint8_t stepSize = 0)
        : stream(self->stream), tiling(device_filled(sizeof(Tiling), 0))
    {
        char name[COMM_NAME_MAX_LENGTH];
        Tiling blobs;
        EXPECT_OK(HcclGetCommName(self->comm, name));
        Mc2CcTilingConfig config(name, op, algorithm);
        EXPECT_OK(config.SetStepSize(stepSize) || config.GetTiling(blobs.init) || config.GetTiling(blobs.task));
        EXPECT_OK(HcclAllocComResourceByTiling(self->comm, stream, &blobs, reinterpret_cast<void **>(&context)));
        upload(tiling, &blobs, sizeof blobs);
    }

    // Gives what the synchronize does.
    template <class Body>
    int Run(Body body, uint32_t blocks = 1) const
    {
        EXPECT_OK((OnVectors<<<blocks, nullptr, stream>>>(context, body)));
        return aclrtSynchronizeStream(stream);
    }

    // In the kernel.
    template <class Client>
    void Start(Client &hccl) const
    {
        hccl.InitV2(GetHcclContext<HCCL_GROUP_ID_0>(), tiling);
        hccl.SetCcTilingV2(offsetof(Tiling, task));
    }
};

// The same rank in a second communicator of all.
inline rank Twin(const rank *self)
{
    uint32_t ids[] = {0, 1, 2, 3, 4, 5, 6, 7};
    rank twin = *self;
    HcclCommConfig config = named_config("twin");
    EXPECT_OK(HcclCreateSubCommConfig(&twin.comm, self->size, ids, 1, self->id, &config, &twin.comm));
    return twin;
}

inline GlobalTensor<int32_t> Words(const void *address)
{
    GlobalTensor<int32_t> tensor;
    tensor.SetGlobalBuffer(static_cast<int32_t *>(const_cast<void *>(address)));
    return tensor;
}

inline uint8_t *Gm(void *address) { return static_cast<uint8_t *>(address); }

inline void Drain() { PipeBarrier<PIPE_ALL>(); }

// In a kernel: a rank's output window, where these tests keep their flags.
inline int32_t *Flags(uint32_t owner)
{
    Hccl hccl;
    hccl.Init(GetHcclContext<0>());
    return reinterpret_cast<int32_t *>(hccl.GetWindowsOutAddr(owner));
}

inline void Await(const volatile int32_t *flag, int32_t value = 1) { while (*flag < value) {} }

// The tests leave their memory allocated.
inline void ExpectNoFinding() { EXPECT_EQ(findings(nullptr), findings("leak")); }

inline void RequireOneHost() { if (host_count() > 1) test_skip("windows do not cross hosts"); }

inline void OnMachine(const char *machine, uint32_t ranks, rank_body body)
{
    setenv("NPUSHIM_MACHINE", machine, 1);
    on_ranks(ranks, body);
}
