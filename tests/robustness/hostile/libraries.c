/* Hand-built and conditional models, and the libraries beside the runtime's. */
#include "acl/acl_prof.h"
#include "acl/acl_tdt.h"
#include "acl/acl_tdt_queue.h"
#include "hostile.h"

static _Thread_local uint32_t queues[2];

/* It leaves a model that is being built, with two of the streams that calls draw from. */
static void prepare_built_model(void) {
    void **model = slot("built model");
    aclmdlRIDestroy(*model);
    aclmdlRIBuildBegin(model, 0);
    for (int i = 0; i < 2; i++) {
        void **stream = slots_of(owner, "persistent stream") + i;
        aclrtDestroyStreamForce(*stream);
        aclrtCreateStreamWithConfig(stream, 0, ACL_STREAM_PERSISTENT);
        aclmdlRIBindStream(*model, *stream, i == 0 ? ACL_MODEL_STREAM_FLAG_HEAD : ACL_MODEL_STREAM_FLAG_DEFAULT);
        aclmdlRIEndTask(*model, *stream);
    }
    aclrtCreateStreamWithConfig(slots_of(owner, "persistent stream") + 2, 0, ACL_STREAM_PERSISTENT);
    if (draw(2)) keep("aclmdlRI", *model);
    aclrtCreateLabel(slot("aclrtLabel"));
}

void prepare_libraries(void) {
    prepare_built_model();
    for (int i = 0; i < 2; i++) acltdtDestroyQueue(queues[i]), acltdtCreateQueue(NULL, &queues[i]);
    acltdtEnqueueData(queues[0], "data", 4, NULL, 0, 0, 0);
    acltdtChannelHandle *channel = acltdtCreateChannelWithCapacity(0, "", 2);
    acltdtDataset *dataset = acltdtCreateDataset();
    acltdtDataItem *item = acltdtCreateDataItem(ACL_TENSOR_DATA_TENSOR, (int64_t[]){2}, 1, ACL_FLOAT, buffer(), 8);
    acltdtAddDataItem(dataset, item);
    acltdtSendTensor(channel, dataset, 0);
    keep("acltdtChannelHandle*", channel), keep("acltdtDataset*", dataset), keep("acltdtDataItem*", item);
    keep("aclDataBuffer*", aclCreateDataBuffer(buffer(), 4096));
    keep("aclprofConfig*", aclprofCreateConfig((uint32_t[]){0}, 1, ACL_AICORE_NONE, NULL, 0));
    keep("stamp", aclprofCreateStamp());
}

char *any_output_path(void) { return ONE_OF("output", "output", "output.json", "model.hmm/below", "\377%s\n", "", NULL); }

uint32_t any_queue(void) { return draw(8) ? queues[draw(2)] : (uint32_t)any_number(); }

/* Its first word is a pointer to a name, or null. Read as a depth, it is any number. */
void *any_queue_attribute(void) {
    const char **value = scratch();
    *value = draw(2) ? "queue" : NULL;
    return draw(20) ? value : NULL;
}

void *any_random_task(void) {
    aclrtRandomNumTaskInfo *task = words();
    const aclrtRandomParaInfo number = {.valueOrAddr = {(uint8_t)draw(256)}, .size = (uint8_t)usually(8)};
    task->randomNumFuncParaInfo.paramInfo.uniformDisInfo = (aclrtUniformDisInfo){number, number};
    task->randomSeed = task->randomNum = number;
    task->randomResultAddr = any_buffer(), task->randomCounterAddr = any_buffer();
    return draw(20) ? task : NULL;
}

void *any_dumped_tensor(void) {
    acldumpTensorInfo *tensor = scratch();
    *tensor = (acldumpTensorInfo){.tensorSize = any_number(), .tensorAddr = any_buffer(), .dataType = (int32_t)usually(0),
                                  .addrType = usually(ACL_DUMP_ADDR_RAW), .shapeNum = (uint32_t)usually(2)};
    return draw(20) ? tensor : NULL;
}

void *any_event_attributes(void) {
    aclprofEventAttributes *attributes = scratch();
    attributes->messageType = (uint32_t)usually(0), attributes->message.tensorInfo = any_words();
    return draw(20) ? attributes : NULL;
}

aclmdlRICondTaskParams any_condition_task(void) {
    return (aclmdlRICondTaskParams){any_handle("aclmdlRICondHandle"), usually(draw(3)), (uint32_t)usually(1), any_slot("aclmdlRI")};
}

void *any_handles(const char *type) {
    void **handles = scratch();
    for (int i = 0; i < 6; i++) handles[i] = any_handle(type);
    return draw(20) ? handles : NULL;
}
