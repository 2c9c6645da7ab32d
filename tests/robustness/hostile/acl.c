/* Devices, streams, device memory and kernels. */
#include "acl/acl_rt_memory_soma.h"
#include "hostile.h"

enum { MOST_DEVICES = 16, PARTS = 4, PART = 32 << 10 };

static _Thread_local char *arena;
static _Thread_local const npushim_launch *running;

static void renew_arena(void) {
    union {
        int64_t integers[PARTS][PART / 8];
        float reals[PARTS][PART / 4];
    } *start = memset(scratch(), 0, sizeof *start);
    for (int i = 0; i < PART / 8; i++) start->integers[1][i] = draw(2), start->integers[3][i] = (int64_t)random_state;
    for (int i = 0; i < PART / 4; i++) start->reals[2][i] = (float)draw(100) / 50;
    aclrtFree(arena);
    if (aclrtMalloc((void **)&arena, MIB, ACL_MEM_MALLOC_HUGE_FIRST)) arena = NULL;
    aclrtMemcpy(arena, MIB, start, sizeof *start, ACL_MEMCPY_HOST_TO_DEVICE);
    memset(start, 0, sizeof *start);
}

void prepare_device(int device) {
    npushim_fault_clear();
    if (aclrtSetDevice(device) || aclrtSynchronizeStreamWithTimeout(NULL, 1)) {
        aclrtDeviceTaskAbort(device, 0);
        aclrtResetDeviceForce(device);
        aclrtSetDevice(device);
    }
    for (int i = 0; i < SLOTS / 2; i++) {
        void **stream = slot("aclrtStream");
        aclrtDestroyStreamForce(*stream);
        aclrtCreateStream(stream);
    }
    renew_arena();
    aclrtMalloc(slot("void*"), 2 * MIB, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemAllocManaged(slot("void*"), MIB, ACL_RT_MEM_ATTACH_GLOBAL);
}

static const aclrtMemLocation first_device = {0, ACL_MEM_LOCATION_TYPE_DEVICE};

/* A copy of a good structure, in which a word may be spoilt. */
static void *spoilt(const void *good, size_t size) {
    uint32_t *copy = memcpy(scratch(), good, size), *word = copy + draw((unsigned)size / 4);
    if (draw(3) == 0) *word = (uint32_t)any_number();
    return draw(20) ? copy : NULL;
}

void *any_physical_properties(void) {
    const aclrtPhysicalMemProp properties = {.memAttr = ACL_MEM_HUGE, .location = first_device};
    return spoilt(&properties, sizeof properties);
}

void *any_pool_properties(void) {
    const aclrtMemPoolProps properties = {.location = first_device, .maxSize = 8 * MIB};
    return spoilt(&properties, sizeof properties);
}

void *any_access(void) {
    const aclrtMemAccessDesc access = {.flags = ACL_RT_MEM_ACCESS_FLAGS_READWRITE, .location = first_device};
    return spoilt(&access, sizeof access);
}

static void prepare_memory(void) {
    void **physical = slot("aclrtDrvMemHandle"), **reservation = slot("reservation");
    aclrtMallocPhysical(physical, 2 * MIB, any_physical_properties(), 0);
    aclrtReserveMemAddress(reservation, 4 * MIB, 0, NULL, 0);
    aclrtMapMem(*reservation, 2 * MIB, 0, *physical, 0);
}

/* A graph, with a group of tasks that can be replaced. */
static void prepare_graph(void) {
    aclrtStream stream = NULL;
    aclrtCreateStream(&stream);
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
    aclmdlRICaptureTaskGrpBegin(stream);
    aclrtMemsetAsync(buffer(), 8, 0, 8, stream);
    aclmdlRICaptureTaskGrpEnd(stream, slot("aclrtTaskGrp"));
    aclmdlRICaptureEnd(stream, slot("aclmdlRI"));
    aclrtDestroyStream(stream);
}

void prepare_acl(void) {
    void **binary = slot("aclrtBinHandle");
    aclrtBinaryLoadFromData("\177ELF kernel", 11, NULL, binary);
    aclrtBinaryGetFunction(*binary, "kernel", slot("aclrtFuncHandle"));
    npushim_register_kernel("kernel", hostile_kernel, NULL);
    prepare_memory();
    prepare_graph();
}

void begin_captures(void) {
    for (int i = 0; i < SLOTS; i++)
        aclmdlRICaptureBegin(slots_of(owner, "aclrtStream")[i], ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
}

void replay_captures(void) {
    for (int i = 0; i < SLOTS; i++) {
        aclrtStream stream = slots_of(owner, "aclrtStream")[i];
        aclmdlRI graph = NULL;
        aclmdlRICaptureEnd(stream, &graph);
        for (int replay = 0; replay < 2; replay++) aclmdlRIExecuteAsync(graph, stream);
    }
}

void abort_all_tasks(void) {
    for (int device = 0; device < MOST_DEVICES; device++) aclrtDeviceTaskAbort(device, 0);
}

void *buffer(void) {
    const unsigned part = draw(PARTS), offset = draw(16) ? 8 * draw(8) : draw(8);
    return arena ? arena + part * PART + offset : NULL;
}

/* Mostly the half of the arena in which no buffer starts. */
void *any_workspace(void) { return arena && draw(8) ? arena + MIB / 2 : any_buffer(); }

void *any_buffer(void) { return draw(8) ? buffer() : any_address(); }

void *any_address(void) {
    char *start = any_handle(draw(8) ? "void*" : "reservation");
    return start && draw(8) == 0 ? start + draw(40) : start;
}

const npushim_launch *any_launch(void) { return running ? running : any_zeros(); }

int32_t hostile_kernel(const npushim_launch *launch, void *user_data) {
    (void)user_data;
    running = launch;
    if (draw(2)) attempt_each("npushim_view_");
    running = NULL;
    return (int32_t)usually(0);
}

void hostile_exception_callback(aclrtExceptionInfo *info) {
    for (int i = 0; i < SLOTS; i++) keep("aclrtExceptionInfo*", info);
    attempt_each("FromExceptionInfo");
}
