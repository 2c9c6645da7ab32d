/* Gears, dynamic shapes and dynamic AIPP. */
#include "om_fixture.h"

TEST(a_batch_gear_decides_how_much_is_computed) {
    open_device();
    const uint32_t model = load_model(BATCHES);
    aclmdlDesc *desc = describe(model);
    aclmdlDataset *input = dataset_of(4 * ROW), *output = dataset_of(4 * ROW);
    aclmdlBatch batches;
    aclmdlHW sizes;
    aclmdlIODims dims;
    size_t gear;
    EXPECT_OK(aclmdlGetDynamicBatch(desc, &batches));
    EXPECT(batches.batchCount == 3 && batches.batch[2] == 4);
    EXPECT(aclmdlGetDynamicHW(desc, -1, &sizes) == ACL_SUCCESS && sizes.hwCount == 0);
    EXPECT(aclmdlGetInputDims(desc, 0, &dims) == ACL_SUCCESS && dims.dims[0] == -1);
    EXPECT_EQ(aclmdlGetInputSizeByIndex(desc, 0), 4 * ROW);
    EXPECT_OK(aclmdlGetInputIndexByName(desc, ACL_DYNAMIC_TENSOR_NAME, &gear));
    add_buffer(input, aclmdlGetInputSizeByIndex(desc, gear));

    EXPECT_ERROR(aclmdlExecute(model, input, output), RT_MODEL_EXECUTE);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "aclmdlSetDynamicBatchSize");
    EXPECT_ERROR(aclmdlSetDynamicBatchSize(model, input, gear, 0), INVALID_PARAM);
    EXPECT_ERROR(aclmdlSetDynamicBatchSize(model, input, gear, 3), GE_DYNAMIC_BATCH_SIZE_INVALID);
    EXPECT_ERROR(aclmdlSetDynamicBatchSize(model, dataset_of(2), 0, 2), GE_DYNAMIC_INPUT_LENGTH_INVALID);
    EXPECT_OK(aclmdlSetDynamicBatchSize(model, input, gear, 2));
    EXPECT(aclmdlGetCurOutputDims(desc, 0, &dims) == ACL_SUCCESS && dims.dims[0] == 2);
    EXPECT_OK(aclmdlExecute(model, input, output));
    expect_doubled(output, 64, 64);
}

TEST(gears_of_dimensions_are_those_of_all_inputs) {
    open_device();
    const uint32_t model = load_model(DIMS);
    aclmdlDesc *desc = describe(model);
    aclmdlDataset *input = dataset_of(2 * ROW), *output = dataset_of(2 * ROW);
    aclmdlIODims gears[2];
    size_t count;
    add_buffer(input, 8);
    EXPECT_ERROR(aclmdlGetInputDynamicGearCount(desc, 0, &count), INVALID_PARAM);
    EXPECT(aclmdlGetInputDynamicGearCount(desc, -1, &count) == ACL_SUCCESS && count == 2);
    EXPECT_ERROR(aclmdlGetInputDynamicDims(desc, -1, gears, 1), INVALID_PARAM);
    EXPECT_OK(aclmdlGetInputDynamicDims(desc, -1, gears, 2));
    EXPECT(gears[0].dimCount == 2 && gears[0].dims[1] == 8 && gears[1].dims[0] == 2);
    EXPECT_OK(aclmdlSetInputDynamicDims(model, input, 1, &gears[0]));
    EXPECT_OK(aclmdlExecute(model, input, output));
    expect_doubled(output, 8, 56);
    gears[0].dimCount = 1;
    EXPECT_ERROR(aclmdlSetInputDynamicDims(model, input, 1, &gears[0]), GE_DYNAMIC_INPUT_LENGTH_INVALID);
}

TEST(a_dynamic_run_takes_a_shape_in_its_range_and_gives_one) {
    aclrtStream stream = open_stream();
    const uint32_t model = load_model(RANGED);
    aclmdlDesc *desc = describe(model);
    aclmdlDataset *input = dataset_of(5 * ROW), *output = dataset_of(4 * ROW);
    aclmdlIODimsRange range;
    aclmdlIODims dims;
    EXPECT_EQ(aclmdlGetOutputSizeByIndex(desc, 0), 4 * ROW);
    EXPECT_OK(aclmdlGetInputDimsRange(desc, 0, &range));
    EXPECT(range.rangeCount == 2 && range.range[0][0] == 1 && range.range[0][1] == 4);
    EXPECT_ERROR(aclmdlGetCurOutputDims(desc, 0, &dims), API_NOT_SUPPORT);
    EXPECT_ERROR(aclmdlExecute(model, input, output), INVALID_PARAM);
    set_rows(input, 5);
    EXPECT_ERROR(aclmdlExecute(model, input, output), INVALID_PARAM);
    set_rows(input, 1);
    EXPECT_OK(aclmdlExecute(model, input, output));
    EXPECT_EQ(aclGetTensorDescSize(aclmdlGetDatasetTensorDesc(output, 0)), ROW);
    set_rows(input, 3);
    EXPECT_OK(aclmdlExecuteAsync(model, input, output, stream));
    EXPECT_EQ(aclGetTensorDescSize(aclmdlGetDatasetTensorDesc(output, 0)), 3 * ROW);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    expect_doubled(output, 96, 32);
}

TEST(a_shape_with_no_bound_has_no_size) {
    open_device();
    const uint32_t model = load_model(OPEN);
    aclmdlDataset *input = dataset_of(8 * ROW), *output = dataset_of(8 * ROW);
    EXPECT_EQ(aclmdlGetInputSizeByIndex(describe(model), 0), 0);
    set_rows(input, 7);
    EXPECT_OK(aclmdlExecute(model, input, output));
    expect_doubled(output, 7 * 32, 32);
}

TEST(dynamic_aipp_is_checked_and_reaches_the_run) {
    open_device();
    const uint32_t model = load_model(IMAGE);
    aclmdlDataset *input = dataset_at(device_filled(96, 200), 96), *output = dataset_of(8);
    aclmdlAIPP *aipp = aclmdlCreateAIPP(1);
    aclmdlInputAippType type;
    size_t index, size;
    float seen[2];
    EXPECT_OK(aclmdlGetAippType(model, 0, &type, &index));
    EXPECT(type == ACL_DATA_WITH_DYNAMIC_AIPP && index == 1);
    EXPECT(aclmdlGetAippDataSize(1, &size) == ACL_SUCCESS && size == 160);
    add_buffer(input, size);
    EXPECT_ERROR(aclmdlExecute(model, input, output), RT_MODEL_EXECUTE);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "aclmdlSetInputAIPP");

    EXPECT(aclmdlCreateAIPP(0) == NULL);
    EXPECT_ERROR(aclmdlSetAIPPDtcPixelMean(aipp, 256, 0, 0, 0, 0), INVALID_PARAM);
    EXPECT_ERROR(aclmdlSetAIPPDtcPixelMean(aipp, 1, 0, 0, 0, 1), INVALID_PARAM);
    EXPECT_OK(aclmdlSetAIPPInputFormat(aipp, ACL_YUV420SP_U8));
    EXPECT_OK(aclmdlSetAIPPSrcImageSize(aipp, 8, 3));
    EXPECT_ERROR(aclmdlSetInputAIPP(model, input, 1, aipp), INVALID_PARAM);
    EXPECT_OK(aclmdlSetAIPPInputFormat(aipp, ACL_RGB888_U8));
    EXPECT_OK(aclmdlSetAIPPSrcImageSize(aipp, 8, 5));
    EXPECT_ERROR(aclmdlSetInputAIPP(model, input, 1, aipp), INVALID_PARAM);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "max_src_image_size");
    EXPECT_OK(aclmdlSetAIPPSrcImageSize(aipp, 8, 4));
    EXPECT_ERROR(aclmdlSetInputAIPP(model, input, 0, aipp), INVALID_PARAM);
    EXPECT_OK(aclmdlSetAIPPByInputIndex(model, input, 0, aipp));
    EXPECT_OK(aclmdlExecute(model, input, output));
    download(seen, address_of(output, 0), sizeof seen);
    EXPECT(seen[0] == 200 && seen[1] == ACL_RGB888_U8);
}
