/* Building a kernel's arguments with a handle. */
#include "kernel_fixture.h"

static uint8_t received[64];
static char received_text[6];

static int32_t keep_arguments(const npushim_launch *block, void *unused) {
    (void)unused;
    memcpy(received, block->args, block->args_size);
    return 0;
}

/* The first argument points to the text. */
static int32_t keep_text(const npushim_launch *block, void *unused) {
    (void)unused;
    const char *text = npushim_view_read(block, *(void *const *)block->args, sizeof received_text);
    if (text) memcpy(received_text, text, sizeof received_text);
    return 0;
}

static aclrtArgsHandle new_arguments(aclrtFuncHandle function) {
    aclrtArgsHandle arguments;
    EXPECT_OK(aclrtKernelArgsInit(function, &arguments));
    return arguments;
}

static void finalize_and_run(aclrtFuncHandle function, aclrtArgsHandle arguments) {
    EXPECT_OK(aclrtKernelArgsFinalize(arguments));
    EXPECT_OK(aclrtLaunchKernelWithConfig(function, 1, NULL, NULL, arguments, NULL));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
}

TEST(values_start_at_multiples_of_eight_and_can_be_updated) {
    open_device();
    aclrtFuncHandle function = new_kernel("keep", keep_arguments, NULL);
    aclrtArgsHandle arguments = new_arguments(function);
    aclrtParamHandle first, second, third;
    EXPECT_OK(aclrtKernelArgsAppend(arguments, "a", 1, &first));
    EXPECT_OK(aclrtKernelArgsAppend(arguments, "bbbbbbbbb", 9, &second));
    EXPECT_OK(aclrtKernelArgsAppend(arguments, "cc", 2, &third));
    finalize_and_run(function, arguments);
    EXPECT(received[0] == 'a' && !memcmp(received + 8, "bbbbbbbbb", 9) && !memcmp(received + 24, "cc", 2));

    EXPECT_ERROR(aclrtKernelArgsAppend(arguments, "d", 1, &first), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtKernelArgsParaUpdate(arguments, third, "xyz", 3), RT_PARAM_INVALID);
    EXPECT_OK(aclrtKernelArgsParaUpdate(arguments, third, "xy", 2));
    finalize_and_run(function, arguments);
    EXPECT(received[0] == 'a' && !memcmp(received + 24, "xy", 2));
    EXPECT_ERROR(aclrtLaunchKernelWithConfig(function, 0, NULL, NULL, arguments, NULL), INVALID_PARAM);
    EXPECT_ERROR(aclrtLaunchKernelWithConfig(function, 1, NULL, NULL, arguments, received), INVALID_PARAM);
}

TEST(a_thread_has_one_handle_with_bounds) {
    open_device();
    aclrtFuncHandle function = new_stamp();
    aclrtArgsHandle arguments = new_arguments(function);
    aclrtParamHandle parameter;
    static char large[64 * 1024 + 1];
    EXPECT_ERROR(aclrtKernelArgsAppend(arguments, large, 0, &parameter), INVALID_PARAM);
    EXPECT_ERROR(aclrtKernelArgsAppend(arguments, large, sizeof large, &parameter), RT_PARAM_INVALID);
    for (int i = 0; i < 128; i++) EXPECT_OK(aclrtKernelArgsAppend(arguments, large, 8, &parameter));
    EXPECT_ERROR(aclrtKernelArgsAppend(arguments, large, 8, &parameter), RT_PARAM_INVALID);
    EXPECT(new_arguments(function) == arguments);
    EXPECT_OK(aclrtKernelArgsAppend(arguments, large, 8, &parameter));
}

TEST(a_handle_may_live_in_the_callers_memory) {
    open_device();
    aclrtFuncHandle function = new_kernel("keep", keep_arguments, NULL);
    aclrtParamHandle parameter;
    size_t handle_size, block_size;
    EXPECT_OK(aclrtKernelArgsGetHandleMemSize(function, &handle_size));
    EXPECT_OK(aclrtKernelArgsGetMemSize(function, 8, &block_size));
    aclrtArgsHandle arguments = malloc(handle_size);
    EXPECT_OK(aclrtKernelArgsInitByUserMem(function, arguments, malloc(block_size), block_size));
    EXPECT_OK(aclrtKernelArgsAppend(arguments, "12345678", 8, &parameter));
    finalize_and_run(function, arguments);
    EXPECT_OK(memcmp(received, "12345678", 8));
}

TEST(a_placeholder_becomes_a_device_pointer_to_its_data) {
    open_device();
    aclrtFuncHandle function = new_kernel("keep", keep_text, NULL);
    aclrtArgsHandle arguments = new_arguments(function);
    aclrtParamHandle placeholder, late;
    void *buffer;
    EXPECT_OK(aclrtKernelArgsAppendPlaceHolder(arguments, &placeholder));
    EXPECT_OK(aclrtKernelArgsGetPlaceHolderBuffer(arguments, placeholder, 6, &buffer));
    strcpy(buffer, "built");
    EXPECT_ERROR(aclrtKernelArgsAppend(arguments, "x", 1, &late), RT_FEATURE_NOT_SUPPORT);
    EXPECT_ERROR(aclrtKernelArgsParaUpdate(arguments, placeholder, &buffer, 8), RT_PARAM_INVALID);
    finalize_and_run(function, arguments);
    EXPECT_OK(strcmp(received_text, "built"));

    char block[] = "pointer_unused__given";
    aclrtPlaceHolderInfo offsets = {.addrOffset = 0, .dataOffset = 16};
    EXPECT_OK(aclrtLaunchKernelWithHostArgs(function, 1, NULL, NULL, block, sizeof block, &offsets, 1));
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_OK(strcmp(received_text, "given"));
}
