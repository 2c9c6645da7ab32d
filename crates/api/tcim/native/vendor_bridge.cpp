// Calls the vendor's C++ functions for src/vendor.rs. Compiled once for each string ABI.
#include <sstream>

#include "npushim/tcim.h"
#include "tcim/tcim_runtime.h"

#if _GLIBCXX_USE_CXX11_ABI
#define BRIDGE npushim_tcim_bridge_cxx11
#else
#define BRIDGE npushim_tcim_bridge_cow
#endif

enum class Signature { DeviceId, Count, Text, Texts, PrintStatus, RegisterHandler };

struct Call {
    int64_t number;
    const char* backend;
    const tcim_log_handler* handler;
    const void* owner;
    void (*release)(const void* owner);
    void* texts;
    void (*add_text)(void* texts, const char* text, size_t length);
};

namespace {

using Owner = std::unique_ptr<const void, void (*)(const void*)>;

// Shares the program's handler with our own log, which reports what npushim refuses.
class SharedHandler : public tcim::LogHandler {
public:
    SharedHandler(const tcim_log_handler& callbacks, Owner owner) : callbacks_(callbacks), owner_(std::move(owner)) {}

    void OnLog(std::string_view line, int level) override {
        callbacks_.on_log(callbacks_.user, line.data(), line.size(), level);
    }

    void Flush() override {
        if (callbacks_.flush) callbacks_.flush(callbacks_.user);
    }

private:
    tcim_log_handler callbacks_;
    Owner owner_;
};

void add(Call& call, std::string_view text) { call.add_text(call.texts, text.data(), text.size()); }

void invoke(void* function, Signature signature, Call& call) {
    switch (signature) {
    case Signature::DeviceId:
        call.number = reinterpret_cast<decltype(&tcim::GetDeviceChipId)>(function)(call.number, call.backend);
        break;
    case Signature::Count:
        call.number = reinterpret_cast<decltype(&tcim::GetDeviceNum)>(function)(call.backend);
        break;
    case Signature::Text:
        add(call, reinterpret_cast<decltype(&tcim::GetVersion)>(function)());
        break;
    case Signature::Texts:
        for (const auto& text : reinterpret_cast<decltype(&tcim::GetSupportedBackend)>(function)()) add(call, text);
        break;
    case Signature::PrintStatus: {
        std::ostringstream text;
        using Print = std::ostream& (*)(std::ostream&, const tcim::Status&);
        reinterpret_cast<Print>(function)(text, static_cast<tcim::Status>(call.number));
        add(call, text.str());
        break;
    }
    case Signature::RegisterHandler: {
        auto handler = std::make_unique<SharedHandler>(*call.handler, Owner(call.owner, call.release));
        call.number = reinterpret_cast<decltype(&tcim::RegisterLogHandler)>(function)(std::move(handler));
        break;
    }
    }
}

}  // namespace

extern "C" TCIM_API bool BRIDGE(void* function, Signature signature, Call* call) noexcept {
    try {
        invoke(function, signature, *call);
        return true;
    } catch (const std::exception& error) {
        add(*call, error.what());
    } catch (...) {
        add(*call, "not a std::exception");
    }
    return false;
}
