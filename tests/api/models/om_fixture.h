/* Loads the models of om_blob.h, each of which doubles its input, and makes their datasets. */
#ifndef OM_FIXTURE_H
#define OM_FIXTURE_H

#include "acl_fixture.h"
#include "npushim.h"
#include "om_blob.h"

/* Saves one as model.om in a new current directory, with a manifest that names the function "twice". */
const char *om_file(model_kind kind);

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
