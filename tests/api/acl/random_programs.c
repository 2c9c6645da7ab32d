/* Random programs on several streams, ordered only where two tasks touch one buffer, against running them in turn. */
#include "kernel_fixture.h"

enum { STREAMS = 4, BUFFERS = 6, WORDS = 8, BYTES = 4 * WORDS, STEPS = 150, PROGRAMS = 40 };

static aclrtStream streams[STREAMS];
static aclrtFuncHandle mix_kernel;
static unsigned seed;

static struct buffer {
    uint32_t *device, model[WORDS];
    /* The last write, and each stream's last read. An event that was never recorded holds nobody up. */
    aclrtEvent written, read[STREAMS];
} buffers[BUFFERS];

static unsigned pick(unsigned count) { return rand_r(&seed) % count; }

/* Doing two of these in the wrong order gives another result. */
static void mix(uint32_t *target, const uint32_t *source) {
    for (int i = 0; i < WORDS; i++) target[i] = (target[i] * 31 + source[WORDS - 1 - i] + i) % 1000003;
}

static int32_t mix_stand_in(const npushim_launch *block, void *unused) {
    (void)unused;
    void *const *arguments = block->args;
    mix(npushim_view_write(block, arguments[0], BYTES), npushim_view_read(block, arguments[1], BYTES));
    return 0;
}

static void change(struct buffer *target, const struct buffer *source, aclrtStream stream) {
    void *pointers[] = {target->device, source->device};
    aclmdlRI model;
    switch (pick(6)) {
    case 0:
        memset(target->model, (int)pick(16), BYTES);
        queue_fill(target->device, BYTES, target->model[0] & 0xFF, stream);
        break;
    case 1:
        memcpy(target->model, source->model, BYTES);
        queue_copy(target->device, source->device, BYTES, stream);
        break;
    case 2:
        for (int i = 0; i < WORDS; i++) target->model[i] += source->model[i];
        EXPECT_OK(aclrtReduceAsync(pointers[0], pointers[1], BYTES, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_INT32, stream,
                                   NULL));
        break;
    case 3:
        mix(target->model, source->model);
        EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
        EXPECT_OK(launch(mix_kernel, 1, stream, pointers, sizeof pointers));
        EXPECT_OK(aclmdlRICaptureEnd(stream, &model));
        EXPECT_OK(aclmdlRIExecuteAsync(model, stream));
        break;
    default:
        mix(target->model, source->model);
        EXPECT_OK(launch(mix_kernel, 1, stream, pointers, sizeof pointers));
    }
}

static void queue_one_task(void) {
    unsigned index = pick(STREAMS), first = pick(BUFFERS);
    struct buffer *target = &buffers[first], *source = &buffers[(first + 1 + pick(BUFFERS - 1)) % BUFFERS];
    aclrtStream stream = streams[index];
    EXPECT_OK(aclrtStreamWaitEvent(stream, source->written));
    EXPECT_OK(aclrtStreamWaitEvent(stream, target->written));
    for (int i = 0; i < STREAMS; i++) EXPECT_OK(aclrtStreamWaitEvent(stream, target->read[i]));
    change(target, source, stream);
    EXPECT_OK(aclrtRecordEvent(target->written, stream));
    EXPECT_OK(aclrtRecordEvent(source->read[index], stream));
}

static void expect_the_model(const struct buffer *buffer, int program) {
    uint32_t actual[WORDS];
    EXPECT_OK(aclrtSynchronizeEvent(buffer->written));
    download(actual, buffer->device, BYTES);
    if (memcmp(actual, buffer->model, BYTES)) FAIL("program %d: buffer %td differs", program, buffer - buffers);
}

TEST(ordered_programs_give_the_sequential_result) {
    open_device();
    mix_kernel = new_kernel("mix", mix_stand_in, NULL);
    for (int i = 0; i < STREAMS; i++) streams[i] = new_stream();
    for (struct buffer *buffer = buffers; buffer < buffers + BUFFERS; buffer++) {
        buffer->device = (uint32_t *)device_filled(BYTES, 0);
        buffer->written = new_ex_event(ACL_EVENT_SYNC);
        for (int i = 0; i < STREAMS; i++) buffer->read[i] = new_ex_event(ACL_EVENT_SYNC);
    }
    for (int program = 0; program < PROGRAMS; program++) {
        seed = program;
        for (int step = 0; step < STEPS; step++) {
            unsigned action = pick(40);
            if (action == 0) expect_the_model(&buffers[pick(BUFFERS)], program);
            else if (action == 1) EXPECT_OK(aclrtSynchronizeStream(streams[pick(STREAMS)]));
            else queue_one_task();
        }
        for (int i = 0; i < BUFFERS; i++) expect_the_model(&buffers[i], program);
    }
}
