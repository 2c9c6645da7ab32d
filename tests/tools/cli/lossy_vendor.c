/* A vendor library whose calls all succeed and do nothing. */
#include <signal.h>
#include <stdlib.h>

#define SUCCEEDS(name) \
    int name(void) { return 0; }

SUCCEEDS(aclrtGetDeviceCount)
SUCCEEDS(aclrtSetDevice)
SUCCEEDS(aclrtMalloc)
SUCCEEDS(aclrtMemcpy)
SUCCEEDS(aclrtFree)
SUCCEEDS(aclrtResetDevice)
SUCCEEDS(aclFinalize)

int aclInit(void) { return getenv("LOSSY_VENDOR_DIES") ? raise(SIGKILL) : 0; }
const char *aclrtGetSocName(void) { return "Ascend910B3"; }
