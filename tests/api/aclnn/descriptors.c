/* The base API. */
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "tensors.h"

TEST(a_tensor_gives_back_what_it_was_made_from) {
    int64_t shape[] = {2, 3, 4}, *values, offset;
    uint64_t count;
    aclDataType type;
    aclFormat format;
    void *address;
    aclTensor *tensor = aclCreateTensor(shape, 3, ACL_BF16, NULL, 5, ACL_FORMAT_NCL, DIMS(29), shape);
    shape[0] = 9;

    EXPECT_OK(aclGetViewShape(tensor, &values, &count));
    EXPECT(count == 3 && values[0] == 2 && values[1] == 3 && values[2] == 4);
    free(values);
    EXPECT_OK(aclGetViewStrides(tensor, &values, &count));
    EXPECT(count == 3 && values[0] == 12 && values[1] == 4 && values[2] == 1);
    free(values);
    EXPECT_OK(aclGetStorageShape(tensor, &values, &count));
    EXPECT(count == 1 && values[0] == 29);
    free(values);
    EXPECT_OK(aclGetViewOffset(tensor, &offset) | aclGetDataType(tensor, &type) | aclGetFormat(tensor, &format));
    EXPECT_OK(aclGetRawTensorAddr(tensor, &address));
    EXPECT(offset == 5 && type == ACL_BF16 && format == ACL_FORMAT_NCL && address == shape);

    EXPECT_OK(aclInitTensor(tensor, DIMS(7), ACL_INT8, NULL, 0, ACL_FORMAT_ND, DIMS(7), NULL));
    EXPECT_OK(aclSetRawTensorAddr(tensor, &count));
    EXPECT_OK(aclGetDataType(tensor, &type) | aclGetRawTensorAddr(tensor, &address));
    EXPECT(type == ACL_INT8 && address == &count);
}

TEST(a_list_takes_its_members_with_it) {
    const aclTensor *members[] = {floats(NULL, DIMS(1)), floats(NULL, DIMS(2))};
    aclTensorList *list = aclCreateTensorList(members, 2);
    uint64_t size;
    EXPECT_OK(aclGetTensorListSize(list, &size));
    EXPECT_EQ(size, 2);
    EXPECT_OK(aclDestroyTensorList(list));
    EXPECT_REFUSAL(aclDestroyTensor(members[1]), PARAM_INVALID, "was destroyed");
    EXPECT_REFUSAL(aclDestroyTensorList(list), PARAM_INVALID, "was destroyed");
    EXPECT_FOUND("destroyed-handle");
}

TEST(null_and_foreign_handles) {
    uint64_t size;
    EXPECT_OK(aclDestroyTensor(NULL) | aclDestroyScalar(NULL) | aclDestroyIntArray(NULL) | aclDestroyScalarList(NULL));
    EXPECT(aclCreateScalar(NULL, ACL_FLOAT) == NULL);
    EXPECT(aclCreateIntArray(NULL, 2) == NULL);
    EXPECT(aclCreateTensor(NULL, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, NULL) == NULL);
    EXPECT_OK(aclGetIntArraySize(aclCreateIntArray(NULL, 0), &size));
    EXPECT_EQ(size, 0);
    EXPECT_REFUSAL(aclGetIntArraySize(NULL, &size), PARAM_NULLPTR, "array is null");
    aclFloatArray *other_kind = aclCreateFloatArray(ARRAY(float, 1, 2));
    EXPECT_REFUSAL(aclGetIntArraySize((aclIntArray *)other_kind, &size), PARAM_INVALID, "not that kind of handle");
}

TEST(weights_are_padded_to_whole_tiles) {
    uint64_t size;
    EXPECT_OK(aclnnCalculateMatmulWeightSizeV2(aclCreateIntArray(DIMS(17, 33)), ACL_FLOAT16, &size));
    EXPECT_EQ(size, 32 * 48);
    EXPECT_OK(aclnnCalculateMatmulWeightSizeV2(aclCreateIntArray(DIMS(17, 33)), ACL_INT8, &size));
    EXPECT_EQ(size, 32 * 64);
    EXPECT_OK(aclnnCalculateMatmulWeightSize(aclCreateIntArray(DIMS(17, 33)), &size));
    EXPECT_EQ(size, 32 * 48);
    EXPECT_REFUSAL(aclnnCalculateMatmulWeightSizeV2(aclCreateIntArray(DIMS(4, -1)), ACL_INT8, &size), PARAM_INVALID,
                   "[4, -1]");
}
