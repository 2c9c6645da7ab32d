/* A device, two streams and three buffers, for tests that count findings. */
#ifndef SCENE_H
#define SCENE_H

#include <string.h>

#include "acl/acl.h"
#include "npushim.h"
#include "test.h"

enum { BYTES = 4096, HALF = BYTES / 2 };

static aclrtStream one, two;
static char *left, *right, *pinned;

/* Handles that are destroyed after a scene without findings, so that they are no leaks. */
static struct {
    void *handle;
    aclError (*destroy)(void *);
} owned[64];
static size_t owned_count;

static inline void own(void *handle, aclError (*destroy)(void *)) {
    if (owned_count == sizeof owned / sizeof *owned) return;
    owned[owned_count].handle = handle;
    owned[owned_count++].destroy = destroy;
}

static inline char *device_buffer(size_t bytes) {
    void *buffer;
    EXPECT_OK(aclrtMalloc(&buffer, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return buffer;
}

static inline void set_scene(void) {
    EXPECT_OK(aclInit(NULL));
    EXPECT_OK(aclrtSetDevice(0));
    EXPECT_OK(aclrtCreateStream(&one));
    EXPECT_OK(aclrtCreateStream(&two));
    EXPECT_OK(aclrtMallocHost((void **)&pinned, BYTES));
    left = device_buffer(BYTES), right = device_buffer(BYTES);
    memset(pinned, 0, BYTES);
    EXPECT_OK(aclrtMemset(left, BYTES, 0, BYTES));
    EXPECT_OK(aclrtMemset(right, BYTES, 0, BYTES));
}

static inline aclError fill(void *to, size_t bytes, aclrtStream stream) {
    return aclrtMemsetAsync(to, bytes, 7, bytes, stream);
}

static inline aclError copy(void *to, const void *from, size_t bytes, aclrtStream stream) {
    return aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEFAULT, stream);
}

static inline aclError copy_now(void *to, const void *from, size_t bytes) {
    return aclrtMemcpy(to, bytes, from, bytes, ACL_MEMCPY_DEFAULT);
}

static inline aclrtEvent recorded(aclrtStream stream) {
    aclrtEvent event;
    EXPECT_OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE));
    EXPECT_OK(aclrtRecordEvent(event, stream));
    own(event, aclrtDestroyEvent);
    return event;
}

/* Makes the later tasks of `then` come after those that `first` has now. */
static inline void order(aclrtStream first, aclrtStream then) {
    aclrtEvent event;
    EXPECT_OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
    EXPECT_OK(aclrtRecordEvent(event, first));
    EXPECT_OK(aclrtStreamWaitEvent(then, event));
    EXPECT_OK(aclrtDestroyEvent(event));
}

typedef struct {
    const void *from;
    void *to;
    size_t bytes;
} copy_arguments;

static inline int32_t copy_stand_in(const npushim_launch *launch, void *unused) {
    (void)unused;
    const copy_arguments *arguments = launch->args;
    const void *from = npushim_view_read(launch, arguments->from, arguments->bytes);
    void *to = npushim_view_write(launch, arguments->to, arguments->bytes);
    if (from && to) memmove(to, from, arguments->bytes);
    return 0;
}

static inline aclError copy_by_kernel(void *to, const void *from, size_t bytes, aclrtStream stream) {
    aclrtBinHandle binary;
    aclrtFuncHandle function;
    copy_arguments arguments = {from, to, bytes};
    EXPECT_OK(npushim_register_kernel("copy", copy_stand_in, NULL));
    EXPECT_OK(aclrtBinaryLoadFromData("\177ELF", 4, NULL, &binary));
    own(binary, aclrtBinaryUnLoad);
    EXPECT_OK(aclrtBinaryGetFunction(binary, "copy", &function));
    return aclrtLaunchKernelWithHostArgs(function, 1, stream, NULL, &arguments, sizeof arguments, NULL, 0);
}

static inline uint64_t found(const char *kind) {
    uint64_t count;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

/* Frees the scene's buffers once all work is done. Some of that may fail. */
static inline void clear_scene(void) {
    aclrtSynchronizeStream(one);
    aclrtSynchronizeStream(two);
    EXPECT_OK(aclrtFree(left));
    EXPECT_OK(aclrtFree(right));
    EXPECT_OK(aclrtFreeHost(pinned));
}

static inline void destroy_handles(void) {
    while (owned_count-- > 0) owned[owned_count].destroy(owned[owned_count].handle);
    aclrtDestroyStreamForce(one);
    aclrtDestroyStreamForce(two);
}

/* A test in the scene that has findings of `kind` and of no other, or with NULL none at all. */
#define SCENE(name, kind) \
    static void name##_body(void); \
    TEST(name) { \
        const char *expected = kind; \
        set_scene(); \
        name##_body(); \
        clear_scene(); \
        EXPECT_EQ(found(NULL), expected ? found(expected) : 0); \
        EXPECT(!expected || found(expected) > 0); \
        if (!expected) destroy_handles(); \
    } \
    static void name##_body(void)

#endif
