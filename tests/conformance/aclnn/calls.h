// Short ways to make tensors and call operators, with the vendor's API alone.
#pragma once

#include <vector>

#include "acl_fixture.h"
#include "aclnn/aclnn_base.h"

enum { NULL_PARAMETER = 161001, INVALID = 161002, INNER = 561000, INNER_NULL = 561103 };

using Sizes = std::vector<int64_t>;

inline uint64_t workspace_size;
inline aclOpExecutor *executor;

// The first phase, into the variables above.
#define PLAN(name, ...) name##GetWorkspaceSize(__VA_ARGS__, &workspace_size, &executor)

inline aclTensor *strided(const Sizes &shape, const Sizes &strides, const Sizes &storage, aclDataType type, void *data) {
    return aclCreateTensor(shape.data(), shape.size(), type, strides.data(), 0, ACL_FORMAT_ND, storage.data(),
                           storage.size(), data);
}

inline aclTensor *dense(const Sizes &shape, aclDataType type, void *data) {
    Sizes strides(shape.size(), 1);
    for (size_t dim = shape.size(); dim > 1; dim--) strides[dim - 2] = strides[dim - 1] * shape[dim - 1];
    return strided(shape, strides, shape, type, data);
}

// Zeros, in memory of their own.
inline aclTensor *dense(const Sizes &shape, aclDataType type = ACL_FLOAT) {
    size_t bytes = 16;
    for (int64_t size : shape) bytes *= size;
    return dense(shape, type, device_filled(bytes, 0));
}

inline aclIntArray *ints(const Sizes &values) { return aclCreateIntArray(values.data(), values.size()); }

inline aclScalar *number(float value) { return aclCreateScalar(&value, ACL_FLOAT); }
