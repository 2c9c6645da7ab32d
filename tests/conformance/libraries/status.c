/* What a device tells of overflows, of its memory and of its faults. */
#include <float.h>

#include "addition.h"

static uint64_t overflow_status(aclError (*get)(void *, size_t, aclrtStream), aclrtStream stream) {
    uint8_t *status = device_filled(64, 0xFF);
    EXPECT_OK(get(status, 64, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    return device_word(status);
}

TEST(an_overflow_is_kept_until_it_is_reset_where_the_switch_is_on) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    const float large[] = {1, FLT_MAX}, small[] = {1, 2};
    queue_addition(large, large, stream);
    EXPECT_EQ(overflow_status(aclrtGetOverflowStatus, stream), 0);
    EXPECT_OK(aclrtSetStreamOverflowSwitch(stream, 1));
    queue_addition(small, small, stream);
    EXPECT_EQ(overflow_status(aclrtGetOverflowStatus, stream), 0);
    for (int by_other_name = 0; by_other_name < 2; by_other_name++) {
        queue_addition(large, large, stream);
        queue_addition(small, small, stream);
        EXPECT(overflow_status(by_other_name ? aclrtGetFloatOverflowStatus : aclrtGetOverflowStatus, stream) != 0);
        EXPECT_OK((by_other_name ? aclrtResetFloatOverflowStatus : aclrtResetOverflowStatus)(stream));
        EXPECT_EQ(overflow_status(aclrtGetOverflowStatus, stream), 0);
    }
    EXPECT(aclrtGetOverflowStatus(device_filled(64, 0), 32, stream) != ACL_SUCCESS);
}

TEST(the_programs_memory_has_a_peak) {
    open_device();
    void *kept = NULL, *freed = NULL;
    EXPECT_OK(aclrtMalloc(&kept, 64 * MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtMalloc(&freed, 256 * MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtFree(freed));
    aclrtMemUsageInfo usage[4];
    size_t count = 0;
    EXPECT_OK(aclrtGetMemUsageInfo(0, usage, 4, &count));
    EXPECT(count >= 1 && strcmp(usage[0].name, "APP") == 0);
    EXPECT(usage[0].curMemSize >= 64 * MIB && usage[0].curMemSize < 128 * MIB && usage[0].memPeakSize >= 320 * MIB);
}

TEST(a_sound_device_has_no_error) {
    aclrtErrorInfo info = {.errorType = ACL_RT_ERROR_LINK};
    open_device();
    EXPECT_OK(aclrtGetErrorVerbose(0, &info));
    EXPECT(info.errorType == ACL_RT_NO_ERROR && !info.tryRepair);
    EXPECT_ERROR(aclrtGetErrorVerbose(99, &info), RT_INVALID_DEVICEID);
}
