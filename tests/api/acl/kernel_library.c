/* A library for NPUSHIM_KERNELS. */
#include "npushim.h"

int32_t npushim_kernel_increment(const npushim_launch *block, void *unused) {
    (void)unused;
    uint8_t *byte = npushim_view_write(block, *(void *const *)block->args, 1);
    if (byte) ++*byte;
    return 0;
}
