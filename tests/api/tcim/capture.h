// What the runtime says, in its log and on stderr.
#ifndef TCIM_TEST_CAPTURE_H
#define TCIM_TEST_CAPTURE_H

#include <unistd.h>

#include <cstdio>
#include <string>

#include "tcim/tcim_runtime.h"
#include "test.h"

// What `body` logs at warning level or above. The handler stays.
template <class Body>
std::string logged(Body body) {
    struct Keeper : tcim::LogHandler {
        void OnLog(std::string_view line, int level) override {
            if (level >= 3) lines.append(line) += '\n';
        }
        std::string lines;
    };
    auto keeper = std::make_unique<Keeper>();
    const std::string& lines = keeper->lines;
    EXPECT_OK(tcim::RegisterLogHandler(std::move(keeper)));
    body();
    return lines;
}

template <class Body>
std::string on_stderr(Body body) {
    FILE* file = tmpfile();
    const int saved = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    body();
    dup2(saved, STDERR_FILENO);
    close(saved);
    std::string text(ftell(file), '\0');
    rewind(file);
    EXPECT_EQ(fread(text.data(), 1, text.size(), file), text.size());
    fclose(file);
    return text;
}

// Expects `call` to give `result` and to log a line with `reason` in it.
#define EXPECT_REFUSED(call, result, reason) EXPECT_CONTAINS(logged([&] { EXPECT_EQ(call, result); }).c_str(), reason)

#endif
