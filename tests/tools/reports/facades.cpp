// Mistakes that reach the core through our C++ code, or leave an object of the C ABI.
#include "acl/acl.h"
#include "acl/acl_rt_api.h"
#include "npushim/tcim.h"
#include "tcim/tcim_runtime.h"

static int free_twice() {
    float *typed;
    if (aclrtSetDevice(0) || aclrtMalloc(&typed, 64)) return 2; /* typed */
    aclrtFree(typed);
    aclrtFree(typed);
    return 0;
}

int main(int argc, char **) {
    if (argc > 1) return free_twice();
    new tcim::Buffer(tcim::Buffer::CreateDeviceBuffer(4096)); /* buffer */
    tcim_stream stream;
    if (tcim_stream_create(&stream) != TCIM_OK) return 2; /* stream */
    tcim::Buffer::CreateDeviceBuffer(size_t(1) << 40);
}
