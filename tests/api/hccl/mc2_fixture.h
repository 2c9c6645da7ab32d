// Runs a lambda as the stand-in of a kernel that has one cc blob.
#ifndef MC2_FIXTURE_H
#define MC2_FIXTURE_H

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "adv_api/hccl/hccl.h"
#include "findings.h"
#include "hccl/hccl_mc2.h"
#include "tiling/hccl/hccl_tiling.h"

extern "C" {
#include "../acl/kernel_fixture.h"
}

using Client = AscendC::Hccl<>;
using Config = AscendC::Mc2CcTilingConfig;
constexpr auto I32 = AscendC::HCCL_DATA_TYPE_INT32;
constexpr auto SUM = AscendC::HCCL_REDUCE_SUM;
constexpr auto PAIRWISE = "AlltoAll=level0:fullmesh;level1:pairwise";

struct Tiling {
    Mc2InitTiling init;
    Mc2CcTiling task;
};

inline Config config_for(const rank *self, HcclCMDType op, const std::string &algorithm = "") {
    char name[COMM_NAME_MAX_LENGTH];
    EXPECT_OK(HcclGetCommName(self->comm, name));
    return Config(name, op, algorithm);
}

inline HcclResult allocate(const rank *self, Config config, Tiling &tiling, void **context) {
    EXPECT_OK(config.GetTiling(tiling.init));
    EXPECT_OK(config.GetTiling(tiling.task));
    return HcclAllocComResourceByTiling(self->comm, self->stream, &tiling, context);
}

// A running kernel, whose client has the blob bound.
struct Kernel {
    Client hccl;
    const npushim_launch *launch;

    template <typename T> T read(const T *address) {
        return *static_cast<const T *>(npushim_view_read(launch, address, sizeof(T)));
    }
    template <typename T> void write(T *address, T value) {
        *static_cast<T *>(npushim_view_write(launch, address, sizeof(T))) = value;
    }
};

// Gives what the synchronize after the launch returns.
inline aclError run_kernel(const rank *self, const Config &config, const std::function<void(Kernel &)> &body) {
    struct Arguments {
        void *context;
        const std::function<void(Kernel &)> *body;
        Tiling tiling;
    } arguments = {nullptr, &body, {}};
    EXPECT_OK(allocate(self, config, arguments.tiling, &arguments.context));
    const auto stand_in = [](const npushim_launch *block, void *) -> int32_t {
        const auto &given = *static_cast<const Arguments *>(block->args);
        Kernel kernel{{}, block};
        kernel.hccl.InitV2(static_cast<GM_ADDR>(given.context), &given.tiling);
        EXPECT_OK(kernel.hccl.SetCcTilingV2(offsetof(Tiling, task)));
        (*given.body)(kernel);
        kernel.hccl.Finalize();
        return 0;
    };
    EXPECT_OK(launch(new_kernel("fused", stand_in, nullptr), 1, self->stream, &arguments, sizeof arguments));
    return aclrtSynchronizeStream(self->stream);
}

inline GM_ADDR gm(void *address) { return static_cast<GM_ADDR>(address); }

template <typename T> T *to_device(const std::vector<T> &values) {
    uint8_t *device = device_filled(values.size() * sizeof(T), 0);
    upload(device, values.data(), values.size() * sizeof(T));
    return reinterpret_cast<T *>(device);
}

// The checks are all on, and the tests leave their memory allocated.
inline void expect_no_error() { EXPECT_EQ(findings(nullptr), findings("tiling") + findings("leak")); }

inline void require_one_host() {
    if (host_count() > 1) test_skip("windows do not cross hosts");
}

inline void on_machine(const char *machine, uint32_t ranks, rank_body body) {
    setenv("NPUSHIM_MACHINE", machine, 1);
    on_ranks(ranks, body);
}

#endif
