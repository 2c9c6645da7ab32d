// Launches one kernel through its generated header, from a fat binary, and with a stand-in.
#include "acl/acl.h"
#include "aclrtlaunch_store.h"
#include "npushim.h"

struct shapes::Pair {
    int first, second;
};

static void *data;

static int Stored()
{
    int value = 0;
    return aclrtSynchronizeDevice() || aclrtMemcpy(&value, 4, data, 4, ACL_MEMCPY_DEVICE_TO_HOST) ? -1 : value;
}

int main(int, char **argv)
{
    shapes::Pair pair = {3, 4};
    int scale = 10;
    if (aclrtSetDevice(0) || aclrtMalloc(&data, 4, ACL_MEM_MALLOC_HUGE_FIRST)) return 1;
    if (ACLRT_LAUNCH_KERNEL(store)(1, nullptr, data, scale, &pair) || Stored() != 35) return 2;

    aclrtBinHandle binary;
    aclrtFuncHandle function;
    void *arguments[] = {&data, &scale, &pair};
    if (aclrtBinaryLoadFromFile(argv[1], nullptr, &binary) || aclrtBinaryGetFunction(binary, "store", &function))
        return 3;
    if (aclrtLaunchKernelWithArgsArray(function, 1, nullptr, nullptr, arguments) || Stored() != 36) return 4;

    npushim_register_kernel("store", [](const npushim_launch *, void *) { return 0; }, nullptr);
    return ACLRT_LAUNCH_KERNEL(store)(1, nullptr, data, scale, &pair) || Stored() != 36 ? 5 : 0;
}
