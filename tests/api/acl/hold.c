/* Holding a stream, as if its device were busy. */
#include "acl_fixture.h"
#include "npushim.h"

TEST(a_held_stream_and_its_followers_wait_for_the_release) {
    aclrtStream streams[] = {open_stream(), NULL}, follower = new_stream(), bystander = new_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    for (int i = 0; i < 2; i++) {
        int held_calls = 0, free_calls = 0;
        EXPECT_OK(npushim_stream_hold(streams[i]));
        EXPECT_OK(aclrtLaunchHostFunc(streams[i], count_call, &held_calls));
        EXPECT_OK(aclrtRecordEvent(event, streams[i]));
        EXPECT_OK(aclrtStreamWaitEvent(follower, event));
        EXPECT_OK(aclrtLaunchHostFunc(bystander, count_call, &free_calls));
        EXPECT_OK(aclrtSynchronizeStream(bystander));
        EXPECT(is_blocked(streams[i]) && is_blocked(follower) && held_calls == 0 && free_calls == 1);
        EXPECT_OK(npushim_stream_release(streams[i]));
        EXPECT_OK(aclrtSynchronizeStream(follower));
        EXPECT_EQ(held_calls, 1);
    }
}

TEST(released_work_runs_though_nobody_waits) {
    aclrtStream stream = open_stream();
    volatile uint8_t *flag = pinned_filled(1, 0);
    EXPECT_OK(npushim_stream_hold(stream));
    queue_copy((void *)flag, device_filled(1, 1), 1, stream);
    EXPECT(is_blocked(stream) && !*flag);
    EXPECT_OK(npushim_stream_release(stream));
    while (!*flag) sleep_ms(1);
}

TEST(a_held_stream_can_be_destroyed_by_force) {
    aclrtStream stream = open_stream();
    uint8_t *device = device_filled(1, 0);
    EXPECT_OK(npushim_stream_hold(stream));
    queue_fill(device, 1, 1, stream);
    EXPECT_OK(aclrtDestroyStreamForce(stream));
    EXPECT_ERROR(npushim_stream_release(stream), RT_INVALID_HANDLE);
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT_BYTES(device, 1, 0);
    EXPECT_FOUND("destroyed-handle");
}
