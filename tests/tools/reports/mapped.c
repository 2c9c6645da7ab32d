/* Reads of mapped memory that nothing has written. */
#include "../findings/scene.h"

enum { PAGE = 2 << 20 };

static char *addresses;
static aclrtDrvMemHandle handles[2];

static void map_two_pages(void) {
    const aclrtPhysicalMemProp properties = {.allocationType = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                             .memAttr = ACL_HBM_MEM_HUGE,
                                             .location = {.type = ACL_MEM_LOCATION_TYPE_DEVICE}};
    EXPECT_OK(aclrtReserveMemAddress((void **)&addresses, 3 * PAGE, 0, NULL, 0));
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(aclrtMallocPhysical(&handles[i], PAGE, &properties, 0));
        EXPECT_OK(aclrtMapMem(addresses + i * PAGE, PAGE, 0, handles[i], 0));
    }
    EXPECT_OK(aclrtMemset(addresses, PAGE, 1, PAGE));
}

SCENE(a_read_runs_on_into_a_page_that_was_never_written, "uninitialized-read") {
    map_two_pages();
    EXPECT_OK(copy_now(pinned, addresses + PAGE - BYTES, BYTES));
    EXPECT_EQ(found(NULL), 0);
    EXPECT_OK(copy_now(pinned, addresses + PAGE - HALF, BYTES));
}

SCENE(bytes_may_be_written_through_another_address, NULL) {
    map_two_pages();
    EXPECT_OK(aclrtMapMem(addresses + 2 * PAGE, PAGE, 0, handles[1], 0));
    EXPECT_OK(aclrtMemset(addresses + 2 * PAGE, BYTES, 1, BYTES));
    EXPECT_OK(copy_now(pinned, addresses + PAGE, BYTES));
}

SCENE(bytes_outlast_their_mapping, NULL) {
    map_two_pages();
    EXPECT_OK(aclrtUnmapMem(addresses));
    EXPECT_OK(aclrtMapMem(addresses + 2 * PAGE, PAGE, 0, handles[0], 0));
    EXPECT_OK(copy_now(pinned, addresses + 2 * PAGE, BYTES));
}
