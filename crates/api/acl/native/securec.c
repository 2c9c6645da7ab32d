/* Exports the functions that securec.h otherwise defines inline, for what was built against the vendor's header. */
#define NPUSHIM_SECUREC_API
#include "securec.h"
