/* What the vendor backend adds to a call. This file is also the vendor's library, which is the argument. */
#include "acl/acl.h"

#ifdef AS_VENDOR
aclError aclrtGetDevice(int32_t *deviceId) {
    *deviceId = 42;
    return ACL_SUCCESS;
}
#else
#include <dlfcn.h>

#include "bench.h"

static aclError (*vendors)(int32_t *);
static int32_t device;

static void forwarded(void) { MUST(aclrtGetDevice(&device)); }
static void direct(void) { MUST(vendors(&device)); }

int main(int argc, char **argv) {
    MUST(argc != 2);
    forwarded();
    MUST(device != 42);
    MUST(!(*(void **)&vendors = dlsym(dlopen(argv[1], RTLD_NOW), "aclrtGetDevice")));
    const bench_result result = bench_compare(forwarded, direct, 1000000);
    const double added = result.ours_ns - result.peer_ns;
    printf("%-36s %11.1f ns   %-24s %11.1f ns   +%.1f ns, at most +10%s\n", "forwarded call", result.ours_ns, "direct call",
           result.peer_ns, added, added > 10 ? "  MISSED" : "");
    return 0;
}
#endif
