/* Mistakes that --check all finds, in whatever order the work runs. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "scene.h"

SCENE(two_streams_share_one_byte, "race") {
    EXPECT_OK(fill(left, HALF + 1, one));
    EXPECT_OK(copy(right, left + HALF, HALF, two));
}

SCENE(the_event_is_recorded_too_early, "race") {
    order(one, two);
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(copy_by_kernel(right, left, BYTES, two));
}

SCENE(the_host_waits_for_an_earlier_event, "race") {
    aclrtEvent early = recorded(one);
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(aclrtSynchronizeEvent(early));
    EXPECT_OK(copy_now(pinned, left, BYTES));
}

SCENE(the_host_waits_for_the_wrong_stream, "race") {
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_OK(fill(left, BYTES, two));
}

SCENE(a_fill_meets_a_reduction, "race") {
    EXPECT_OK(aclrtReduceAsync(left, right, BYTES, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_FLOAT, one, NULL));
    EXPECT_OK(fill(left, BYTES, two));
}

SCENE(two_branches_of_a_graph, "race") {
    aclmdlRI graph;
    EXPECT_OK(aclmdlRICaptureBegin(one, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    order(one, two);
    EXPECT_OK(fill(left, BYTES, one));
    EXPECT_OK(fill(left, BYTES, two));
    order(two, one);
    EXPECT_OK(aclmdlRICaptureEnd(one, &graph));
    EXPECT_OK(aclmdlRIExecuteAsync(graph, one));
}

SCENE(the_host_changes_one_byte_of_a_pending_source, "race") {
    EXPECT_OK(copy(left, pinned, BYTES - 3, one));
    pinned[BYTES - 4] = 1;
}

SCENE(the_host_writes_a_pending_destination, "race") {
    EXPECT_OK(copy(pinned, left, BYTES, one));
    pinned[100] = 1;
}

SCENE(a_sleep_is_no_synchronize, "race") {
    EXPECT_OK(copy(left, pinned, BYTES, one));
    usleep(400000);
    pinned[0] = 1;
}

SCENE(a_free_follows_the_wrong_synchronize, "use-after-free") {
    char *temporary = device_buffer(BYTES);
    EXPECT_OK(fill(temporary, BYTES, one));
    EXPECT_OK(aclrtSynchronizeStream(two));
    EXPECT_OK(aclrtFree(temporary));
}

SCENE(a_kernel_loses_its_workspace_to_the_next_allocation, "use-after-free") {
    char *workspace = device_buffer(BYTES);
    EXPECT_OK(copy_by_kernel(workspace, left, BYTES, one));
    EXPECT_OK(aclrtFree(workspace));
    char *next = device_buffer(BYTES);
    aclrtSynchronizeStream(one);
    EXPECT_OK(aclrtFree(next));
}

SCENE(unwritten_bytes_reach_the_host_through_a_copy, "uninitialized-read") {
    char *fresh = device_buffer(BYTES);
    EXPECT_OK(fill(fresh, BYTES - 1, one));
    EXPECT_OK(copy(left, fresh, BYTES, one));
    EXPECT_OK(copy(pinned, left, BYTES, one));
    EXPECT_OK(aclrtFreeWithDevSync(fresh));
}

SCENE(unwritten_bytes_reach_a_reduction, "uninitialized-read") {
    char *total = device_buffer(BYTES);
    EXPECT_OK(aclrtReduceAsync(total, left, BYTES, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_FLOAT, one, NULL));
    EXPECT_OK(aclrtFreeWithDevSync(total));
}

static int32_t add_one(const npushim_launch *launch, void *total) {
    float *sums = npushim_view_write(launch, total, BYTES);
    for (size_t index = 0; index < BYTES / sizeof *sums; index++) sums[index] += 1;
    return 0;
}

SCENE(a_kernel_accumulates_into_new_memory, "uninitialized-read") {
    char *total = device_buffer(BYTES);
    aclrtBinHandle binary;
    aclrtFuncHandle function;
    EXPECT_OK(npushim_register_kernel("add_one", add_one, total));
    EXPECT_OK(aclrtBinaryLoadFromData("\177ELF", 4, NULL, &binary));
    EXPECT_OK(aclrtBinaryGetFunction(binary, "add_one", &function));
    EXPECT_OK(aclrtLaunchKernelWithHostArgs(function, 1, one, NULL, &total, sizeof total, NULL, 0));
    EXPECT_OK(aclrtFreeWithDevSync(total));
}

SCENE(the_host_moves_a_value_within_a_pending_source, "race") {
    float *row = (float *)pinned;
    row[0] = 1;
    EXPECT_OK(copy(left, pinned, BYTES, one));
    row[0] = 0;
    row[16] = 1;
}

SCENE(the_host_changes_the_first_of_many_pending_sources, "race") {
    for (int row = 0; row < 256; row++) EXPECT_OK(copy(left + 16 * row, pinned + 16 * row, 16, one));
    pinned[0] = 1;
}

static sigjmp_buf recovery;

static void recover(int signal) { siglongjmp(recovery, signal); }

static int faults(volatile char *pointer) {
    if (sigsetjmp(recovery, 1)) return 1;
    *pointer = 1;
    return 0;
}

TEST(a_fault_on_a_device_pointer_is_explained_and_passed_on) {
    static char *volatile nowhere = (char *)16;
    signal(SIGSEGV, recover);
    set_scene();
    EXPECT(faults(nowhere));
    EXPECT_EQ(found(NULL), 0);
    EXPECT(faults(left + 5));
    EXPECT_EQ(found("host-access"), 1);
    clear_scene();
}
