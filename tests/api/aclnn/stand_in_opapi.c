/* Stands in for the vendor's libopapi.so: one operator that npushim simulates, and one that it does not. */
#include "aclnnop/aclnn_isclose.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"

aclnnStatus aclnnIsCloseGetWorkspaceSize(const aclTensor *self, const aclTensor *other, double rtol, double atol,
                                         bool equalNan, aclTensor *out, uint64_t *workspaceSize,
                                         aclOpExecutor **executor) {
    *workspaceSize = (uint64_t)(100 * rtol + 10 * atol + equalNan);
    *executor = (aclOpExecutor *)out;
    return (aclnnStatus)((const char *)other - (const char *)self);
}

aclnnStatus aclnnTransMatmulWeight(void *workspace, uint64_t size, aclOpExecutor *executor, aclrtStream stream) {
    return (char *)workspace + 1 == (char *)executor && (char *)workspace + 2 == stream ? (aclnnStatus)size : -1;
}
