/* ASCEND_RT_VISIBLE_DEVICES and the three kinds of device id. */
#include <sys/wait.h>
#include <unistd.h>

#include "acl_fixture.h"

/* The variable is read once, so each value gets a process. */
static int exit_status_of(int (*body)(const void *), const void *argument) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) exit(body(argument));
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static int count_all(const void *unused) {
    (void)unused;
    uint32_t count = 0;
    unsetenv("ASCEND_RT_VISIBLE_DEVICES");
    EXPECT_OK(aclrtGetDeviceCount(&count));
    return (int)count;
}

struct row {
    const char *value;
    int32_t count, logical[3];
};

static int check_row(const void *argument) {
    const struct row *row = argument;
    uint32_t count = 0;
    setenv("ASCEND_RT_VISIBLE_DEVICES", row->value, 1);
    EXPECT_EQ(aclrtGetDeviceCount(&count), row->count ? ACL_SUCCESS : ACL_ERROR_RT_NO_DEVICE);
    EXPECT_EQ(count, row->count);
    EXPECT_ERROR(aclrtSetDevice(row->count), RT_INVALID_DEVICEID);
    for (int32_t user = 0; user < row->count; user++) {
        int32_t id = -1;
        EXPECT_OK(aclrtGetLogicDevIdByUserDevId(user, &id));
        EXPECT_EQ(id, row->logical[user]);
        EXPECT_OK(aclrtGetUserDevIdByLogicDevId(row->logical[user], &id));
        EXPECT_EQ(id, user);
        EXPECT_OK(aclrtSetDevice(user));
        EXPECT_OK(aclrtGetDevice(&id));
        EXPECT_EQ(id, user);
    }
    return 0;
}

TEST(parsing_keeps_what_came_before_the_first_fault) {
    static const struct row rows[] = {
        {"1,2,3", 3, {1, 2, 3}}, {"1, 2", 1, {1}}, {"1,,2", 1, {1}}, {"1,", 1, {1}}, {"1x", 1, {1}},
        {"1,3,8,4", 2, {1, 3}},  {"3,1", 0, {0}},  {"1,1", 0, {0}},  {"", 0, {0}},   {"-1", 0, {0}},
        {" 1", 0, {0}},          {"8", 0, {0}}};
    if (exit_status_of(count_all, NULL) != 8) test_skip("it needs exactly 8 devices");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (exit_status_of(check_row, &rows[i])) FAIL("with the value \"%s\"", rows[i].value);
}

TEST(the_variable_is_read_once) {
    uint32_t count = 0;
    setenv("ASCEND_RT_VISIBLE_DEVICES", "0", 1);
    EXPECT_OK(aclrtGetDeviceCount(&count));
    setenv("ASCEND_RT_VISIBLE_DEVICES", "", 1);
    EXPECT_OK(aclrtGetDeviceCount(&count));
    EXPECT_EQ(count, 1);
}

TEST(the_physical_conversions_really_take_user_ids) {
    if (exit_status_of(count_all, NULL) < 4) test_skip("it needs more devices");
    setenv("ASCEND_RT_VISIBLE_DEVICES", "2,3", 1);
    int32_t physical = -1, same = -1, user = -1;
    EXPECT_OK(aclrtGetPhyDevIdByUserDevId(1, &physical));
    EXPECT_OK(aclrtGetPhyDevIdByLogicDevId(1, &same));
    EXPECT(physical >= 3 && same == physical);
    EXPECT_OK(aclrtGetUserDevIdByPhyDevId(physical, &user));
    EXPECT_OK(aclrtGetLogicDevIdByPhyDevId(physical, &same));
    EXPECT(user == 1 && same == 1);

    aclrtPtrAttributes attributes;
    EXPECT_OK(aclrtSetDevice(1));
    EXPECT_OK(aclrtPointerGetAttributes(device_filled(64, 0), &attributes));
    EXPECT_EQ(attributes.location.id, 1);
}
