/* Stand-ins for kernels, through every way to load and launch one. */
#include "kernel_fixture.h"

enum { BLOCKS = 5 };

static uint64_t *new_output(void) { return (uint64_t *)device_filled(8 * (BLOCKS + 1), 0); }

static void expect_stamps(aclrtStream stream, uint64_t *output, uint64_t first) {
    EXPECT_OK(aclrtSynchronizeStream(stream));
    for (int i = 0; i < BLOCKS; i++) EXPECT_EQ(device_word(output + i), first + i);
    EXPECT_EQ(device_word(output + BLOCKS), 0);
}

TEST(an_argument_block_on_the_device_is_read_when_the_kernel_runs) {
    aclrtStream stream = open_stream();
    aclrtFuncHandle stamp = new_stamp();
    uint64_t *output = new_output();
    struct stamp_arguments *host = (void *)pinned_filled(sizeof *host, 0),
                           *device = (void *)device_filled(sizeof *device, 0);
    *host = (struct stamp_arguments){output, 10};
    EXPECT_OK(npushim_stream_hold(stream));
    queue_copy(device, host, sizeof *host, stream);
    EXPECT_OK(aclrtLaunchKernel(stamp, BLOCKS, device, sizeof *device, stream));
    EXPECT_OK(npushim_stream_release(stream));
    expect_stamps(stream, output, 10);
    upload(&device->first, &(uint64_t){20}, 8);
    EXPECT_OK(aclrtLaunchKernelV2(stamp, BLOCKS, device, sizeof *device, NULL, stream));
    expect_stamps(stream, output, 20);
}

TEST(arguments_on_the_host_are_copied_at_the_call) {
    aclrtStream stream = open_stream();
    aclrtFuncHandle stamp = new_stamp();
    struct stamp_arguments arguments = {new_output(), 10};
    uint64_t *first_output = arguments.output;
    EXPECT_OK(npushim_stream_hold(stream));
    EXPECT_OK(launch(stamp, BLOCKS, stream, &arguments, sizeof arguments));
    arguments = (struct stamp_arguments){new_output(), 20};
    EXPECT_OK(
        aclrtLaunchKernelWithArgsArray(stamp, BLOCKS, stream, NULL, (void *[]){&arguments.output, &arguments.first}));
    arguments.first = 30;
    EXPECT_OK(npushim_stream_release(stream));
    expect_stamps(stream, first_output, 10);
    expect_stamps(stream, arguments.output, 20);
}

static int32_t note_block(const npushim_launch *block, void *last) {
    *(npushim_launch *)last = *block;
    return strcmp(block->name, "note");
}

TEST(a_stand_in_learns_its_device_and_grid) {
    EXPECT_OK(npushim_set_machine("atlas-350"));
    EXPECT_OK(aclrtSetDevice(2));
    npushim_launch last;
    uint64_t argument = 0;
    aclrtFuncHandle note = new_kernel("note", note_block, &last);
    EXPECT_OK(aclrtLaunchSIMTKernelWithHostArgs(note, (dim3){2, 3, 4}, (dim3){5, 6, 7}, 0, NULL, NULL, &argument, 8,
                                                NULL, 0));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT(last.device == 2 && last.block_count == 24);
    EXPECT(!memcmp(last.grid, (uint32_t[]){2, 3, 4}, 12) && !memcmp(last.threads, (uint32_t[]){5, 6, 7}, 12));

    struct stamp_arguments arguments = {new_output(), 40};
    void *pointers[] = {&arguments.output, &arguments.first};
    EXPECT_OK(aclrtLaunchSIMTKernelWithArgsArray(new_stamp(), (dim3){1, BLOCKS, 1}, (dim3){32, 1, 1}, 0, NULL, NULL,
                                                 pointers));
    expect_stamps(NULL, arguments.output, 40);
}

TEST(launches_are_checked) {
    aclrtStream stream = open_stream();
    aclrtFuncHandle stamp = new_stamp();
    uint64_t *block = new_output();
    void *pointers[] = {&block, &block};
    dim3 one = {1, 1, 1};
    EXPECT_ERROR(aclrtLaunchKernel(stamp, 1, NULL, 16, stream), INVALID_PARAM);
    EXPECT_ERROR(aclrtLaunchKernel(stamp, 0, block, 16, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtLaunchKernelV2(stamp, 0, block, 16, NULL, stream), RT_PARAM_INVALID);
    EXPECT_ERROR(launch(stamp, 1, stream, NULL, 16), INVALID_PARAM);
    EXPECT_ERROR(launch_stamp(stamp, 0, stream, block, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtLaunchKernelWithArgsArray(stamp, 0, stream, NULL, pointers), INVALID_PARAM);
    EXPECT_ERROR(aclrtLaunchSIMTKernelWithArgsArray(stamp, one, one, 0, stream, NULL, pointers),
                 RT_FEATURE_NOT_SUPPORT);
    EXPECT_OK(aclrtSetDevice(1));
    EXPECT_ERROR(launch_stamp(stamp, 1, NULL, block, 0), RT_INVALID_HANDLE);
}

TEST(binaries_load_three_ways_and_take_their_functions_with_them) {
    aclrtStream stream = open_stream();
    aclrtBinHandle binaries[3] = {new_binary()}, owner;
    aclrtFuncHandle function = new_stamp();
    uint64_t *output = new_output();
    char name[16];
    EXPECT_OK(aclrtBinaryLoadFromFile(file_with(BINARY_IMAGE), NULL, &binaries[1]));
    EXPECT_OK(aclrtBinaryLoad(aclrtCreateBinary(BINARY_IMAGE, sizeof BINARY_IMAGE), &binaries[2]));
    for (int i = 0; i < 3; i++) {
        EXPECT_ERROR(aclrtBinaryGetFunction(binaries[i], "absent", &function), RT_PARAM_INVALID);
        EXPECT_OK(aclrtBinaryGetFunction(binaries[i], "stamp", &function));
        EXPECT_OK(aclrtGetFunctionName(function, sizeof name, name));
        EXPECT_OK(aclrtFunctionGetBinary(function, &owner));
        EXPECT(!strcmp(name, "stamp") && owner == binaries[i]);
        EXPECT_OK(launch_stamp(function, BLOCKS, stream, output, 10 * i));
        expect_stamps(stream, output, 10 * i);
        EXPECT_OK(aclrtBinaryUnLoad(binaries[i]));
        EXPECT_ERROR(launch_stamp(function, BLOCKS, stream, output, 0), RT_INVALID_HANDLE);
    }
    EXPECT_ERROR(aclrtBinaryLoadFromFile("/no/such/kernel.o", NULL, &owner), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtBinaryLoadFromData(BINARY_IMAGE, 0, NULL, &owner), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtBinaryLoadFromData("plain text", 10, NULL, &owner), RT_PARAM_INVALID);
    EXPECT(!aclrtCreateBinary(NULL, 1));
    EXPECT_FOUND("destroyed-handle");
}

TEST(a_library_supplies_stand_ins_to_an_unchanged_program) {
    setenv("NPUSHIM_KERNELS", KERNEL_LIBRARY, 1);
    aclrtStream stream = open_stream();
    uint8_t *counter = device_filled(1, 10);
    EXPECT_OK(launch(function_named("increment"), BLOCKS, stream, &counter, sizeof counter));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_BYTES(counter, 1, 10 + BLOCKS);
}

TEST(a_library_that_does_not_load_is_named) {
    setenv("NPUSHIM_KERNELS", "/no/such/kernels.so", 1);
    open_device();
    aclrtFuncHandle function;
    EXPECT(aclrtBinaryGetFunction(new_binary(), "increment", &function) != ACL_SUCCESS);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "/no/such/kernels.so");
}

TEST(a_task_update_replaces_the_launches_of_its_group) {
    aclrtStream stream = open_stream(), updater = new_stream();
    aclrtFuncHandle stamp = new_stamp();
    uint64_t *fixed = new_output(), *original = new_output(), *updated = new_output();
    aclrtTaskGrp group;
    aclmdlRI model;
    EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    EXPECT_OK(launch_stamp(stamp, BLOCKS, stream, fixed, 10));
    EXPECT_OK(aclmdlRICaptureTaskGrpBegin(stream));
    EXPECT_OK(launch_stamp(stamp, BLOCKS, stream, original, 20));
    EXPECT_OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
    EXPECT_OK(aclmdlRICaptureEnd(stream, &model));
    EXPECT_OK(aclmdlRIExecuteAsync(model, stream));
    expect_stamps(stream, original, 20);

    EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
    EXPECT_ERROR(aclmdlRICaptureTaskUpdateEnd(updater), RT_INTERNAL_ERROR);
    EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
    EXPECT_OK(launch_stamp(stamp, BLOCKS, updater, updated, 30));
    EXPECT_OK(aclmdlRICaptureTaskUpdateEnd(updater));
    EXPECT_OK(aclrtSynchronizeStream(updater));
    EXPECT_BYTES(updated, 8 * BLOCKS, 0);

    queue_fill(fixed, 8 * BLOCKS, 0, stream);
    queue_fill(original, 8 * BLOCKS, 0, stream);
    EXPECT_OK(aclmdlRIExecuteAsync(model, stream));
    expect_stamps(stream, fixed, 10);
    expect_stamps(stream, updated, 30);
    EXPECT_BYTES(original, 8 * BLOCKS, 0);
}
