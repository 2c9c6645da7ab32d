/* Input that may crash the vendor's runtime gets a code and a message here, and changes nothing. */
#include "acl/acl_rt_memory_soma.h"
#include "acl_fixture.h"
#include "npushim.h"

enum { SIZE = 256, MARK = 0x5A };

static aclrtStream stream;
static uint8_t *device, *pinned;
static void *output;

static struct state {
    aclrtContext context;
    size_t memory;
    uint32_t streams, events;
} before;

static struct state observe(void) {
    struct state state = {.context = current_context(), .memory = free_bytes(ACL_HBM_MEM)};
    EXPECT_OK(aclrtGetStreamAvailableNum(&state.streams));
    EXPECT_OK(aclrtGetEventAvailNum(&state.events));
    return state;
}

static void prepare(void) {
    stream = open_stream();
    device = device_filled(SIZE, MARK);
    pinned = pinned_filled(SIZE, MARK);
    before = observe();
}

static void expect_harmless(int line, const char *call, aclError code) {
    const char *text = aclGetRecentErrMsg();
    if (!code || !text || strstr(text, "bug in npushim"))
        test_fail(__FILE__, line, "%s gives %d: %s", call, code, text);
    struct state after = observe();
    if (memcmp(&after, &before, sizeof after) || output) test_fail(__FILE__, line, "%s changed something", call);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    expect_bytes(__FILE__, line, device, SIZE, MARK);
    expect_bytes(__FILE__, line, pinned, SIZE, MARK);
}

#define EXPECT_HARMLESS(call) expect_harmless(__LINE__, #call, call)

TEST(any_integer_in_an_enum) {
    prepare();
    const int values[] = {-2, 100000, INT32_MAX, INT32_MIN};
    for (int i = 0; i < 4; i++) {
        int bad = values[i];
        size_t size;
        int64_t wide;
        uint32_t narrow;
        aclrtStreamAttrValue attribute = {0};
        aclrtPhysicalMemProp good = physical_on_device(ACL_MEM_HUGE), kind = physical_on_device(bad), place = good;
        place.location.type = bad;
        EXPECT_HARMLESS(aclrtGetMemInfo(bad, &size, &size));
        EXPECT_HARMLESS(npushim_malloc_attr(&output, SIZE, bad));
        EXPECT_HARMLESS(aclrtMallocPhysical(&output, 2 * MIB, &kind, 0));
        EXPECT_HARMLESS(aclrtMallocPhysical(&output, 2 * MIB, &place, 0));
        EXPECT_HARMLESS(aclrtMemGetAllocationGranularity(&good, bad, &size));
        EXPECT_HARMLESS(aclrtMemcpy(device, SIZE, "text", 4, bad));
        EXPECT_HARMLESS(aclrtMemcpyAsync(device, SIZE, "text", 4, bad, stream));
        EXPECT_HARMLESS(aclrtMemcpy2d(device, 2, "text", 2, 2, 2, bad));
        EXPECT_HARMLESS(aclrtReduceAsync(device, device + 64, 8, bad, ACL_INT32, stream, NULL));
        EXPECT_HARMLESS(aclrtReduceAsync(device, device + 64, 8, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, bad, stream, NULL));
        EXPECT_HARMLESS(aclrtGetDeviceInfo(0, bad, &wide));
        EXPECT_HARMLESS(aclGetDeviceCapability(0, bad, &wide));
        EXPECT_HARMLESS(aclrtGetSysParamOpt(bad, &wide));
        EXPECT_HARMLESS(aclrtGetDeviceResLimit(0, bad, &narrow));
        EXPECT_HARMLESS(aclrtSetDeviceSatMode(bad));
        EXPECT_HARMLESS(aclrtGetStreamAttribute(stream, bad, &attribute));
        EXPECT_HARMLESS(aclmdlRICaptureBegin(stream, bad));
        EXPECT_HARMLESS(aclmdlRICaptureThreadExchangeMode(&(aclmdlRICaptureMode){bad}));
        EXPECT_HARMLESS(aclsysGetCANNVersion(bad, &(aclCANNPackageVersion){0}));
    }
}

static void expect_no_call_takes(void *handle) {
    aclrtEventRecordedStatus status;
    EXPECT_HARMLESS(aclrtSynchronizeStream(handle));
    EXPECT_HARMLESS(aclrtMemsetAsync(device, SIZE, 0, SIZE, handle));
    EXPECT_HARMLESS(aclrtDestroyStream(handle));
    EXPECT_HARMLESS(npushim_stream_hold(handle));
    EXPECT_HARMLESS(aclrtRecordEvent(handle, stream));
    EXPECT_HARMLESS(aclrtStreamWaitEvent(stream, handle));
    EXPECT_HARMLESS(aclrtQueryEventStatus(handle, &status));
    EXPECT_HARMLESS(aclrtDestroyEvent(handle));
    EXPECT_HARMLESS(aclrtWaitAndResetNotify(handle, stream, 0));
    EXPECT_HARMLESS(aclrtDestroyNotify(handle));
    EXPECT_HARMLESS(aclrtSetCurrentContext(handle));
    EXPECT_HARMLESS(aclrtDestroyContext(handle));
    EXPECT_HARMLESS(aclrtFreePhysical(handle));
    EXPECT_HARMLESS(aclmdlRIExecuteAsync(handle, stream));
    EXPECT_HARMLESS(aclmdlRIDestroy(handle));
    EXPECT_HARMLESS(aclrtBinaryUnLoad(handle));
    EXPECT_HARMLESS(aclrtKernelArgsInit(handle, &output));
    EXPECT_HARMLESS(aclrtKernelArgsFinalize(handle));
    EXPECT_HARMLESS(aclrtMemPoolDestroy(handle));
    EXPECT_HARMLESS(aclrtAllocatorDestroyDesc(handle));
    EXPECT_HARMLESS(aclDestroyDataBuffer(handle));
}

TEST(wild_handles) {
    prepare();
    void *wild[] = {(void *)1, (void *)UINTPTR_MAX, (void *)0xDEADBEEF00, &output, device, pinned};
    for (size_t i = 0; i < sizeof wild / sizeof *wild; i++) expect_no_call_takes(wild[i]);
}

TEST(stale_handles_whose_places_were_taken_again) {
    aclrtContext context = new_context();
    aclrtStream old_stream = new_stream();
    aclrtEvent event = new_ex_event(ACL_EVENT_SYNC);
    aclrtDrvMemHandle physical = new_physical(2 * MIB);
    aclDataBuffer *buffer = aclCreateDataBuffer(NULL, 0);
    EXPECT_OK(aclrtDestroyStream(old_stream));
    EXPECT_OK(aclrtDestroyEvent(event));
    EXPECT_OK(aclrtFreePhysical(physical));
    EXPECT_OK(aclDestroyDataBuffer(buffer));
    EXPECT_OK(aclrtDestroyContext(context));

    new_context();
    new_ex_event(ACL_EVENT_SYNC);
    new_physical(2 * MIB);
    aclCreateDataBuffer(NULL, 0);
    prepare();
    void *stale[] = {context, old_stream, event, physical, buffer};
    for (size_t i = 0; i < sizeof stale / sizeof *stale; i++) expect_no_call_takes(stale[i]);
    EXPECT_FOUND("destroyed-handle");
}

TEST(sizes_near_the_largest) {
    prepare();
    const size_t sizes[] = {SIZE_MAX,         SIZE_MAX - 31, SIZE_MAX - 63, SIZE_MAX - 2 * MIB + 1,
                            SIZE_MAX / 2 + 1, SIZE_MAX / 2};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        size_t huge = sizes[i];
        aclrtPhysicalMemProp properties = physical_on_device(ACL_MEM_HUGE);
        for (int policy = 0; policy < 8; policy++) EXPECT_HARMLESS(aclrtMalloc(&output, huge, policy));
        for (int attr = 0; attr < 18; attr++) EXPECT_HARMLESS(npushim_malloc_attr(&output, huge, attr));
        EXPECT_HARMLESS(aclrtMallocAlign32(&output, huge, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_HARMLESS(aclrtMallocHost(&output, huge));
        EXPECT_HARMLESS(aclrtMemAllocManaged(&output, huge, ACL_RT_MEM_ATTACH_GLOBAL));
        EXPECT_HARMLESS(aclrtMallocPhysical(&output, huge, &properties, 0));
        EXPECT_HARMLESS(aclrtReserveMemAddress(&output, huge, 0, NULL, 0));
        EXPECT_HARMLESS(aclrtHostRegisterV2(aligned_alloc(4096, 4096), huge, ACL_HOST_REG_PINNED));
        EXPECT_HARMLESS(aclrtMemsetD32(device, SIZE, 0, huge / 2 + 1));
        EXPECT_HARMLESS(aclrtBinaryLoadFromData(pinned, huge, NULL, &output));
    }
}

TEST(text_that_is_not_utf8) {
    prepare();
    char text[] = "\xff\xfe\xc0 \x1b[2J", version[ACL_PKG_VERSION_MAX_SIZE];
    int32_t found;
    uint64_t count;
    EXPECT_HARMLESS(aclsysGetVersionStr(text, version));
    EXPECT_HARMLESS(aclrtIpcMemImportByKey(&output, text, 0));
    EXPECT_HARMLESS(aclrtIpcMemClose(text));
    EXPECT_HARMLESS(aclrtNotifyImportByKey(&output, text, 0));
    EXPECT_HARMLESS(aclrtDeviceGetByPCIBusId(text, &found));
    EXPECT_HARMLESS(aclrtBinaryLoadFromFile(text, NULL, &output));
    EXPECT_HARMLESS(npushim_finding_count(text, &count));
    EXPECT_HARMLESS(npushim_set_machine(text));
    EXPECT_OK(aclFinalize());
    EXPECT_HARMLESS(aclInit(text));
    EXPECT_HARMLESS(aclInit(file_with(text)));
}

TEST(handles_that_no_process_exported) {
    prepare();
    aclrtIpcEventHandle event;
    for (int byte = 0; byte < 256; byte += 85) {
        memset(&event, byte, sizeof event);
        EXPECT_HARMLESS(aclrtIpcOpenEventHandle(event, &output));
        EXPECT_HARMLESS(aclrtMemImportFromShareableHandle(0x0101010101010101ULL * byte, 0, &output));
    }
}
