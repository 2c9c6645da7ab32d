/* aclInit, aclFinalize, the config file and their callbacks. */
#include "acl_fixture.h"

TEST(a_repeated_init_fails_and_still_counts) {
    uint64_t left = 99;
    EXPECT_OK(aclInit(""));
    EXPECT_ERROR(aclInit(NULL), REPEAT_INITIALIZE);
    EXPECT_ERROR(aclInit("/no/such/config.json"), REPEAT_INITIALIZE);
    EXPECT_OK(aclFinalizeReference(&left));
    EXPECT_EQ(left, 2);
    EXPECT_OK(aclFinalizeReference(NULL));
    EXPECT_OK(aclFinalizeReference(&left));
    EXPECT_EQ(left, 0);
    EXPECT_ERROR(aclFinalizeReference(&left), REPEAT_FINALIZE);
    EXPECT_ERROR(aclFinalize(), REPEAT_FINALIZE);
}

TEST(finalize_drops_every_count) {
    EXPECT_OK(aclInit(NULL));
    EXPECT_ERROR(aclInit(NULL), REPEAT_INITIALIZE);
    EXPECT_OK(aclFinalize());
    EXPECT_ERROR(aclFinalize(), REPEAT_FINALIZE);
    EXPECT_OK(aclInit(NULL));
    EXPECT_OK(aclFinalize());
}

TEST(finalize_works_once_before_any_init) {
    EXPECT_ERROR(aclFinalizeReference(NULL), REPEAT_FINALIZE);
    EXPECT_OK(aclFinalize());
    EXPECT_ERROR(aclFinalize(), REPEAT_FINALIZE);
}

TEST(a_later_init_needs_the_same_contents) {
    EXPECT_OK(aclInit(file_with("{\"unknown\": 1}")));
    EXPECT_OK(aclFinalize());
    EXPECT_ERROR(aclInit(NULL), INVALID_PARAM);
    EXPECT_ERROR(aclInit(file_with("{\"unknown\": 2}")), INVALID_PARAM);
    EXPECT_OK(aclInit(file_with("{\"unknown\": 1}")));
}

TEST(a_bad_config_leaves_the_count_at_zero) {
    EXPECT_ERROR(aclInit("/no/such/config.json"), INVALID_FILE);
    EXPECT_ERROR(aclInit(file_with("{\"dump\": ")), PARSE_FILE);
    EXPECT_ERROR(
        aclInit(file_with("{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":1}}}}}}}}}}}")),
        PARSE_FILE);
    EXPECT_ERROR(aclInit(file_with("{\"err_msg_mode\": \"2\"}")), INVALID_PARAM);
    EXPECT_ERROR(aclInit(file_with("{\"defaultDevice\": {\"default_device\": \"first\"}}")), FAILURE);
    EXPECT_OK(aclInit(file_with("{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":{\"a\":1}}}}}}}}}}")));
}

static void allocate_on_device_one(void *unused) {
    (void)unused;
    int32_t device = -1;
    EXPECT_BYTES(device_filled(64, 3), 64, 3);
    EXPECT_OK(aclrtGetDevice(&device));
    EXPECT_EQ(device, 1);
}

TEST(a_default_device_serves_threads_without_a_context) {
    require_devices(2);
    EXPECT_OK(aclInit(file_with("{\"defaultDevice\": {\"default_device\": \"1\"}}")));
    allocate_on_device_one(NULL);
    on_another_thread(allocate_on_device_one, NULL);
}

TEST(devices_work_before_init_and_after_finalize) {
    EXPECT_OK(aclrtSetDevice(0));
    uint8_t *memory = device_filled(64, 5);
    EXPECT_OK(aclInit(NULL));
    EXPECT_OK(aclFinalize());
    EXPECT_BYTES(memory, 64, 5);
    EXPECT_OK(aclrtResetDevice(0));
}

struct hook {
    int calls;
    aclError result;
    char config[64];
};

static aclError on_init(const char *config, size_t length, void *data) {
    struct hook *hook = data;
    EXPECT(length < sizeof hook->config);
    if (length) memcpy(hook->config, config, length);
    hook->calls++;
    return hook->result;
}

static aclError on_init_too(const char *config, size_t length, void *data) { return on_init(config, length, data); }

static aclError on_finalize(void *data) { return on_init("", 0, data); }

TEST(init_callbacks_get_the_config_during_init_or_at_once) {
    struct hook early = {0}, late = {0}, removed = {0};
    EXPECT_OK(aclInitCallbackRegister(ACL_REG_TYPE_OTHER, on_init, &early));
    EXPECT_OK(aclInitCallbackRegister(ACL_REG_TYPE_ACL_RETR, on_init, &removed));
    EXPECT_OK(aclInitCallbackUnRegister(ACL_REG_TYPE_ACL_RETR, on_init));
    EXPECT_EQ(early.calls, 0);
    EXPECT_OK(aclInit(file_with("{\"mine\": 1}")));
    EXPECT_OK(aclInitCallbackRegister(ACL_REG_TYPE_OTHER, on_init_too, &late));
    EXPECT(early.calls == 1 && late.calls == 1 && removed.calls == 0);
    EXPECT_CONTAINS(early.config, "\"mine\"");
    EXPECT_CONTAINS(late.config, "\"mine\"");
}

TEST(a_failing_callback_aborts_its_call) {
    struct hook init = {.result = 1234}, finalize = {.result = 5678};
    EXPECT_OK(aclInitCallbackRegister(ACL_REG_TYPE_OTHER, on_init, &init));
    EXPECT_OK(aclFinalizeCallbackRegister(ACL_REG_TYPE_OTHER, on_finalize, &finalize));
    EXPECT_EQ(aclInit(NULL), 1234);
    init.result = 0;
    EXPECT_OK(aclInit(NULL));
    EXPECT_EQ(aclFinalize(), 5678);
    finalize.result = 0;
    EXPECT_OK(aclFinalize());
    EXPECT_EQ(finalize.calls, 2);
}

TEST(a_named_type_takes_one_callback) {
    struct hook hook = {0};
    EXPECT_OK(aclInitCallbackRegister(ACL_REG_TYPE_ACL_RETR, on_init, &hook));
    EXPECT_ERROR(aclInitCallbackRegister(ACL_REG_TYPE_ACL_RETR, on_init_too, &hook), INTERNAL_ERROR);
    EXPECT_ERROR(aclInitCallbackUnRegister(ACL_REG_TYPE_OTHER, on_init_too), INTERNAL_ERROR);
    EXPECT_ERROR(aclFinalizeCallbackUnRegister(ACL_REG_TYPE_ACL_RETR, on_finalize), INTERNAL_ERROR);
    EXPECT_OK(aclFinalizeCallbackRegister(ACL_REG_TYPE_ACL_RETR, on_finalize, &hook));
    EXPECT_ERROR(aclFinalizeCallbackRegister(ACL_REG_TYPE_ACL_RETR, on_finalize, &hook), INTERNAL_ERROR);
}
