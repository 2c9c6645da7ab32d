#include "image_files.h"

#include <stdlib.h>
#include <string.h>

#define PUT(out, ...) put(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define TWO(number) (uint8_t)((number) >> 8), (uint8_t)(number)
#define FOUR(number) TWO((number) >> 16), TWO(number)

typedef struct {
    uint8_t *at;
    unsigned bits, count;
} writer;

static void put(writer *out, const uint8_t *bytes, size_t count) {
    out->at = (uint8_t *)memcpy(out->at, bytes, count) + count;
}

static void put_bits(writer *out, unsigned bits, int count) {
    while (count-- > 0) {
        out->bits = out->bits << 1 | (bits >> count & 1);
        if (++out->count % 8 != 0) continue;
        if ((*out->at++ = (uint8_t)out->bits) == 0xff) *out->at++ = 0;
    }
}

uint8_t jpeg_sample(int component, int x, int y) {
    return (uint8_t)(20 + 70 * component + 13 * (x / 8) + 41 * (y / 8));
}

/* The difference from the last block, as its length in four bits and then its bits. A zero bit ends the block. */
static void put_block(writer *out, int *last, int value) {
    const int difference = value - *last;
    int length = 0;
    while (abs(difference) >> length) length++;
    put_bits(out, (unsigned)length, 4);
    put_bits(out, (unsigned)(difference < 0 ? difference - 1 : difference), length);
    put_bits(out, 0, 1);
    *last = value;
}

size_t write_jpeg(uint8_t *file, jpeg_kind kind) {
    writer out = {file, 0, 0};
    PUT(&out, 0xff, 0xd8);
    if (kind.orientation)
        PUT(&out, 0xff, 0xe1, TWO(34), 'E', 'x', 'i', 'f', 0, 0, 'M', 'M', 0, 42, FOUR(8), TWO(1), TWO(0x112), TWO(3),
            FOUR(1), TWO(kind.orientation), 0, 0, FOUR(0));
    /* With a quantizer of 8, a block's first coefficient is its value less 128. */
    PUT(&out, 0xff, 0xdb, TWO(67), 0);
    for (int i = 0; i < 64; i++) PUT(&out, 8);
    PUT(&out, 0xff, (uint8_t)(0xc0 + kind.process), TWO(8 + 3 * kind.components), 8, TWO(kind.height), TWO(kind.width),
        kind.components);
    for (int c = 0; c < kind.components; c++) PUT(&out, c + 1, c ? 0x11 : kind.across << 4 | kind.down, 0);
    PUT(&out, 0xff, 0xc4, TWO(31), 0x00, 0, 0, 0, 12, FOUR(0), FOUR(0), FOUR(0), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    PUT(&out, 0xff, 0xc4, TWO(20), 0x10, 1, 0, 0, 0, FOUR(0), FOUR(0), FOUR(0), 0);
    PUT(&out, 0xff, 0xda, TWO(6 + 2 * kind.components), kind.components);
    for (int c = 0; c < kind.components; c++) PUT(&out, c + 1, 0);
    PUT(&out, 0, kind.process ? 0 : 63, 0);

    int last[3] = {128, 128, 128};
    for (int y = 0; y < kind.height; y += 8 * kind.down)
        for (int x = 0; x < kind.width; x += 8 * kind.across) {
            for (int block = 0; block < kind.across * kind.down; block++)
                put_block(&out, last, jpeg_sample(0, x + block % kind.across * 8, y + block / kind.across * 8));
            for (int c = 1; c < kind.components; c++)
                put_block(&out, last + c, jpeg_sample(c, x / kind.across, y / kind.down));
        }
    put_bits(&out, 0x7f, 7);
    PUT(&out, 0xff, 0xd9);
    return (size_t)(out.at - file);
}

uint8_t png_sample(int channel, int x, int y) { return (uint8_t)(50 * channel + 3 * x + 7 * y); }

/* `start` is at the chunk's type. */
static void end_chunk(writer *out, const uint8_t *start) {
    uint32_t crc = UINT32_MAX;
    for (; start < out->at; start++) {
        crc ^= *start;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    PUT(out, FOUR(~crc));
}

size_t write_png(uint8_t *file, int width, int height, int channels) {
    writer out = {file, 0, 0};
    const uint8_t colour_types[] = {0, 4, 2, 6};
    PUT(&out, 0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n', FOUR(13), 'I', 'H', 'D', 'R', FOUR(width), FOUR(height), 8,
        colour_types[channels - 1], 0, 0, 0);
    end_chunk(&out, file + 12);

    /* One stored block of rows, each after a byte that says it has no filter. */
    const int length = height * (1 + width * channels);
    const uint8_t *start = out.at + 4;
    PUT(&out, FOUR(length + 11), 'I', 'D', 'A', 'T', 0x78, 1, 1, (uint8_t)length, (uint8_t)(length >> 8),
        (uint8_t)~length, (uint8_t)(~length >> 8));
    uint32_t sum = 1, sum_of_sums = 0;
    for (int y = 0; y < height; y++)
        for (int i = -1; i < width * channels; i++) {
            *out.at = i < 0 ? 0 : png_sample(i % channels, i / channels, y);
            sum = (sum + *out.at++) % 65521, sum_of_sums = (sum_of_sums + sum) % 65521;
        }
    PUT(&out, TWO(sum_of_sums), TWO(sum));
    end_chunk(&out, start);
    PUT(&out, FOUR(0), 'I', 'E', 'N', 'D');
    end_chunk(&out, out.at - 4);
    return (size_t)(out.at - file);
}
