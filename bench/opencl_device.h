/* The first OpenCL device of PoCL, with a context and a queue. */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <string.h>

#include "bench.h"

static inline cl_command_queue open_pocl(cl_context *context) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char name[256];
        MUST(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        if (strcmp(name, "Portable Computing Language") != 0) continue;
        cl_device_id device;
        cl_int code;
        MUST(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        *context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
        MUST(code);
        cl_command_queue queue = clCreateCommandQueueWithProperties(*context, device, NULL, &code);
        MUST(code);
        return queue;
    }
    fprintf(stderr, "PoCL is not among the OpenCL platforms: install pocl-opencl-icd\n");
    exit(1);
}

static inline cl_mem allocate_on_pocl(cl_context context, size_t size) {
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &code);
    MUST(code);
    return buffer;
}
