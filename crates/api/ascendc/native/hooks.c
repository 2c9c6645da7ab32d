/* What the compiler's thread instrumentation calls before each load and store. In a kernel, the simulator checks the
 * access and makes its address valid. In host code, nothing happens. */
#include <stdbool.h>
#include <string.h>

#include "device.h"

static __attribute__((noinline)) void ask(const volatile void *pointer, size_t size, bool writes, bool is_flag) {
    const int64_t numbers[] = {(int64_t)pointer, (int64_t)size, is_flag};
    npushim_instruction instruction = {.name = writes ? "a store" : "a load", .numbers = numbers, .number_count = 3};
    npushim_issue(&instruction);
}

static inline void touch(const volatile void *pointer, size_t size, bool writes, bool is_flag) {
    const npushim_core *core = npushim_current_core;
    if (core && (uintptr_t)pointer - core->stack_start >= core->stack_size) ask(pointer, size, writes, is_flag);
}

#define ACCESSES(size) \
    void __tsan_read##size(void *at) { touch(at, size, false, false); } \
    void __tsan_write##size(void *at) { touch(at, size, true, false); } \
    void __tsan_unaligned_read##size(void *at) { touch(at, size, false, false); } \
    void __tsan_unaligned_write##size(void *at) { touch(at, size, true, false); } \
    void __tsan_volatile_read##size(void *at) { touch(at, size, false, true); } \
    void __tsan_volatile_write##size(void *at) { touch(at, size, true, true); } \
    void __tsan_unaligned_volatile_read##size(void *at) { touch(at, size, false, true); } \
    void __tsan_unaligned_volatile_write##size(void *at) { touch(at, size, true, true); }
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)

void __tsan_read_range(void *at, size_t size) { touch(at, size, false, false); }
void __tsan_write_range(void *at, size_t size) { touch(at, size, true, false); }

#define MOVE(name, move) \
    void *name(void *to, const void *from, size_t size) { \
        touch(from, size, false, false); \
        touch(to, size, true, false); \
        return move(to, from, size); \
    }
#define SET(name) \
    void *name(void *to, int byte, size_t size) { \
        touch(to, size, true, false); \
        return memset(to, byte, size); \
    }
MOVE(__wrap_memcpy, memcpy) MOVE(__wrap_memmove, memmove) SET(__wrap_memset)
MOVE(__tsan_memcpy, memcpy) MOVE(__tsan_memmove, memmove) SET(__tsan_memset)

void __tsan_init(void) {}
void __tsan_func_entry(void *caller) { (void)caller; }
void __tsan_func_exit(void) {}
void __tsan_vptr_read(void **at) { (void)at; }
void __tsan_vptr_update(void **at, void *table) { (void)at, (void)table; }
void __tsan_atomic_thread_fence(int order) { (void)order, __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int order) { (void)order; }

/* The instrumentation replaces the atomic operations of the host code in the file, so these must do them. */
#define UPDATE(bits, name, builtin) \
    uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t *at, uint##bits##_t value) { \
        return builtin(at, value, __ATOMIC_SEQ_CST); \
    }
#define EXCHANGE(bits, name) \
    int __tsan_atomic##bits##_##name(volatile uint##bits##_t *at, uint##bits##_t *expected, uint##bits##_t value) { \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }
#define ATOMICS(bits) \
    uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t *at) { \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST); \
    } \
    uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(volatile uint##bits##_t *at, uint##bits##_t expected, \
                                                              uint##bits##_t value) { \
        return __sync_val_compare_and_swap(at, expected, value); \
    } \
    UPDATE(bits, store, __atomic_exchange_n) UPDATE(bits, exchange, __atomic_exchange_n) \
    UPDATE(bits, fetch_add, __atomic_fetch_add) UPDATE(bits, fetch_sub, __atomic_fetch_sub) \
    UPDATE(bits, fetch_and, __atomic_fetch_and) UPDATE(bits, fetch_or, __atomic_fetch_or) \
    UPDATE(bits, fetch_xor, __atomic_fetch_xor) \
    EXCHANGE(bits, compare_exchange_strong) EXCHANGE(bits, compare_exchange_weak)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)
