/* Resizing, cropping, pasting, borders and colours. */
#include <math.h>

#include "fixture.h"

#define LATER (RECENT | P310P | P310B)

static uint8_t noise(int offset, int row) {
    return (uint8_t)((offset * 2654435761u + row * 40503u) * (offset + row + 7) >> 13);
}

/* An NV12 picture of noise, 64x32. */
static acldvppPicDesc *source(void) { return paint(new_picture(NV12, 64, 32, 80, 34), noise); }
static int luma(int x, int y) { return noise(x, y); }
static int blue(int x, int y) { return noise(2 * x, 34 + y); }

static double between(int (*sample)(int, int), double x, double y, int width, int height) {
    x = fmin(fmax(x, 0), width - 1), y = fmin(fmax(y, 0), height - 1);
    const int left = (int)x, top = (int)y;
    const double across = x - left, down = y - top;
    return (sample(left, top) * (1 - across) + sample(left + 1, top) * across) * (1 - down) +
           (sample(left, top + 1) * (1 - across) + sample(left + 1, top + 1) * across) * down;
}

static void expect_near(int actual, double expected) {
    if (fabs(actual - fmin(fmax(expected, 0), 255)) > 0.7) FAIL("%d is not %f", actual, expected);
}

DVPP_TEST(resizing_is_bilinear_between_centres_or_nearest) {
    srand(1);
    acldvppPicDesc *input = source();
    for (int round = 0; round < 12; round++) {
        const int width = 10 + rand() % 60 * 2, height = 6 + rand() % 40 * 2, is_nearest = round % 3 == 2;
        const double across = 64.0 / width, down = 32.0 / height;
        acldvppPicDesc *output = new_picture(NV21, width, height, 144, 90);
        EXPECT_OK(acldvppVpcResizeAsync(channel, input, output, new_resizing(round % 3), stream));
        const uint8_t *bytes = bytes_of(output);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                const double u = is_nearest ? floor(x * across) : (x + 0.5) * across - 0.5;
                const double v = is_nearest ? floor(y * down) : (y + 0.5) * down - 0.5;
                expect_near(bytes[y * 144 + x], between(luma, u, v, 64, 32));
                if (x < width / 2 && y < height / 2)
                    expect_near(bytes[(90 + y) * 144 + 2 * x + 1], between(blue, u, v, 32, 16));
            }
            EXPECT_EQ(bytes[y * 144 + width], UNTOUCHED);
        }
    }
}

DVPP_TEST(the_first_product_has_tensorflows_bilinear) {
    require_product(P910);
    acldvppPicDesc *output = new_picture(NV12, 128, 32, 128, 32);
    EXPECT_OK(acldvppVpcResizeAsync(channel, source(), output, new_resizing(3), stream));
    const uint8_t *bytes = bytes_of(output);
    for (int x = 0; x < 128; x++) expect_near(bytes[x], between(luma, x / 2.0, 0, 64, 32));
}

/* The output is NV12 with strides of 48x20. It has `size` pixels of the source's from `from` at `to`, and nothing else.
 */
static void expect_pasted(const acldvppPicDesc *output, const int from[2], const int to[2], const int size[2]) {
    const uint8_t *bytes = bytes_of(output);
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 48; x++) {
            const bool is_inside = x >= to[0] && x < to[0] + size[0] && y >= to[1] && y < to[1] + size[1];
            const int column = x - to[0] + from[0], row = y - to[1] + from[1];
            EXPECT_EQ(bytes[y * 48 + x], is_inside ? luma(column, row) : UNTOUCHED);
            EXPECT_EQ(bytes[(20 + y / 2) * 48 + x], is_inside ? noise(column, 34 + row / 2) : UNTOUCHED);
        }
}
#define AT(x, y) ((const int[]){x, y})

DVPP_TEST(a_crop_includes_both_ends_and_a_paste_leaves_the_rest) {
    acldvppPicDesc *input = source(), *outputs[4];
    for (int i = 0; i < 4; i++) outputs[i] = new_picture(NV12, i < 2 ? 12 : 48, i < 2 ? 8 : 20, 48, 20);
    acldvppRoiConfig *crop = new_area(6, 17, 4, 11), *paste = new_area(16, 27, 2, 9);
    EXPECT_OK(acldvppVpcCropAsync(channel, input, outputs[0], crop, stream));
    EXPECT_OK(acldvppVpcCropResizeAsync(channel, input, outputs[1], crop, new_resizing(2), stream));
    EXPECT_OK(acldvppVpcCropAndPasteAsync(channel, input, outputs[2], crop, paste, stream));
    EXPECT_OK(acldvppVpcCropResizePasteAsync(channel, input, outputs[3], crop, paste, new_resizing(1), stream));
    /* A task keeps the region as it was at the call. */
    EXPECT_OK(acldvppSetRoiConfig(crop, 0, 63, 0, 31));
    for (int i = 0; i < 4; i++) expect_pasted(outputs[i], AT(6, 4), i < 2 ? AT(0, 0) : AT(16, 2), AT(12, 8));
}

DVPP_TEST(a_crop_grows_to_whole_samples_of_chroma) {
    require_product(LATER);
    acldvppPicDesc *output = new_picture(NV12, 12, 8, 48, 20);
    EXPECT_OK(acldvppVpcCropAsync(channel, source(), output, new_area(7, 16, 5, 10), stream));
    expect_pasted(output, AT(6, 4), AT(0, 0), AT(12, 8));
}

DVPP_TEST(a_batch_takes_each_input_as_often_as_it_says) {
    acldvppBatchPicDesc *inputs = acldvppCreateBatchPicDesc(2), *outputs = acldvppCreateBatchPicDesc(3);
    describe(acldvppGetPicDesc(inputs, 0), NV12, 64, 32, 80, 34),
        describe(acldvppGetPicDesc(inputs, 1), NV12, 64, 32, 80, 34);
    paint(acldvppGetPicDesc(inputs, 1), noise);
    EXPECT(acldvppGetPicDesc(inputs, 2) == NULL);
    acldvppRoiConfig *crops[] = {new_area(0, 11, 0, 7), new_area(6, 17, 4, 11), new_area(40, 51, 20, 27)};
    acldvppRoiConfig *pastes[] = {new_area(0, 11, 0, 7), new_area(16, 27, 2, 9), new_area(32, 43, 12, 19)};
    acldvppResizeConfig *resizing = new_resizing(0);
    uint32_t counts[] = {1, 2};
    for (int form = 0; form < 4; form++) {
        for (int i = 0; i < 3; i++)
            describe(acldvppGetPicDesc(outputs, i), NV12, form < 2 ? 12 : 48, form < 2 ? 8 : 20, 48, 20);
        EXPECT_OK(
            form == 0   ? acldvppVpcBatchCropAsync(channel, inputs, counts, 2, outputs, crops, stream)
            : form == 1 ? acldvppVpcBatchCropResizeAsync(channel, inputs, counts, 2, outputs, crops, resizing, stream)
            : form == 2 ? acldvppVpcBatchCropAndPasteAsync(channel, inputs, counts, 2, outputs, crops, pastes, stream)
                        : acldvppVpcBatchCropResizePasteAsync(channel, inputs, counts, 2, outputs, crops, pastes,
                                                              resizing, stream));
        expect_pasted(acldvppGetPicDesc(outputs, 0), AT(0, 0), AT(0, 0), AT(0, 0));
        expect_pasted(acldvppGetPicDesc(outputs, 1), AT(6, 4), form < 2 ? AT(0, 0) : AT(16, 2), AT(12, 8));
        expect_pasted(acldvppGetPicDesc(outputs, 2), AT(40, 20), form < 2 ? AT(0, 0) : AT(32, 12), AT(12, 8));
    }

    EXPECT_OK(acldvppSetRoiConfigRight(crops[1], 65));
    EXPECT_TASK_FAILS(acldvppVpcBatchCropAsync(channel, inputs, counts, 2, outputs, crops, stream), "columns 6 to 65");
    for (int i = 0; i < 3; i++) EXPECT_EQ(acldvppGetPicDescRetCode(acldvppGetPicDesc(outputs, i)) != 0, i == 1);
    EXPECT_ERROR(acldvppVpcBatchCropAsync(channel, inputs, counts, 1, outputs, crops, stream), INVALID_PARAM);
    EXPECT_ERROR(acldvppVpcBatchCropAsync(channel, inputs, (uint32_t[]){1, 1}, 2, outputs, crops, stream),
                 INVALID_PARAM);
    EXPECT_ERROR(acldvppVpcBatchCropAsync(channel, inputs, (uint32_t[]){1, 256}, 2, outputs, crops, stream),
                 INVALID_PARAM);
    EXPECT_OK(acldvppDestroyBatchPicDesc(inputs)), EXPECT_OK(acldvppDestroyBatchPicDesc(outputs));
}

static const uint8_t *converted(acldvppPicDesc *input, acldvppPixelFormat format, int stride) {
    acldvppPicDesc *output = new_picture(format, 0, 0, 0, 0);
    EXPECT_OK(acldvppVpcConvertColorAsync(channel, input, output, stream));
    EXPECT_EQ(acldvppGetPicDescWidthStride(output), stride);
    return bytes_of(output);
}

DVPP_TEST(colours_follow_jpegs_formulas_by_default) {
    require_product(LATER);
    const uint8_t *bgra = converted(source(), PIXEL_FORMAT_BGRA_8888, 256);
    for (int i = 0; i < 64 * 32; i++) {
        const int x = i % 64, y = i / 64, u = blue(x / 2, y / 2) - 128, v = noise(x | 1, 34 + y / 2) - 128;
        expect_near(bgra[4 * i], luma(x, y) + 1.772 * u);
        expect_near(bgra[4 * i + 1], luma(x, y) - 0.344136 * u - 0.714136 * v);
        expect_near(bgra[4 * i + 2], luma(x, y) + 1.402 * v);
        EXPECT_EQ(bgra[4 * i + 3], 255);
    }
}

DVPP_TEST(a_channel_may_have_another_matrix) {
    require_product(LATER);
    uint32_t matrix = ACL_DVPP_CSC_MATRIX_BT709_NARROW, read = 0;
    size_t length;
    EXPECT_OK(acldvppDestroyChannel(channel));
    EXPECT_OK(acldvppSetChannelDescParam(channel, ACL_DVPP_CSC_MATRIX_UINT32, 4, &matrix));
    EXPECT_OK(acldvppGetChannelDescParam(channel, ACL_DVPP_CSC_MATRIX_UINT32, 4, &length, &read));
    EXPECT(read == matrix && length == 4);
    EXPECT_OK(acldvppCreateChannel(channel));
    const uint8_t *yuv = converted(paint(new_picture(RGB, 16, 6, 48, 6), noise), PIXEL_FORMAT_YUV_PACKED_444, 48);
    for (int i = 0; i < 48 * 6; i += 3) {
        const int r = noise(i % 48, i / 48), g = noise(i % 48 + 1, i / 48), b = noise(i % 48 + 2, i / 48);
        expect_near(yuv[i], 16 + 0.1826 * r + 0.6142 * g + 0.0620 * b);
        expect_near(yuv[i + 1], 128 - 0.1006 * r - 0.3386 * g + 0.4392 * b);
        expect_near(yuv[i + 2], 128 + 0.4392 * r - 0.3989 * g - 0.0403 * b);
    }
}

DVPP_TEST(packed_formats_have_the_order_of_their_names) {
    require_product(LATER);
    const char *orders[] = {"YUYV", "UYVY", "YVYU", "VYUY"}, *rgb_orders[] = {"ARGB", "ABGR", "RGBA", "BGRA"};
    for (int i = 0; i < 4; i++) {
        const uint8_t *bytes =
            converted(paint(new_picture(PIXEL_FORMAT_YUYV_PACKED_422 + i, 32, 6, 64, 6), noise), NV12, 32);
        for (int x = 0; x < 16; x++) {
            const int first = (int)strcspn(orders[i], "Y"),
                      chroma = x / 2 * 4 + (int)strcspn(orders[i], x % 2 ? "V" : "U");
            EXPECT_EQ(bytes[32 + x], noise(2 * x + first, 1));
            expect_near(bytes[32 * 6 + x], (noise(chroma, 0) + noise(chroma, 1)) / 2.0);
        }
        bytes =
            converted(paint(new_picture(PIXEL_FORMAT_RGBA_8888, 16, 6, 64, 6), noise), PIXEL_FORMAT_ARGB_8888 + i, 64);
        for (int x = 0; x < 64; x++)
            EXPECT_EQ(bytes[x], noise(x / 4 * 4 + (int)strcspn("RGBA", (char[]){rgb_orders[i][x % 4], 0}), 0));
    }
}

DVPP_TEST(a_border_is_constant_repeated_or_reflected) {
    require_product(LATER);
    /* The sources of the two columns on either side of 0 to 15, for each type. */
    const int columns[4][4] = {{-1, -1, -1, -1}, {0, 0, 15, 15}, {1, 0, 15, 14}, {2, 1, 14, 13}};
    acldvppPicDesc *input = paint(new_picture(RGB, 16, 6, 48, 6), noise), *output = new_picture(RGB, 20, 7, 64, 7);
    acldvppBorderConfig *border = acldvppCreateBorderConfig();
    acldvppSetBorderConfigLeft(border, 2), acldvppSetBorderConfigRight(border, 2), acldvppSetBorderConfigTop(border, 1);
    acldvppSetBorderConfigValue(border, 1, 114);
    for (int type = 0; type < 4; type++) {
        acldvppSetBorderConfigBorderType(border, type);
        EXPECT_OK(acldvppVpcMakeBorderAsync(channel, input, output, border, stream));
        const uint8_t *green = bytes_of(output) + 1;
        for (int x = 0; x < 20; x++) {
            const int column = x < 2 ? columns[type][x] : x >= 18 ? columns[type][x - 16] : x - 2;
            EXPECT_EQ(green[64 + 3 * x], column < 0 ? 114 : noise(3 * column + 1, 0));
            EXPECT_EQ(green[3 * x], type == BORDER_CONSTANT ? 114 : noise(3 * column + 1, type == BORDER_REFLECT_101));
        }
    }
    acldvppSetBorderConfigLeft(border, 1);
    EXPECT_TASK_FAILS(acldvppVpcMakeBorderAsync(channel, input, output, border, stream), "not the input's size");
    EXPECT_OK(acldvppDestroyBorderConfig(border));
}

DVPP_TEST(a_batch_scales_into_what_the_border_leaves) {
    require_product(LATER);
    acldvppBatchPicDesc *inputs = acldvppCreateBatchPicDesc(1), *outputs = acldvppCreateBatchPicDesc(1);
    describe(acldvppGetPicDesc(inputs, 0), NV12, 64, 32, 80, 34),
        describe(acldvppGetPicDesc(outputs, 0), NV12, 32, 32, 32, 32);
    paint(acldvppGetPicDesc(inputs, 0), noise);
    acldvppBorderConfig *border = acldvppCreateBorderConfig();
    acldvppSetBorderConfigTop(border, 8), acldvppSetBorderConfigBottom(border, 8),
        acldvppSetBorderConfigValue(border, 0, 114);
    acldvppRoiConfig *crop = new_area(0, 63, 0, 31);
    EXPECT_OK(acldvppVpcBatchCropResizeMakeBorderAsync(channel, inputs, &(uint32_t){1}, 1, outputs, &crop, &border,
                                                       new_resizing(2), stream));
    const uint8_t *bytes = bytes_of(acldvppGetPicDesc(outputs, 0));
    for (int i = 0; i < 32 * 32; i++)
        EXPECT_EQ(bytes[i], i / 32 < 8 || i / 32 >= 24 ? 114 : luma(i % 32 * 2, (i / 32 - 8) * 2));
    acldvppDestroyBorderConfig(border), acldvppDestroyBatchPicDesc(inputs), acldvppDestroyBatchPicDesc(outputs);
}
