#ifndef FINDINGS_H
#define FINDINGS_H

#include "hccl_fixture.h"
#include "npushim.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This process's findings of a kind so far, or of all kinds for NULL. */
uint64_t findings(const char *kind);
/* Checks that a call failed with a finding of that kind, and gives the call's message. */
#define EXPECT_FINDING(call, code, kind) (EXPECT_EQ(call, code), EXPECT(findings(kind) > 0), aclGetRecentErrMsg())
#define EXPECT_STALL(self, kind) EXPECT_FINDING(aclrtSynchronizeStream((self)->stream), ACL_ERROR_RT_TASK_TIMEOUT, kind)

#ifdef __cplusplus
}
#endif

#endif
