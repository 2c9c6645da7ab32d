#include "om_fixture.h"

#include <stdio.h>
#include <unistd.h>

static void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static char folder[] = "offline-XXXXXX";

static void remove_folder(void) {
    unlink("model.om");
    unlink("model.om.toml");
    if (chdir("..") == 0) rmdir(folder);
}

const char *om_file(model_kind kind) {
    if (access("model.om", F_OK) != 0) {
        EXPECT(mkdtemp(folder) && chdir(folder) == 0);
        atexit(remove_folder);
        at_quick_exit(remove_folder); /* how a case ends that fails or is skipped */
    }
    const blob file = om_of(kind);
    const char manifest[] = "function = 'twice'\n";
    write_file("model.om", file.bytes, file.size);
    write_file("model.om.toml", manifest, strlen(manifest));
    return "model.om";
}

aclError twice(const npushim_om_run *run) {
    const npushim_om_tensor *x = run->inputs, *y = run->outputs;
    float *result = y->data;
    if (run->user_data) return *(aclError *)run->user_data;
    if (x->data_type == ACL_UINT8) {
        for (int i = 0; i < 2; i++) result[i] = *(uint8_t *)run->inputs[i].data;
        return ACL_SUCCESS;
    }
    y->shape[0] = x->shape[0];
    for (size_t i = 0; i < x->size / sizeof(float) && i < y->size / sizeof(float); i++)
        result[i] = 2 * ((float *)x->data)[i];
    return ACL_SUCCESS;
}

uint32_t load_model(model_kind kind) {
    uint32_t model;
    EXPECT_OK(npushim_register_om("twice", twice, NULL));
    EXPECT_OK(aclmdlLoadFromFile(om_file(kind), &model));
    return model;
}

aclmdlDesc *describe(uint32_t model) {
    aclmdlDesc *desc = aclmdlCreateDesc();
    EXPECT_OK(aclmdlGetDesc(desc, model));
    return desc;
}

float *add_buffer(aclmdlDataset *dataset, size_t size) {
    float *device = size ? (float *)device_filled(size, 0) : NULL, values[1024];
    for (int i = 0; i < 1024; i++) values[i] = i;
    if (size) upload(device, values, size);
    EXPECT_OK(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(device, size)));
    return device;
}

aclmdlDataset *dataset_of(size_t size) {
    aclmdlDataset *dataset = aclmdlCreateDataset();
    add_buffer(dataset, size);
    return dataset;
}

aclmdlDataset *dataset_at(void *device, size_t size) {
    aclmdlDataset *dataset = aclmdlCreateDataset();
    EXPECT_OK(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(device, size)));
    return dataset;
}

void *address_of(const aclmdlDataset *dataset, size_t index) {
    return aclGetDataBufferAddr(aclmdlGetDatasetBuffer(dataset, index));
}

void set_rows(aclmdlDataset *dataset, int64_t rows) {
    aclTensorDesc *desc = aclCreateTensorDesc(ACL_FLOAT, 2, (int64_t[]){rows, 32}, ACL_FORMAT_ND);
    EXPECT_OK(aclmdlSetDatasetTensorDesc(dataset, desc, 0));
    aclDestroyTensorDesc(desc);
}

void expect_doubled(const aclmdlDataset *dataset, size_t count, size_t untouched) {
    float values[1024];
    download(values, address_of(dataset, 0), (count + untouched) * sizeof(float));
    for (size_t i = 0; i < count + untouched; i++) EXPECT_EQ(values[i], i < count ? 2 * i : i);
}
