/* Device memory is counted exactly, runs out, and costs the host only what is written. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "acl_fixture.h"
#include "npushim.h"

#define PAGE (2 * MIB)

TEST(an_allocation_is_exactly_as_large_as_the_vendor_rounds_it) {
    open_device();
    void *memory;
    EXPECT_EQ(allocated_size(device_filled(33, 0)), product_is(P950) ? 64 : 96);
    EXPECT_OK(aclrtMallocAlign32(&memory, 33, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_EQ(allocated_size(memory), 64);
}

TEST(free_memory_follows_a_random_history) {
    enum { SLOTS = 32, STEPS = 2000 };
    struct {
        void *memory;
        size_t charge;
    } slots[SLOTS] = {0};
    unsigned seed = 1;
    open_device();
    size_t expected = free_bytes(ACL_HBM_MEM);
    for (int step = 0; step < STEPS; step++) {
        int i = rand_r(&seed) % SLOTS;
        if (slots[i].charge) {
            EXPECT_OK(i % 2 ? aclrtFreePhysical(slots[i].memory) : aclrtFree(slots[i].memory));
            expected += slots[i].charge;
            slots[i].charge = 0;
        } else {
            size_t size = 1 + rand_r(&seed) % (8 * PAGE);
            slots[i].charge = (size + PAGE - 1) / PAGE * PAGE;
            if (i % 2) slots[i].memory = new_physical(slots[i].charge);
            else EXPECT_OK(npushim_malloc_attr(&slots[i].memory, size, ACL_MEM_HUGE));
            expected -= slots[i].charge;
        }
        EXPECT_EQ(free_bytes(ACL_HBM_MEM), expected);
    }
}

TEST(the_last_page_can_be_had_and_no_more) {
    open_device();
    void *most, *last, *none = NULL;
    size_t available = free_bytes(ACL_HBM_MEM);
    EXPECT_OK(npushim_malloc_attr(&most, available / PAGE * PAGE - PAGE, ACL_MEM_HUGE));
    EXPECT_ERROR(npushim_malloc_attr(&none, PAGE + 1, ACL_MEM_HUGE), RT_MEMORY_ALLOCATION);
    EXPECT_OK(npushim_malloc_attr(&last, PAGE, ACL_MEM_HUGE));
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), available % PAGE);
    EXPECT_ERROR(aclrtMalloc(&none, PAGE, ACL_MEM_MALLOC_NORMAL_ONLY), RT_MEMORY_ALLOCATION);
    EXPECT(!none);
    EXPECT_OK(aclrtFree(most));
    EXPECT_OK(aclrtFree(last));
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), available);
}

TEST(each_device_has_its_own_memory_and_the_host_has_none_of_it) {
    require_devices(2);
    open_device();
    size_t untouched = free_bytes(ACL_HBM_MEM);
    pinned_filled(PAGE, 0);
    EXPECT_OK(aclrtSetDevice(1));
    device_filled(64, 0);
    EXPECT(free_bytes(ACL_HBM_MEM) < untouched);
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), untouched);
}

static size_t resident_bytes(void) {
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fscanf(file, "%*u %zu", &pages) == 1);
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}

TEST(forty_eight_gigabytes_leave_the_process_small) {
    require_product(RECENT);
    open_device();
    for (int i = 0; i < 48; i++) {
        uint8_t *memory;
        EXPECT_OK(npushim_malloc_attr((void **)&memory, GIB, ACL_HBM_MEM_HUGE));
        EXPECT_OK(aclrtMemset(memory + GIB - 1, 1, i, 1));
        EXPECT_BYTES(memory + GIB - 1, 1, i);
    }
    if (resident_bytes() >= 16 * MIB) FAIL("%zu bytes are resident", resident_bytes());
}

/* The kernel reports with EFAULT what would be a fault in the program. */
TEST(the_host_can_neither_read_nor_write_device_memory) {
    open_device();
    int ends[2];
    EXPECT_OK(pipe(ends));
    EXPECT_EQ(write(ends[1], pinned_filled(1, 0), 1), 1);
    uint8_t *kinds[] = {device_filled(64, 1), device_filled(4 * MIB, 1), map_anywhere(new_physical(PAGE), PAGE)};
    for (int i = 0; i < 3; i++) {
        EXPECT(write(ends[1], kinds[i], 1) == -1 && errno == EFAULT);
        EXPECT(read(ends[0], kinds[i], 1) == -1 && errno == EFAULT);
    }
}
