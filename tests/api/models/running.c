/* Runs of a model with fixed shapes. */
#include "om_fixture.h"

TEST(a_run_writes_its_output_and_no_more) {
    open_device();
    aclmdlDataset *output = dataset_of(3 * ROW);
    EXPECT_OK(aclmdlExecute(load_model(FIXED), dataset_of(2 * ROW), output));
    expect_doubled(output, 64, 32);
    EXPECT(aclmdlGetDatasetTensorDesc(output, 0) == NULL);
}

TEST(an_asynchronous_run_keeps_its_place_in_the_stream) {
    aclrtStream stream = open_stream();
    const uint32_t model = load_model(FIXED);
    aclmdlDataset *input = dataset_at(device_filled(2 * ROW, 0), 2 * ROW), *output = dataset_of(2 * ROW);
    aclrtNotify gate = close_gate(stream);
    queue_copy(address_of(input, 0), address_of(dataset_of(2 * ROW), 0), 2 * ROW, stream);
    EXPECT_OK(aclmdlExecuteAsync(model, input, output, stream));
    EXPECT_OK(aclmdlDestroyDataset(input));
    EXPECT(is_blocked(stream));
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    expect_doubled(output, 64, 0);
}

TEST(a_run_with_a_config_waits_for_its_stream_until_the_timeout) {
    aclrtStream stream = open_stream();
    const uint32_t model = load_model(FIXED);
    aclmdlDataset *input = dataset_of(2 * ROW), *output = dataset_of(2 * ROW);
    aclmdlExecConfigHandle *config = aclmdlCreateExecConfigHandle();
    EXPECT_OK(aclmdlExecuteV2(model, input, output, stream, config));
    expect_doubled(output, 64, 0);
    EXPECT_OK(aclmdlSetExecConfigOpt(config, ACL_MDL_STREAM_SYNC_TIMEOUT, &(int32_t){20}, sizeof(int32_t)));
    close_gate(stream);
    EXPECT_ERROR(aclmdlExecuteV2(model, input, output, stream, config), RT_STREAM_SYNC_TIMEOUT);
}

TEST(only_a_synchronous_run_allocates_a_null_output) {
    aclrtStream stream = open_stream();
    aclmdlDataset *input = dataset_of(2 * ROW), *output = dataset_of(0);
    EXPECT_ERROR(aclmdlExecuteAsync(load_model(FIXED), input, output, stream), INVALID_PARAM);
    EXPECT_OK(aclmdlExecute(load_model(FIXED), input, output));
    EXPECT_EQ(aclGetDataBufferSizeV2(aclmdlGetDatasetBuffer(output, 0)), 2 * ROW);
    expect_doubled(output, 64, 0);
    EXPECT_OK(aclrtFree(address_of(output, 0)));
}

TEST(buffers_that_cannot_be_right_are_refused) {
    open_device();
    const uint32_t model = load_model(FIXED);
    aclmdlDataset *fits = dataset_of(2 * ROW);
    EXPECT_ERROR(aclmdlExecute(model, NULL, fits), INVALID_PARAM);
    EXPECT_ERROR(aclmdlExecute(model, dataset_of(0), fits), INVALID_PARAM);
    EXPECT_ERROR(aclmdlExecute(model, aclmdlCreateDataset(), fits), GE_PARAM_INVALID);
    EXPECT_ERROR(aclmdlExecute(model, dataset_of(2 * ROW - 65), fits), GE_FAILURE);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "input 0 (\"x\") has 191 bytes, and the model needs 256");
    EXPECT_ERROR(aclmdlExecute(model, dataset_at(pinned_filled(2 * ROW, 0), 2 * ROW), fits), RT_PARAM_INVALID);
}

TEST(a_model_stays_with_its_context_and_its_manner) {
    aclrtStream stream = open_stream();
    const uint32_t model = load_model(FIXED);
    aclmdlDataset *input = dataset_of(2 * ROW), *output = dataset_of(2 * ROW);
    EXPECT_OK(aclmdlExecute(model, input, output));
    EXPECT_ERROR(aclmdlExecuteAsync(model, input, output, stream), GE_FAILURE);
    new_context();
    EXPECT_ERROR(aclmdlExecute(model, input, output), RT_MODEL_CONTEXT);
}

static void *faulty_output;

static void describe_failure(aclrtExceptionInfo *info) {
    aclTensorDesc *inputs, *outputs;
    size_t input_count, output_count;
    char name[64];
    EXPECT_OK(aclmdlCreateAndGetOpDesc(aclrtGetDeviceIdFromExceptionInfo(info), aclrtGetStreamIdFromExceptionInfo(info),
                                       aclrtGetTaskIdFromExceptionInfo(info), name, sizeof name, &inputs, &input_count,
                                       &outputs, &output_count));
    EXPECT(strcmp(name, "model.om") == 0 && input_count == 2 && output_count == 1);
    EXPECT_EQ(aclGetTensorDescType(aclGetTensorDescByIndex(inputs, 1)), ACL_INT32);
    EXPECT(aclGetTensorDescByIndex(inputs, 2) == NULL);
    faulty_output = aclGetTensorDescAddress(aclGetTensorDescByIndex(outputs, 0));
    aclDestroyTensorDesc(inputs);
    aclDestroyTensorDesc(outputs);
}

TEST(a_failed_run_can_be_described_and_spoils_no_later_one) {
    open_device();
    const uint32_t model = load_model(BATCHES);
    aclmdlDataset *input = dataset_of(4 * ROW), *output = dataset_of(4 * ROW);
    add_buffer(input, 4);
    EXPECT_OK(aclmdlSetDynamicBatchSize(model, input, 1, 4));
    EXPECT_OK(aclrtExceptionInfoCallbackRegister(describe_failure));
    EXPECT_OK(npushim_register_om("twice", twice, &(aclError){7}));
    EXPECT_ERROR(aclmdlExecute(model, input, output), RT_MODEL_EXECUTE);
    EXPECT(faulty_output == address_of(output, 0));
    EXPECT_OK(npushim_register_om("twice", twice, NULL));
    EXPECT_OK(aclmdlExecute(model, input, output));
    EXPECT_OK(aclrtSynchronizeDevice());
    expect_doubled(output, 128, 0);
}

TEST(a_fault_reaches_a_synchronous_run) {
    setenv("NPUSHIM_FAULT", "task:aclmdlExecute", 1);
    open_device();
    EXPECT_ERROR(aclmdlExecute(load_model(FIXED), dataset_of(2 * ROW), dataset_of(2 * ROW)), RT_AICORE_EXCEPTION);
}
