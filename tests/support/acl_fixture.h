/* What most ACL tests start from. It uses only the vendor's API, and a failed call fails the test. */
#ifndef ACL_FIXTURE_H
#define ACL_FIXTURE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "test.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define EXPECT_ERROR(call, name) EXPECT_EQ(call, ACL_ERROR_##name)
/* For a refusal whose code depends on the driver. */
#define EXPECT_EITHER(call, first, second) \
    expect_either(__FILE__, __LINE__, #call, call, ACL_ERROR_##first, ACL_ERROR_##second)
/* Every one of `size` bytes of device or host memory is `value`. */
#define EXPECT_BYTES(memory, size, value) expect_bytes(__FILE__, __LINE__, memory, size, value)
void expect_either(const char *file, int line, const char *text, aclError actual, aclError first, aclError second);
void expect_bytes(const char *file, int line, const void *memory, size_t size, int value);

/* Sets of products. */
enum { A2 = 1, A3 = 2, P950 = 4, P310P = 8, P310B = 16, P910 = 32, RECENT = A2 | A3 | P950 };
bool product_is(int products);
/* Both skip the test. */
void require_product(int products);
void require_devices(uint32_t count);

/* Initializes ACL and sets device 0. */
void open_device(void);
/* The same, and creates a stream. */
aclrtStream open_stream(void);

aclrtStream new_stream(void);
aclrtStream new_stream_with(uint32_t flags);
aclrtEvent new_ex_event(uint32_t flags);
aclrtContext current_context(void);
/* Creates a context on device 0, which becomes current. */
aclrtContext new_context(void);

uint8_t *device_filled(size_t size, int value);
uint8_t *pinned_filled(size_t size, int value);
void upload(void *device, const void *host, size_t size);
void download(void *host, const void *device, size_t size);
uint64_t device_word(const void *device);
void queue_fill(void *device, size_t size, int value, aclrtStream stream);
void queue_copy(void *to, const void *from, size_t size, aclrtStream stream);
size_t free_bytes(aclrtMemAttr attr);
size_t allocated_size(void *device);
aclrtPhysicalMemProp physical_on_device(aclrtMemAttr attr);
aclrtDrvMemHandle new_physical(size_t size);
/* Reserves `size` bytes of addresses and maps `handle` there. */
uint8_t *map_anywhere(aclrtDrvMemHandle handle, size_t size);

/* Nothing that is queued on `stream` after `close_gate` runs before `open_gate`. */
aclrtNotify close_gate(aclrtStream stream);
void open_gate(aclrtNotify gate);
/* Opens the gate from another thread, once the caller has had time to block. */
void open_gate_soon(aclrtNotify gate);
/* Whether the stream stays unfinished through a short wait. */
bool is_blocked(aclrtStream stream);

/* Runs `body` on a new thread, which has no context, and waits for it. */
void on_another_thread(void (*body)(void *), void *argument);
/* A callback whose argument is an int. */
void count_call(void *calls);
void sleep_ms(int milliseconds);
/* The path of a file that holds `text` and goes away with the process. */
const char *file_with(const char *text);
/* From now on stderr is kept, and `captured_stderr` returns it and ends that. */
void capture_stderr(void);
const char *captured_stderr(void);
int occurrences(const char *text, const char *part);

#ifdef __cplusplus
}
#endif

#endif
