/* What the generated functions refuse, and what they find that a card does not. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../aclnn/tensors.h"
#include "aclnn_affine_v2.h"
#include "aclnn_mix.h"
#include "aclnn_positives.h"

/* As in op_kernel/shared.h. */
enum {
    NONE, UNKNOWN_KEY, NO_BLOCKS, SMALL_WORKSPACE, SKIPPED_TAIL, SHORT_TILING, FAILURE, CRASHING_INFERENCE,
    ASSERTING_INFERENCE, LARGE_WORKSPACE
};

static aclTensor *four(void) { return floats(device_filled(16, 0), DIMS(4)); }

static void start(void) {
    open_device();
    capture_stderr();
}

static void expect_one(const char *kind, const char *text) {
    EXPECT_EQ(found(kind), 1);
    EXPECT_CONTAINS(captured_stderr(), text);
}

TEST(bad_arguments_get_the_vendors_codes) {
    open_device();
    EXPECT_REFUSAL(PLAN(aclnnAffineV2, NULL, NULL, 1, NULL, NULL, NONE, four()), PARAM_NULLPTR, "aclnnAffineV2GetWorkspaceSize");
    EXPECT_REFUSAL(PLAN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, NONE, dense(NULL, ACL_INT32, DIMS(4))), PARAM_INVALID,
                   "does not take x float32, y int32; it takes x float32, y float32; x int32, y int32");
    EXPECT_REFUSAL(PLAN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, FAILURE, four()), INNER_TILING_ERROR, "tiling of Affine failed");
    EXPECT_OK(PLAN(aclnnAffineV2, four(), NULL, 1, "staged", NULL, NONE, four()));
    EXPECT_REFUSAL(aclnnAffineV2(new_workspace(), 256, executor, NULL), PARAM_INVALID, "workspace has 256 bytes");
    EXPECT_OK(PLAN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, NONE, four()));
    EXPECT_REFUSAL(aclnnMix(NULL, 0, executor, NULL), PARAM_INVALID, "is from aclnnAffineV2GetWorkspaceSize");
}

TEST(a_package_that_is_not_on_the_path_is_named) {
    unsetenv("ASCEND_CUSTOM_OPP_PATH");
    open_device();
    EXPECT_REFUSAL(PLAN(aclnnPositives, four(), false, four()), INNER_FIND_KERNEL_ERROR, "vendors/customize\" to ASCEND_CUSTOM_OPP_PATH");
}

TEST(an_operator_runs_only_on_its_socs) {
    setenv("NPUSHIM_MACHINE", "atlas-a3", 1);
    open_device();
    RUN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, NONE, four());
    EXPECT_REFUSAL(PLAN(aclnnPositives, four(), false, four()), INNER_FIND_KERNEL_ERROR, "no AddConfig(\"ascend910_93\")");
}

TEST(a_key_with_no_kernel) {
    start();
    EXPECT_OK(PLAN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, UNKNOWN_KEY, four()));
    EXPECT_EQ(aclnnAffineV2(NULL, 0, executor, NULL), ACLNN_ERR_RUNTIME_ERROR);
    expect_one("tiling", "has set the key 5, and there are kernels only for [10, 20]");
}

TEST(no_blocks) {
    start();
    EXPECT_OK(PLAN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, NO_BLOCKS, four()));
    EXPECT_EQ(aclnnAffineV2(NULL, 0, executor, NULL), ACLNN_ERR_RUNTIME_ERROR);
    expect_one("tiling", "SetBlockDim");
}

TEST(a_workspace_without_the_systems_part) {
    start();
    EXPECT_OK(PLAN(aclnnAffineV2, four(), NULL, 1, "staged", NULL, SMALL_WORKSPACE, four()));
    expect_one("tiling", "asks for a workspace of 256 bytes");
    EXPECT_OK(aclnnAffineV2(new_workspace(), workspace_size, executor, NULL));
    EXPECT(aclrtSynchronizeStream(NULL) != ACL_SUCCESS);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "its workspace lacks the system's 16 MiB");
}

TEST(a_large_workspace_without_the_systems_part) {
    start();
    /* The kernel writes 19,000,000 bytes into what it takes for 20,000,000 of its own. */
    aclIntArray *shifts = aclCreateIntArray(DIMS(19000000 / 4, 0));
    EXPECT_OK(PLAN(aclnnAffineV2, four(), NULL, 1, "staged", shifts, LARGE_WORKSPACE, four()));
    EXPECT_OK(aclnnAffineV2(new_workspace(), workspace_size, executor, NULL));
    EXPECT(aclrtSynchronizeStream(NULL) != ACL_SUCCESS);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "its workspace has 3222784 bytes after the system's 16 MiB");
}

TEST(an_output_smaller_than_inferred_is_a_warning_at_the_callers_line) {
    start();
    EXPECT_OK(PLAN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, NONE, floats(device_filled(16, 0), DIMS(3))));
    const char *said = captured_stderr();
    EXPECT_CONTAINS(said, "warning: operator");
    EXPECT_CONTAINS(said, "output y has the shape [3], and Affine infers [4]");
    EXPECT_CONTAINS(said, "mistakes.c:");
}

TEST(an_output_of_another_shape_is_a_warning) {
    start();
    RUN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, NONE, floats(device_filled(16, 0), DIMS(2, 2)));
    expect_one("operator", "warning: operator");
}

TEST(inference_that_crashes_does_not_stop_the_call) {
    start();
    void *y = device_filled(4, 0);
    RUN(aclnnAffineV2, floats(ON_DEVICE(float, 2), DIMS(1)), NULL, 2, NULL, NULL, CRASHING_INFERENCE, floats(y, DIMS(1)));
    EXPECT_VALUES(y, float, 5);
    expect_one("operator", "the inference of Affine fails: it crashed");
}

TEST(inference_that_asserts_does_not_stop_the_call) {
    start();
    for (float scale = 2; scale < 4; scale++) {
        void *y = device_filled(4, 0);
        RUN(aclnnAffineV2, floats(ON_DEVICE(float, 2), DIMS(1)), NULL, scale, NULL, NULL, ASSERTING_INFERENCE, floats(y, DIMS(1)));
        EXPECT_VALUES(y, float, 2 * scale + 1);
    }
    EXPECT_CONTAINS(captured_stderr(), "the inference of Affine fails: it aborted");

    /* Elsewhere the signal still ends the process. */
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        _exit(raise(SIGABRT));
    }
    int status;
    EXPECT(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

TEST(a_strided_output) {
    start();
    RUN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, NONE, view(device_filled(32, 0), ACL_FLOAT, 0, (int64_t[]){2}, DIMS(4)));
    expect_one("operator", "y has the strides [2]");
}

TEST(an_output_that_is_not_fully_written) {
    setenv("NPUSHIM_CHECK", "all", 1);
    start();
    RUN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, SKIPPED_TAIL, four());
    EXPECT_EQ(found(NULL), 0);
    void *y;
    EXPECT_OK(aclrtMalloc(&y, 16, ACL_MEM_MALLOC_HUGE_FIRST));
    RUN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, SKIPPED_TAIL, floats(y, DIMS(4)));
    expect_one("operator", "has not written 4 of the 16 bytes of output y, from byte 12 on");
}

TEST(tiling_data_that_is_shorter_than_the_kernels_struct) {
    start();
    RUN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, SHORT_TILING, four());
    expect_one("tiling", "struct ends at byte 24, and the host's tiling data has 16");
}

TEST(a_kernels_struct_with_another_layout) {
    start();
    /* A kernel that is loaded after a first finding has its source lines too. */
    RUN(aclnnAffineV2, four(), NULL, 1, NULL, NULL, SHORT_TILING, four());
    RUN(aclnnPositives, four(), true, four());
    const char *said = captured_stderr();
    EXPECT_CONTAINS(said, "has line.scale in the 4 bytes from byte 8, and the kernel has not");
    EXPECT_CONTAINS(said, "positives.cpp:20");
}
