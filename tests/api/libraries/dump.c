/* Dumps of operators. */
#include "addition.h"
#include "files.h"

static const float LEFT[] = {1, 2}, RIGHT[] = {10, 20};

/* The file is the length of a message, the message, and the tensors. */
static void expect_dump(const char *file, size_t size, const float *tensors, size_t count) {
    /* In protobuf: type 1 (float), format 2 (ND), and the shape {1, 2}. */
    static const char description[] = "\x08\x01\x10\x02\x1a\x04\x08\x01\x08\x02";
    uint64_t length;
    memcpy(&length, file, sizeof length);
    EXPECT_EQ(size, sizeof length + length + count * sizeof *tensors);
    EXPECT(memmem(file, sizeof length + length, description, sizeof description - 1));
    EXPECT_OK(memcmp(file + sizeof length + length, tensors, count * sizeof *tensors));
}

TEST(the_config_of_aclInit_dumps_outputs) {
    size_t size;
    enter_scratch();
    EXPECT_OK(aclInit(file_with("{\"dump\": {\"dump_path\": \"out\", \"dump_list\": [{}], \"dump_op_switch\": \"on\"}}")));
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_ERROR(aclmdlInitDump(), DUMP_ALREADY_RUN);
    EXPECT_CONTAINS(acldumpGetPath(DATA_DUMP), "/out/2");
    EXPECT(!acldumpGetPath(AIC_ERR_BRIEF_DUMP));
    queue_addition(LEFT, RIGHT, new_stream());
    EXPECT_OK(aclFinalize());
    const char *file = read_only_match("out/*/0/Add.aclnnAdd.*", &size);
    expect_dump(file, size, (float[]){11, 22}, 2);
}

TEST(only_what_is_launched_between_set_and_finalize_is_dumped) {
    size_t size;
    enter_scratch();
    aclrtStream stream = open_stream();
    const char *config = file_with("{\"dump\": {\"dump_path\": \".\", \"dump_mode\": \"all\", \"dump_op_switch\": \"on\"}}");
    EXPECT_ERROR(aclmdlSetDump(config), DUMP_NOT_RUN);
    EXPECT_OK(aclmdlInitDump());
    EXPECT_ERROR(aclmdlSetDump(file_with("{\"dump\": {\"dump_mode\": \"both\"}}")), INVALID_DUMP_CONFIG);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "dump_mode is \"both\"");
    queue_addition(RIGHT, RIGHT, stream);
    EXPECT_OK(aclmdlSetDump(config));
    queue_addition(LEFT, RIGHT, stream);
    EXPECT_OK(aclmdlFinalizeDump());
    queue_addition(LEFT, LEFT, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    const char *file = read_only_match("*/0/Add.*", &size);
    expect_dump(file, size, (float[]){1, 2, 10, 20, 11, 22}, 6);
}

static char received[1024];
static size_t received_size;
static int last_chunks;

static int32_t receive(const acldumpChunk *chunk, int32_t length) {
    EXPECT_EQ(length, sizeof *chunk + chunk->bufLen);
    EXPECT_CONTAINS(chunk->fileName, "Add.aclnnAdd.");
    memcpy(received + received_size, chunk->dataBuf, chunk->bufLen);
    received_size += chunk->bufLen, last_chunks += (int)chunk->isLastChunk;
    return 0;
}

TEST(a_callback_takes_the_place_of_the_file) {
    enter_scratch();
    aclrtStream stream = open_stream();
    EXPECT_OK(acldumpRegCallback(receive, 0));
    queue_addition(LEFT, RIGHT, stream);
    acldumpUnregCallback();
    queue_addition(LEFT, LEFT, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    expect_dump(received, received_size, (float[]){11, 22}, 2);
    EXPECT(last_chunks == 1 && count_files("*") == 0);
}

TEST(an_operators_shapes_are_listed_once) {
    enter_scratch();
    aclrtStream stream = open_stream();
    EXPECT_ERROR(aclopStartDumpArgs(2, "shapes"), INVALID_PARAM);
    EXPECT_OK(aclopStartDumpArgs(ACL_OP_DUMP_OP_AICORE_ARGS, "shapes"));
    for (int i = 0; i < 2; i++) queue_addition(LEFT, RIGHT, stream);
    EXPECT_OK(aclopStopDumpArgs(ACL_OP_DUMP_OP_AICORE_ARGS));
    EXPECT_EQ(occurrences(read_only_match("shapes/Add_*.json", NULL), "\"shape\":[1,2]"), 3);
}

TEST(a_program_saves_tensors_inside_the_exception_dump) {
    char path[4096];
    size_t size;
    enter_scratch();
    open_device();
    acldumpTensorInfo tensor = {.tensorSize = 8, .dataType = ACL_FLOAT, .tensorAddr = (int64_t *)device_filled(8, 0),
                                .addrType = ACL_DUMP_ADDR_RAW, .shapeNum = 2, .shape = {1, 2}};
    upload(tensor.tensorAddr, LEFT, 8);
    EXPECT_ERROR(acldumpGetExceptionInfoPath(path, sizeof path), DUMP_NOT_RUN);
    EXPECT_OK(aclmdlInitDump());
    EXPECT_OK(aclmdlSetDump(file_with("{\"dump\": {\"dump_path\": \"out\", \"dump_scene\": \"aic_err_brief_dump\"}}")));
    EXPECT_OK(acldumpGetExceptionInfoPath(path, sizeof path));
    EXPECT_CONTAINS(path, "/out/extra-info/data-dump/0/");
    EXPECT_ERROR(acldumpSaveExceptionInfo("../outside", NULL, &tensor, 1), INVALID_PARAM);
    EXPECT_OK(acldumpSaveExceptionInfo("mine", "why", &tensor, 1));
    const char *file = read_only_match("out/extra-info/data-dump/0/mine.custom.*", &size);
    expect_dump(file, size, LEFT, 2);
    EXPECT(memmem(file, size, "why", 3));
}
