/* Starts, initializes, makes one allocation and exits, on ACL or on OpenCL. */
#ifdef ON_OPENCL
#include "opencl_device.h"

int main(void) {
    cl_context context;
    open_pocl(&context);
    return clReleaseMemObject(allocate_on_pocl(context, 4096));
}
#else
#include "acl/acl.h"

int main(void) {
    void *block;
    return aclInit(NULL) || aclrtSetDevice(0) || aclrtMalloc(&block, 4096, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtFree(block);
}
#endif
