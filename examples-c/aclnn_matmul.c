/* Multiplies a matrix by its own transpose with an aclnn operator.
 * Link with: -lascendcl -lnnopbase -lopapi
 */
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_matmul.h"

static void check(int status) {
    if (status == 0) return;
    fprintf(stderr, "%s", aclGetRecentErrMsg());
    exit(1);
}

static aclTensor *matrix(void *data, int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride) {
    int64_t shape[] = {rows, columns}, strides[] = {row_stride, column_stride}, elements = rows * columns;
    return aclCreateTensor(shape, 2, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, &elements, 1, data);
}

int main(void) {
    float input[2][3] = {{1, 2, 3}, {4, 5, 6}}, result[2][2];
    void *device_input, *device_result, *workspace = NULL;
    aclrtStream stream;
    check(aclInit(NULL));
    check(aclrtSetDevice(0));
    check(aclrtCreateStream(&stream));
    check(aclrtMalloc(&device_input, sizeof input, ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMalloc(&device_result, sizeof result, ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemcpy(device_input, sizeof input, input, sizeof input, ACL_MEMCPY_HOST_TO_DEVICE));

    /* The transpose is the same memory with its strides swapped. */
    aclTensor *x = matrix(device_input, 2, 3, 3, 1), *transposed = matrix(device_input, 3, 2, 1, 3);
    aclTensor *out = matrix(device_result, 2, 2, 2, 1);
    uint64_t workspace_size;
    aclOpExecutor *executor;
    /* cubeMathType 1 allows a lower precision than fp32, which the matrix unit of older products lacks. */
    check(aclnnMatmulGetWorkspaceSize(x, transposed, out, 1, &workspace_size, &executor));
    if (workspace_size > 0) check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclnnMatmul(workspace, workspace_size, executor, stream));
    check(aclrtSynchronizeStream(stream));

    check(aclrtMemcpy(result, sizeof result, device_result, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST));
    printf("x @ x.T = [[%g, %g], [%g, %g]]\n", result[0][0], result[0][1], result[1][0], result[1][1]);

    check(aclDestroyTensor(x));
    check(aclDestroyTensor(transposed));
    check(aclDestroyTensor(out));
    if (workspace) check(aclrtFree(workspace));
    check(aclrtFree(device_input));
    check(aclrtFree(device_result));
    check(aclrtDestroyStream(stream));
    check(aclrtResetDevice(0));
    check(aclFinalize());
    return 0;
}
