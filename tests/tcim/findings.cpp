// Mistakes that a card would let through.
#include <sys/wait.h>

#include "fixture.h"
#include "npushim.h"

static uint64_t found(const char* kind) {
    uint64_t count = 0;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

TEST(a_copy_that_leaves_its_buffer_is_refused_and_found) {
    Buffer buffer = Buffer::CreateDeviceBuffer(8), small = buffer.GetSubBuffer(4);
    char bytes[9] = "12345678";
    EXPECT_OK(buffer.CopyFromHost(bytes, 8));
    EXPECT_REFUSED(buffer.CopyFromHost(bytes, 8, 1), tcim::OUT_OF_RANGE, "8 bytes at offset 1 leave the buffer of 8");
    EXPECT_EQ(buffer.CopyTo(small, 5), tcim::OUT_OF_RANGE);
    EXPECT_EQ(buffer.MemSet(0, SIZE_MAX, 2), tcim::OUT_OF_RANGE);
    EXPECT_EQ(Buffer::CreateDeviceBuffer(buffer.Data(), 9, 0, "").GetInitStatus(), tcim::OUT_OF_RANGE);
    EXPECT_EQ(found("out-of-bounds"), 4);
    EXPECT_OK(buffer.CopyToHost(bytes, 8));
    EXPECT_CONTAINS(bytes, "12345678");
}

TEST(borrowed_memory_that_was_freed_is_found) {
    Workspace here;
    Module module = here.load();
    Buffer owner = Buffer::CreateDeviceBuffer(16);
    Buffer borrowed = Buffer::CreateDeviceBuffer(owner.Data(), 16, 0, "");
    EXPECT_OK(module.SetDevInput("x", Tensor(square(), borrowed)));
    owner = Buffer();
    EXPECT_EQ(borrowed.MemSet(), tcim::INVALID_ARGUMENT);
    EXPECT_REFUSED(module.Run(true), tcim::INVALID_ARGUMENT, "freed");
    EXPECT(found("use-after-free") >= 2);
}

TEST(a_forked_child_is_refused_and_frees_nothing) {
    Buffer buffer = Buffer::CreateDeviceBuffer(4 << 20);
    EXPECT_OK(buffer.MemSet(7));
    if (fork() == 0) {
        const bool refused = buffer.MemSet() == tcim::SESSION_EXPIRED && found("fork") == 1;
        buffer = Buffer();
        _exit(!refused);
    }
    int status = -1;
    char byte = 0;
    wait(&status);
    EXPECT_OK(status | buffer.CopyToHost(&byte, 1));
    EXPECT(byte == 7 && used_mib(0) == 4);
}
