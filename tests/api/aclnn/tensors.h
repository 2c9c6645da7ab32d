/* Short ways to make arguments and call operators. A failed call fails the test. */
#ifndef TENSORS_H
#define TENSORS_H

#include "acl_fixture.h"
#include "aclnn/aclnn_base.h"
#include "aclnn/opdev/op_errno.h"
#include "npushim.h"

/* Both stand for two arguments: an array and its length. */
#define ARRAY(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define DIMS(...) ARRAY(int64_t, __VA_ARGS__)

/* A copy on the device. */
#define ON_DEVICE(type, ...) on_device((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

/* The first phase, into the variables `workspace_size` and `executor`. */
#define PLAN(name, ...) name##GetWorkspaceSize(__VA_ARGS__, &workspace_size, &executor)
#define QUEUE(stream, name, ...) \
    do { \
        EXPECT_OK(PLAN(name, __VA_ARGS__)); \
        EXPECT_OK(name(new_workspace(), workspace_size, executor, stream)); \
    } while (0)
#define RUN(name, ...) \
    do { \
        QUEUE(NULL, name, __VA_ARGS__); \
        EXPECT_OK(aclrtSynchronizeStream(NULL)); \
    } while (0)

#define EXPECT_REFUSAL(call, code, reason) \
    do { \
        EXPECT_EQ(call, ACLNN_ERR_##code); \
        EXPECT_CONTAINS(aclGetRecentErrMsg(), reason); \
    } while (0)

#define EXPECT_VALUES(device, type, ...) \
    do { \
        const type expected[] = {__VA_ARGS__}; \
        type actual[sizeof expected / sizeof(type)]; \
        download(actual, device, sizeof actual); \
        for (size_t i = 0; i < sizeof expected / sizeof(type); i++) \
            if (actual[i] != expected[i]) \
                FAIL("element %zu is %g, not %g", i, (double)actual[i], (double)expected[i]); \
    } while (0)

static uint64_t workspace_size __attribute__((unused));
static aclOpExecutor *executor __attribute__((unused));

static inline void *new_workspace(void) {
    void *workspace = NULL;
    if (workspace_size) EXPECT_OK(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
    return workspace;
}

/* How many findings there are of `kind`, or with NULL of any, once all work is done. */
static inline uint64_t found(const char *kind) {
    uint64_t count;
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

static inline void *on_device(const void *values, size_t size) {
    void *device = device_filled(size, 0);
    upload(device, values, size);
    return device;
}

static inline aclTensor *view(void *data, aclDataType type, int64_t offset, const int64_t *strides,
                              const int64_t *shape, size_t rank) {
    aclTensor *tensor = aclCreateTensor(shape, rank, type, strides, offset, ACL_FORMAT_ND, DIMS(INT32_MAX), data);
    EXPECT(tensor != NULL);
    return tensor;
}

static inline aclTensor *dense(void *data, aclDataType type, const int64_t *shape, size_t rank) {
    return view(data, type, 0, NULL, shape, rank);
}

static inline aclTensor *floats(void *data, const int64_t *shape, size_t rank) {
    return dense(data, ACL_FLOAT, shape, rank);
}

static inline aclScalar *number(float value) { return aclCreateScalar(&value, ACL_FLOAT); }

#endif
