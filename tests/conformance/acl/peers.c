/* Access from one device to another. */
#include "acl_fixture.h"

static void require_peers(void) {
    int32_t can = 0;
    require_product(~P310B);
    require_devices(2);
    EXPECT_OK(aclrtDeviceCanAccessPeer(&can, 0, 1));
    if (!can) test_skip("devices 0 and 1 are not linked");
    EXPECT_EQ(can, 1);
}

static int32_t is_enabled(int32_t from, int32_t to) {
    int32_t status = -1;
    EXPECT_OK(aclrtDevicePeerAccessStatus(from, to, &status));
    return status;
}

TEST(peer_calls_check_their_devices) {
    require_peers();
    int32_t can;
    EXPECT_ERROR(aclrtDeviceCanAccessPeer(&can, 1, 1), INVALID_PARAM);
    EXPECT_ERROR(aclrtDeviceCanAccessPeer(&can, 0, 64), RT_INVALID_DEVICEID);
    EXPECT_ERROR(aclrtDeviceEnablePeerAccess(1, 0), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtDeviceDisablePeerAccess(1), RT_CONTEXT_NULL);
    open_device();
    EXPECT_ERROR(aclrtDeviceEnablePeerAccess(1, 1), FEATURE_UNSUPPORTED);
    EXPECT_ERROR(aclrtDeviceEnablePeerAccess(0, 0), INVALID_PARAM);
    EXPECT_ERROR(aclrtDeviceDisablePeerAccess(0), INVALID_PARAM);
    EXPECT_ERROR(aclrtDeviceEnablePeerAccess(64, 0), RT_INVALID_DEVICEID);
}

TEST(peer_access_goes_one_way) {
    require_peers();
    open_device();
    EXPECT_OK(aclrtDeviceEnablePeerAccess(1, 0));
    EXPECT(is_enabled(0, 1) && !is_enabled(1, 0));
    EXPECT_OK(aclrtDeviceDisablePeerAccess(1));
    EXPECT(!is_enabled(0, 1));
}

TEST(peers_copy_between_their_memories) {
    require_peers();
    void *memory[2];
    for (int device = 1; device >= 0; device--) {
        EXPECT_OK(aclrtSetDevice(device));
        EXPECT_OK(aclrtDeviceEnablePeerAccess(1 - device, 0));
        EXPECT_OK(aclrtMalloc(&memory[device], 128, ACL_MEM_MALLOC_HUGE_FIRST_P2P));
        EXPECT_OK(aclrtMemset(memory[device], 128, 10 + device, 128));
    }
    EXPECT_OK(aclrtMemcpy(memory[0], 64, (char *)memory[1] + 64, 64, ACL_MEMCPY_DEVICE_TO_DEVICE));
    queue_copy(memory[1], (char *)memory[0] + 64, 64, NULL);
    EXPECT_OK(aclrtSynchronizeStream(NULL));
    EXPECT_BYTES(memory[0], 64, 11);
    EXPECT_OK(aclrtSetDevice(1));
    EXPECT_BYTES(memory[1], 64, 10);
}
