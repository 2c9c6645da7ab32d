/* Writes small messages of Protocol Buffers. */
#ifndef WIRE_H
#define WIRE_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint8_t bytes[4096];
    size_t size;
} blob;

static inline void put(blob *to, const void *bytes, size_t size) {
    if (to->size + size > sizeof to->bytes) abort();
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static inline void put_varint(blob *to, uint64_t number) {
    for (; number >= 0x80; number >>= 7) put(to, &(uint8_t){number | 0x80}, 1);
    put(to, &(uint8_t){number}, 1);
}

static inline blob integers(int field, int count, const int64_t *values) {
    blob message = {.size = 0};
    for (int i = 0; i < count; i++) put_varint(&message, field << 3), put_varint(&message, values[i]);
    return message;
}

static inline blob nested(int field, blob inner) {
    blob message = {.size = 0};
    put_varint(&message, field << 3 | 2);
    put_varint(&message, inner.size);
    put(&message, inner.bytes, inner.size);
    return message;
}

static inline blob text(int field, const char *value) {
    blob inner = {.size = 0};
    put(&inner, value, strlen(value));
    return nested(field, inner);
}

static inline blob joined(size_t count, const blob *parts) {
    blob message = {.size = 0};
    for (size_t i = 0; i < count; i++) put(&message, parts[i].bytes, parts[i].size);
    return message;
}

#define ARRAY(type, ...) sizeof((type[]){__VA_ARGS__}) / sizeof(type), (type[]){__VA_ARGS__}
#define JOIN(...) joined(ARRAY(blob, __VA_ARGS__))
#define INTEGERS(field, ...) integers(field, ARRAY(int64_t, __VA_ARGS__))
#define NOTHING ((blob){.size = 0})

#endif
