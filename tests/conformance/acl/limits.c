/* How many streams, events and notifies a device has, and what else differs between products. */
#include "acl_fixture.h"

static int by_product(int a2_a3, int p950, int p310p, int p310b, int p910) {
    return product_is(A2 | A3) ? a2_a3
           : product_is(P950)  ? p950
           : product_is(P310P) ? p310p
           : product_is(P310B) ? p310b
                               : p910;
}

/* Creates objects until that fails with `refusal`, and checks that destroying one makes room. */
static int exhaust(aclError (*create)(void **), aclError (*destroy)(void *), aclError refusal) {
    void *last = NULL, *next;
    int count = 0;
    aclError code = ACL_SUCCESS;
    for (; count < 100000 && (code = create(&next)) == ACL_SUCCESS; count++) last = next;
    EXPECT_EQ(code, refusal);
    EXPECT_OK(destroy(last));
    EXPECT_OK(create(&next));
    return count;
}

TEST(streams_run_out) {
    open_device();
    uint32_t available = 0;
    int besides_the_default = by_product(1984, 1984, 1024, 512, 2048) - 1;
    EXPECT_OK(aclrtGetStreamAvailableNum(&available));
    EXPECT_EQ(available, besides_the_default);
    EXPECT_EQ(exhaust(aclrtCreateStream, aclrtDestroyStream, ACL_ERROR_RT_NO_STREAM_RESOURCE), besides_the_default);
}

static aclError create_event(void **event) { return aclrtCreateEventWithFlag(event, ACL_EVENT_SYNC); }

TEST(events_run_out) {
    open_device();
    EXPECT_EQ(exhaust(create_event, aclrtDestroyEvent, ACL_ERROR_RT_NO_EVENT_RESOURCE),
              by_product(65536, 65536, 1023, 65536, 65535));
}

static aclError create_notify(void **notify) { return aclrtCreateNotify(notify, ACL_NOTIFY_DEFAULT); }

TEST(notifies_run_out) {
    open_device();
    EXPECT_EQ(exhaust(create_notify, aclrtDestroyNotify, ACL_ERROR_RT_NO_NOTIFY_RESOURCE),
              by_product(8192, 65535, 1024, 2048, 1024));
}

TEST(the_kernel_timeout_is_the_products) {
    open_device();
    uint32_t milliseconds = 0;
    EXPECT_OK(aclrtGetOpExecuteTimeout(&milliseconds));
    EXPECT_EQ(milliseconds / 1000, by_product(1091, 1091, 547, 1091, 68));
}

TEST(the_310p_has_no_huge_streams) {
    require_product(P310P);
    open_device();
    aclrtStream stream;
    EXPECT_ERROR(aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_HUGE), RT_FEATURE_NOT_SUPPORT);
}

TEST(only_the_950_has_counting_notifies) {
    aclrtStream stream = open_stream(), other = new_stream();
    aclrtCntNotify counter;
    if (!product_is(P950)) {
        EXPECT_ERROR(aclrtCntNotifyCreate(&counter, 0), RT_FEATURE_NOT_SUPPORT);
        return;
    }
    aclrtCntNotifyWaitInfo five = {.mode = ACL_RT_CNT_NOTIFY_WAIT_BIGGER_OR_EQUAL_MODE, .value = 5};
    aclrtCntNotifyRecordInfo add = {.mode = ACL_RT_CNT_NOTIFY_RECORD_ADD_MODE, .value = 3};
    EXPECT_OK(aclrtCntNotifyCreate(&counter, 0));
    EXPECT_OK(aclrtCntNotifyWaitWithTimeout(counter, stream, &five));
    EXPECT_OK(aclrtCntNotifyRecord(counter, other, &add));
    EXPECT(is_blocked(stream));
    EXPECT_OK(aclrtCntNotifyRecord(counter, other, &add));
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_OK(aclrtCntNotifyDestroy(counter));
}
