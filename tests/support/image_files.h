/* Writes JPEG and PNG files whose pixels are known exactly, from the formats' specifications alone. */
#ifndef IMAGE_FILES_H
#define IMAGE_FILES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int width, height;
    /* 1 or 3. */
    int components;
    /* How many pixels share a sample of chroma. */
    int across, down;
    /* EXIF's, or 0 for none. */
    int orientation;
    /* Added to the baseline frame's marker: 2 calls the file progressive. */
    int process;
} jpeg_kind;

/* Each block of 8x8 samples has one value. */
uint8_t jpeg_sample(int component, int x, int y);
/* Both give the file's length. */
size_t write_jpeg(uint8_t *file, jpeg_kind kind);

uint8_t png_sample(int channel, int x, int y);
/* With 1 to 4 channels of 8 bits, and less than 64 KiB of them. */
size_t write_png(uint8_t *file, int width, int height, int channels);

#endif
