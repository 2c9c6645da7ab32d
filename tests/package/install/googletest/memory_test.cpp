#include <gtest/gtest.h>

#include "acl/acl.h"

TEST(Memory, KeepsWhatWasCopied) {
    const int sent = 42;
    int received = 0;
    void *block;
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    ASSERT_EQ(aclrtMalloc(&block, sizeof sent, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    EXPECT_EQ(aclrtMemcpy(block, sizeof sent, &sent, sizeof sent, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
    EXPECT_EQ(aclrtMemcpy(&received, sizeof sent, block, sizeof sent, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
    EXPECT_EQ(received, sent);
    EXPECT_EQ(aclrtFree(block), ACL_SUCCESS);
}
