/* Every function, with every argument zero, in a process of its own that has a device. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl_fixture.h"
#include "every_function.h"

static int failures, calls;

void *pattern(int position) {
    (void)position;
    static _Alignas(16) unsigned char zeros[64];
    return zeros;
}

bool depart(const char *function) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        open_device();
        return true;
    }
    waitpid(child, &status, 0);
    if (status) fprintf(stderr, "%s ended with status %#x\n", function, status);
    failures += status != 0;
    calls++;
    return false;
}

void receive(int position, const void *value, size_t size) {
    (void)position, (void)value, (void)size;
    const char *text = aclGetRecentErrMsg();
    exit(text && strstr(text, "bug in npushim"));
}

TEST(no_function_crashes_hangs_or_panics) {
    call_every_function();
    EXPECT_EQ(failures, 0);
    EXPECT_EQ(calls, 397 - 1);
}
