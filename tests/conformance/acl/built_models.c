/* Models that are built by hand, from persistent streams. */
#include <stdio.h>

#include "capturing.h"

#define HEAD ACL_MODEL_STREAM_FLAG_HEAD
#define OTHER ACL_MODEL_STREAM_FLAG_DEFAULT

static aclmdlRI begin_model(void) {
    aclmdlRI model = NULL;
    open_device();
    EXPECT_OK(aclmdlRIBuildBegin(&model, 0));
    return model;
}

static aclrtStream bound_stream(aclmdlRI model, uint32_t flag) {
    aclrtStream stream = new_stream_with(ACL_STREAM_PERSISTENT);
    EXPECT_OK(aclmdlRIBindStream(model, stream, flag));
    return stream;
}

static void *device_number(int64_t value) {
    void *device = device_filled(sizeof value, 0);
    upload(device, &value, sizeof value);
    return device;
}

TEST(a_persistent_streams_tasks_run_only_with_the_model_and_each_time) {
    aclmdlRI model = begin_model();
    aclrtStream stream = bound_stream(model, HEAD);
    uint8_t *input = device_filled(SIZE, 1), *output = device_filled(SIZE, 0);
    queue_copy(output, input, SIZE, stream);
    EXPECT_OK(aclmdlRIEndTask(model, stream));
    EXPECT_OK(aclmdlRIBuildEnd(model, NULL));
    EXPECT_BYTES(output, SIZE, 0);
    for (int value = 1; value < 4; value++) {
        EXPECT_OK(aclrtMemset(input, SIZE, value, SIZE));
        EXPECT_OK(aclmdlRIExecute(model, -1));
        EXPECT_BYTES(output, SIZE, value);
    }
    EXPECT_ERROR(aclrtDestroyStream(stream), RT_STREAM_MODEL);
    EXPECT_OK(aclmdlRIUnbindStream(model, stream));
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_OK(aclmdlRIDestroy(model));
}

TEST(an_activated_stream_runs_beside_its_starter_and_an_idle_one_does_not) {
    aclmdlRI model = begin_model();
    aclrtStream head = bound_stream(model, HEAD), second = bound_stream(model, OTHER), idle = bound_stream(model, OTHER);
    uint8_t *first = device_filled(SIZE, 0), *copy = device_filled(SIZE, 0), *untouched = device_filled(SIZE, 0);
    aclrtEvent filled = new_ex_event(ACL_EVENT_SYNC);
    EXPECT_OK(aclrtActiveStream(second, head));
    queue_fill(first, SIZE, 5, head);
    EXPECT_OK(aclrtRecordEvent(filled, head));
    EXPECT_OK(aclrtStreamWaitEvent(second, filled));
    queue_copy(copy, first, SIZE, second);
    queue_fill(untouched, SIZE, 9, idle);
    EXPECT_OK(aclmdlRIEndTask(model, second));
    EXPECT_OK(aclmdlRIBuildEnd(model, NULL));
    for (int run = 0; run < 2; run++) {
        EXPECT_OK(aclrtMemset(first, SIZE, 0, SIZE));
        replay(model, new_stream());
        EXPECT_BYTES(copy, SIZE, 5);
    }
    EXPECT_BYTES(untouched, SIZE, 0);
}

TEST(a_switch_compares_signed_numbers_when_it_runs) {
    /* For -1, 0 and 1 against 0, in the order of aclrtCondition. */
    static const char *const holds[] = {"010", "101", "001", "011", "100", "110"};
    aclmdlRI model = begin_model();
    void *left = device_number(0), *zero = device_number(0);
    uint8_t *taken = device_filled(1, 0);
    for (int condition = 0; condition < 6; condition++) {
        aclrtStream head = bound_stream(model, HEAD), branch = bound_stream(model, OTHER), end = bound_stream(model, OTHER);
        EXPECT_OK(aclrtSwitchStream(left, condition, zero, condition % 2, branch, NULL, head));
        queue_fill(taken, 1, '0', head);
        EXPECT_OK(aclrtActiveStream(end, head));
        queue_fill(taken, 1, '1', branch);
        EXPECT_OK(aclrtActiveStream(end, branch));
        EXPECT_OK(aclmdlRIEndTask(model, end));
        EXPECT_OK(aclmdlRIBuildEnd(model, NULL));
        for (int64_t value = -1; value <= 1; value++) {
            upload(left, &value, sizeof value);
            EXPECT_OK(aclmdlRIExecute(model, -1));
            EXPECT_BYTES(taken, 1, holds[condition][value + 1]);
        }
        EXPECT_OK(aclmdlRIBuildBegin(&model, 0));
    }
}

TEST(a_jump_back_to_a_label_loops_and_an_index_past_the_table_takes_the_last) {
    aclmdlRI model = begin_model();
    aclrtStream stream = bound_stream(model, HEAD);
    /* Each round moves the indexes one place on, and adds 1 to the count. */
    const uint32_t start[] = {0, 0, 0, 0, 77};
    uint8_t *indexes = device_filled(sizeof start, 0), *spare = device_filled(sizeof start, 0);
    void *count = device_number(0), *one = device_number(1);
    upload(indexes, start, sizeof start);
    aclrtLabel labels[2];
    aclrtLabelList table = NULL;
    for (int i = 0; i < 2; i++) EXPECT_OK(aclrtCreateLabel(&labels[i]));
    EXPECT_OK(aclrtCreateLabelList(labels, 2, &table));
    EXPECT_OK(aclrtSetLabel(labels[0], stream));
    EXPECT_OK(aclrtReduceAsync(count, one, 4, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_INT32, stream, NULL));
    queue_copy(spare, indexes + 4, 16, stream);
    queue_copy(indexes, spare, 16, stream);
    EXPECT_OK(aclrtSwitchLabelByIndex(indexes, 2, table, stream));
    EXPECT_OK(aclrtSetLabel(labels[1], stream));
    EXPECT_OK(aclmdlRIEndTask(model, stream));
    EXPECT_OK(aclmdlRIBuildEnd(model, NULL));
    EXPECT_OK(aclmdlRIExecute(model, -1));
    EXPECT_EQ(device_word(count), 4);
    EXPECT_OK(aclrtDestroyLabelList(table));
    for (int i = 0; i < 2; i++) EXPECT_OK(aclrtDestroyLabel(labels[i]));
}

TEST(a_cleaned_stream_takes_new_tasks) {
    aclmdlRI model = begin_model();
    aclrtStream stream = bound_stream(model, HEAD);
    uint8_t *device = device_filled(2, 0);
    queue_fill(device, 2, 1, stream);
    EXPECT_OK(aclrtPersistentTaskClean(stream));
    queue_fill(device + 1, 1, 2, stream);
    EXPECT_OK(aclmdlRIEndTask(model, stream));
    EXPECT_OK(aclmdlRIBuildEnd(model, NULL));
    EXPECT_OK(aclmdlRIExecute(model, -1));
    EXPECT_BYTES(device, 1, 0);
    EXPECT_BYTES(device + 1, 1, 2);
}

TEST(a_model_refuses_streams_that_are_not_its_own) {
    aclmdlRI model = begin_model(), other = NULL;
    EXPECT_OK(aclmdlRIBuildBegin(&other, 0));
    aclrtStream stream = bound_stream(model, HEAD), loose = new_stream_with(ACL_STREAM_PERSISTENT);
    EXPECT(aclmdlRIBindStream(other, stream, HEAD) != ACL_SUCCESS);
    EXPECT(aclmdlRIBindStream(model, new_stream(), HEAD) != ACL_SUCCESS);
    EXPECT_ERROR(aclrtActiveStream(loose, stream), RT_STREAM_MODEL);
    EXPECT_ERROR(aclmdlRIEndTask(other, stream), RT_STREAM_MODEL);
    EXPECT(aclmdlRIExecute(model, -1) != ACL_SUCCESS);
    EXPECT_OK(aclmdlRIDestroy(other));
}

TEST(the_json_dump_has_an_event_for_each_task) {
    aclrtStream stream = open_capturable_stream();
    uint8_t *device = device_filled(SIZE, 0);
    const char *path = file_with("");
    begin_capture(stream, GLOBAL);
    for (int i = 0; i < 3; i++) queue_fill(device, SIZE, i, stream);
    aclmdlRI model = end_capture(stream);
    EXPECT_OK(aclmdlRIDebugJsonPrint(model, path, 0));
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    EXPECT(file && fread(text, 1, sizeof text - 1, file) > 0 && text[0] == '[');
    EXPECT(occurrences(text, "\"Task Id\"") >= 3);
    EXPECT(aclmdlRIDebugJsonPrint(model, "/nonexistent/graph.json", 0) != ACL_SUCCESS);
    EXPECT_OK(aclmdlRIDebugPrint(model));
}
