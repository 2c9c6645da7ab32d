// Calls into libnpushim.so. They are bound at run time, since a program that links libtiling_api.a names no other
// library.
#ifndef NPUSHIM_CXX_CORE_H
#define NPUSHIM_CXX_CORE_H

#include <atomic>
#include <cstdint>

namespace npushim::core {

constexpr uint32_t kFailed = 1;

// Null if the library or the function is missing, which stderr then explains.
void *Find(const char *name);

template <class Function, class... Arguments>
uint32_t Call(std::atomic<void *> &known, const char *name, Arguments... arguments)
{
    void *address = known.load(std::memory_order_acquire);
    if (address == nullptr) {
        address = Find(name);
        known.store(address, std::memory_order_release);
    }
    return address == nullptr ? kFailed : reinterpret_cast<Function *>(address)(arguments...);
}

}  // namespace npushim::core

// Calls a function of the core that returns a status.
#define NPUSHIM_CORE(function, ...)                                                    \
    [&] {                                                                              \
        static std::atomic<void *> known{nullptr};                                     \
        return npushim::core::Call<decltype(function)>(known, #function, __VA_ARGS__); \
    }()

#endif
