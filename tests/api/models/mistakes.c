/* What a card lets through. Each verdict must hold under every schedule. */
#include <pthread.h>

#include "om_fixture.h"

static uint64_t findings(const char *kind) {
    uint64_t count = 0;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

TEST(a_buffer_that_is_a_little_too_small_is_accepted_and_reported) {
    open_device();
    capture_stderr();
    EXPECT_OK(aclmdlExecute(load_model(FIXED), dataset_of(2 * ROW), dataset_of(2 * ROW - 64)));
    EXPECT_CONTAINS(captured_stderr(), "error: out-of-bounds in aclmdlExecute: the model writes 256 bytes of output 0");
}

TEST(with_gears_a_buffer_need_only_hold_the_gear_that_runs) {
    open_device();
    const uint32_t model = load_model(BATCHES);
    aclmdlDataset *input = dataset_of(ROW), *output = dataset_of(4 * ROW);
    add_buffer(input, 4);
    EXPECT_OK(aclmdlSetDynamicBatchSize(model, input, 1, 1));
    EXPECT_OK(aclmdlExecute(model, input, output));
    EXPECT_EQ(findings(NULL), 0);
    EXPECT_OK(aclmdlSetDynamicBatchSize(model, input, 1, 4));
    EXPECT_OK(aclmdlExecute(model, input, output));
    EXPECT_EQ(findings("out-of-bounds"), 1);
}

TEST(a_size_that_overstates_the_allocation_is_reported) {
    open_device();
    EXPECT_OK(aclmdlExecute(load_model(FIXED), dataset_at(device_filled(ROW, 0), 2 * ROW), dataset_of(2 * ROW)));
    EXPECT_EQ(findings("out-of-bounds"), 1);
}

static aclError run_with_understated_output(void) {
    open_device();
    aclmdlDataset *input = dataset_of(4 * ROW), *output = dataset_at(address_of(dataset_of(4 * ROW), 0), ROW);
    set_rows(input, 4);
    const aclError code = aclmdlExecute(load_model(FOUR), input, output);
    if (code == ACL_SUCCESS) expect_doubled(output, 128, 0);
    return code;
}

TEST(a_dynamic_model_checks_the_size_of_its_output) { EXPECT_ERROR(run_with_understated_output(), GE_FAILURE); }

TEST(that_check_is_a_card_rule) {
    setenv("NPUSHIM_CARD_RULES", "warn", 1);
    EXPECT_OK(run_with_understated_output());
    EXPECT(findings("card-rule") == 1 && findings("out-of-bounds") == 0);
}

TEST(a_synchronous_run_waits_for_no_upload) {
    aclrtStream stream = open_stream();
    aclmdlDataset *input = dataset_of(2 * ROW);
    queue_fill(address_of(input, 0), 2 * ROW, 0, stream);
    EXPECT_OK(aclmdlExecute(load_model(FIXED), input, dataset_of(2 * ROW)));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(findings("race"), 1);
}

TEST(two_streams_share_the_working_memory_of_one_model) {
    aclrtStream streams[] = {open_stream(), new_stream()};
    const uint32_t one = load_model(FIXED), other = load_model(FIXED);
    aclmdlDataset *input = dataset_of(2 * ROW);
    for (int i = 0; i < 2; i++) EXPECT_OK(aclmdlExecuteAsync(i ? one : other, input, dataset_of(2 * ROW), streams[i]));
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_EQ(findings("race"), 0);
    for (int i = 0; i < 2; i++) EXPECT_OK(aclmdlExecuteAsync(one, input, dataset_of(2 * ROW), streams[i]));
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_EQ(findings("race"), 1);
}

TEST(a_model_is_unloaded_before_its_run) {
    aclrtStream stream = open_stream();
    const uint32_t model = load_model(FIXED);
    EXPECT_OK(aclmdlExecuteAsync(model, dataset_of(2 * ROW), dataset_of(2 * ROW), stream));
    EXPECT_OK(aclmdlUnload(model));
    EXPECT_FOUND("use-after-free");
}

TEST(the_weights_are_freed_before_a_run) {
    open_device();
    void *weights = device_filled(WEIGHT_SIZE, 0);
    aclmdlDataset *input = dataset_of(2 * ROW), *output = dataset_of(2 * ROW);
    uint32_t model;
    EXPECT_OK(npushim_register_om("twice", twice, NULL));
    EXPECT_OK(aclmdlLoadFromFileWithMem(om_file(FIXED), &model, NULL, 0, weights, WEIGHT_SIZE));
    EXPECT_OK(aclrtFree(weights));
    EXPECT(aclmdlExecute(model, input, output) != ACL_SUCCESS);
    EXPECT_FOUND("use-after-free");
}

typedef struct {
    uint32_t model;
    int delay_ms;
    pthread_mutex_t *lock;
} worker;

static void *run_once(void *argument) {
    const worker *self = argument;
    EXPECT_OK(aclrtSetDevice(0));
    aclmdlDataset *input = dataset_of(2 * ROW), *output = dataset_of(2 * ROW);
    sleep_ms(self->delay_ms);
    if (self->lock) pthread_mutex_lock(self->lock);
    EXPECT_OK(aclmdlExecute(self->model, input, output));
    if (self->lock) pthread_mutex_unlock(self->lock);
    expect_doubled(output, 64, 0);
    return NULL;
}

/* The second starts long after the first would have ended. */
static uint64_t races_of_two(uint32_t first, uint32_t second, pthread_mutex_t *lock) {
    worker workers[] = {{first, 0, lock}, {second, 50, lock}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) EXPECT_OK(pthread_create(&threads[i], NULL, run_once, &workers[i]));
    for (int i = 0; i < 2; i++) EXPECT_OK(pthread_join(threads[i], NULL));
    return findings("race");
}

TEST(two_threads_need_a_lock_or_a_model_each) {
    open_device();
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const uint32_t model = load_model(FIXED);
    EXPECT_EQ(races_of_two(model, model, &lock), 0);
    EXPECT_EQ(races_of_two(model, load_model(FIXED), NULL), 0);
    EXPECT_EQ(races_of_two(model, model, NULL), 1);
}
