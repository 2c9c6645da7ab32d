// Under any `ulimit -v`, a model's files are read or refused.
#include <sys/resource.h>
#include <sys/wait.h>

#include <thread>

#include "fixture.h"

enum Outcome { READ, REFUSED };

// Loads the model with `spare` MiB of address space left, on the main thread or on one whose heap is its own.
static Outcome load_within(const std::string& model, size_t spare, bool on_thread) {
    if (fork() == 0) {
        const auto load = [&] {
            tcim::GetDeviceNum();
            size_t pages = 0;
            std::ifstream("/proc/self/statm") >> pages;
            const rlim_t bytes = pages * getpagesize() + (spare << 20);
            const rlimit limit = {bytes, bytes};
            setrlimit(RLIMIT_AS, &limit);
            _exit(Module(model, Module::Option().EnableIOLazyMode()) ? READ : REFUSED);
        };
        on_thread ? std::thread(load).join() : load();
    }
    int status = -1;
    wait(&status);
    if (!WIFEXITED(status)) FAIL("with %zu MiB to spare, the load died of signal %d", spare, WTERMSIG(status));
    return Outcome(WEXITSTATUS(status));
}

static std::string repeated(const std::string& text, int count) {
    std::string all;
    while (count--) all += text;
    return all;
}

TEST(a_manifest_or_a_recording_never_aborts_the_program) {
    char directory[] = "tight-XXXXXX";
    EXPECT(mkdtemp(directory) && chdir(directory) == 0);
    const std::string header = "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 1, 1048576)}\n";
    std::ofstream("output_y.npy") << std::string("\x93NUMPY\1\0", 8) << char(header.size()) << '\0' << header
                                  << std::string(2 << 20, 1);
    const std::string output = "[[output]]\nname = 'y'\ntype = 'int8'\n";
    const std::pair<std::string, Outcome> manifests[] = {
        {"output = [" + repeated("{a=1},", 20000) + "]", REFUSED},
        {output + "shape = [50000]\nblock_shape = [1]\nscale = [" + repeated("0.5,", 50000) + "]", READ},
        {"recordings = '.'\n" + output + "shape = [2, 1, 1048576]\n", READ},
    };
    std::ofstream("m.hmm").flush();
    for (const auto& [manifest, with_room] : manifests) {
        std::ofstream("m.hmm.toml") << manifest;
        for (const bool on_thread : {false, true}) {
            for (const size_t spare : {1, 3, 8, 24, 70}) load_within("m.hmm", spare, on_thread);
            EXPECT_EQ(load_within("m.hmm", 1000, on_thread), with_room);
        }
    }
    std::filesystem::remove_all(std::filesystem::current_path());
}
