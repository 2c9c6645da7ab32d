// Calls the operator as a program on a card would, and compares its result with plain arithmetic.
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scale.h"

#define CHECK(call) \
    if ((call) != 0) return std::fprintf(stderr, "%s failed: %s\n", #call, aclGetRecentErrMsg()), EXIT_FAILURE

int main()
{
    const int64_t count = 100003, stride = 1;
    const size_t bytes = count * sizeof(float);
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 0.0f);

    void *from, *to, *workspace = nullptr;
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(0));
    CHECK(aclrtMalloc(&from, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMalloc(&to, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(from, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    aclTensor *x = aclCreateTensor(&count, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &count, 1, from);
    aclTensor *y = aclCreateTensor(&count, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &count, 1, to);

    uint64_t size;
    aclOpExecutor *executor;
    CHECK(aclnnScaleGetWorkspaceSize(x, 0.5, y, &size, &executor));
    CHECK(size == 0 ? 0 : aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclnnScale(workspace, size, executor, nullptr));
    CHECK(aclrtSynchronizeStream(nullptr));
    CHECK(aclrtMemcpy(values.data(), bytes, to, bytes, ACL_MEMCPY_DEVICE_TO_HOST));

    int wrong = 0;
    for (int64_t index = 0; index < count; index++) wrong += values[index] != index * 0.5f;
    std::printf("%d of %ld elements are wrong\n", wrong, count);
    aclDestroyTensor(x), aclDestroyTensor(y);
    for (void *memory : {from, to, workspace}) CHECK(memory == nullptr ? 0 : aclrtFree(memory));
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
