/* Choosing the machine and options, and what the simulator says when it cannot serve. */
#include "acl_fixture.h"
#include "npushim.h"

/* The first call fails and so does the next, and both stderr and the error text have every part. */
static void expect_setup_error(const char *const *parts) {
    capture_stderr();
    aclError code = aclInit(NULL);
    const char *said = captured_stderr(), *kept = aclGetRecentErrMsg();
    EXPECT_ERROR(code, INTERNAL_ERROR);
    for (; *parts; parts++) {
        EXPECT_CONTAINS(said, *parts);
        EXPECT_CONTAINS(kept, *parts);
    }
    EXPECT_ERROR(aclrtSetDevice(0), INTERNAL_ERROR);
}

TEST(a_wrong_value_names_file_line_key_and_choices) {
    const char *path = file_with("[ascend]\ndevices = 2\nproduct = \"atlas-a9\"\n");
    setenv("NPUSHIM_MACHINE", path, 1);
    expect_setup_error((const char *[]){path, ":3", "product", "atlas-a9", "atlas-a2", "atlas-350", NULL});
}

TEST(an_unknown_key_names_the_known_ones) {
    const char *path = file_with("[ascend]\nproduct = \"atlas-a2\"\n\ncards = 2\n");
    setenv("NPUSHIM_MACHINE", path, 1);
    expect_setup_error((const char *[]){path, ":4", "cards", "devices", "memory", NULL});
}

TEST(a_wrong_option_names_its_choices) {
    setenv("NPUSHIM_SCHEDULE", "sometimes", 1);
    expect_setup_error((const char *[]){"NPUSHIM_SCHEDULE", "sometimes", "lazy", "eager", NULL});
}

TEST(a_machine_file_sets_soc_count_and_memory) {
    uint32_t count = 0;
    size_t available, total = 0;
    EXPECT_OK(npushim_set_machine(file_with("[ascend]\nsoc = \"Ascend910B4\"\ndevices = 3\nmemory = \"6GiB\"\n")));
    open_device();
    EXPECT_OK(aclrtGetDeviceCount(&count));
    EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    EXPECT(count == 3 && total == 6 * GIB && !strcmp(aclrtGetSocName(), "Ascend910B4"));
    EXPECT(npushim_set_machine("atlas-a3") != ACL_SUCCESS);
}

TEST(a_machine_of_the_other_vendor_has_no_device) {
    uint32_t count;
    setenv("NPUSHIM_MACHINE", "m50", 1);
    EXPECT_ERROR(aclrtGetDeviceCount(&count), RT_NO_DEVICE);
    EXPECT(!aclrtGetSocName());
    EXPECT_ERROR(aclInit(NULL), INTERNAL_ERROR);
}

TEST(unsupported_calls_and_mistakes_are_announced_once) {
    open_device();
    capture_stderr();
    int unsupported = 0;
    for (int i = 0; i < 3; i++) {
        unsupported += aclrtSnapShotProcessLock(i, NULL) == ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
        unsupported += aclrtRepairError(i, NULL) == ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
        aclrtSetDevice(100 + i);
    }
    const char *said = captured_stderr();
    EXPECT_EQ(unsupported, 6);
    EXPECT_EQ(occurrences(said, "aclrtSnapShotProcessLock returned"), 1);
    EXPECT_EQ(occurrences(said, "aclrtRepairError returned"), 1);
    EXPECT_EQ(occurrences(said, "aclrtSetDevice returned"), 1);
    EXPECT_EQ(occurrences(aclGetRecentErrMsg(), "aclrtRepairError returned"), 3);
}

TEST(the_answers_of_normal_polling_print_nothing) {
    int32_t device;
    aclrtContext context;
    aclrtStreamStatus status;
    capture_stderr();
    aclrtGetDevice(&device);
    aclrtGetCurrentContext(&context);
    aclrtStream stream = open_stream();
    aclrtProcessReport(1);
    npushim_stream_hold(stream);
    queue_fill(device_filled(1, 0), 1, 1, stream);
    aclrtStreamQuery(stream, &status);
    const char *said = captured_stderr();
    if (*said) FAIL("stderr has: %s", said);
    EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
    EXPECT_OK(npushim_stream_release(stream));
}
