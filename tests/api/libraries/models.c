/* The mistakes in a hand-built model that a card answers with a hang, and a device that is lost. */
#include "acl_fixture.h"
#include "npushim.h"

TEST(a_model_must_be_able_to_reach_its_end) {
    aclmdlRI model = NULL;
    open_device();
    aclrtStream head = new_stream_with(ACL_STREAM_PERSISTENT), other = new_stream_with(ACL_STREAM_PERSISTENT);
    EXPECT_OK(aclmdlRIBuildBegin(&model, 0));
    EXPECT_OK(aclmdlRIBindStream(model, head, ACL_MODEL_STREAM_FLAG_HEAD));
    EXPECT_OK(aclmdlRIBindStream(model, other, ACL_MODEL_STREAM_FLAG_DEFAULT));
    EXPECT_ERROR(aclmdlRIBuildEnd(model, NULL), RT_INTERNAL_ERROR);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "call aclmdlRIEndTask");
    EXPECT_OK(aclmdlRIEndTask(model, other));
    EXPECT_OK(aclmdlRIBuildEnd(model, NULL));
    EXPECT_ERROR(aclrtActiveStream(other, head), RT_STREAM_MODEL);
    EXPECT_ERROR(aclmdlRIExecute(model, -1), RT_MODEL_EXECUTE);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "none reached aclmdlRIEndTask");
    EXPECT_OK(aclmdlRIUnbindStream(model, other));
    EXPECT_ERROR(aclmdlRIExecute(model, -1), RT_MODEL_EXECUTE);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "has been unbound");
}

TEST(a_lost_device_has_an_error) {
    aclrtErrorInfo info;
    open_device();
    EXPECT_OK(npushim_fault_arm("lose:aclrtSynchronizeDevice"));
    EXPECT(aclrtSynchronizeDevice() != ACL_SUCCESS);
    EXPECT(aclrtGetErrorVerbose(0, &info) == ACL_SUCCESS && info.errorType == ACL_RT_ERROR_OTHERS);
}
