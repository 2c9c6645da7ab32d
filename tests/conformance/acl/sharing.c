/* Sharing memory, events and notifies between two real processes. */
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl_fixture.h"

#define PAGE (2 * MIB)
enum { KEY = 65, SIZE = 64 };

static int channel;
static int32_t peer_id;

static void tell(const void *message, size_t size) { EXPECT_EQ(send(channel, message, size, MSG_NOSIGNAL), size); }
static void hear(void *message, size_t size) { EXPECT_EQ(recv(channel, message, size, MSG_WAITALL), size); }

/* Both processes pass this point together. */
static void meet(void) {
    char token = 0;
    tell(&token, 1);
    hear(&token, 1);
}

/* Forks before the first ACL call, and runs one side in each process, with a stream on device 0. */
static void run_pair(void (*exporter)(aclrtStream), void (*importer)(aclrtStream)) {
    int ends[2], status = -1;
    int32_t own_id;
    EXPECT_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    pid_t child = fork();
    EXPECT(child >= 0);
    channel = ends[child == 0];
    close(ends[child != 0]);
    alarm(60);
    require_product(RECENT);
    aclrtStream stream = open_stream();
    EXPECT_OK(aclrtDeviceGetBareTgid(&own_id));
    tell(&own_id, sizeof own_id);
    hear(&peer_id, sizeof peer_id);
    if (child == 0) {
        importer(stream);
        exit(0);
    }
    exporter(stream);
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

#define EXPECT_UNLISTED(call) EXPECT_EITHER(call, RT_NO_PERMISSION, RT_DRV_INTERNAL_ERROR)

/* Whether the exporter keeps an allow-list. The importer then tries once before it is on the list. */
static bool listed;

/* The exporter fills the first SIZE bytes with 1, and the importer answers with 2 in the next. */
static void answer_in(uint8_t *memory, aclrtStream stream) {
    EXPECT_BYTES(memory, SIZE, 1);
    queue_fill(memory + SIZE, SIZE, 2, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

static void export_key(aclrtStream stream) {
    char key[KEY];
    uint8_t *memory = device_filled(PAGE, 0);
    queue_fill(memory, SIZE, 1, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtIpcMemGetExportKey(memory, PAGE, key, KEY,
                                      listed ? 0 : ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION));
    EXPECT(strnlen(key, KEY) < KEY);
    tell(key, KEY);
    meet();
    if (listed) EXPECT_OK(aclrtIpcMemSetImportPid(key, &peer_id, 1));
    meet();
    meet();
    EXPECT_BYTES(memory + SIZE, SIZE, 2);
    EXPECT_OK(aclrtIpcMemClose(key));
    EXPECT_OK(aclrtFree(memory));
}

static void import_key(aclrtStream stream) {
    char key[KEY];
    void *memory;
    hear(key, KEY);
    if (listed) EXPECT_UNLISTED(aclrtIpcMemImportByKey(&memory, key, 0));
    meet();
    meet();
    EXPECT_ERROR(aclrtIpcMemImportByKey(&memory, key, 2), RT_PARAM_INVALID);
    EXPECT_OK(aclrtIpcMemImportByKey(&memory, key, 0));
    answer_in(memory, stream);
    EXPECT_OK(aclrtIpcMemClose(key));
    meet();
}

TEST(a_key_shares_memory_with_anyone) { run_pair(export_key, import_key); }

TEST(a_key_shares_memory_with_listed_processes) {
    listed = true;
    run_pair(export_key, import_key);
}

static void export_handle(aclrtStream stream) {
    aclrtDrvMemHandle handle = new_physical(PAGE);
    uint8_t *memory = map_anywhere(handle, PAGE);
    uint64_t shareable, flags = listed ? 0 : ACL_RT_VMM_EXPORT_FLAG_DISABLE_PID_VALIDATION;
    queue_fill(memory, SIZE, 1, stream);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtMemExportToShareableHandle(handle, ACL_MEM_HANDLE_TYPE_NONE, flags, &shareable));
    tell(&shareable, sizeof shareable);
    meet();
    if (listed) EXPECT_OK(aclrtMemSetPidToShareableHandle(shareable, &peer_id, 1));
    meet();
    meet();
    EXPECT_BYTES(memory + SIZE, SIZE, 2);
    EXPECT_OK(aclrtUnmapMem(memory));
    EXPECT_OK(aclrtFreePhysical(handle));
    meet();
}

static void import_handle(aclrtStream stream) {
    uint64_t shareable;
    aclrtDrvMemHandle handle;
    hear(&shareable, sizeof shareable);
    if (listed) EXPECT_UNLISTED(aclrtMemImportFromShareableHandle(shareable, 0, &handle));
    meet();
    meet();
    EXPECT_OK(aclrtMemImportFromShareableHandle(shareable, 0, &handle));
    uint8_t *memory = map_anywhere(handle, PAGE);
    answer_in(memory, stream);
    meet();
    meet();
    /* The exporter has freed its handle. */
    EXPECT_BYTES(memory, SIZE, 1);
    EXPECT_OK(aclrtUnmapMem(memory));
    EXPECT_OK(aclrtFreePhysical(handle));
}

TEST(a_shareable_handle_keeps_memory_alive_for_anyone) { run_pair(export_handle, import_handle); }

TEST(a_shareable_handle_serves_listed_processes) {
    listed = true;
    run_pair(export_handle, import_handle);
}

TEST(a_process_may_import_its_own_handle) {
    require_product(RECENT);
    open_device();
    aclrtDrvMemHandle handle = new_physical(PAGE), imported;
    uint64_t shareable;
    aclrtMemSharedHandleType type = ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT;
    EXPECT_OK(aclrtMemset(map_anywhere(handle, PAGE), SIZE, 3, SIZE));
    EXPECT_OK(
        aclrtMemExportToShareableHandleV2(handle, ACL_RT_VMM_EXPORT_FLAG_DISABLE_PID_VALIDATION, type, &shareable));
    EXPECT_OK(aclrtMemImportFromShareableHandleV2(&shareable, type, 0, &imported));
    EXPECT_BYTES(map_anywhere(imported, PAGE), SIZE, 3);
}

TEST(exports_check_their_arguments) {
    require_product(RECENT);
    open_device();
    char key[KEY];
    uint8_t *memory = device_filled(PAGE, 0);
    EXPECT_ERROR(aclrtIpcMemGetExportKey(memory, 0, key, KEY, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtIpcMemGetExportKey(memory, PAGE, key, 0, 0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtIpcMemGetExportKey(memory, PAGE, key, KEY, 2), RT_PARAM_INVALID);

    aclrtDrvMemHandle handle = new_physical(PAGE);
    uint64_t shareable;
    EXPECT_ERROR(aclrtMemExportToShareableHandle(handle, ACL_MEM_HANDLE_TYPE_POSIX, 0, &shareable), INVALID_PARAM);
    EXPECT_ERROR(aclrtMemExportToShareableHandle(handle, ACL_MEM_HANDLE_TYPE_NONE, 2, &shareable), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtMemExportToShareableHandleV2(handle, 0, (aclrtMemSharedHandleType)3, &shareable),
                 RT_PARAM_INVALID);
    EXPECT_OK(aclrtMemExportToShareableHandle(handle, ACL_MEM_HANDLE_TYPE_NONE, 0, &shareable));
    EXPECT_ERROR(aclrtMemSetPidToShareableHandle(shareable, &peer_id, 0), INVALID_PARAM);

    aclrtIpcEventHandle event_handle;
    EXPECT_ERROR(aclrtIpcGetEventHandle(new_ex_event(ACL_EVENT_SYNC), &event_handle), RT_PARAM_INVALID);
}

/* Records `event` behind a gate, which opens once the peer has seen the record pending. */
static void record_late(aclrtEvent event, aclrtStream stream) {
    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclrtRecordEvent(event, stream));
    meet();
    meet();
    open_gate(gate);
    meet();
}

static void await_record(aclrtEvent event, aclrtStream stream) {
    aclrtEventRecordedStatus status;
    meet();
    EXPECT_OK(aclrtQueryEventStatus(event, &status));
    EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_NOT_READY);
    EXPECT_OK(aclrtStreamWaitEvent(stream, event));
    EXPECT(is_blocked(stream));
    meet();
    EXPECT_OK(aclrtSynchronizeEvent(event));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtQueryEventStatus(event, &status));
    EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
    meet();
}

static void export_event(aclrtStream stream) {
    aclrtEvent event = new_ex_event(ACL_EVENT_IPC);
    aclrtIpcEventHandle handle;
    EXPECT_OK(aclrtIpcGetEventHandle(event, &handle));
    tell(&handle, sizeof handle);
    meet();
    record_late(event, stream);
    await_record(event, stream);
}

static void import_event(aclrtStream stream) {
    aclrtEvent event;
    aclrtIpcEventHandle handle;
    hear(&handle, sizeof handle);
    EXPECT_OK(aclrtIpcOpenEventHandle(handle, &event));
    meet();
    await_record(event, stream);
    record_late(event, stream);
    EXPECT_OK(aclrtDestroyEvent(event));
}

TEST(either_process_records_an_ipc_event) { run_pair(export_event, import_event); }

static void export_notify(aclrtStream stream) {
    char key[KEY];
    aclrtNotify notify = close_gate(stream);
    EXPECT_OK(aclrtNotifyGetExportKey(notify, key, KEY, listed ? 0 : ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION));
    tell(key, KEY);
    meet();
    if (listed) EXPECT_OK(aclrtNotifySetImportPid(notify, &peer_id, 1));
    EXPECT(is_blocked(stream));
    meet();
    EXPECT_OK(aclrtSynchronizeStream(stream));
    meet();
}

static void import_notify(aclrtStream stream) {
    char key[KEY];
    aclrtNotify notify;
    hear(key, KEY);
    if (listed) EXPECT_UNLISTED(aclrtNotifyImportByKey(&notify, key, 0));
    meet();
    meet();
    EXPECT_OK(aclrtNotifyImportByKey(&notify, key, 0));
    EXPECT_OK(aclrtRecordNotify(notify, stream));
    meet();
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtDestroyNotify(notify));
}

TEST(anyone_records_an_exported_notify) { run_pair(export_notify, import_notify); }

TEST(listed_processes_record_an_exported_notify) {
    listed = true;
    run_pair(export_notify, import_notify);
}
