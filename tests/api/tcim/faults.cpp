// Injected faults and the trace.
#include <sys/wait.h>

#include <sstream>

#include "fixture.h"
#include "npushim.h"

static void arm(const char* rules) {
    setenv("NPUSHIM_MACHINE", "m50", 1);
    EXPECT_OK(npushim_fault_arm(rules));
}

TEST(a_client_can_retry_a_run_that_failed) {
    arm("fail:tcim_module_run,nth=1,code=14");
    Workspace here;
    Module module = here.load();
    EXPECT_EQ(module.Run(true), tcim::RECOVERING);
    EXPECT(module.Run(true) == tcim::OK && here.runs == 1);
}

TEST(a_failed_task_shows_at_the_next_sync) {
    arm("task:tcim_module_run,nth=1");
    arm("task:tcim_module_run,nth=2,code=10");
    Workspace here;
    Module module = here.load();
    EXPECT_OK(module.Run());
    EXPECT_REFUSED(module.Sync(), tcim::ERR_KERNEL, "injected");
    EXPECT_EQ(module.Run(true), tcim::TIMEOUT);
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
}

TEST(memory_runs_out_at_the_chosen_size) {
    arm("oom:64MiB");
    Workspace here;
    EXPECT_EQ(Module(here.model("weights = '65MiB'\n" + OUTPUT)).GetInitStatus(), tcim::RESOURCE_EXHAUSTED);
    EXPECT_OK(Module(here.model("weights = '63MiB'\n" + OUTPUT)).GetInitStatus());
}

TEST(a_lost_device_is_fatal_and_spares_the_others) {
    arm("lose:tcim_module_sync,device=1");
    Workspace here;
    Module lost = here.load(DOUBLER + INPUT + OUTPUT, on({1})), spared = here.load();
    EXPECT_OK(lost.Run());
    EXPECT_REFUSED(lost.Sync(), tcim::ERR_FATAL, "lost");
    EXPECT_EQ(lost.SetInput("x", host({1, 2, 3, 4})), tcim::ERR_FATAL);
    EXPECT(infer(spared, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
}

TEST(a_fault_in_any_call_leaves_no_memory_behind) {
    Workspace here;
    const std::string path = here.model(DOUBLER + INPUT + OUTPUT);
    uint64_t fired = 1;
    for (int nth = 1; fired; nth++) {
        arm(("fail:tcim_*,nth=" + std::to_string(nth)).c_str());
        bool failed;
        {
            Module module(path);
            failed = module.SetInput("x", Tensor::CreateHostTensor(module.GetInputInfo("x"))) || module.Run(true) ||
                     module.GetOutput("y").GetInitStatus();
        }
        EXPECT_OK(npushim_fault_count(&fired));
        EXPECT_OK(npushim_fault_clear());
        EXPECT(failed == (fired > 0) && used_mib(0) == 0);
    }
}

TEST(the_trace_has_calls_runs_and_memory) {
    FILE* file = tmpfile();
    const std::string path = "/proc/self/fd/" + std::to_string(fileno(file));
    setenv("NPUSHIM_TRACE", path.c_str(), 1);
    setenv("NPUSHIM_MACHINE", "m50", 1);
    if (fork() == 0) {
        [] {
            Workspace here;
            EXPECT_OK(here.load(DOUBLER + INPUT + OUTPUT, on({2})).Run(true));
        }();
        exit(0);
    }
    wait(nullptr);
    std::ostringstream trace;
    trace << std::ifstream(path).rdbuf();
    for (const char* part : {"tcim_module_load", "tcim_module_run", "device 2 stream 0", "device 2 memory"})
        EXPECT_CONTAINS(trace.str().c_str(), part);
}
