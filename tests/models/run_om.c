/* run_om MODEL [WORD...] runs an .om file on input_0.bin and so on, and writes output_0.bin and so on. For each output
 * it prints a line with its aclDataType and its dimensions. The words, in which lists of numbers have commas:
 *   memory, async    load from memory; run on a stream
 *   batch=N, hw=H,W, dims=LIST    choose a gear
 *   shape=LIST    the shape of input 0
 *   aipp=W,H,LEFT,TOP,COLUMNS,ROWS,MEAN    dynamic AIPP, for two RGB images of which the second has the mean */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"

#define MUST(call) \
    do { \
        const int code = (call); \
        if (code) printf("%d: %s\n", code, aclGetRecentErrMsg()), exit(1); \
    } while (0)

static char **words;

/* Whether the word is there, and its numbers. */
static int given(const char *key, aclmdlIODims *numbers) {
    for (char **word = words; *word; word++) {
        if (strncmp(*word, key, strlen(key)) != 0) continue;
        numbers->dimCount = 0;
        for (char *at = strchr(*word, '='); at && *at;) numbers->dims[numbers->dimCount++] = strtoll(at + 1, &at, 10);
        return 1;
    }
    return 0;
}

static size_t read_file(const char *path, void **bytes) {
    FILE *file = fopen(path, "rb");
    *bytes = NULL;
    if (!file) return 0;
    fseek(file, 0, SEEK_END);
    const size_t size = ftell(file);
    rewind(file);
    MUST(fread(*bytes = malloc(size), 1, size, file) != size || fclose(file));
    return size;
}

static void add(aclmdlDataset *dataset, size_t size, const void *bytes) {
    void *device = NULL;
    if (size) MUST(aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST));
    if (bytes) MUST(aclrtMemcpy(device, size, bytes, size, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(device, size)));
}

static void release(aclmdlDataset *dataset) {
    for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); i++) {
        aclDataBuffer *buffer = aclmdlGetDatasetBuffer(dataset, i);
        MUST(aclrtFree(aclGetDataBufferAddr(buffer)) || aclDestroyDataBuffer(buffer));
    }
    MUST(aclmdlDestroyDataset(dataset));
}

static void set_up(uint32_t model, const aclmdlDesc *desc, aclmdlDataset *inputs) {
    aclmdlIODims list;
    const int64_t *n = list.dims;
    size_t gear = 0;
    aclmdlGetInputIndexByName(desc, ACL_DYNAMIC_TENSOR_NAME, &gear);
    if (given("batch", &list)) MUST(aclmdlSetDynamicBatchSize(model, inputs, gear, n[0]));
    if (given("hw", &list)) MUST(aclmdlSetDynamicHWSize(model, inputs, gear, n[0], n[1]));
    if (given("dims", &list)) MUST(aclmdlSetInputDynamicDims(model, inputs, gear, &list));
    if (given("shape", &list)) {
        aclTensorDesc *tensor = aclCreateTensorDesc(ACL_FLOAT, list.dimCount, n, ACL_FORMAT_ND);
        MUST(aclmdlSetDatasetTensorDesc(inputs, tensor, 0));
        aclDestroyTensorDesc(tensor);
    }
    if (given("aipp", &list)) {
        aclmdlAIPP *aipp = aclmdlCreateAIPP(2);
        MUST(aclmdlSetAIPPInputFormat(aipp, ACL_RGB888_U8) || aclmdlSetAIPPSrcImageSize(aipp, n[0], n[1]));
        for (int i = 0; i < 2; i++) MUST(aclmdlSetAIPPCropParams(aipp, 1, n[2], n[3], n[4], n[5], i));
        MUST(aclmdlSetAIPPDtcPixelMean(aipp, n[6], n[6], n[6], 0, 1));
        MUST(aclmdlSetAIPPByInputIndex(model, inputs, 0, aipp));
        MUST(aclmdlDestroyAIPP(aipp));
    }
}

static void save(const aclmdlDesc *desc, const aclmdlDataset *outputs, size_t index) {
    const aclTensorDesc *tensor = aclmdlGetDatasetTensorDesc(outputs, index);
    aclmdlIODims shape = {.dimCount = tensor ? aclGetTensorDescNumDims(tensor) : 0};
    for (size_t axis = 0; axis < shape.dimCount; axis++) MUST(aclGetTensorDescDimV2(tensor, axis, &shape.dims[axis]));
    if (!tensor) MUST(aclmdlGetCurOutputDims(desc, index, &shape));
    const aclDataType type = aclmdlGetOutputDataType(desc, index);
    size_t size = aclDataTypeSize(type);
    printf("%d", type);
    for (size_t axis = 0; axis < shape.dimCount; axis++)
        printf(" %lld", (long long)shape.dims[axis]), size *= shape.dims[axis];
    putchar('\n');

    char path[64], *bytes = malloc(size);
    const void *device = aclGetDataBufferAddr(aclmdlGetDatasetBuffer(outputs, index));
    MUST(aclrtMemcpy(bytes, size, device, size, ACL_MEMCPY_DEVICE_TO_HOST));
    snprintf(path, sizeof path, "output_%zu.bin", index);
    FILE *file = fopen(path, "wb");
    MUST(fwrite(bytes, 1, size, file) != size || fclose(file));
    free(bytes);
}

int main(int argc, char **argv) {
    aclmdlIODims unused;
    uint32_t model;
    void *bytes;
    words = argv + 2;
    MUST(argc < 2 || aclInit(NULL) || aclrtSetDevice(0));
    const size_t length = read_file(argv[1], &bytes);
    MUST(given("memory", &unused) ? aclmdlLoadFromMem(bytes, length, &model) : aclmdlLoadFromFile(argv[1], &model));
    free(memset(bytes, 0, length));

    aclmdlDesc *desc = aclmdlCreateDesc();
    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    MUST(aclmdlGetDesc(desc, model));
    for (size_t i = 0; i < aclmdlGetNumInputs(desc); i++) {
        char path[64];
        snprintf(path, sizeof path, "input_%zu.bin", i);
        const size_t size = read_file(path, &bytes);
        add(inputs, bytes ? size : aclmdlGetInputSizeByIndex(desc, i), bytes);
        free(bytes);
    }
    const int is_async = given("async", &unused);
    for (size_t i = 0; i < aclmdlGetNumOutputs(desc); i++)
        add(outputs, is_async ? 1 << 16 : aclmdlGetOutputSizeByIndex(desc, i), NULL);
    set_up(model, desc, inputs);
    MUST(is_async ? aclmdlExecuteAsync(model, inputs, outputs, NULL) : aclmdlExecute(model, inputs, outputs));
    MUST(aclrtSynchronizeStream(NULL));
    for (size_t i = 0; i < aclmdlGetNumOutputs(desc); i++) save(desc, outputs, i);

    release(inputs);
    release(outputs);
    return aclmdlDestroyDesc(desc) || aclmdlUnload(model) || aclrtResetDevice(0) || aclFinalize();
}
