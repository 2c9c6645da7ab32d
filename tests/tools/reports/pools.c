/* The blocks of a program's own pool. `left` is its arena. */
#include "../findings/scene.h"

enum { BLOCK = 256 };

static void two_blocks(void) {
    EXPECT_OK(npushim_pool_alloc(left, BLOCK));
    EXPECT_OK(npushim_pool_alloc(left + BLOCK, BLOCK));
}

static void free_both(void) {
    EXPECT_OK(aclrtSynchronizeStream(one));
    EXPECT_OK(npushim_pool_free(left));
    EXPECT_OK(npushim_pool_free(left + BLOCK));
}

SCENE(a_pool_that_is_used_well_has_no_finding, NULL) {
    for (int round = 0; round < 2; round++) {
        two_blocks();
        EXPECT_OK(fill(left + 1, BLOCK - 1, one));
        EXPECT_OK(copy_by_kernel(left + BLOCK, left, BLOCK, one));
        EXPECT_OK(fill(right, BYTES, one));
        free_both();
        EXPECT_OK(aclrtMemset(left, BYTES, 0, BYTES));
    }
}

SCENE(a_task_runs_into_the_next_block, "out-of-bounds") {
    two_blocks();
    EXPECT_OK(fill(left, BLOCK + 1, one));
    free_both();
}

SCENE(a_kernel_runs_into_the_next_block, "out-of-bounds") {
    two_blocks();
    EXPECT_OK(copy_by_kernel(right, left, BLOCK + 1, one));
    free_both();
}

SCENE(a_copy_starts_in_no_block, "out-of-bounds") {
    two_blocks();
    EXPECT_OK(copy_now(left + 2 * BLOCK, pinned, 1));
    free_both();
}

SCENE(two_blocks_overlap, "out-of-bounds") {
    two_blocks();
    EXPECT(npushim_pool_alloc(left + 2 * BLOCK - 1, BLOCK) != ACL_SUCCESS);
    free_both();
}

SCENE(a_freed_block_is_used, "use-after-free") {
    two_blocks();
    free_both();
    EXPECT_OK(copy_now(pinned, left + BLOCK, BLOCK));
}

SCENE(a_block_is_freed_before_its_task_is_seen, "use-after-free") {
    EXPECT_OK(npushim_pool_alloc(left, BLOCK));
    EXPECT_OK(fill(left, BLOCK, one));
    EXPECT_OK(npushim_pool_free(left));
}

SCENE(a_pool_may_reuse_blocks_in_a_streams_order, NULL) {
    for (size_t size = 2 * BLOCK; size >= BLOCK; size -= BLOCK) {
        EXPECT_OK(npushim_pool_alloc(left, size));
        EXPECT_OK(fill(left, size, one));
        EXPECT_OK(copy_by_kernel(right, left, size, one));
        EXPECT_OK(npushim_pool_free_ordered(left));
    }
}

SCENE(a_block_is_freed_twice, "invalid-free") {
    two_blocks();
    free_both();
    EXPECT(npushim_pool_free(left) != ACL_SUCCESS);
}

SCENE(a_block_leaks_though_its_arena_is_freed, "leak") {
    EXPECT_OK(npushim_test_begin("case"));
    char *arena = device_buffer(BYTES);
    EXPECT_OK(npushim_pool_alloc(arena, BLOCK));
    EXPECT_OK(aclrtFree(arena));
    EXPECT_OK(npushim_test_end(NULL, NULL));
    EXPECT_EQ(found("leak"), 1);
}
