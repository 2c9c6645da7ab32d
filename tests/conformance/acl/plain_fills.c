/* Fills of ordinary host memory, which the vendor's code does and its manual leaves undefined. */
#include "acl_fixture.h"

TEST(ordinary_host_memory_is_filled_at_once) {
    aclrtStream stream = open_stream();
    uint8_t bytes[4] = {0};
    EXPECT_OK(aclrtMemset(bytes, 4, 7, 3));
    EXPECT_OK(aclrtMemsetAsync(bytes, 4, 8, 1, stream));
    EXPECT(bytes[0] == 8 && bytes[2] == 7 && bytes[3] == 0);
}
