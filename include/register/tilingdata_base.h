// The tiling host kit. Link with -ltiling_api.
#include "../npushim/kit/kit.h"
#include "../npushim/kit/tiling_data.h"
