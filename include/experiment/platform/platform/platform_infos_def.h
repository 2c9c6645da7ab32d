// The platform table, at its place in CANN 8.2. Link with -ltiling_api.
#include "../../../platform/platform_infos_def.h"
