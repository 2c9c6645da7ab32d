#define _GNU_SOURCE
#include "acl_fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SHORT_WAIT_MS = 10 };

void expect_either(const char *file, int line, const char *text, aclError actual, aclError first, aclError second) {
    if (actual != first && actual != second)
        test_fail(file, line, "%s is %d, not %d or %d", text, actual, first, second);
}

void expect_bytes(const char *file, int line, const void *memory, size_t size, int value) {
    uint8_t *copy = malloc(size);
    test_expect_equal(file, line, "reading it", aclrtMemcpy(copy, size, memory, size, ACL_MEMCPY_DEFAULT), 0);
    for (size_t i = 0; i < size; i++)
        if (copy[i] != value) test_fail(file, line, "byte %zu is %d, not %d", i, copy[i], value);
    free(copy);
}

bool product_is(int products) {
    /* The first match counts: Ascend910B with no digit is a first-generation chip. */
    static const struct {
        const char *prefix;
        int product;
    } known[] = {{"Ascend910B1", A2},   {"Ascend910B2", A2},   {"Ascend910B3", A2}, {"Ascend910B4", A2},
                 {"Ascend910_93", A3},  {"Ascend950", P950},   {"Ascend350", P950}, {"Ascend310P", P310P},
                 {"Ascend310B", P310B}, {"Ascend910", P910}};
    const char *soc = aclrtGetSocName();
    EXPECT(soc);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strncmp(soc, known[i].prefix, strlen(known[i].prefix)) == 0) return products & known[i].product;
    FAIL("%s is not a SoC that these tests know", soc);
}

void require_product(int products) {
    if (!product_is(products)) test_skip("it is about other products");
}

void require_devices(uint32_t count) {
    uint32_t present = 0;
    EXPECT_OK(aclrtGetDeviceCount(&present));
    if (present < count) test_skip("it needs more devices");
}

void open_device(void) {
    EXPECT_OK(aclInit(NULL));
    EXPECT_OK(aclrtSetDevice(0));
}

aclrtStream open_stream(void) {
    open_device();
    return new_stream();
}

aclrtStream new_stream(void) {
    aclrtStream stream = NULL;
    EXPECT_OK(aclrtCreateStream(&stream));
    return stream;
}

aclrtStream new_stream_with(uint32_t flags) {
    aclrtStream stream = NULL;
    EXPECT_OK(aclrtCreateStreamWithConfig(&stream, 0, flags));
    return stream;
}

aclrtEvent new_ex_event(uint32_t flags) {
    aclrtEvent event = NULL;
    EXPECT_OK(aclrtCreateEventExWithFlag(&event, flags));
    return event;
}

aclrtContext current_context(void) {
    aclrtContext context = NULL;
    EXPECT_OK(aclrtGetCurrentContext(&context));
    return context;
}

aclrtContext new_context(void) {
    aclrtContext context = NULL;
    EXPECT_OK(aclrtCreateContext(&context, 0));
    return context;
}

uint8_t *device_filled(size_t size, int value) {
    void *device = NULL;
    EXPECT_OK(aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtMemset(device, size, value, size));
    return device;
}

uint8_t *pinned_filled(size_t size, int value) {
    void *host = NULL;
    EXPECT_OK(aclrtMallocHost(&host, size));
    return memset(host, value, size);
}

void upload(void *device, const void *host, size_t size) {
    EXPECT_OK(aclrtMemcpy(device, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE));
}

void download(void *host, const void *device, size_t size) {
    EXPECT_OK(aclrtMemcpy(host, size, device, size, ACL_MEMCPY_DEVICE_TO_HOST));
}

uint64_t device_word(const void *device) {
    uint64_t word = 0;
    download(&word, device, sizeof word);
    return word;
}

void queue_fill(void *device, size_t size, int value, aclrtStream stream) {
    EXPECT_OK(aclrtMemsetAsync(device, size, value, size, stream));
}

void queue_copy(void *to, const void *from, size_t size, aclrtStream stream) {
    EXPECT_OK(aclrtMemcpyAsync(to, size, from, size, ACL_MEMCPY_DEFAULT, stream));
}

size_t free_bytes(aclrtMemAttr attr) {
    size_t available = 0, total = 0;
    EXPECT_OK(aclrtGetMemInfo(attr, &available, &total));
    return available;
}

size_t allocated_size(void *device) {
    size_t size = 0;
    EXPECT_OK(aclrtMemGetAddressRange(device, NULL, &size));
    return size;
}

aclrtPhysicalMemProp physical_on_device(aclrtMemAttr attr) {
    return (aclrtPhysicalMemProp){.handleType = ACL_MEM_HANDLE_TYPE_NONE,
                                  .allocationType = ACL_MEM_ALLOCATION_TYPE_PINNED,
                                  .memAttr = attr,
                                  .location = {.id = 0, .type = ACL_MEM_LOCATION_TYPE_DEVICE}};
}

aclrtDrvMemHandle new_physical(size_t size) {
    aclrtDrvMemHandle handle = NULL;
    aclrtPhysicalMemProp properties = physical_on_device(ACL_HBM_MEM_HUGE);
    EXPECT_OK(aclrtMallocPhysical(&handle, size, &properties, 0));
    return handle;
}

uint8_t *map_anywhere(aclrtDrvMemHandle handle, size_t size) {
    void *address = NULL;
    EXPECT_OK(aclrtReserveMemAddress(&address, size, 0, NULL, 0));
    EXPECT_OK(aclrtMapMem(address, size, 0, handle, 0));
    return address;
}

aclrtNotify close_gate(aclrtStream stream) {
    aclrtNotify gate = NULL;
    EXPECT_OK(aclrtCreateNotify(&gate, ACL_NOTIFY_DEFAULT));
    EXPECT_OK(aclrtWaitAndResetNotify(gate, stream, 0));
    return gate;
}

void open_gate(aclrtNotify gate) {
    aclrtStream opener = new_stream();
    EXPECT_OK(aclrtRecordNotify(gate, opener));
    EXPECT_OK(aclrtSynchronizeStream(opener));
}

struct late_opening {
    aclrtContext context;
    aclrtNotify gate;
    aclrtStream opener;
};

static void *open_late(void *argument) {
    struct late_opening opening = *(struct late_opening *)argument;
    free(argument);
    EXPECT_OK(aclrtSetCurrentContext(opening.context));
    sleep_ms(2 * SHORT_WAIT_MS);
    EXPECT_OK(aclrtRecordNotify(opening.gate, opening.opener));
    return NULL;
}

void open_gate_soon(aclrtNotify gate) {
    struct late_opening *opening = malloc(sizeof *opening);
    *opening = (struct late_opening){current_context(), gate, new_stream()};
    pthread_t thread;
    EXPECT_OK(pthread_create(&thread, NULL, open_late, opening));
    EXPECT_OK(pthread_detach(thread));
}

bool is_blocked(aclrtStream stream) {
    aclError code = aclrtSynchronizeStreamWithTimeout(stream, SHORT_WAIT_MS);
    EXPECT_EITHER(code, NONE, RT_STREAM_SYNC_TIMEOUT);
    return code != ACL_SUCCESS;
}

struct errand {
    void (*body)(void *);
    void *argument;
};

static void *run_errand(void *argument) {
    struct errand *errand = argument;
    errand->body(errand->argument);
    return NULL;
}

void on_another_thread(void (*body)(void *), void *argument) {
    struct errand errand = {body, argument};
    pthread_t thread;
    EXPECT_OK(pthread_create(&thread, NULL, run_errand, &errand));
    EXPECT_OK(pthread_join(thread, NULL));
}

void count_call(void *calls) { ++*(int *)calls; }

void sleep_ms(int milliseconds) { usleep(1000 * milliseconds); }

static char written[8][32];
static size_t written_count;

static void remove_written(void) {
    while (written_count) unlink(written[--written_count]);
}

const char *file_with(const char *text) {
    EXPECT(written_count < sizeof written / sizeof *written);
    if (written_count == 0) atexit(remove_written);
    char *path = strcpy(written[written_count++], "acl-test-XXXXXX");
    int file = mkstemp(path);
    EXPECT_EQ(write(file, text, strlen(text)), strlen(text));
    EXPECT_OK(close(file));
    return path;
}

static int real_stderr = -1;

void capture_stderr(void) {
    int capture = memfd_create("stderr", 0);
    real_stderr = dup(STDERR_FILENO);
    EXPECT_EQ(dup2(capture, STDERR_FILENO), STDERR_FILENO);
    EXPECT_OK(close(capture));
}

const char *captured_stderr(void) {
    static char text[1 << 17];
    ssize_t size = pread(STDERR_FILENO, text, sizeof text - 1, 0);
    EXPECT_EQ(dup2(real_stderr, STDERR_FILENO), STDERR_FILENO);
    EXPECT(size >= 0);
    text[size] = '\0';
    return text;
}

int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}
