// The host-side tiling API. Link with -ltiling_api.
#include "../npushim/kit/kit.h"
#include "../npushim/kit/cumsum.h"
#include "../npushim/kit/library_tiling.h"
#include "../npushim/kit/matmul_tiling.h"
#include "hccl/hccl_tiling.h"
#include "platform/platform_ascendc.h"
