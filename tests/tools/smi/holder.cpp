// Usage: trainer acl|tcim COMMAND. Holds 12 GiB on device 0 while the command runs, with PID set to its own.
#include <unistd.h>

#include <cstdlib>

#include "acl/acl.h"
#include "tcim/tcim_runtime.h"

int main(int, char** argv) {
    constexpr size_t SIZE = size_t(12) << 30, ACL_PADDING = 32;
    void* block = nullptr;
    tcim::Buffer buffer;
    if (argv[1] == std::string("tcim")) {
        buffer = tcim::Buffer::CreateDeviceBuffer(SIZE);
    } else if (aclInit(nullptr) || aclrtSetDevice(0) ||
               aclrtMalloc(&block, SIZE - ACL_PADDING, ACL_MEM_MALLOC_HUGE_FIRST)) {
        return 1;
    }
    setenv("PID", std::to_string(getpid()).c_str(), 1);
    return system(argv[2]) != 0 || (block && aclrtFree(block));
}
