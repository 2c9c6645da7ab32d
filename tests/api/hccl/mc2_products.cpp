// What only some products do: windows, one-sided writes, and the CCU.
#include <sched.h>

#include <random>

#include "mc2_fixture.h"

static Config on_ccu(const rank *self, HcclCMDType op, HcclDataType from, HcclDataType to) {
    Config config = config_for(self, op);
    EXPECT_OK(config.SetCommEngine(6));
    EXPECT_OK(config.SetReduceType(HCCL_REDUCE_SUM, to, from));
    return config;
}

static void barrier(const rank *self) {
    EXPECT_OK(HcclBarrier(self->comm, self->stream));
    synchronize(self);
}

TEST(the_allocator_checks_the_blobs) {
    setenv("NPUSHIM_MACHINE", "atlas-a3", 1);
    const rank self = lone_rank();
    Tiling tiling{};
    void *context = nullptr;
    EXPECT_HCCL(HcclAllocComResourceByTiling(self.comm, self.stream, &tiling, &context), PARA);
    EXPECT_HCCL(HcclAllocComResourceByTiling(self.comm, nullptr, &tiling, &context), PTR);
    EXPECT_HCCL(allocate(&self, config_for(&self, HCCL_CMD_ALLREDUCE, "AllGather=level0:ring"), tiling, &context), PARA);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "AllReduce=level0:doublering");

    // A blob for another communicator is skipped, until a kernel uses it.
    GM_ADDR buffer = device_filled(4, 0);
    const auto body = [&](Kernel &kernel) { kernel.hccl.AllReduce<true>(buffer, buffer, 1, I32, SUM); };
    EXPECT_ERROR(run_kernel(&self, Config("other", HCCL_CMD_ALLREDUCE, ""), body), RT_AICORE_EXCEPTION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "names the group \"other\"");
}

TEST(input_may_have_to_be_in_the_window) {
    on_ranks(2, [](rank *self) {
        int32_t *out = device_counting(1, 0);
        Config config = config_for(self, HCCL_CMD_ALLREDUCE);
        EXPECT_OK(config.SetSkipBufferWindowCopy(2));
        const auto reduce_at = [&](int offset) {
            return run_kernel(self, config, [&](Kernel &kernel) {
                int32_t *in = offset < 0 ? out : reinterpret_cast<int32_t *>(kernel.hccl.GetWindowsInAddr(self->id)) + offset;
                kernel.write(in, 21);
                kernel.hccl.AllReduce<true>(gm(in), gm(out), 1, I32, SUM);
            });
        };
        EXPECT_OK(reduce_at(16));
        EXPECT_COUNTING(out, 1, 42, 0);
        expect_no_error();
        EXPECT_FINDING(reduce_at(self->id), ACL_ERROR_RT_AICORE_EXCEPTION, "collective-mismatch");
        EXPECT_ERROR(reduce_at(-1), RT_AICORE_EXCEPTION);
    });
}

TEST(an_a2_batch_write_goes_from_window_to_window) {
    require_one_host();
    on_ranks(3, [](rank *self) {
        struct Item {
            GM_ADDR local;
            GM_ADDR remote;
            uint64_t count;
            uint32_t type, rank;
        };
        const uint32_t next = (self->id + 1) % 3;
        Item *item = to_device(std::vector<Item>(1));
        int32_t *window = nullptr;
        EXPECT_OK(run_kernel(self, config_for(self, HCCL_CMD_BATCH_WRITE), [&](Kernel &kernel) {
            Client &hccl = kernel.hccl;
            window = reinterpret_cast<int32_t *>(hccl.GetWindowsInAddr(self->id));
            int32_t *out = reinterpret_cast<int32_t *>(hccl.GetWindowsOutAddr(self->id));
            EXPECT_EQ(gm(out) - gm(window), 200 * MIB);
            for (int32_t i = 0; i < 3; i++) kernel.write(out + i, int32_t(10 * self->id + i));
            kernel.write(item, Item{gm(out), hccl.GetWindowsInAddr(next) + 8, 3, I32, next});
            EXPECT_OK(hccl.Wait(hccl.BatchWrite(gm(item), 1)));
        }));
        barrier(self);
        EXPECT_COUNTING(window + 2, 3, 10 * ((self->id + 2) % 3), 1);
        expect_no_error();
    });
}

TEST(an_a3_batch_write_copies_on_queues) {
    require_one_host();
    on_machine("atlas-a3", 2, [](rank *self) {
        struct Item {
            uint32_t head[7], length;
            GM_ADDR source;
            GM_ADDR destination;
            uint64_t reserved[2];
        };
        int32_t *source = device_counting(8, 100 * self->id), *window = nullptr;
        Item *items = to_device(std::vector<Item>(2));
        Config config = config_for(self, HCCL_CMD_BATCH_WRITE, "BatchWrite=level0:fullmesh");
        EXPECT_OK(config.SetQueueNum(2));
        EXPECT_OK(config.SetCommBlockNum(1));
        EXPECT_OK(run_kernel(self, config, [&](Kernel &kernel) {
            Client &hccl = kernel.hccl;
            window = reinterpret_cast<int32_t *>(hccl.GetWindowsInAddr(self->id));
            for (uint16_t queue = 0; queue < hccl.GetQueueNum(); queue++) {
                kernel.write(items + queue, Item{{}, 16, gm(source + 4 * queue), hccl.GetWindowsInAddr(!self->id) + 16 * queue, {}});
                EXPECT_OK(hccl.Wait(hccl.BatchWrite(gm(items + queue), 1, queue)));
                hccl.QueueBarrier(queue);
            }
            EXPECT_EQ(hccl.BatchWrite(gm(items), 1, 2), -1);
            EXPECT_EQ(hccl.BatchWrite(gm(items), 2048), -1);
        }));
        barrier(self);
        EXPECT_COUNTING(window, 8, 100 * !self->id, 1);
        expect_no_error();
    });
}

TEST(all_to_all_v_write_puts_two_pieces_in_each_window) {
    require_one_host();
    on_machine("atlas-350", 3, [](rank *self) {
        // Rank j gets elements 10j and 10j + 1, and then 10j + 2 from the second piece.
        uint64_t *sizes = to_device<uint64_t>({8, 8, 8, 4, 4, 4, 0, 40, 80, 8, 48, 88});
        int32_t *in = device_counting(30, 1000 * self->id), *window = nullptr;
        EXPECT_OK(run_kernel(self, on_ccu(self, HCCL_CMD_HALF_ALLTOALLV, INT32, INT32), [&](Kernel &kernel) {
            window = reinterpret_cast<int32_t *>(kernel.hccl.GetWindowsInAddr(self->id));
            EXPECT_OK(kernel.hccl.AlltoAllvWrite<true>(gm(in), gm(sizes + 6), gm(sizes), 32 * self->id, 20));
        }));
        for (uint32_t from = 0; from < 3; from++) {
            const size_t count = from == self->id ? 5 : 3;
            EXPECT_COUNTING(window + 8 * from, count, 1000 * from + 10 * self->id, 1);
            EXPECT_COUNTING(window + 8 * from + count, 1, 0, 0);
        }
        expect_no_error();
    });
}

TEST(reduce_scatter_widens_eight_bit_values) {
    on_machine("atlas-350", 3, [](rank *self) {
        // Each rank has one code, whose values add up to `sum`.
        const struct {
            HcclDataType type;
            uint8_t codes[3];
            float sum;
        } inputs[] = {{HCCL_DATA_TYPE_INT8, {127, 127, 0xfe}, 252},
                      {HCCL_DATA_TYPE_HIF8, {0x4f, 0x2f, 0x88}, 224 + 15 - 1},
                      {HCCL_DATA_TYPE_FP8E4M3, {0x7e, 0x7e, 0xd8}, 448 + 448 - 16},
                      {HCCL_DATA_TYPE_FP8E5M2, {0x3c, 0x38, 0x34}, 1 + 0.5f + 0.25f}};
        constexpr size_t COUNT = 3001, STRIDE = COUNT + 2;
        for (const auto &input : inputs) {
            for (HcclDataType to : {HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_BFP16, HCCL_DATA_TYPE_FP32}) {
                GM_ADDR in = device_filled(3 * STRIDE, input.codes[self->id]);
                GM_ADDR out = device_filled(4 * COUNT, 0);
                // The blob's types and op beat these arguments.
                EXPECT_OK(run_kernel(self, on_ccu(self, HCCL_CMD_REDUCE_SCATTER, input.type, to), [&](Kernel &kernel) {
                    EXPECT_OK(kernel.hccl.ReduceScatter<true>(in, out, COUNT, I32, AscendC::HCCL_REDUCE_MIN, STRIDE));
                }));
                const size_t size = to == HCCL_DATA_TYPE_FP32 ? 4 : 2;
                float last = 0;
                aclFloat16 half;
                download(reinterpret_cast<char *>(&last) + 4 - size, out + (COUNT - 1) * size, size);
                download(&half, out + (COUNT - 1) * size, 2);
                EXPECT((to == HCCL_DATA_TYPE_FP16 ? aclFloat16ToFloat(half) : last) == input.sum);
            }
        }
        expect_no_error();
    });
}

// Small messages take short cuts, whose limits an input may be within while its result is not.
static void widen_at_many_sizes(rank *self) {
    // Each type's codes for 1, 2, 4 and 8.
    const struct {
        HcclDataType type;
        uint8_t codes[4];
    } inputs[] = {{HCCL_DATA_TYPE_INT8, {1, 2, 4, 8}},
                  {HCCL_DATA_TYPE_HIF8, {0x08, 0x10, 0x20, 0x28}},
                  {HCCL_DATA_TYPE_FP8E4M3, {0x38, 0x40, 0x48, 0x50}},
                  {HCCL_DATA_TYPE_FP8E5M2, {0x3c, 0x40, 0x44, 0x48}}};
    const auto power = [](size_t element, uint32_t id) { return (element * element / 7 + element * id) % 4; };
    aclFloat16 halves[25];
    for (int value = 0; value < 25; value++) halves[value] = aclFloatToFloat16(value);
    std::minstd_rand random(1);
    for (const auto &input : inputs) {
        for (HcclDataType to : {HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_BFP16, HCCL_DATA_TYPE_FP32}) {
            const size_t size = to == HCCL_DATA_TYPE_FP32 ? 4 : 2, any = 1 + random() % 8192;
            for (size_t count : {8192 / size, 8192 / size + 1, size_t{8193}, any}) {
                std::vector<uint8_t> codes(count), sums(count * size);
                for (size_t i = 0; i < count; i++) codes[i] = input.codes[power(i, self->id)];
                GM_ADDR in = to_device(codes);
                GM_ADDR out = to_device(sums);
                EXPECT_OK(run_kernel(self, on_ccu(self, HCCL_CMD_ALLREDUCE, input.type, to), [&](Kernel &kernel) {
                    EXPECT_OK(kernel.hccl.AllReduce<true>(in, out, count, I32, SUM));
                }));
                download(sums.data(), out, sums.size());
                for (size_t i = 0; i < count; i++) {
                    float sum = 0;
                    aclFloat16 half;
                    memcpy(reinterpret_cast<char *>(&sum) + 4 - size, &sums[i * size], size);
                    memcpy(&half, &sums[i * size], 2);
                    int expected = 0;
                    for (uint32_t id = 0; id < self->size; id++) expected += 1 << power(i, id);
                    if (to == HCCL_DATA_TYPE_FP16 ? half != halves[expected] : sum != expected)
                        FAIL("element %zu of %zu is wrong, from type %d into %d", i, count, input.type, to);
                }
                EXPECT_OK(aclrtFree(in));
                EXPECT_OK(aclrtFree(out));
            }
        }
    }
    meet();
    expect_no_error();
}

TEST(all_reduce_widens_every_pair_of_types_at_every_size) {
    // Ranks that share a core share a small result too.
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    EXPECT_OK(sched_setaffinity(0, sizeof one_core, &one_core));
    on_machine("atlas-350", 3, widen_at_many_sizes);
}

TEST(a_kernel_after_a_failed_task_gives_its_peers_no_data) {
    setenv("NPUSHIM_FAULT", "task:aclrtMemsetAsync", 1);
    on_machine("atlas-a2", 2, [](rank *self) {
        int32_t *in = device_counting(1, 1), *out = device_counting(1, 0);
        if (self->id == 1) queue_fill(in, 4, 0, self->stream);
        const Config config = config_for(self, HCCL_CMD_ALLREDUCE);
        EXPECT_ERROR(run_kernel(self, config, [&](Kernel &kernel) { kernel.hccl.AllReduce<true>(gm(in), gm(out), 1, I32, SUM); }),
                     RT_AICORE_EXCEPTION);
        EXPECT_COUNTING(out, 1, 0, 0);
        meet();
    });
}

TEST(a_long_all_reduce_widens_too) {
    on_machine("atlas-350", 2, [](rank *self) {
        constexpr size_t COUNT = 100000;
        GM_ADDR in = device_filled(COUNT, 100 + self->id);
        GM_ADDR out = device_filled(4 * COUNT, 0);
        const Config config = on_ccu(self, HCCL_CMD_ALLREDUCE, HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_FP32);
        EXPECT_OK(run_kernel(self, config, [&](Kernel &kernel) {
            EXPECT_OK(kernel.hccl.AllReduce<true>(in, out, COUNT, I32, SUM));
        }));
        std::vector<float> sums(COUNT);
        download(sums.data(), out, 4 * COUNT);
        EXPECT(sums == std::vector<float>(COUNT, 201));
        expect_no_error();
    });
}

TEST(a_window_on_another_host_is_refused) {
    if (host_count() == 1) test_skip("it needs several hosts");
    on_ranks(2, [](rank *self) {
        const aclError code = run_kernel(self, config_for(self, HCCL_CMD_ALLREDUCE), [&](Kernel &kernel) {
            EXPECT(kernel.hccl.GetWindowsInAddr(self->id) != nullptr);
            EXPECT(kernel.hccl.GetWindowsInAddr(!self->id) == nullptr);
        });
        EXPECT(code != ACL_SUCCESS);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), "windows do not cross hosts");
    });
}
