// Rounds, strides, commits and waits.
#include "mc2_fixture.h"

constexpr int32_t COUNT = 2500, STRIDE = 2 * COUNT + 7, APART = 100000;

TEST(a_round_reads_its_input_after_its_commit) {
    on_ranks(3, [](rank *self) {
        int32_t *in = device_counting(2 * COUNT, 0), *out = device_counting(2 * COUNT, -1);
        EXPECT_OK(run_kernel(self, config_for(self, HCCL_CMD_ALLREDUCE), [&](Kernel &kernel) {
            Client &hccl = kernel.hccl;
            EXPECT(hccl.GetRankId() == self->id && hccl.GetRankDim() == 3);
            const AscendC::HcclHandle handle = hccl.AllReduce(gm(in), gm(out), COUNT, I32, SUM, 2);
            EXPECT_EQ(handle, 0);
            for (int32_t round = 0; round < 2; round++) {
                EXPECT_EQ(hccl.Query(handle), round);
                EXPECT_EQ(hccl.Wait(handle), -1);
                kernel.write(in + round * COUNT, 50 + round);
                hccl.Commit(handle);
                EXPECT_EQ(kernel.read(out + round * COUNT), round * COUNT - 1);
                EXPECT_OK(hccl.Wait(handle));
                EXPECT_EQ(kernel.read(out + round * COUNT), 150 + 3 * round);
            }
            hccl.Commit(handle);
            EXPECT_EQ(hccl.Query(handle), 2);
        }));
        EXPECT_COUNTING(out + COUNT + 1, COUNT - 1, 3 * (COUNT + 1), 3);
        expect_no_error();
    });
}

// Two rounds with a stride.
static void check_strided(rank *self, HcclCMDType op, uint8_t skips_own_block) {
    const int32_t id = self->id;
    int32_t *in = device_counting(3 * STRIDE, APART * id), *out = device_counting(3 * STRIDE, -APART);
    Config config = config_for(self, op);
    EXPECT_OK(config.SetSkipLocalRankCopy(skips_own_block));
    EXPECT_OK(run_kernel(self, config, [&](Kernel &kernel) {
        Client &hccl = kernel.hccl;
        if (op == HCCL_CMD_ALLGATHER) EXPECT_OK(hccl.AllGather<true>(gm(in), gm(out), COUNT, I32, STRIDE, 2));
        else if (op == HCCL_CMD_ALLTOALL) EXPECT_OK(hccl.AlltoAll<true>(gm(in), gm(out), COUNT, I32, STRIDE, 2));
        else EXPECT_OK(hccl.ReduceScatter<true>(gm(in), gm(out), COUNT, I32, SUM, STRIDE, 2));
    }));
    for (int32_t from = 0; from < 3; from++) {
        const int32_t at = from * STRIDE, sent_at = op == HCCL_CMD_ALLGATHER ? 0 : id * STRIDE;
        const bool reduces = op == HCCL_CMD_REDUCE_SCATTER;
        if (reduces ? from > 0 : skips_own_block && from == id) EXPECT_COUNTING(out + at, 2 * COUNT, at - APART, 1);
        else if (reduces) EXPECT_COUNTING(out, 2 * COUNT, 3 * APART + 3 * sent_at, 3);
        else EXPECT_COUNTING(out + at, 2 * COUNT, APART * from + sent_at, 1);
        EXPECT_COUNTING(out + at + 2 * COUNT, 7, at + 2 * COUNT - APART, 1);
    }
    expect_no_error();
}

TEST(strides_leave_the_bytes_between_blocks) {
    on_ranks(3, [](rank *self) {
        check_strided(self, HCCL_CMD_REDUCE_SCATTER, 0);
        for (uint8_t skips : {0, 1}) {
            check_strided(self, HCCL_CMD_ALLGATHER, skips);
            check_strided(self, HCCL_CMD_ALLTOALL, skips);
        }
    });
}

// Rank i sends rank j (i + 2j) % 5 elements in each of two rounds.
static void check_uneven(rank *self, uint8_t step_size) {
    const uint32_t id = self->id;
    uint64_t sent[4], received[4], places[4];
    for (uint32_t peer = 0; peer < 4; peer++)
        sent[peer] = (id + 2 * peer) % 5, received[peer] = (peer + 2 * id) % 5, places[peer] = 10 * peer;
    int32_t *in = device_counting(40, APART * id), *out = device_counting(40, -100);
    Config config = config_for(self, HCCL_CMD_ALLTOALLV, PAIRWISE);
    EXPECT_OK(config.SetStepSize(step_size));
    EXPECT_OK(run_kernel(self, config, [&](Kernel &kernel) {
        Client &hccl = kernel.hccl;
        const auto handle = hccl.AlltoAllV(gm(in), sent, places, I32, gm(out), received, places, I32, 2);
        uint16_t peers[2];
        for (uint32_t step = 0; step < 8; step += step_size ? step_size : 4) {
            hccl.Commit(handle);
            if (step_size != 2) {
                EXPECT_OK(hccl.Wait(handle));
                continue;
            }
            EXPECT_EQ(hccl.Iterate(handle, peers, 2), 2);
            EXPECT(peers[0] == (id + 8 - step) % 4 && peers[1] == (id + 7 - step) % 4);
            if (step == 0 && received[peers[1]]) EXPECT_EQ(kernel.read(out + 10 * peers[1]), APART * peers[1] + 10 * id);
            if (step == 0) EXPECT_EQ(kernel.read(out + 10 * ((id + 2) % 4)), 10 * int((id + 2) % 4) - 100);
        }
        EXPECT_EQ(hccl.Iterate(handle, peers, 2), step_size == 2 ? 0 : step_size ? 2 : -1);
    }));
    for (int32_t from = 0; from < 4; from++) {
        const int32_t count = 2 * received[from];
        if (count) EXPECT_COUNTING(out + 10 * from, count, APART * from + 10 * id, 1);
        EXPECT_COUNTING(out + 10 * from + count, 10 - count, 10 * from + count - 100, 1);
    }
    expect_no_error();
}

TEST(all_to_all_v_goes_in_rounds_or_in_steps) {
    on_machine("atlas-a3", 4, [](rank *self) {
        for (uint8_t step_size : {0, 1, 2}) check_uneven(self, step_size);
        Config config = config_for(self, HCCL_CMD_ALLTOALL, PAIRWISE);
        EXPECT_OK(config.SetStepSize(3));
        GM_ADDR buffer = device_filled(64, 0);
        const auto body = [&](Kernel &kernel) { EXPECT_EQ(kernel.hccl.AlltoAll(buffer, buffer + 32, 1, I32), -1); };
        EXPECT_ERROR(run_kernel(self, config, body), RT_AICORE_EXCEPTION);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), "does not divide 4 ranks");
    });
}

TEST(a_bad_prepare_gives_no_handle) {
    const rank self = lone_rank();
    GM_ADDR buffer = device_filled(64, 0);
    EXPECT_OK(run_kernel(&self, config_for(&self, HCCL_CMD_ALLREDUCE), [&](Kernel &kernel) {
        Client &hccl = kernel.hccl;
        EXPECT_EQ(hccl.SetCcTilingV2(0), -1);
        EXPECT_EQ(hccl.AllGather(buffer, buffer, 1, I32, 0), -1);
        EXPECT_EQ(hccl.AllReduce(nullptr, buffer, 1, I32, SUM), -1);
        EXPECT_EQ(hccl.AllReduce(buffer, buffer, 0, I32, SUM), -1);
        EXPECT_EQ(hccl.AllReduce(buffer, buffer, 1, I32, SUM, 0), -1);
        EXPECT_EQ(hccl.Wait(0), -1);
        for (int handle = 0; handle <= 63; handle++)
            EXPECT_EQ(hccl.AllReduce<true>(buffer, buffer, 1, I32, SUM), handle < 63 ? handle : -1);
    }));
}

TEST(what_would_hang_fails_the_launch) {
    on_ranks(2, [](rank *self) {
        GM_ADDR buffer = device_filled(64, 0);
        const Config config = config_for(self, HCCL_CMD_ALLREDUCE);
        const auto differ = [&](Kernel &kernel) { kernel.hccl.AllReduce<true>(buffer, buffer, 1 + self->id, I32, SUM); };
        EXPECT_CONTAINS(EXPECT_FINDING(run_kernel(self, config, differ), ACL_ERROR_RT_AICORE_EXCEPTION, "collective-mismatch"),
                        "rank 1: Hccl::AllReduce(count 2, int32, sum)");
        const auto forget_commit = [&](Kernel &kernel) { kernel.hccl.AllReduce(buffer, buffer, 1, I32, SUM); };
        EXPECT_FINDING(run_kernel(self, config, forget_commit), ACL_ERROR_RT_AICORE_EXCEPTION, "deadlock");
    });
}

TEST(debug_mode_1_moves_nothing_and_waits_for_nobody) {
    on_ranks(2, [](rank *self) {
        int32_t *buffer = device_counting(4, 1);
        Config config = config_for(self, HCCL_CMD_ALLREDUCE);
        EXPECT_OK(config.SetDebugMode(1));
        EXPECT_OK(run_kernel(self, config, [&](Kernel &kernel) {
            if (self->id == 0) EXPECT_OK(kernel.hccl.Wait(kernel.hccl.AllReduce<true>(gm(buffer), gm(buffer), 4, I32, SUM)));
        }));
        EXPECT_COUNTING(buffer, 4, 1, 1);
    });
}
