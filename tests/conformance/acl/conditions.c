/* Conditional tasks in captured graphs. */
#include "capturing.h"

typedef struct {
    aclmdlRICondHandle handle;
    uint64_t *value;
    aclmdlRI branches[3];
} condition;

static condition add_condition(aclmdlRI model, aclrtStream stream, int type, uint32_t size, int default_value) {
    condition made = {0};
    const int flag = default_value < 0 ? 0 : ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT;
    EXPECT_OK(aclmdlRICondHandleCreate(model, (uint32_t)default_value, flag, &made.handle));
    EXPECT_OK(aclmdlRICondHandleGetCondPtr(made.handle, &made.value));
    EXPECT_OK(aclmdlRIAddCondTask((aclmdlRICondTaskParams){made.handle, type, size, made.branches}, stream, 0));
    return made;
}

static aclrtStream begin_branch(aclmdlRI branch) {
    aclrtStream stream = new_stream();
    EXPECT_OK(aclmdlRICaptureToModelRIBegin(stream, branch, RELAXED));
    return stream;
}

static aclrtStream open_conditional_stream(void) {
    require_product(RECENT);
    return open_stream();
}

/* Branch i stores 'a' + i, and what follows the condition copies that. */
static void expect_branches(int type, uint32_t size, const char *by_value) {
    aclrtStream stream = open_conditional_stream();
    uint8_t *mark = device_filled(1, 0), *seen = device_filled(1, 0);
    aclmdlRI model = begin_capture(stream, RELAXED);
    queue_fill(mark, 1, '-', stream);
    condition test = add_condition(model, stream, type, size, -1);
    for (uint32_t i = 0; i < size; i++) {
        aclrtStream branch = begin_branch(test.branches[i]);
        queue_fill(mark, 1, 'a' + (int)i, branch);
        end_capture(branch);
    }
    queue_copy(seen, mark, 1, stream);
    end_capture(stream);
    for (uint64_t value = 0; by_value[value]; value++) {
        upload(test.value, &value, sizeof value);
        replay(model, stream);
        EXPECT_BYTES(seen, 1, by_value[value]);
    }
    EXPECT(aclmdlRIExecuteAsync(test.branches[0], stream) != ACL_SUCCESS);
    EXPECT(aclmdlRIDestroy(test.branches[0]) != ACL_SUCCESS);
    EXPECT_OK(aclmdlRIDestroy(model));
}

TEST(an_if_may_have_no_else) { expect_branches(ACL_MODEL_RI_COND_TYPE_IF, 1, "-aa"); }
TEST(an_if_takes_its_second_branch_for_zero) { expect_branches(ACL_MODEL_RI_COND_TYPE_IF, 2, "baa"); }
TEST(a_switch_past_its_branches_takes_none) { expect_branches(ACL_MODEL_RI_COND_TYPE_SWITCH, 3, "abc--"); }

TEST(a_loop_counts_down_from_its_default_at_each_launch_with_a_condition_inside) {
    aclrtStream stream = open_conditional_stream();
    const int32_t steps[] = {1, -1};
    uint8_t *step = device_filled(sizeof steps, 0), *count = device_filled(8, 0);
    upload(step, steps, sizeof steps);
    aclmdlRI model = begin_capture(stream, RELAXED);
    condition loop = add_condition(model, stream, ACL_MODEL_RI_COND_TYPE_WHILE, 1, 5);
    aclrtStream body = begin_branch(loop.branches[0]);
    condition inner = add_condition(loop.branches[0], body, ACL_MODEL_RI_COND_TYPE_IF, 1, 1);
    aclrtStream then = begin_branch(inner.branches[0]);
    EXPECT_OK(aclrtReduceAsync(count, step, 4, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_INT32, then, NULL));
    end_capture(then);
    EXPECT_OK(aclrtReduceAsync(loop.value, step + 4, 4, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_INT32, body, NULL));
    end_capture(body);
    end_capture(stream);
    for (int launch = 1; launch <= 3; launch++) {
        replay(model, stream);
        EXPECT_EQ(device_word(count), 5 * launch);
    }
    EXPECT_OK(aclmdlRIDestroy(model));
}

TEST(an_endless_loop_lets_a_wait_time_out_and_can_be_aborted) {
    aclrtStream stream = open_conditional_stream();
    aclmdlRI model = begin_capture(stream, RELAXED);
    end_capture(begin_branch(add_condition(model, stream, ACL_MODEL_RI_COND_TYPE_WHILE, 1, 1).branches[0]));
    end_capture(stream);
    EXPECT_OK(aclmdlRIExecuteAsync(model, stream));
    EXPECT_ERROR(aclrtSynchronizeStreamWithTimeout(stream, 20), RT_STREAM_SYNC_TIMEOUT);
    EXPECT_OK(aclrtStreamAbort(stream));
    EXPECT_OK(aclrtDestroyStreamForce(stream));
}

TEST(a_conditional_task_needs_a_capture_and_a_fitting_size) {
    aclrtStream stream = open_conditional_stream();
    aclmdlRI model = begin_capture(stream, RELAXED), branches[3];
    aclmdlRICondTaskParams params = {NULL, ACL_MODEL_RI_COND_TYPE_IF, 3, branches};
    EXPECT_OK(aclmdlRICondHandleCreate(model, 0, 0, &params.handle));
    EXPECT_ERROR(aclmdlRIAddCondTask(params, stream, 0), RT_PARAM_INVALID);
    params.size = 1;
    EXPECT_ERROR(aclmdlRIAddCondTask(params, new_stream(), 0), RT_STREAM_NOT_CAPTURED);
    EXPECT_OK(aclmdlRIDestroy(end_capture(stream)));
}
