/* Under `--check all` a freed address is held back, and that costs the device nothing. */
#include "acl_fixture.h"
#include "footprint.h"
#include "npushim.h"

static uint64_t findings(const char *kind) {
    uint64_t count = 0;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

TEST(a_stale_pointer_does_not_reach_later_blocks) {
    setenv("NPUSHIM_CHECK", "all", 1);
    open_device();
    for (size_t size = 32; size <= 32 * MIB; size *= 32) {
        uint8_t *stale = device_filled(size, 0);
        EXPECT_OK(aclrtFree(stale));
        for (int i = 0; i < 3; i++) EXPECT_OK(aclrtFree(device_filled(size, 1)));
        uint8_t *fresh = device_filled(size, 2);
        EXPECT(aclrtMemset(stale, 8, 9, 8) != ACL_SUCCESS);
        EXPECT_BYTES(fresh, 8, 2);
        EXPECT_OK(aclrtFree(fresh));
    }
    EXPECT(findings("use-after-free") > 0);
}

TEST(held_addresses_take_no_device_memory_and_do_not_pile_up) {
    setenv("NPUSHIM_CHECK", "all", 1);
    setenv("NPUSHIM_MACHINE", file_with("[ascend]\nproduct = 'a2'\nmemory = '8MiB'\n"), 1);
    open_device();
    for (int i = 0; i < 20000; i++) {
        void *memory;
        EXPECT_OK(aclrtMalloc(&memory, i % 2 ? 6 * MIB : 100, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMemset(memory, 8, 1, 8));
        EXPECT_OK(aclrtFree(memory));
    }
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), 8 * MIB);
    EXPECT(mappings() < 1000);
}
