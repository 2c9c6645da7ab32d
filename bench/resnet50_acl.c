/* One inference as a program for an Ascend card makes it: an upload, aclmdlExecute, and a download. */
#include "acl/acl.h"
#include "resnet50.h"

static float image[3 * 224 * 224], scores[1000];
static uint32_t model;
static void *device_image, *device_scores;
static aclmdlDataset *inputs, *outputs;

static aclmdlDataset *dataset_of(void **device, size_t size) {
    aclmdlDataset *dataset = aclmdlCreateDataset();
    MUST(aclrtMalloc(device, size, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(*device, size)));
    return dataset;
}

static void infer(void) {
    MUST(aclrtMemcpy(device_image, sizeof image, image, sizeof image, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(aclmdlExecute(model, inputs, outputs));
    MUST(aclrtMemcpy(scores, sizeof scores, device_scores, sizeof scores, ACL_MEMCPY_DEVICE_TO_HOST));
}

int main(int argc, char **argv) {
    MUST(argc != 2 || aclInit(NULL) || aclrtSetDevice(0));
    MUST(aclmdlLoadFromFile(argv[1], &model));
    inputs = dataset_of(&device_image, sizeof image);
    outputs = dataset_of(&device_scores, sizeof scores);
    for (size_t i = 0; i < sizeof image / sizeof *image; i++) image[i] = 0.5f;
    resnet50_serve(infer);
}
