/* JPEG and PNG files. */
#include "fixture.h"

#define EACH_PIXEL(width, height) \
    for (int y = 0; y < (height); y++) \
        for (int x = 0; x < (width); x++)

static const jpeg_kind plain = {.width = 48, .height = 40, .components = 3, .across = 2, .down = 2};

static aclError decode(size_t length, acldvppPicDesc *picture) {
    return acldvppJpegDecodeAsync(channel, in_dvpp_memory(file, length), (uint32_t)length, picture, stream);
}

static acldvppPicDesc *decoded(jpeg_kind kind, acldvppPixelFormat format) {
    acldvppPicDesc *picture = new_picture(format, 0, 0, 0, 0);
    EXPECT_OK(decode(write_jpeg(file, kind), picture));
    return picture;
}

static int own_stride(void) { return product_is(P910) ? 128 : 64; }

DVPP_TEST(a_jpeg_gives_its_own_samples_at_the_products_strides) {
    const acldvppPicDesc *picture = decoded(plain, NV12);
    const uint8_t *bytes = bytes_of(picture);
    const int stride = own_stride();
    EXPECT_EQ(acldvppGetPicDescWidth(picture), 48), EXPECT_EQ(acldvppGetPicDescHeight(picture), 40);
    EXPECT_EQ(acldvppGetPicDescWidthStride(picture), stride), EXPECT_EQ(acldvppGetPicDescHeightStride(picture), 48);
    EXPECT_EQ(acldvppGetPicDescSize(picture), stride * 48 * 3 / 2);
    EACH_PIXEL(48, 40) EXPECT_EQ(bytes[y * stride + x], jpeg_sample(0, x, y));
    EACH_PIXEL(48, 20) EXPECT_EQ(bytes[(48 + y) * stride + x], jpeg_sample(1 + x % 2, x / 2, y));
    EXPECT_EQ(bytes[stride * 48 * 3 / 2], UNTOUCHED);
}

DVPP_TEST(an_unknown_format_keeps_the_subsampling_with_v_first) {
    const struct {
        int across, down;
        acldvppJpegFormat sampling;
        acldvppPixelFormat format;
    } cases[] = {{1, 1, ACL_JPEG_CSS_444, PIXEL_FORMAT_YVU_SEMIPLANAR_444},
                 {2, 1, ACL_JPEG_CSS_422, PIXEL_FORMAT_YVU_SEMIPLANAR_422},
                 {1, 2, ACL_JPEG_CSS_440, PIXEL_FORMAT_YVU_SEMIPLANAR_440},
                 {2, 2, ACL_JPEG_CSS_420, NV21}};
    for (int i = 0; i < 4; i++) {
        const int across = cases[i].across, down = cases[i].down, pitch = own_stride() * 2 / across;
        const acldvppPicDesc *picture = decoded((jpeg_kind){48, 40, 3, across, down, 0, 0}, PIXEL_FORMAT_UNKNOWN);
        const uint8_t *chroma = bytes_of(picture) + own_stride() * 48;
        EXPECT_EQ(acldvppGetPicDescFormat(picture), cases[i].format);
        EACH_PIXEL(96 / across, 40 / down) EXPECT_EQ(chroma[y * pitch + x], jpeg_sample(2 - x % 2, x / 2, y));

        acldvppJpegFormat sampling;
        uint32_t size;
        EXPECT_OK(acldvppJpegGetImageInfoV2(file, sizeof file, NULL, NULL, NULL, &sampling));
        EXPECT_EQ(sampling, cases[i].sampling);
        EXPECT_OK(acldvppJpegPredictDecSize(file, sizeof file, PIXEL_FORMAT_UNKNOWN, &size));
        EXPECT_EQ(size, 128 * 48 + 128 * 48 * 2 / (across * down));
    }
}

DVPP_TEST(any_jpeg_decodes_to_420) {
    const int stride = own_stride();
    const uint8_t *chroma = bytes_of(decoded((jpeg_kind){48, 40, 3, 1, 1, 0, 0}, NV12)) + stride * 48;
    EACH_PIXEL(48, 20) EXPECT_EQ(chroma[y * stride + x], jpeg_sample(1 + x % 2, x, 2 * y));
    const uint8_t *grey = bytes_of(decoded((jpeg_kind){48, 40, 1, 1, 1, 0, 0}, NV12));
    EACH_PIXEL(48, 40) EXPECT_EQ(grey[y * stride + x], jpeg_sample(0, x, y));
    EACH_PIXEL(48, 20) EXPECT_EQ(grey[(48 + y) * stride + x], 128);
}

DVPP_TEST(odd_sizes_are_reported_even_after_the_first_product) {
    const acldvppPicDesc *picture = decoded((jpeg_kind){41, 33, 3, 2, 2, 0, 0}, NV12);
    const uint8_t *bytes = bytes_of(picture);
    EXPECT_EQ(acldvppGetPicDescWidth(picture), product_is(P910) ? 41 : 40);
    EXPECT_EQ(acldvppGetPicDescHeight(picture), product_is(P910) ? 33 : 32);
    /* Programs that round up read one more row and column. */
    EACH_PIXEL(42, 34) EXPECT_EQ(bytes[y * own_stride() + x], jpeg_sample(0, x, y));
}

DVPP_TEST(the_exif_orientation_is_applied) {
    for (int orientation = 1; orientation <= 8; orientation++) {
        jpeg_kind kind = plain;
        kind.orientation = orientation;
        const uint8_t *bytes = bytes_of(decoded(kind, NV12));
        uint32_t width, height;
        int32_t components;
        EXPECT_OK(acldvppJpegGetImageInfo(file, sizeof file, &width, &height, &components));
        EXPECT_EQ(width, orientation < 5 ? 48 : 40), EXPECT_EQ(height, orientation < 5 ? 40 : 48),
            EXPECT_EQ(components, 3);
        EACH_PIXEL((int)width, (int)height) {
            const int stored[8][2] = {{x, y}, {47 - x, y}, {47 - x, 39 - y}, {x, 39 - y},
                                      {y, x}, {y, 39 - x}, {47 - y, 39 - x}, {47 - y, x}};
            const int *from = stored[orientation - 1];
            EXPECT_EQ(bytes[y * own_stride() + x], jpeg_sample(0, from[0], from[1]));
            EXPECT_EQ(bytes[(48 + y / 2) * own_stride() + x], jpeg_sample(1 + x % 2, from[0] / 2, from[1] / 2));
        }
    }
}

DVPP_TEST(the_first_products_stride_may_be_asked_for) {
    require_product(RECENT | P310B | P910);
    acldvppPicDesc *picture = new_picture(NV12, 48, 40, 128, 48);
    EXPECT_OK(decode(write_jpeg(file, plain), picture));
    EXPECT_EQ(bytes_of(picture)[128 * 39 + 47], jpeg_sample(0, 47, 39));
    EXPECT_EQ(acldvppGetPicDescWidthStride(picture), 128);
}

DVPP_TEST(the_file_is_read_when_the_task_runs) {
    const size_t length = write_jpeg(file, plain);
    void *early = in_dvpp_memory(file, length), *late = in_dvpp_memory(NULL, 0);
    acldvppPicDesc *picture = new_picture(NV12, 0, 0, 0, 0);
    queue_copy(late, early, length, stream);
    EXPECT_OK(acldvppJpegDecodeAsync(channel, late, (uint32_t)length, picture, stream));
    EXPECT_EQ(bytes_of(picture)[0], jpeg_sample(0, 0, 0));
}

DVPP_TEST(a_jpeg_that_cannot_be_decoded_fails_its_task_with_the_reason) {
    acldvppPicDesc *picture = new_picture(NV12, 0, 0, 0, 0);
    EXPECT_TASK_FAILS(decode(write_jpeg(file, plain) - 20, picture), "cut short");
    EXPECT(acldvppGetPicDescRetCode(picture) != 0);
    EXPECT_TASK_FAILS(decode(write_png(file, 32, 32, 3), picture), "not a JPEG file");
    EXPECT_ERROR(acldvppJpegGetImageInfo(file, sizeof file, &(uint32_t){0}, NULL, NULL), FAILURE);
    EXPECT_TASK_FAILS(decode(write_jpeg(file, (jpeg_kind){48, 40, 3, 2, 2, 0, 2}), picture), "progressive");
    EXPECT_TASK_FAILS(decode(write_jpeg(file, (jpeg_kind){64, 40, 3, 4, 1, 0, 0}), picture), "4:2:0");
    EXPECT_TASK_FAILS(decode(write_jpeg(file, (jpeg_kind){8200, 32, 1, 1, 1, 0, 0}), picture), "8200x32");
    EXPECT_ERROR(acldvppJpegPredictDecSize(file, sizeof file, NV12, &(uint32_t){0}), INVALID_PARAM);
    EXPECT_TASK_FAILS(decode(write_jpeg(file, (jpeg_kind){512, 128, 1, 1, 1, 0, 0}), picture), "takes 98304");
    EXPECT_BYTES(acldvppGetPicDescData(picture), PICTURE_BYTES, UNTOUCHED);

    acldvppSetPicDescFormat(picture, PIXEL_FORMAT_YVU_SEMIPLANAR_444);
    EXPECT_TASK_FAILS(decode(write_jpeg(file, plain), picture), "own subsampling");
    acldvppSetPicDescFormat(picture, RGB);
    EXPECT_ERROR(decode(write_jpeg(file, plain), picture), FORMAT_NOT_MATCH);
}

static uint8_t flat_blocks(int offset, int row) {
    return row < 48 ? jpeg_sample(0, offset, row) : jpeg_sample(1 + offset % 2, offset / 2, row - 48);
}

DVPP_TEST(an_encoded_picture_decodes_to_the_same_blocks) {
    acldvppPicDesc *input = paint(new_picture(NV12, 48, 48, 48, 48), flat_blocks),
                   *output = new_picture(NV12, 0, 0, 0, 0);
    acldvppJpegeConfig *config = acldvppCreateJpegeConfig();
    void *encoded = in_dvpp_memory(NULL, 0);
    uint32_t size;
    EXPECT_OK(acldvppJpegPredictEncSize(input, config, &size));
    EXPECT_EQ(size, 2 * MIB);
    size = 100;
    EXPECT_TASK_FAILS(acldvppJpegEncodeAsync(channel, input, encoded, &size, config, stream), "*size is 100");
    size = PICTURE_BYTES;
    EXPECT_OK(acldvppJpegEncodeAsync(channel, input, encoded, &size, config, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    download(file, encoded, PICTURE_BYTES);
    EXPECT(file[size - 2] == 0xff && file[size - 1] == 0xd9 && file[size] == UNTOUCHED);

    EXPECT_OK(acldvppJpegDecodeAsync(channel, encoded, size, output, stream));
    const uint8_t *bytes = bytes_of(output);
    EACH_PIXEL(48, 72) EXPECT_EQ(bytes[y * own_stride() + x], flat_blocks(x, y));
    acldvppSetPicDescWidthStride(input, 56);
    EXPECT_ERROR(acldvppJpegPredictEncSize(input, config, &size), INVALID_PARAM);
    EXPECT_OK(acldvppDestroyJpegeConfig(config));
}

DVPP_TEST(a_png_gives_rgb_or_rgba) {
    for (int channels = 1; channels <= 4; channels++) {
        const uint32_t length = (uint32_t)write_png(file, 33, 35, channels);
        const int given = channels % 2 ? 3 : 4;
        uint32_t width, height, size;
        int32_t components;
        EXPECT_OK(acldvppPngGetImageInfo(file, length, &width, &height, &components));
        EXPECT(width == 33 && height == 35 && components == channels);
        EXPECT_OK(acldvppPngPredictDecSize(file, length, RGB, &size));
        EXPECT_EQ(size, 128 * 3 * 48);

        acldvppPicDesc *picture = new_picture(PIXEL_FORMAT_UNKNOWN, 0, 0, 0, 0);
        void *data = in_dvpp_memory(file, length);
        EXPECT_TASK_FAILS(acldvppPngDecodeAsync(channel, data, length / 2, picture, stream), "cut short");
        EXPECT_OK(acldvppPngDecodeAsync(channel, data, length, picture, stream));
        const uint8_t *bytes = bytes_of(picture);
        EXPECT_EQ(acldvppGetPicDescFormat(picture), given == 3 ? RGB : PIXEL_FORMAT_RGBA_8888);
        EACH_PIXEL(33 * given, 35) {
            const int channel_index = channels > 2 ? x % given : x % given / 3;
            EXPECT_EQ(bytes[y * 128 * given + x], png_sample(channel_index, x / given, y));
        }
    }
}
