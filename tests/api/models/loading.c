/* Loading and describing. */
#include <unistd.h>

#include "om_fixture.h"

TEST(a_model_is_described_from_its_contents) {
    open_device();
    aclmdlDesc *desc = describe(load_model(FIXED));
    aclmdlIODims dims;
    size_t index = 9;
    EXPECT_EQ(aclmdlGetNumInputs(desc), 1);
    EXPECT_EQ(aclmdlGetNumOutputs(desc), 1);
    EXPECT_EQ(aclmdlGetInputSizeByIndex(desc, 0), 2 * ROW);
    EXPECT_EQ(aclmdlGetOutputDataType(desc, 0), ACL_FLOAT);
    EXPECT_EQ(aclmdlGetInputFormat(desc, 0), ACL_FORMAT_ND);
    EXPECT(strcmp(aclmdlGetOutputNameByIndex(desc, 0), "double:0:y") == 0);
    EXPECT_OK(aclmdlGetOutputIndexByName(desc, "double:0:y", &index));
    EXPECT_EQ(index, 0);
    EXPECT_OK(aclmdlGetCurOutputDims(desc, 0, &dims));
    EXPECT(dims.dimCount == 2 && dims.dims[0] == 2 && dims.dims[1] == 32 && strcmp(dims.name, "double:0:y") == 0);
    EXPECT(aclmdlGetTensorRealName(desc, "x") == aclmdlGetInputNameByIndex(desc, 0));
}

TEST(a_bad_index_or_name_gets_the_empty_answer) {
    open_device();
    aclmdlDesc *desc = describe(load_model(FIXED));
    aclmdlIODims dims;
    size_t index;
    EXPECT_EQ(aclmdlGetNumInputs(NULL), 0);
    EXPECT_EQ(aclmdlGetOutputSizeByIndex(desc, 1), 0);
    EXPECT_EQ(*aclmdlGetInputNameByIndex(desc, 1), 0);
    EXPECT_EQ(aclmdlGetInputDataType(NULL, 0), ACL_DT_UNDEFINED);
    EXPECT_EQ(aclmdlGetOutputFormat(desc, 1), ACL_FORMAT_UNDEFINED);
    EXPECT_ERROR(aclmdlGetInputDims(desc, 1, &dims), INVALID_PARAM);
    EXPECT_ERROR(aclmdlGetOutputIndexByName(desc, "y", &index), INVALID_PARAM);
    EXPECT(aclmdlGetDatasetBuffer(dataset_of(ROW), 1) == NULL);
}

TEST(a_name_that_is_too_long_has_a_short_one) {
    open_device();
    aclmdlDesc *desc = describe(load_model(NV12));
    aclmdlIODims dims;
    EXPECT_OK(aclmdlGetInputDims(desc, 0, &dims));
    EXPECT(strcmp(dims.name, "acl_modelId_1_input_0") == 0);
    EXPECT(strcmp(aclmdlGetTensorRealName(desc, dims.name), LONG_NAME) == 0);
}

TEST(static_aipp_is_described_before_and_after) {
    open_device();
    const uint32_t model = load_model(NV12);
    aclmdlDesc *desc = describe(model);
    static aclAippInfo info;
    aclmdlIODims dims;
    EXPECT_EQ(aclmdlGetInputSizeByIndex(desc, 0), 8 * 4 * 3 / 2);
    EXPECT(aclmdlGetInputDims(desc, 0, &dims) == ACL_SUCCESS && dims.dims[1] == 4 && dims.dims[2] == 8);
    EXPECT(aclmdlGetInputDimsV2(desc, 0, &dims) == ACL_SUCCESS && dims.dims[1] == 2 && dims.dims[2] == 6);
    EXPECT_OK(aclmdlGetFirstAippInfo(model, 0, &info));
    EXPECT(info.inputFormat == ACL_YUV420SP_U8 && info.srcImageSizeW == 8 && info.cropSwitch && info.cropSizeH == 2);
    EXPECT(info.matrixR0C1 == 516 && info.matrixR1C2 == -208 && info.matrixR2C2 == 409 && info.varReciChn2 == 1);
    EXPECT(info.shapeCount == 1 && info.outDims[0].srcDims.dims[3] == 6);
    EXPECT_ERROR(aclmdlGetFirstAippInfo(load_model(FIXED), 0, &info), GE_AIPP_NOT_EXIST);
}

TEST(a_description_needs_no_device_and_no_manifest) {
    const blob file = om_of(BATCHES);
    aclmdlDesc *desc = aclmdlCreateDesc();
    size_t work, weights;
    EXPECT_OK(aclmdlGetDescFromMem(desc, file.bytes, file.size));
    EXPECT_EQ(aclmdlGetNumInputs(desc), 2);
    EXPECT_OK(aclmdlGetDescFromFile(desc, om_file(FIXED)));
    EXPECT_EQ(aclmdlGetNumInputs(desc), 1);
    EXPECT_OK(aclmdlQuerySizeFromMem(file.bytes, file.size, &work, &weights));
    EXPECT(work == WORK_SIZE && weights == WEIGHT_SIZE);
}

TEST(a_damaged_file_gets_the_vendors_code_and_a_reason) {
    open_device();
    blob file = om_of(FIXED);
    uint32_t model;
    EXPECT_ERROR(aclmdlLoadFromFile("absent.om", &model), GE_EXEC_MODEL_PATH_INVALID);
    EXPECT_ERROR(aclmdlLoadFromFile("/dev/zero", &model), GE_EXEC_MODEL_PATH_INVALID);
    EXPECT_ERROR(aclmdlLoadFromMem(file.bytes, 0, &model), INVALID_PARAM);
    for (size_t size = 1; size < file.size; size += 50)
        EXPECT_ERROR(aclmdlLoadFromMem(file.bytes, size, &model), GE_EXEC_MODEL_DATA_SIZE_INVALID);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "bytes follow");
    file.bytes[0] = 'X';
    EXPECT_ERROR(aclmdlLoadFromMem(file.bytes, file.size, &model), GE_EXEC_MODEL_DATA_SIZE_INVALID);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "convert a model with atc");
}

TEST(a_model_without_a_manifest_loads_and_does_not_run) {
    open_device();
    uint32_t model;
    om_file(FIXED);
    EXPECT_OK(unlink("model.om.toml"));
    EXPECT_OK(aclmdlLoadFromFile("model.om", &model));
    EXPECT_ERROR(aclmdlExecute(model, dataset_of(2 * ROW), dataset_of(2 * ROW)), RT_FEATURE_NOT_SUPPORT);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "model.om.toml");
}

TEST(a_model_takes_device_memory_until_it_is_unloaded) {
    open_device();
    const size_t before = free_bytes(ACL_HBM_MEM);
    const uint32_t model = load_model(FIXED);
    EXPECT(free_bytes(ACL_HBM_MEM) <= before - WORK_SIZE - WEIGHT_SIZE);
    EXPECT_OK(aclmdlUnload(model));
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), before);
    EXPECT_ERROR(aclmdlUnload(model), GE_EXEC_MODEL_ID_INVALID);
    EXPECT_ERROR(aclmdlExecute(model, dataset_of(ROW), dataset_of(ROW)), GE_EXEC_MODEL_ID_INVALID);
}

TEST(a_model_can_live_in_the_callers_memory) {
    open_device();
    void *work = device_filled(WORK_SIZE, 0), *weights = device_filled(WEIGHT_SIZE, 0);
    const size_t before = free_bytes(ACL_HBM_MEM);
    const char *path = om_file(FIXED);
    uint32_t model;
    EXPECT_ERROR(aclmdlLoadFromFileWithMem(path, &model, work, WORK_SIZE - 1, weights, WEIGHT_SIZE), GE_PARAM_INVALID);
    EXPECT_OK(aclmdlLoadFromFileWithMem(path, &model, work, WORK_SIZE, weights, WEIGHT_SIZE));
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), before);
}

TEST(a_config_gives_the_path_and_the_priority) {
    open_device();
    aclmdlConfigHandle *config = aclmdlCreateConfigHandle();
    const char *path = om_file(BATCHES);
    aclmdlAttrValue_t value;
    uint32_t model;
    EXPECT_OK(aclmdlSetConfigOpt(config, ACL_MDL_LOAD_TYPE_SIZET, &(size_t){ACL_MDL_LOAD_FROM_FILE}, sizeof(size_t)));
    EXPECT_ERROR(aclmdlLoadWithConfig(config, &model), INVALID_PARAM);
    EXPECT_ERROR(aclmdlSetConfigOpt(config, ACL_MDL_PATH_PTR, &path, 4), INVALID_PARAM);
    EXPECT_OK(aclmdlSetConfigOpt(config, ACL_MDL_PATH_PTR, &path, sizeof path));
    EXPECT_OK(aclmdlSetConfigOpt(config, ACL_MDL_PRIORITY_INT32, &(int32_t){3}, sizeof(int32_t)));
    EXPECT_OK(aclmdlLoadWithConfig(config, &model));
    EXPECT_EQ(aclmdlGetNumInputs(describe(model)), 2);
    EXPECT_OK(aclmdlGetAttribute(model, ACL_MDL_ATTR_PRIORITY_INT32, &value));
    EXPECT_EQ(value.mdlPriority, 3);
}
