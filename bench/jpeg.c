/* Decoding a JPEG file to its own planes, through DVPP and through libjpeg-turbo. */
#include <math.h>
#include <stdio.h>

#include <jpeglib.h>

#include "acl/ops/acl_dvpp.h"
#include "bench.h"

enum { STRIDE = 1920, ROWS = 1088 };

static unsigned char *file, planes[3][ROWS][STRIDE];
static unsigned long file_size;
static struct jpeg_error_mgr errors;
static aclrtStream stream;
static acldvppChannelDesc *channel;
static acldvppPicDesc *picture;
static void *device_file;

/* Waves and grain, which compress about as a photograph does: to 2 bits a pixel. */
static void make_file(int width, int height) {
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&encoder);
    file = NULL, file_size = 0;
    jpeg_mem_dest(&encoder, &file, &file_size);
    encoder.image_width = width, encoder.image_height = height, encoder.input_components = 3,
    encoder.in_color_space = JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, 90, TRUE);
    jpeg_start_compress(&encoder, TRUE);
    for (int y = 0; y < height; y++) {
        unsigned char row[3 * STRIDE];
        for (int i = 0; i < 3 * width; i++)
            row[i] = 120 + 90 * sin(i / 3 * (i % 3 + 2) / 61.0) * cos(y / 23.0) + rand() % 20;
        jpeg_write_scanlines(&encoder, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
}

static void with_libjpeg(void) {
    struct jpeg_decompress_struct decoder = {.err = &errors};
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, file, file_size);
    jpeg_read_header(&decoder, TRUE);
    decoder.raw_data_out = TRUE;
    jpeg_start_decompress(&decoder);
    while (decoder.output_scanline < decoder.output_height) {
        JSAMPROW rows[3][16];
        for (int plane = 0; plane < 3; plane++)
            for (int y = 0; y < 16; y++) rows[plane][y] = planes[plane][decoder.output_scanline / (plane ? 2 : 1) + y];
        jpeg_read_raw_data(&decoder, (JSAMPARRAY[]){rows[0], rows[1], rows[2]}, 16);
    }
    jpeg_finish_decompress(&decoder);
    jpeg_destroy_decompress(&decoder);
}

static void with_dvpp(void) {
    MUST(acldvppJpegDecodeAsync(channel, device_file, file_size, picture, stream));
    MUST(aclrtSynchronizeStream(stream));
}

static void compare(const char *work, int width, int height, long repeats) {
    void *pixels;
    make_file(width, height);
    MUST(acldvppMalloc(&device_file, file_size) || acldvppMalloc(&pixels, sizeof planes));
    MUST(aclrtMemcpy(device_file, file_size, file, file_size, ACL_MEMCPY_HOST_TO_DEVICE));
    picture = acldvppCreatePicDesc();
    MUST(acldvppSetPicDescData(picture, pixels) || acldvppSetPicDescSize(picture, sizeof planes));
    MUST(acldvppSetPicDescFormat(picture, PIXEL_FORMAT_YUV_SEMIPLANAR_420));
    bench_print(work, "libjpeg-turbo, raw", bench_compare(with_dvpp, with_libjpeg, repeats), 1.5);
    MUST(acldvppDestroyPicDesc(picture) || acldvppFree(pixels) || acldvppFree(device_file));
    free(file);
}

int main(void) {
    MUST(aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&stream));
    MUST(acldvppCreateChannel(channel = acldvppCreateChannelDesc()));
    compare("JPEG decoding, 500x375", 500, 375, 20);
    compare("JPEG decoding, 1920x1080", 1920, 1080, 3);
    MUST(acldvppDestroyChannel(channel) || acldvppDestroyChannelDesc(channel) || aclrtDestroyStream(stream));
    return aclrtResetDevice(0) || aclFinalize();
}
