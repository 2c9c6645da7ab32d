/* Entering and leaving a kernel's code, and the host's side of a launch. */
#include "device.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWN __attribute__((weak))
#define SHARED __attribute__((weak, visibility("default")))

enum { INTERNAL_ERROR = 500000 };

typedef struct {
    bool is_set;
    uint32_t blocks;
    void *stream;
    int32_t status;
} configuration;

SHARED __thread const npushim_core *npushim_current_core;
/* A launch in one module may call a kernel of another. */
SHARED __thread configuration npushim_configuration;

/* The kernels of device code that was compiled alone. */
extern const npushim_device_kernel *const __start_npushim_kernels[] __attribute__((weak, visibility("hidden")));
extern const npushim_device_kernel *const __stop_npushim_kernels[] __attribute__((weak, visibility("hidden")));

OWN __attribute__((noinline)) void npushim_issue(npushim_instruction *instruction) {
    const npushim_core *core = npushim_current_core;
    if (!core) {
        fprintf(stderr, "npushim: %s does nothing outside a kernel\n", instruction->name);
        return;
    }
    npushim_current_core = NULL;
    core->issue(core->port, instruction, __builtin_frame_address(0));
    npushim_current_core = core;
}

/* A kernel's launch fails, and never comes back here. The program's own host code asked to abort. */
OWN void npushim_fail(const char *reason) {
    const int64_t text = (int64_t)reason;
    if (npushim_current_core)
        npushim_issue(&(npushim_instruction){.name = "assert", .numbers = &text, .number_count = 1});
    fprintf(stderr, "%s\n", reason);
    abort();
}

OWN void npushim_enter(const npushim_device_kernel *kernel, const npushim_core *core, const void *arguments) {
    npushim_current_core = core;
    if (core) {
        kernel->body(arguments);
        npushim_issue(&(npushim_instruction){.name = "return"});
    }
    npushim_current_core = NULL;
}

static const npushim_device_kernel *cube_half_of(const npushim_device_kernel *kernel) {
    for (const npushim_device_kernel *const *it = __start_npushim_kernels; it != __stop_npushim_kernels; it++) {
        if ((*it)->is_cube_half && (*it)->source == kernel->source &&
            strcmp((*it)->signature, kernel->signature) == 0) {
            return *it;
        }
    }
    return NULL;
}

SHARED const npushim_device_kernel *npushim_find_kernel(const char *name, const npushim_device_kernel **cube_half) {
    for (const npushim_device_kernel *const *it = __start_npushim_kernels; it != __stop_npushim_kernels; it++) {
        if (!(*it)->is_cube_half && strcmp((*it)->name, name) == 0) {
            *cube_half = cube_half_of(*it);
            return *it;
        }
    }
    return NULL;
}

OWN void npushim_configure(uint32_t blocks, void *stream) {
    npushim_configuration = (configuration){true, blocks, stream, INTERNAL_ERROR};
}

OWN int32_t npushim_launched(void) { return npushim_configuration.status; }

/* The program names only the vendor's libraries, and those have loaded ours. */
static __typeof__(npushim_launch_kernel) *launcher(void) {
    static void *_Atomic known;
    if (!known) {
        void *core = dlopen("libnpushim.so", RTLD_NOW);
        known = core ? dlsym(core, "npushim_launch_kernel") : NULL;
    }
    return (__typeof__(npushim_launch_kernel) *)known;
}

OWN void npushim_submit(const npushim_device_kernel *kernel, const void *arguments, size_t size) {
    /* In a kernel, a __global__ function is called like any other. */
    if (npushim_current_core) {
        kernel->body(arguments);
        return;
    }
    configuration *given = &npushim_configuration;
    if (!given->is_set) {
        fprintf(stderr, "npushim: kernel %s is called without <<<...>>>, so it does not run\n", kernel->name);
    } else if (!launcher()) {
        fprintf(stderr, "npushim: kernel %s needs libnpushim.so; link with its SDK's -lascendcl\n", kernel->name);
    } else {
        given->status = launcher()(kernel, cube_half_of(kernel), given->blocks, given->stream, arguments, size);
    }
    given->is_set = false;
}
