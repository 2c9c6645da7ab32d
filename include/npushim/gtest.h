/* Makes a finding fail the GoogleTest case that made it, leaks and work left queued included.
 * Include this in any one file of a test program. It needs no library of its own. */
#ifndef NPUSHIM_GTEST_H
#define NPUSHIM_GTEST_H

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdio>
#include <string>

namespace npushim_detail {

class GoogleTestListener : public ::testing::EmptyTestEventListener {
    using Handler = void (*)(const char *text, const char *file, uint32_t line, void *user_data);
    int (*begin_)(const char *name) = nullptr;
    int (*end_)(Handler handler, void *user_data) = nullptr;

    static void fail(const char *text, const char *file, uint32_t line, void *) {
        ADD_FAILURE_AT(file, file ? static_cast<int>(line) : -1) << text;
    }

    // Found at run time, so that the same program also runs on a vendor's SDK.
    void OnTestProgramStart(const ::testing::UnitTest &) override {
        void *core = dlopen("libnpushim.so", RTLD_NOW);
        begin_ = reinterpret_cast<decltype(begin_)>(core ? dlsym(core, "npushim_test_begin") : nullptr);
        end_ = reinterpret_cast<decltype(end_)>(core ? dlsym(core, "npushim_test_end") : nullptr);
        if (!begin_ || !end_) std::fputs("npushim: libnpushim.so is not loaded, so no test is checked\n", stderr);
    }

    void OnTestStart(const ::testing::TestInfo &test) override {
        if (begin_ && begin_((std::string(test.test_suite_name()) + "." + test.name()).c_str()) != 0) {
            ADD_FAILURE() << "npushim: its options are wrong, as stderr says";
        }
    }

    // The fixture has been destroyed by now, and the result is not yet printed.
    void OnTestEnd(const ::testing::TestInfo &) override {
        if (end_) end_(fail, nullptr);
    }
};

// A child that is only forked cannot use its parent's device, so a death test must start the program anew.
// That child hears of no events, but does set up environments.
class GoogleTestEnvironment : public ::testing::Environment {
    void SetUp() override {
#ifdef GTEST_FLAG_SET
        GTEST_FLAG_SET(death_test_style, "threadsafe");
#else
        ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
#endif
    }
};

// Once for the program, however many of its files include this.
inline bool join_google_test() {
    static const bool has_joined = [] {
        ::testing::UnitTest::GetInstance()->listeners().Append(new GoogleTestListener);
        return ::testing::AddGlobalTestEnvironment(new GoogleTestEnvironment) != nullptr;
    }();
    return has_joined;
}

static const bool has_joined_google_test = join_google_test();

}  // namespace npushim_detail

#endif
