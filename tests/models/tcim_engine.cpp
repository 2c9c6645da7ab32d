// The cases of test_engine.py. The exit status is 0 if the one that is named went well.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "tcim/tcim_runtime.h"

// It is destroyed after the engine's own static objects.
static tcim::Module global;

static bool start(tcim::Module& module) {
    tcim::Tensor ones = tcim::Tensor::CreateHostTensor(module.GetInputInfo("v0"));
    std::fill_n(static_cast<float*>(ones.Data()), ones.MemSize() / sizeof(float), 1.0f);
    return module.SetInput("v0", ones) == tcim::OK && module.Run() == tcim::OK;
}

static bool infer(tcim::Module& module) {
    return start(module) && module.Sync() == tcim::OK && *static_cast<float*>(module.GetOutput("y").Data()) == 256;
}

static bool is_idle() {
    const std::clock_t before = std::clock();
    usleep(300'000);
    return std::clock() - before < CLOCKS_PER_SEC / 100;
}

static bool child_exits() {
    if (fork() == 0) {
        alarm(20);
        std::exit(0);
    }
    int status = -1;
    return wait(&status) > 0 && status == 0;
}

static bool threads_infer() {
    std::atomic<int> right = 0;
    std::thread threads[4];
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            tcim::Module own("m.hmm");
            right += infer(own) && infer(own);
        });
    }
    for (std::thread& thread : threads) thread.join();
    return right == 4;
}

int main(int, char** argv) {
    const std::string name = argv[1];
    setenv("ORT_DISABLE_TELEMETRY", "0", 1);
    tcim::Module module("m.hmm");
    if (!module) return 2;
    std::puts("loaded");
    std::fflush(stdout);
    if (name == "threads") return !threads_infer();
    if (name == "global") global = module;
    if (!infer(module)) return 1;
    if (name == "telemetry") return std::getenv("ORT_DISABLE_TELEMETRY") != std::string("1");
    if (name == "idle") return !is_idle();
    if (name == "fork") return !(child_exits() && infer(module));
    if (name == "exit") {
        global = module;
        for (int run = 0; run < 20; run++) global.Run();
        usleep(20'000);
    }
}
