#include <regex.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <thread>

#include "capture.h"

namespace {

// Reports each event as a letter: Log, Flush, Destroy.
struct Spy : tcim::LogHandler {
    explicit Spy(std::function<void(char)> note) : note(std::move(note)) {}
    ~Spy() override { note('D'); }
    void OnLog(std::string_view, int) override { note('L'); }
    void Flush() override { note('F'); }
    std::function<void(char)> note;
};

void spy(std::function<void(char)> note) { EXPECT_OK(tcim::RegisterLogHandler(std::make_unique<Spy>(note))); }

void make_a_mistake() { tcim::GetDeviceChipId(99, "Xh2HalBackend"); }

}  // namespace

TEST(stderr_gets_each_kind_of_mistake_once_in_the_vendors_format) {
    const std::string text = on_stderr([] {
        tcim::GetDeviceNum();
        tcim::GetDeviceChipId(98);
        tcim::GetDeviceChipId(99);
    });
    regex_t line;
    EXPECT_OK(regcomp(&line,
                      "^\\[[0-9-]{10} [0-9:]{8}\\.[0-9]{3}\\] \\[tid [0-9]+\\] \\[error\\] [^\n]*device 98[^\n]*\n$",
                      REG_EXTENDED));
    if (regexec(&line, text.c_str(), 0, nullptr, 0) != 0) FAIL("stderr has: %s", text.c_str());
    regfree(&line);
}

TEST(a_handler_gets_every_line_and_stderr_none) {
    std::string lines;
    EXPECT(
        on_stderr([&] { lines = logged([] { tcim::GetDeviceNum(), make_a_mistake(), make_a_mistake(); }); }).empty());
    EXPECT_EQ(std::count(lines.begin(), lines.end(), '\n'), 3);
    EXPECT_CONTAINS(lines.c_str(), "[warning] no backend was named");
    EXPECT_CONTAINS(lines.c_str(), "[error] tcim_get_device_chip_id failed with INVALID_ARGUMENT");
}

TEST(the_level_is_a_threshold) {
    setenv("TCIM_LOG_LEVEL", "5", 1);
    EXPECT(on_stderr(make_a_mistake).empty());
    setenv("TCIM_LOG_LEVEL", "2", 1);
    EXPECT_CONTAINS(on_stderr([] { tcim::GetDeviceNum(); }).c_str(), "[warning]");
    setenv("TCIM_LOG_LEVEL", "loud", 1);
    EXPECT_CONTAINS(on_stderr(make_a_mistake).c_str(), "ignoring TCIM_LOG_LEVEL=\"loud\"");
}

TEST(a_replaced_handler_is_flushed_and_destroyed_but_a_null_replaces_nothing) {
    static std::string first, second;
    spy([](char event) { first += event; });
    EXPECT_EQ(tcim::RegisterLogHandler(nullptr), tcim::INVALID_ARGUMENT);
    spy([](char event) { second += event; });
    make_a_mistake();
    EXPECT(first == "LFD" && second == "L");
}

TEST(the_last_handler_is_flushed_and_destroyed_at_exit) {
    EXPECT(on_stderr([] {
        if (fork() == 0) spy([](char event) { fputc(event, stderr); }), exit(0);
        wait(nullptr);
    }) == "FD");
}

TEST(a_handler_that_exits_is_flushed_and_destroyed) {
    EXPECT(on_stderr([] {
        if (fork() == 0) {
            spy([](char event) {
                fputc(event, stderr);
                if (event == 'L') exit(0);
            });
            make_a_mistake();
            _exit(1);
        }
        wait(nullptr);
    }) == "LFD");
}

TEST(a_handler_may_throw_and_may_make_mistakes) {
    spy([](char event) {
        if (event != 'L') return;
        make_a_mistake();
        throw std::runtime_error("from the handler");
    });
    EXPECT_CONTAINS(on_stderr(make_a_mistake).c_str(), "no device 99");
}

TEST(threads_log_at_once) {
    static std::atomic<int> events;
    spy([](char) { events++; });
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++) {
        threads.emplace_back([] {
            for (int j = 0; j < 100; j++) make_a_mistake();
        });
    }
    for (auto& thread : threads) thread.join();
    EXPECT_EQ(events, 400);
}
