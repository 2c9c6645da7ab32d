/* What the tests of graph capture share. */
#ifndef CAPTURING_H
#define CAPTURING_H

#include "acl_fixture.h"

enum { SIZE = 64 };
#define GLOBAL ACL_MODEL_RI_CAPTURE_MODE_GLOBAL
#define THREAD_LOCAL ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL
#define RELAXED ACL_MODEL_RI_CAPTURE_MODE_RELAXED

static inline aclrtStream open_capturable_stream(void) {
    require_product(RECENT | P310P);
    return open_stream();
}

static inline aclmdlRICaptureStatus capture_status(aclrtStream stream) {
    aclmdlRICaptureStatus status = 99;
    EXPECT_OK(aclmdlRICaptureGetInfo(stream, &status, NULL));
    return status;
}

static inline aclmdlRI begin_capture(aclrtStream stream, aclmdlRICaptureMode mode) {
    aclmdlRI model = NULL;
    EXPECT_OK(aclmdlRICaptureBegin(stream, mode));
    EXPECT_OK(aclmdlRICaptureGetInfo(stream, NULL, &model));
    return model;
}

static inline aclmdlRI end_capture(aclrtStream stream) {
    aclmdlRI model = NULL;
    EXPECT_OK(aclmdlRICaptureEnd(stream, &model));
    return model;
}

static inline void replay(aclmdlRI model, aclrtStream stream) {
    EXPECT_OK(aclmdlRIExecuteAsync(model, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

static inline aclrtEvent record_new_event(aclrtStream stream) {
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    EXPECT_OK(aclrtRecordEvent(event, stream));
    return event;
}

static inline void follow(aclrtStream follower, aclrtStream leader) {
    EXPECT_OK(aclrtStreamWaitEvent(follower, record_new_event(leader)));
}

#endif
