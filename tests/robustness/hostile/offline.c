/* Offline models of each kind, whose outputs are made up. */
#include <stdio.h>

#include "../../api/models/om_blob.h"
#include "hostile.h"

static blob files[MODEL_KINDS];
static char paths[MODEL_KINDS][32];
static _Thread_local uint32_t model;
_Thread_local size_t model_size;

static void save(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file)) abort();
}

void write_offline_models(void) {
    const char manifest[] = "made_up = 'zeros'";
    for (int kind = 0; kind < MODEL_KINDS; kind++) {
        files[kind] = om_of(kind);
        sprintf(paths[kind], "%d.om.toml", kind);
        save(paths[kind], manifest, strlen(manifest));
        sprintf(paths[kind], "%d.om", kind);
        save(paths[kind], files[kind].bytes, files[kind].size);
    }
}

const char *any_model_path(void) { return draw(8) ? paths[draw(MODEL_KINDS)] : ONE_OF("model.hmm", "/dev/zero", NULL); }

void *any_model_bytes(void) {
    const blob *file = &files[draw(MODEL_KINDS)];
    uint8_t *copy = memcpy(scratch(), file->bytes, model_size = file->size);
    if (!draw(3)) copy[draw(model_size)] = draw(256);
    return copy;
}

uint32_t any_model(void) {
    if (!model || !draw(3)) aclmdlUnload(model), aclmdlLoadFromFile(any_model_path(), &model);
    return draw(8) ? model : any_number();
}

aclmdlDesc *any_model_description(void) {
    if (!draw(4)) return any_handle("aclmdlDesc*");
    aclmdlDesc *desc = aclmdlCreateDesc();
    keep("aclmdlDesc*", desc);
    aclmdlGetDesc(desc, any_model());
    return desc;
}

aclmdlDataset *any_model_dataset(void) {
    if (!draw(4)) return any_handle("aclmdlDataset*");
    aclmdlDataset *dataset = aclmdlCreateDataset();
    keep("aclmdlDataset*", dataset);
    for (int count = draw(3) ? 1 : 2; count > 0; count--)
        aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(any_address(), usually(256)));
    return dataset;
}
