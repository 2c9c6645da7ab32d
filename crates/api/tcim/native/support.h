// What the facade's files share.
//
// Some of them are compiled once for each of libstdc++'s string ABIs. So that the two copies of a function never
// share a symbol, everything here has internal linkage.
#ifndef TCIM_FACADE_SUPPORT_H
#define TCIM_FACADE_SUPPORT_H

#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "npushim/tcim.h"
#include "tcim/tcim_status.h"

namespace {

constexpr int WARNING_LEVEL = 3;
constexpr int ERROR_LEVEL = 4;

// Runs `body`. Only running out of host memory can make it throw, and then the result is an empty value.
template <class Body, class Result = std::invoke_result_t<Body>>
Result guarded(Body body, Result failure = Result()) noexcept {
    try {
        return body();
    } catch (...) {
        return failure;
    }
}

// Runs `body`, which returns nothing, and says whether it ended without an exception.
template <class Body>
bool completes(Body body) noexcept {
    try {
        body();
        return true;
    } catch (...) {
        return false;
    }
}

// Calls a C function whose last parameters are a buffer, its capacity and the length. Empty on failure.
template <class Function, class... Arguments>
std::string fetch_text(Function function, Arguments... arguments) noexcept {
    return guarded([&] {
        std::string text;
        size_t length = 255;
        do {
            text.resize(length + 1);
            if (function(arguments..., text.data(), text.size(), &length) != TCIM_OK) return std::string();
        } while (length >= text.size());
        text.resize(length);
        return text;
    });
}

// A copy of `value` that lasts through static destructors, for the functions that return a reference.
template <class Value>
const Value& lasting(Value value) noexcept {
    struct Kept {
        std::mutex mutex;
        std::set<Value> values;
        Value empty;
    };
    alignas(Kept) static unsigned char storage[sizeof(Kept)];
    static Kept& kept = *new (storage) Kept;
    const std::lock_guard lock(kept.mutex);
    return *guarded([&] { return &*kept.values.insert(std::move(value)).first; }, &std::as_const(kept.empty));
}

// A name or a path for C. A NUL in it is spelled out, so that it cannot pass for the text before the NUL.
class Terminated {
public:
    explicit Terminated(const std::string& text) noexcept : text_(text.c_str()) {
        if (text.find('\0') == std::string::npos) return;
        const auto spell = [&] {
            for (const char c : text) {
                if (c == '\0') spelled_ += "\\0";
                else spelled_ += c;
            }
            return spelled_.c_str();
        };
        text_ = guarded(spell, "\\0");
    }
    Terminated(const Terminated&) = delete;

    operator const char*() const noexcept { return text_; }

private:
    std::string spelled_;
    const char* text_;
};

inline std::vector<std::string> supported_backends() noexcept {
    return guarded([] {
        size_t count = 0;
        tcim_get_supported_backend_count(&count);
        std::vector<std::string> names;
        for (size_t i = 0; i < count; i++) names.push_back(fetch_text(tcim_get_supported_backend, i));
        return names;
    });
}

inline tcim::Status to_status(tcim_status status) noexcept { return static_cast<tcim::Status>(status); }

}  // namespace

#endif
