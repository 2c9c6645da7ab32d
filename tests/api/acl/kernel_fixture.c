#include "kernel_fixture.h"

aclrtBinHandle new_binary(void) {
    aclrtBinHandle binary;
    EXPECT_OK(aclrtBinaryLoadFromData(BINARY_IMAGE, sizeof BINARY_IMAGE, NULL, &binary));
    return binary;
}

aclrtFuncHandle function_named(const char *name) {
    aclrtFuncHandle function;
    EXPECT_OK(aclrtBinaryGetFunction(new_binary(), name, &function));
    return function;
}

aclrtFuncHandle new_kernel(const char *name, npushim_kernel stand_in, void *user_data) {
    EXPECT_OK(npushim_register_kernel(name, stand_in, user_data));
    return function_named(name);
}

aclError launch(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream, void *arguments, size_t size) {
    return aclrtLaunchKernelWithHostArgs(function, blocks, stream, NULL, arguments, size, NULL, 0);
}

static int32_t stamp(const npushim_launch *block, void *unused) {
    (void)unused;
    const struct stamp_arguments *arguments = block->args;
    EXPECT_EQ(block->args_size, sizeof *arguments);
    uint64_t *word = npushim_view_write(block, arguments->output + block->block_index, sizeof *word);
    if (word) *word = arguments->first + block->block_index;
    return 0;
}

aclrtFuncHandle new_stamp(void) {
    EXPECT_OK(npushim_set_kernel_params("stamp", (size_t[]){8, 8}, 2));
    return new_kernel("stamp", stamp, NULL);
}

aclError launch_stamp(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream, void *output, uint64_t first) {
    struct stamp_arguments arguments = {output, first};
    return launch(function, blocks, stream, &arguments, sizeof arguments);
}
