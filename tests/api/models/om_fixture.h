/* Writes .om files as the vendor's compiler does, as far as a description goes. Each model doubles its input. */
#ifndef OM_FIXTURE_H
#define OM_FIXTURE_H

#include "acl_fixture.h"
#include "npushim.h"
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
} model_kind;

#define SIXTEEN "0123456789abcdef"
#define LONG_NAME SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN SIXTEEN

enum { ROW = 32 * sizeof(float), WORK_SIZE = 4096, WEIGHT_SIZE = 1024 };

blob om_of(model_kind kind);
/* Saves it as model.om in a new current directory, with a manifest that names the function "twice". */
const char *om_file(model_kind kind);
void write_file(const char *path, const void *bytes, size_t size);

/* The function. Its user_data may point to a status to return. */
aclError twice(const npushim_om_run *run);
uint32_t load_model(model_kind kind);
aclmdlDesc *describe(uint32_t model);

/* Appends a buffer of new device memory, in which element i is i. With a size of 0 its address is NULL. */
float *add_buffer(aclmdlDataset *dataset, size_t size);
aclmdlDataset *dataset_of(size_t size);
aclmdlDataset *dataset_at(void *device, size_t size);
void *address_of(const aclmdlDataset *dataset, size_t index);
void set_rows(aclmdlDataset *dataset, int64_t rows);
/* The first `count` elements of the first buffer are doubled, and the next `untouched` are not. */
void expect_doubled(const aclmdlDataset *dataset, size_t count, size_t untouched);

#endif
