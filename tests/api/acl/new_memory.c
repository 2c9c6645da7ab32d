/* New device memory reads as NaN, however it was got and whoever reads it, and costs only what is touched. */
#include <math.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl_rt_memory_soma.h"
#include "footprint.h"
#include "kernel_fixture.h"

#define PAGE (2 * MIB)
enum { NEW = 0xFF, KEY = 65 };

static uint8_t *allocate(size_t size) {
    void *memory;
    EXPECT_OK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return memory;
}

static void fill(void *memory, size_t size, int value) { EXPECT_OK(aclrtMemset(memory, size, value, size)); }

TEST(a_block_is_nan_when_it_is_first_had_and_when_it_is_reused) {
    open_device();
    for (size_t size = 8; size <= 32 * MIB; size *= 4) {
        for (int round = 0; round < 2; round++) {
            uint8_t *memory = allocate(size);
            union {
                double wide;
                float narrow;
            } last;
            download(&last, memory + size - sizeof last, sizeof last);
            EXPECT(isnan(last.wide) && isnan(last.narrow));
            EXPECT_BYTES(memory, size < PAGE ? size : PAGE, NEW);
            fill(memory, size, 0);
            EXPECT_OK(aclrtFree(memory));
        }
    }
}

TEST(random_writes_leave_the_rest_new) {
    enum { SIZE = 64 * KIB };
    static uint8_t expected[SIZE], actual[SIZE];
    unsigned seed = 1;
    open_device();
    for (int round = 0; round < 200; round++) {
        uint8_t *memory = allocate(SIZE);
        memset(expected, NEW, SIZE);
        for (int step = 0; step < 4; step++) {
            const size_t size = 1 + rand_r(&seed) % (SIZE / 4);
            const size_t to = rand_r(&seed) % (SIZE - size), from = rand_r(&seed) % (SIZE - size);
            if (rand_r(&seed) % 2) {
                fill(memory + to, size, step);
                memset(expected + to, step, size);
            } else {
                EXPECT_OK(aclrtMemcpy(memory + to, size, memory + from, size, ACL_MEMCPY_DEVICE_TO_DEVICE));
                memmove(expected + to, expected + from, size);
            }
        }
        download(actual, memory, SIZE);
        EXPECT_OK(memcmp(actual, expected, SIZE));
        EXPECT_OK(aclrtFree(memory));
    }
}

TEST(a_pools_block_is_new_once_its_stream_has_passed_the_free) {
    const aclrtMemPoolProps properties = {.allocType = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                          .location = {0, ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtStream stream = open_stream();
    aclrtMemPool pool;
    EXPECT_OK(aclrtMemPoolCreate(&pool, &properties));
    for (size_t size = 64; size <= MIB; size *= 128) {
        void *first, *second;
        uint8_t *seen = pinned_filled(2, 0);
        EXPECT_OK(aclrtMemPoolMallocAsync(&first, size, pool, stream));
        queue_fill(first, size, 1, stream);
        queue_copy(seen, first, 1, stream);
        EXPECT_OK(aclrtMemPoolFreeAsync(first, stream));
        EXPECT_OK(aclrtMemPoolMallocAsync(&second, size, pool, stream));
        queue_copy(seen + 1, second, 1, stream);
        EXPECT_OK(aclrtSynchronizeStream(stream));
        EXPECT(seen[0] == 1 && seen[1] == NEW);
    }
}

TEST(physical_memory_is_new_once_and_not_at_each_mapping) {
    open_device();
    aclrtDrvMemHandle handle = new_physical(PAGE);
    uint8_t *both;
    EXPECT_OK(aclrtReserveMemAddress((void **)&both, 2 * PAGE, 0, NULL, 0));
    EXPECT_OK(aclrtMapMem(both, PAGE, 0, new_physical(PAGE), 0));
    EXPECT_OK(aclrtMapMem(both + PAGE, PAGE, 0, handle, 0));
    fill(both + PAGE - 5000, 10000, 1);
    EXPECT_BYTES(both, PAGE - 5000, NEW);
    EXPECT_OK(aclrtUnmapMem(both + PAGE));
    uint8_t *again = map_anywhere(handle, PAGE);
    EXPECT_BYTES(again, 5000, 1);
    EXPECT_BYTES(again + 5000, PAGE - 5000, NEW);
}

/* The importer sees what the exporter wrote, new bytes elsewhere, and neither undoes the other's writes. */
static void share_block_of(size_t size) {
    int ends[2], status = -1;
    char key[KEY];
    uint8_t *memory;
    EXPECT_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    const pid_t child = fork();
    close(ends[child == 0]);
    open_device();
    if (child == 0) {
        EXPECT_EQ(recv(ends[0], key, KEY, MSG_WAITALL), KEY);
        EXPECT_OK(aclrtIpcMemImportByKey((void **)&memory, key, 0));
        EXPECT_BYTES(memory, 8, 1);
        EXPECT_BYTES(memory + size / 4, 8, 2);
        EXPECT_BYTES(memory + size / 2, 8, NEW);
        fill(memory + size - 8, 8, 3);
        EXPECT(resident_bytes() < 32 * (long)MIB);
        EXPECT_OK(aclrtIpcMemClose(key));
        exit(0);
    }
    memory = allocate(size);
    fill(memory, 8, 1);
    EXPECT_OK(aclrtIpcMemGetExportKey(memory, size, key, KEY, ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION));
    fill(memory + size / 4, 8, 2);
    EXPECT_EQ(send(ends[1], key, KEY, 0), KEY);
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    EXPECT_BYTES(memory + size - 16, 8, NEW);
    EXPECT_BYTES(memory + size - 8, 8, 3);
    EXPECT(resident_bytes() < 32 * (long)MIB);
}

TEST(two_processes_agree_on_a_small_block) { share_block_of(256); }
TEST(two_processes_agree_on_a_block_of_a_slab) { share_block_of(MIB); }
TEST(two_processes_agree_on_a_huge_block) { share_block_of(48 * GIB); }

struct view {
    uint8_t *memory;
    size_t size;
};

static int32_t touch_both_ends(const npushim_launch *block, void *unused) {
    (void)unused;
    const struct view *view = block->args;
    uint8_t *bytes = npushim_view_write(block, view->memory, view->size);
    bytes[0] += 2;
    bytes[view->size - 1] = 7;
    return 0;
}

TEST(a_stand_in_sees_new_bytes_and_a_huge_view_costs_little) {
    aclrtStream stream = open_stream();
    aclrtFuncHandle kernel = new_kernel("ends", touch_both_ends, NULL);
    const size_t sizes[] = {64, MIB, 48 * GIB};
    for (int i = 0; i < 3; i++) {
        struct view view = {allocate(sizes[i]), sizes[i]};
        EXPECT_OK(launch(kernel, 1, stream, &view, sizeof view));
        EXPECT_OK(aclrtSynchronizeStream(stream));
        EXPECT_BYTES(view.memory, 1, 1);
        EXPECT_BYTES(view.memory + view.size - 1, 1, 7);
    }
    EXPECT(resident_bytes() < 32 * (long)MIB);
}

TEST(rows_that_lie_far_apart_cost_only_their_pages) {
    uint8_t rows[4][8] = {{0}};
    open_device();
    uint8_t *memory = allocate(GIB);
    EXPECT_OK(aclrtMemcpy2d(rows, 8, memory, GIB / 4, 8, 4, ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT_BYTES(rows, sizeof rows, NEW);
    EXPECT(resident_bytes() < 32 * (long)MIB);
}

TEST(a_long_copy_moves_each_byte_at_any_alignment) {
    const size_t size = 32 * MIB + 77;
    uint8_t *source = malloc(size + 3), *back = calloc(size + 10, 1);
    open_device();
    uint8_t *memory = allocate(size + 200);
    for (size_t i = 0; i < size + 3; i++) source[i] = i % 251;
    upload(memory + 5, source + 3, size);
    EXPECT_BYTES(memory, 5, NEW);
    EXPECT_BYTES(memory + 5 + size, 100, NEW);
    EXPECT_OK(aclrtMemcpy(memory + 100, size, memory + 5, size, ACL_MEMCPY_DEVICE_TO_DEVICE));
    download(back + 9, memory + 100, size);
    EXPECT_OK(memcmp(back + 9, source + 3, size));
    EXPECT(back[8] == 0 && back[size + 9] == 0);
}
