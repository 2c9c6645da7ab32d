// Mistakes that a card would let through.
#include <sys/wait.h>

#include <mutex>
#include <thread>

#include "fixture.h"
#include "npushim.h"

static uint64_t found(const char* kind) {
    uint64_t count = 0;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

TEST(a_copy_that_leaves_its_buffer_is_refused_and_found) {
    Buffer buffer = Buffer::CreateDeviceBuffer(8), small = buffer.GetSubBuffer(4);
    char bytes[9] = "12345678";
    EXPECT_OK(buffer.CopyFromHost(bytes, 8));
    EXPECT_REFUSED(buffer.CopyFromHost(bytes, 8, 1), tcim::OUT_OF_RANGE, "8 bytes at offset 1 leave the buffer of 8");
    EXPECT_EQ(buffer.CopyTo(small, 5), tcim::OUT_OF_RANGE);
    EXPECT_EQ(buffer.MemSet(0, SIZE_MAX, 2), tcim::OUT_OF_RANGE);
    EXPECT_EQ(Buffer::CreateDeviceBuffer(buffer.Data(), 9, 0, "").GetInitStatus(), tcim::OUT_OF_RANGE);
    EXPECT_EQ(found("out-of-bounds"), 4);
    EXPECT_OK(buffer.CopyToHost(bytes, 8));
    EXPECT_CONTAINS(bytes, "12345678");
}

TEST(a_tensor_in_too_small_a_buffer_is_refused_and_found) {
    char bytes[16];
    const Buffer device = Buffer::CreateDeviceBuffer(15);
    EXPECT_NOT_MADE(Tensor(square(), device), tcim::INVALID_ARGUMENT, "needs 16 bytes, and has 15");
    EXPECT_NOT_MADE(Tensor::CreateHostTensor(square(), 8, bytes), tcim::INVALID_ARGUMENT, "needs 16 bytes, and has 8");
    EXPECT_EQ(found("out-of-bounds"), 2);
}

TEST(threads_that_take_whole_turns_on_a_module_are_correct) {
    Workspace here;
    Module module = here.load();
    infer(module, {1, 2, 3, 4});
    std::thread([&] { infer(module, {5, 6, 7, 8}); }).join();
    EXPECT(values(module.GetOutput("y")) == Values({10, 12, 14, 16}));
    // One thread for each stage.
    EXPECT_OK(module.SetInput("x", host({1, 1, 1, 1})));
    std::thread([&] { EXPECT_OK(module.Run()); }).join();
    EXPECT_OK(module.Sync());
    EXPECT(values(module.GetOutput("y")) == Values({2, 2, 2, 2}));
    EXPECT_EQ(found(nullptr), 0);
}

TEST(an_input_that_another_thread_replaced_before_the_run_is_a_race) {
    Workspace here;
    Module module = here.load();
    EXPECT_OK(module.SetInput("x", host({1, 2, 3, 4})));
    std::thread([&] { infer(module, {5, 6, 7, 8}); }).join();
    const std::string report = on_stderr([&] { module.Run(true); });
    EXPECT_CONTAINS(report.c_str(), "another thread replaced input \"x\"");
    infer(module, {1, 2, 3, 4});
    EXPECT_EQ(found("race"), 1);
}

TEST(an_output_of_another_threads_run_is_a_race) {
    Workspace here;
    Module module = here.load();
    EXPECT_OK(module.SetInput("x", host({1, 2, 3, 4})));
    EXPECT_OK(module.Run());
    std::thread([&] { infer(module, {5, 6, 7, 8}); }).join();
    EXPECT_OK(module.Sync());
    EXPECT_EQ(found("race"), 0);
    const std::string report = on_stderr([&] { module.GetOutput("y"); });
    EXPECT_CONTAINS(report.c_str(), "holds the result of another thread's run");
    EXPECT_EQ(found("race"), 1);
}

TEST(borrowed_memory_that_was_freed_is_found) {
    Workspace here;
    Module module = here.load();
    Buffer owner = Buffer::CreateDeviceBuffer(16);
    Buffer borrowed = Buffer::CreateDeviceBuffer(owner.Data(), 16, 0, "");
    EXPECT_OK(module.SetDevInput("x", Tensor(square(), borrowed)));
    owner = Buffer();
    EXPECT_EQ(borrowed.MemSet(), tcim::INVALID_ARGUMENT);
    EXPECT_REFUSED(module.Run(true), tcim::INVALID_ARGUMENT, "freed");
    EXPECT(found("use-after-free") >= 2);
}

static void check_all() { setenv("NPUSHIM_CHECK", "all", 1); }

// The second thread starts late, so that the two would not meet by chance.
static uint64_t races_of_two_threads(bool with_lock) {
    Workspace here;
    Module module = here.load();
    std::mutex mutex;
    const auto work = [&](int delay) {
        usleep(delay);
        std::unique_lock lock(mutex, std::defer_lock);
        if (with_lock) lock.lock();
        infer(module, {1, 2, 3, 4});
    };
    std::thread late(work, 100'000);
    work(0);
    late.join();
    return found("race");
}

TEST(threads_that_share_a_module_are_found_unless_they_lock_it) {
    check_all();
    EXPECT_EQ(races_of_two_threads(true), 0);
    EXPECT(races_of_two_threads(false) > 0);
}

TEST(reading_an_output_without_sync_is_a_race) {
    check_all();
    Workspace here;
    for (const std::string& layout : {std::string(), PADDED}) {
        Module module = here.load(DOUBLER + INPUT + OUTPUT + layout);
        infer(module, {1, 2, 3, 4});
        const uint64_t before = found("race");
        EXPECT_OK(module.Run());
        const std::string report = on_stderr([&] { module.GetOutput("y"), module.Sync(); });
        EXPECT_EQ(found("race"), before + 1);
        if (before > 0) continue;
        for (const char* part : {"tcim_module_get_output", "tcim_module_run", "findings.cpp", "Module::Sync"})
            EXPECT_CONTAINS(report.c_str(), part);
    }
}

TEST(a_race_is_found_even_if_the_run_has_finished) {
    check_all();
    setenv("NPUSHIM_SCHEDULE", "eager", 1);
    Workspace here;
    Module module = here.load("devices = 2\n" + DOUBLER + INPUT + OUTPUT + "split = 0\n", on({0, 1}));
    EXPECT_OK(module.Run());
    EXPECT_EQ(found(nullptr), 0);
    EXPECT_OK(tcim::CompTensor(module.GetDevInput("x")).SubTensors()[1].Buffer().MemSet());
    EXPECT_EQ(found("race"), 1);
}

TEST(a_pipeline_over_two_streams_is_a_race) {
    check_all();
    Workspace here;
    Module first = here.load(), second = here.load();
    EXPECT_OK(second.SetDevInput("x", first.GetDevOutput("y")));
    EXPECT_OK(first.Run());
    EXPECT_OK(second.Run(true));
    EXPECT_OK(first.Sync());
    EXPECT_EQ(found("race"), 1);
}

TEST(an_output_that_no_run_wrote_is_uninitialised) {
    check_all();
    Workspace here;
    here.load().GetOutput("y");
    EXPECT_EQ(found("uninitialized-read"), 1);
}

TEST(a_module_that_is_never_destroyed_leaks) {
    check_all();
    const auto leak = [] {
        Workspace here;
        new Module(here.load());
    };
    EXPECT_CONTAINS(on_stderr([&] { fork() ? void(wait(nullptr)) : (leak(), exit(0)); }).c_str(),
                    "leak in tcim_module_load");
}

TEST(a_forked_child_is_refused_and_frees_nothing) {
    Buffer buffer = Buffer::CreateDeviceBuffer(4 << 20);
    EXPECT_OK(buffer.MemSet(7));
    if (fork() == 0) {
        const bool refused = buffer.MemSet() == tcim::SESSION_EXPIRED && found("fork") == 1;
        buffer = Buffer();
        _exit(!refused);
    }
    int status = -1;
    char byte = 0;
    wait(&status);
    EXPECT_OK(status | buffer.CopyToHost(&byte, 1));
    EXPECT(byte == 7 && used_mib(0) == 4);
}

TEST(a_new_device_buffer_is_nan) {
    for (const size_t size : {size_t(64), size_t(20) << 30}) {
        Buffer buffer = Buffer::CreateDeviceBuffer(size);
        uint32_t first = 0;
        EXPECT_OK(buffer.CopyToHost(&first, sizeof first));
        EXPECT_EQ(first, 0xFFFFFFFF);
    }
}
