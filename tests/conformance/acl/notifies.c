/* One-bit signals between streams. */
#include "acl_fixture.h"

static aclrtNotify new_notify(void) {
    aclrtNotify notify;
    EXPECT_OK(aclrtCreateNotify(&notify, ACL_NOTIFY_DEFAULT));
    return notify;
}

TEST(notifies_have_two_flags_and_distinct_ids) {
    open_device();
    aclrtNotify notify;
    uint32_t first = 0, second = 0;
    EXPECT_ERROR(aclrtCreateNotify(&notify, 2), RT_PARAM_INVALID);
    EXPECT_OK(aclrtGetNotifyId(new_notify(), &first));
    EXPECT_OK(aclrtGetNotifyId(new_notify(), &second));
    EXPECT(first != second);
}

TEST(a_notify_is_one_bit_that_the_wait_clears) {
    aclrtStream waiter = open_stream(), signaller = new_stream();
    aclrtNotify notify = new_notify();
    EXPECT_OK(aclrtRecordNotify(notify, signaller));
    EXPECT_OK(aclrtRecordNotify(notify, signaller));
    EXPECT_OK(aclrtSynchronizeStream(signaller));
    EXPECT_OK(aclrtWaitAndResetNotify(notify, waiter, 0));
    EXPECT_OK(aclrtSynchronizeStream(waiter));
    EXPECT_OK(aclrtWaitAndResetNotify(notify, waiter, UINT32_MAX));
    EXPECT(is_blocked(waiter));
    EXPECT_OK(aclrtRecordNotify(notify, signaller));
    EXPECT_OK(aclrtSynchronizeStream(waiter));
}

TEST(two_streams_take_turns) {
    enum { ROUNDS = 50 };
    aclrtStream writer = open_stream(), reader = new_stream();
    aclrtNotify full = new_notify(), empty = new_notify();
    uint8_t *slot = device_filled(1, 0), *log = pinned_filled(ROUNDS, 0);
    for (int round = 0; round < ROUNDS; round++) {
        EXPECT_OK(aclrtWaitAndResetNotify(full, reader, 0));
        queue_copy(log + round, slot, 1, reader);
        EXPECT_OK(aclrtRecordNotify(empty, reader));
    }
    for (int round = 0; round < ROUNDS; round++) {
        queue_fill(slot, 1, round + 1, writer);
        EXPECT_OK(aclrtRecordNotify(full, writer));
        EXPECT_OK(aclrtWaitAndResetNotify(empty, writer, 0));
    }
    EXPECT_OK(aclrtSynchronizeStream(reader));
    for (int round = 0; round < ROUNDS; round++) EXPECT_EQ(log[round], round + 1);
}

TEST(the_host_can_clear_notifies) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    aclrtNotify notify = new_notify();
    open_gate(notify);
    EXPECT_OK(aclrtNotifyBatchReset(&notify, 1));
    EXPECT_OK(aclrtWaitAndResetNotify(notify, stream, 0));
    EXPECT(is_blocked(stream));
    open_gate(notify);
}
