/* A plug-in host opens the library, leaves work queued, and closes it. Nothing that it kept may dangle. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "acl/acl.h"

#define FIND(name) __extension__(__typeof__(&name)) dlsym(library, #name)

static atomic_int calls;

static void count_call(void *unused) {
    (void)unused;
    calls++;
}

int main(void) {
    for (int round = 1; round <= 3; round++) {
        void *library = dlopen(round % 2 ? "libascendcl.so" : "libacl_rt.so", RTLD_NOW | RTLD_LOCAL);
        if (!library) return puts(dlerror()), 1;
        __typeof__(&aclrtSynchronizeStream) synchronize = FIND(aclrtSynchronizeStream);
        if ((FIND(aclrtSetDevice))(0) || (FIND(aclrtLaunchHostFunc))(NULL, count_call, NULL)) return 2;
        if (dlclose(library)) return 3;
        while (calls < round) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        if (synchronize(NULL)) return 4;
    }
    return 0;
}
