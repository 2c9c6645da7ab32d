/* Tensor descriptions, operators' attributes, and the facts of the chip. */
#include "acl/acl_op_compiler.h"
#include "acl/acl_platform.h"
#include "acl_fixture.h"

TEST(a_description_counts_its_elements_unless_a_size_is_unknown) {
    aclTensorDesc *known = aclCreateTensorDesc(ACL_FLOAT16, 2, (int64_t[]){3, 5}, ACL_FORMAT_ND);
    aclTensorDesc *scalar = aclCreateTensorDesc(ACL_DOUBLE, 0, NULL, ACL_FORMAT_ND);
    aclTensorDesc *open = aclCreateTensorDesc(ACL_FLOAT, 2, (int64_t[]){-1, 5}, ACL_FORMAT_ND);
    aclTensorDesc *any = aclCreateTensorDesc(ACL_FLOAT, 1, (int64_t[]){-2}, ACL_FORMAT_ND);
    EXPECT(aclGetTensorDescElementCount(known) == 15 && aclGetTensorDescSize(known) == 30);
    EXPECT(aclGetTensorDescElementCount(scalar) == 1 && aclGetTensorDescSize(scalar) == 8);
    EXPECT(aclGetTensorDescSize(open) == 0 && aclGetTensorDescSize(NULL) == 0);
    EXPECT(aclGetTensorDescNumDims(any) == ACL_UNKNOWN_RANK);
    EXPECT(aclGetTensorDescDim(known, 1) == 5 && aclGetTensorDescDim(known, 2) == -1);

    int64_t ranges[][2] = {{1, 16}, {5, 5}}, range[2];
    EXPECT_ERROR(aclSetTensorShapeRange(open, 1, ranges), INVALID_PARAM);
    EXPECT_OK(aclSetTensorShapeRange(open, 2, ranges));
    EXPECT_OK(aclSetTensorValueRange(open, 2, ranges));
    EXPECT_OK(aclGetTensorDescDimRange(open, 0, 2, range));
    EXPECT(range[0] == 1 && range[1] == 16);
    EXPECT_ERROR(aclGetTensorDescDimRange(open, 2, 2, range), INVALID_PARAM);
}

TEST(the_origin_replaces_what_getters_show_and_the_storage_does_not) {
    aclTensorDesc *desc = aclCreateTensorDesc(ACL_FLOAT, 1, (int64_t[]){6}, ACL_FORMAT_ND);
    EXPECT_OK(strcmp(aclGetTensorDescName(desc), ""));
    aclSetTensorDescName(desc, "x");
    EXPECT_OK(strcmp(aclGetTensorDescName(desc), "x"));
    EXPECT_OK(aclSetTensorStorageFormat(desc, ACL_FORMAT_NHWC));
    EXPECT_OK(aclSetTensorStorageShape(desc, 3, (int64_t[]){1, 1, 6}));
    EXPECT(aclGetTensorDescFormat(desc) == ACL_FORMAT_ND && aclGetTensorDescNumDims(desc) == 1);
    EXPECT_OK(aclSetTensorOriginFormat(desc, ACL_FORMAT_NCHW));
    EXPECT_OK(aclSetTensorOriginShape(desc, 2, (int64_t[]){2, 3}));
    EXPECT(aclGetTensorDescFormat(desc) == ACL_FORMAT_NCHW && aclGetTensorDescNumDims(desc) == 2);
    EXPECT_OK(aclSetTensorDynamicInput(desc, "list"));
    EXPECT_OK(aclSetTensorConst(desc, (float[6]){0}, 24));
    EXPECT_ERROR(aclSetTensorConst(desc, NULL, 24), INVALID_PARAM);
}

TEST(the_engines_settings_are_checked) {
    aclopAttr *attr = aclopCreateAttr();
    EXPECT_OK(aclopSetAttrListString(attr, "names", 2, (const char *[]){"a", "b"}));
    EXPECT_OK(aclopSetAttrListDataType(attr, "types", 1, (aclDataType[]){ACL_FLOAT}));
    EXPECT_ERROR(aclopSetAttrListString(attr, "names", 2, NULL), INVALID_PARAM);
    EXPECT_OK(aclopSetCompileFlag(ACL_OP_COMPILE_FUZZ));
    EXPECT_OK(aclopSetMaxOpQueueNum(100));
    EXPECT(aclopSetMaxOpQueueNum(0) != ACL_SUCCESS && aclopSetModelDir("/nonexistent") != ACL_SUCCESS);
}

TEST(the_platform_agrees_with_the_runtime) {
    char text[64];
    int64_t cores = 0;
    open_device();
    EXPECT_OK(aclplatformGetDeviceInfo(ACL_PLATFORM_SOC_VERSION, text, sizeof text));
    EXPECT_OK(strcmp(text, aclrtGetSocName()));
    EXPECT_OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores));
    EXPECT_OK(aclplatformGetDeviceInfo(ACL_PLATFORM_VECTOR_CORE_CNT, text, sizeof text));
    EXPECT_EQ(atoi(text), cores);
    EXPECT_OK(aclplatformGetDeviceInfo(ACL_PLATFORM_L0_A_SIZE, text, sizeof text));
    EXPECT_EQ(atoi(text), 64 * KIB);
    EXPECT_ERROR(aclplatformGetDeviceInfo(ACL_PLATFORM_SOC_VERSION, text, 3), INVALID_PARAM);
}
