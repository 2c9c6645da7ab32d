// A comment before a case names the finding that must fail it. No case of Bug has an assertion that does.
#include <gtest/gtest.h>

#include <memory>

#include "service.h"

struct Device {
    Device() { aclrtSetDevice(0); }
};

struct Good : testing::Test, Device, Service {};
using Bug = Good;
using GoodDeathTest = Good;

TEST_F(Good, Serves) { EXPECT_EQ(serve(7), 7); }

// race
TEST_F(Bug, MissingWait) {
    upload(1);
    run_stage(output.get());
    aclrtSynchronizeDevice();
}

// race
TEST_F(Bug, StagingOverwritten) {
    upload(1);
    upload(2);
    aclrtSynchronizeDevice();
}

// use-after-free
TEST_F(Bug, ScratchFreedWhileQueued) {
    serve(1);
    run_stage(DeviceBuffer(REQUEST).get());
    aclrtSynchronizeStream(compute);
}

// out-of-bounds
TEST_F(Bug, RequestTooLarge) { run_stage(output.get(), 2 * REQUEST); }

// invalid-free
TEST_F(Bug, BufferFreedByHand) { aclrtFree(DeviceBuffer(REQUEST).get()); }

// destroyed-handle
TEST_F(Bug, EventDestroyedEarly) { aclrtDestroyEvent(uploaded); }

// uninitialized-read
TEST_F(Bug, ReplyNeverComputed) { download(); }

// leak
TEST_F(Bug, BufferLeaked) { std::make_unique<DeviceBuffer>(REQUEST).release(); }

// leak
TEST_F(Bug, StreamReplaced) { aclrtCreateStream(&compute); }

// deadlock
TEST_F(Bug, SignalNeverSent) {
    aclrtNotify done;
    aclrtCreateNotify(&done, 0);
    aclrtWaitAndResetNotify(done, compute, 0);
    aclrtSynchronizeStream(compute);
    aclrtDestroyNotify(done);
}

// out-of-bounds
TEST_F(Bug, SlotOverrun) {
    SlotPool cache;
    char* slot = cache.take();
    aclrtMemset(slot + 1, REQUEST, 0, REQUEST);
    cache.give_back(slot);
}

// leak
TEST_F(Bug, SlotNeverReturned) { SlotPool().take(); }

// What a suite makes is no case's leak.
struct Shared : testing::Test, Device {
    static inline std::unique_ptr<Service> service;
    static void SetUpTestSuite() { Device(), service = std::make_unique<Service>(); }
    static void TearDownTestSuite() { service.reset(); }
};

// unfinished-work
TEST_F(Shared, BugUploadLeftQueued) { service->upload(1); }

TEST_F(Shared, Serves) { EXPECT_EQ(service->serve(3), 3); }

TEST_F(Good, CountsItsOwnMistake) {
    uint64_t count = 0;
    run_stage(output.get(), 2 * REQUEST);
    npushim_finding_count("out-of-bounds", &count);
    EXPECT_EQ(count, 1u);
}

TEST_F(GoodDeathTest, UsesTheDeviceAndDies) {
    EXPECT_EXIT(exit(serve(5)), testing::ExitedWithCode(5), "");
    EXPECT_DEATH(*static_cast<volatile char*>(input.get()) = 0, "");
}
