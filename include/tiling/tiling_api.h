// The host-side tiling API. Link with -ltiling_api.
#include "hccl/hccl_tiling.h"
