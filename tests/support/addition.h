/* An operator for the tests of what watches operators. */
#ifndef ADDITION_H
#define ADDITION_H

#include "acl_fixture.h"
#include "aclnnop/aclnn_add.h"

/* Queues left + right, of two floats each, and gives the device address of the sum. */
static inline void *queue_addition(const float left[2], const float right[2], aclrtStream stream) {
    const int64_t shape[] = {1, 2};
    void *data[3], *workspace = NULL;
    aclTensor *tensors[3];
    for (int i = 0; i < 3; i++) {
        data[i] = device_filled(8, 0);
        tensors[i] = aclCreateTensor(shape, 2, ACL_FLOAT, (int64_t[]){2, 1}, 0, ACL_FORMAT_ND, shape, 2, data[i]);
    }
    upload(data[0], left, 8);
    upload(data[1], right, 8);
    aclScalar *one = aclCreateScalar(&(float){1}, ACL_FLOAT);
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    EXPECT_OK(aclnnAddGetWorkspaceSize(tensors[0], tensors[1], one, tensors[2], &size, &executor));
    if (size > 0) workspace = device_filled(size, 0);
    EXPECT_OK(aclnnAdd(workspace, size, executor, stream));
    for (int i = 0; i < 3; i++) aclDestroyTensor(tensors[i]);
    aclDestroyScalar(one);
    return data[2];
}

#endif
