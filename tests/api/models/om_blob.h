/* Writes .om files as the vendor's compiler does, as far as a description goes. */
#ifndef OM_BLOB_H
#define OM_BLOB_H

#include "wire.h"

typedef enum {
    FIXED,   /* x and y are fp32 [2, 32]. */
    BATCHES, /* [-1, 32], with the gears 1, 2 and 4. */
    DIMS,    /* [-1, -1], with the gears 1,8 and 2,32. */
    RANGED,  /* [1~4, 32]. */
    OPEN,    /* [-1, 32]. */
    FOUR,    /* x is [-1, 32], and y is [4, 32]. */
    IMAGE,   /* Dynamic AIPP, for one image of at most 96 bytes. y is the first byte of that, and of its settings. */
    NV12,    /* Static AIPP, which crops 8x4 to 6x2. The input has LONG_NAME. It does not run. */
    MODEL_KINDS,
} model_kind;

#define SIXTEEN "0123456789abcdef"
#define LONG_NAME SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN

enum { ROW = 32 * sizeof(float), WORK_SIZE = 4096, WEIGHT_SIZE = 1024 };

blob om_of(model_kind kind);

#endif
