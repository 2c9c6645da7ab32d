// The log handler.
#include "support.h"
#include "tcim/tcim_runtime.h"

namespace tcim {
namespace {

// An exception from the program's handler has nowhere to go: its caller is not C++.
template <class Call>
void call_handler(void* handler, Call call) noexcept {
    completes([&] { call(static_cast<LogHandler*>(handler)); });
}

void on_log(void* user, const char* line, size_t length, int level) {
    call_handler(user, [&](LogHandler* handler) { handler->OnLog({line, length}, level); });
}

void flush(void* user) {
    call_handler(user, [](LogHandler* handler) { handler->Flush(); });
}

void destroy(void* user) { delete static_cast<LogHandler*>(user); }

}  // namespace

Status RegisterLogHandler(std::unique_ptr<LogHandler>&& handler) {
    const tcim_log_handler callbacks = {handler.get(), on_log, flush, destroy};
    const tcim_status status = tcim_register_log_handler(handler ? &callbacks : nullptr);
    if (status == TCIM_OK) handler.release();
    return to_status(status);
}

}  // namespace tcim
