/* The program's descriptors and ours never mix, whatever it closes. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl_fixture.h"

enum { MANY = 400, KEY = 65 };

static void export(void *memory, char *key) {
    EXPECT_OK(aclrtIpcMemGetExportKey(memory, 64, key, KEY, ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION));
}

TEST(closed_standard_streams_stay_closed) {
    char key[KEY];
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    open_device();
    uint8_t *memory = device_filled(4096, 0);
    export(memory, key);
    EXPECT_EQ(write(STDOUT_FILENO, "a log line\n", 11), -1);
    EXPECT_EQ(fcntl(STDIN_FILENO, F_GETFD), -1);
    EXPECT_BYTES(memory, 4096, 0);
}

/* As a daemon does. Then one file takes every number that we may have had. */
static int take_all_numbers(void) {
    FILE *file = tmpfile();
    const int number = fileno(file);
    EXPECT_EQ(write(number, "precious", 8), 8);
    for (int other = 3; other < MANY; other++) EXPECT_EQ(dup2(number, other), other);
    return number;
}

static void expect_untouched(int file) {
    char text[16] = "";
    EXPECT_EQ(pread(file, text, sizeof text, 0), 8);
    EXPECT_OK(strcmp(text, "precious"));
    for (int other = 3; other < MANY; other++) EXPECT(fcntl(other, F_GETFD) >= 0);
}

TEST(memory_works_on_after_the_program_has_closed_everything) {
    void *untouched;
    char key[KEY];
    open_device();
    uint8_t *written = device_filled(4 * MIB, 1), *exported = device_filled(64, 2);
    EXPECT_OK(aclrtMalloc(&untouched, 32 * MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    export(exported, key);
    const int file = take_all_numbers();

    EXPECT_BYTES(written, 4 * MIB, 1);
    EXPECT_OK(aclrtMemset(untouched, 8, 3, 8));
    EXPECT_BYTES(untouched, 8, 3);
    uint8_t *later = device_filled(20 * MIB, 4);
    export(later, key);
    EXPECT_BYTES(later, 64, 4);
    EXPECT_OK(aclrtFree(written));
    EXPECT_OK(aclrtFree(untouched));
    expect_untouched(file);

    int status = -1;
    if (fork() == 0) {
        expect_untouched(file);
        _exit(0);
    }
    wait(&status);
    EXPECT_EQ(status, 0);
}

TEST(memory_that_only_the_closed_descriptor_led_to_is_refused) {
    void *range;
    open_device();
    aclrtDrvMemHandle handle = new_physical(2 * MIB);
    const int file = take_all_numbers();
    EXPECT_OK(aclrtReserveMemAddress(&range, 2 * MIB, 0, NULL, 0));
    EXPECT(aclrtMapMem(range, 2 * MIB, 0, handle, 0) != ACL_SUCCESS);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "has closed a descriptor");
    EXPECT_OK(aclrtFreePhysical(handle));
    expect_untouched(file);
}
