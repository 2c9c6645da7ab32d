/* Setting and resetting devices, and what a thread can do without one. */
#include "acl_fixture.h"

static int32_t is_active(int32_t device) {
    int32_t active = -1;
    EXPECT_OK(aclrtGetPrimaryCtxState(device, NULL, &active));
    return active;
}

static void expect_no_context(void *unused) {
    (void)unused;
    int32_t device;
    aclrtContext context;
    EXPECT_ERROR(aclrtGetDevice(&device), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtGetCurrentContext(&context), RT_CONTEXT_NULL);
}

TEST(bad_device_ids_are_refused) {
    uint32_t count = 0;
    aclrtContext context;
    EXPECT_OK(aclrtGetDeviceCount(&count));
    const int32_t ids[] = {-1, (int32_t)count, 64, INT32_MAX, INT32_MIN};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        EXPECT_ERROR(aclrtSetDevice(ids[i]), RT_INVALID_DEVICEID);
        EXPECT_ERROR(aclrtResetDevice(ids[i]), RT_INVALID_DEVICEID);
        EXPECT_ERROR(aclrtCreateContext(&context, ids[i]), RT_INVALID_DEVICEID);
    }
    expect_no_context(NULL);
}

TEST(each_set_adds_a_reference) {
    EXPECT_EQ(is_active(0), 0);
    aclrtStream stream = open_stream();
    aclrtContext context = current_context();
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT(current_context() == context);
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_EQ(is_active(0), 1);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_EQ(is_active(0), 0);
    expect_no_context(NULL);
    EXPECT_ERROR(aclrtResetDevice(0), RT_CONTEXT_RELEASE_ERROR);
    EXPECT_ERROR(aclrtSetCurrentContext(context), RT_PARAM_INVALID);

    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_INVALID_HANDLE);
}

TEST(a_forced_reset_drops_every_reference) {
    EXPECT_ERROR(aclrtResetDeviceForce(0), RT_CONTEXT_RELEASE_ERROR);
    for (int i = 0; i < 3; i++) EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtResetDeviceForce(0));
    expect_no_context(NULL);
    EXPECT_ERROR(aclrtResetDevice(0), RT_CONTEXT_RELEASE_ERROR);
}

TEST(the_last_reset_waits_for_work) {
    int calls = 0;
    EXPECT_OK(aclrtLaunchHostFunc(open_stream(), count_call, &calls));
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_EQ(calls, 1);
}

static void set_device(void *unused) {
    expect_no_context(unused);
    EXPECT_OK(aclrtSetDevice(0));
}

static void reset_device(void *unused) {
    (void)unused;
    EXPECT_OK(aclrtResetDevice(0));
}

TEST(a_bound_thread_follows_the_default_context) {
    open_device();
    on_another_thread(reset_device, NULL);
    expect_no_context(NULL);
    on_another_thread(set_device, NULL);
    EXPECT_OK(aclrtSynchronizeStream(new_stream()));
}

struct objects {
    aclrtStream stream;
    aclrtEvent event;
    void *device, *pinned;
};

static struct objects make_objects(void) {
    struct objects objects = {.stream = open_stream()};
    objects.event = new_ex_event(ACL_EVENT_TIME_LINE);
    objects.device = device_filled(64, 0);
    objects.pinned = pinned_filled(64, 0);
    EXPECT_OK(aclrtRecordEvent(objects.event, objects.stream));
    return objects;
}

static void calls_that_need_a_context(void *argument) {
    struct objects *objects = argument;
    void *handle;
    size_t available, total;
    aclrtStreamStatus status;
    char from = 0, to;
    EXPECT_ERROR(aclrtCreateStream(&handle), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtCreateEvent(&handle), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtCreateNotify(&handle, 0), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtMalloc(&handle, 1, ACL_MEM_MALLOC_HUGE_FIRST), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtMallocHost(&handle, 1), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtMemcpy(&to, 1, &from, 1, ACL_MEMCPY_HOST_TO_HOST), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtMemset(objects->device, 1, 0, 1), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtMemsetAsync(objects->device, 1, 0, 1, objects->stream), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtSynchronizeStream(objects->stream), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtStreamQuery(objects->stream, &status), RT_CONTEXT_NULL);
    EXPECT_ERROR(aclrtSynchronizeDevice(), RT_CONTEXT_NULL);
}

TEST(most_calls_need_a_context) {
    struct objects objects = make_objects();
    on_another_thread(calls_that_need_a_context, &objects);
}

static void calls_that_need_none(void *argument) {
    struct objects *objects = argument;
    uint32_t count;
    int64_t cores;
    float elapsed;
    aclrtPtrAttributes attributes;
    aclrtEventRecordedStatus status;
    EXPECT_OK(aclrtGetDeviceCount(&count));
    EXPECT(aclrtGetSocName());
    EXPECT_OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_AICORE_CORE_NUM, &cores));
    EXPECT_OK(aclrtPointerGetAttributes(objects->device, &attributes));
    EXPECT_OK(aclrtFree(objects->device));
    EXPECT_OK(aclrtFreeHost(objects->pinned));
    EXPECT_OK(aclrtSynchronizeEvent(objects->event));
    EXPECT_OK(aclrtQueryEventStatus(objects->event, &status));
    EXPECT_OK(aclrtEventElapsedTime(&elapsed, objects->event, objects->event));
    EXPECT_OK(aclrtDestroyEvent(objects->event));

    EXPECT_OK(aclrtUnmapMem(map_anywhere(new_physical(2 * MIB), 2 * MIB)));
    expect_no_context(NULL);
}

TEST(some_calls_need_no_context) {
    struct objects objects = make_objects();
    on_another_thread(calls_that_need_none, &objects);
}

TEST(the_default_contexts_state_takes_no_flags) {
    uint32_t flags;
    int32_t active;
    EXPECT_ERROR(aclrtGetPrimaryCtxState(0, &flags, &active), INVALID_PARAM);
}

TEST(a_server_runs_in_host_mode) {
    require_product(~P310B);
    aclrtRunMode mode = ACL_DEVICE;
    EXPECT_OK(aclrtGetRunMode(&mode));
    EXPECT_EQ(mode, ACL_HOST);
}

static void note_device_state(int32_t device, aclrtDeviceState state, void *log) {
    EXPECT_EQ(device, 0);
    strcat(log, (const char *[]){"set? ", "set ", "reset? ", "reset "}[state]);
}

TEST(device_state_callbacks_are_keyed_by_name) {
    char log[128] = "";
    EXPECT_OK(aclrtRegDeviceStateCallback("watcher", note_device_state, log));
    open_device();
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_OK(aclrtRegDeviceStateCallback("watcher", NULL, NULL));
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_CONTAINS(log, "set reset? reset ");
    EXPECT_OK(strcmp(strstr(log, "reset? "), "reset? reset "));
}
