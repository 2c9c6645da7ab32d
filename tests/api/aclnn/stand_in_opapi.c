/* Stands in for the vendor's libopapi.so: a few phases, whose answers show what they were given. */
#include "aclnnop/aclnn_apply_adam_w_v2.h"
#include "aclnnop/aclnn_isclose.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"

aclnnStatus aclnnIsCloseGetWorkspaceSize(const aclTensor *self, const aclTensor *other, double rtol, double atol,
                                         bool equalNan, aclTensor *out, uint64_t *workspaceSize,
                                         aclOpExecutor **executor) {
    *workspaceSize = (uint64_t)(100 * rtol + 10 * atol + equalNan);
    *executor = (aclOpExecutor *)out;
    return (aclnnStatus)((const char *)other - (const char *)self);
}

aclnnStatus aclnnApplyAdamWV2GetWorkspaceSize(aclTensor *var, aclTensor *m, aclTensor *v, aclTensor *peak,
                                              const aclTensor *grad, const aclTensor *step, float lr, float beta1,
                                              float beta2, float decay, float eps, bool amsgrad, bool maximize,
                                              uint64_t *workspaceSize, aclOpExecutor **executor) {
    (void)m, (void)v, (void)peak;
    *workspaceSize = (uint64_t)(1e6 * lr + 1e5 * beta1 + 1e4 * beta2 + 1e3 * decay + 100 * eps + 10 * amsgrad + maximize);
    *executor = (aclOpExecutor *)grad;
    return (aclnnStatus)((const char *)step - (const char *)var);
}

aclnnStatus aclnnTransMatmulWeight(void *workspace, uint64_t size, aclOpExecutor *executor, aclrtStream stream) {
    return (char *)workspace + 1 == (char *)executor && (char *)workspace + 2 == stream ? (aclnnStatus)size : -1;
}
