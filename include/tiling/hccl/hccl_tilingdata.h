// The MC2 blob types. The vendor's macro-made optiling:: classes of the same names are not provided.
#include "../../kernel_tiling/kernel_tiling.h"
