/* A vendor's runtime, as far as tiling needs one. */
#include <stdlib.h>

const char *aclrtGetSocName(void) { return getenv("VENDOR_SOC"); }
