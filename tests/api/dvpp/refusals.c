/* What the host refuses at the call, what the device refuses in the task, and how the products differ. */
#include "fixture.h"

static aclError resize(acldvppPicDesc *input, acldvppPicDesc *output) {
    return acldvppVpcResizeAsync(channel, input, output, new_resizing(0), stream);
}

static acldvppPicDesc *usual(void) { return new_picture(NV12, 64, 32, 64, 32); }

/* On the other products, the task succeeds. */
#define EXPECT_FAILS_ON(products, call, reason) \
    (product_is(products) ? EXPECT_TASK_FAILS(call, reason) \
                          : (EXPECT_OK(call), EXPECT_OK(aclrtSynchronizeStream(stream))))

DVPP_TEST(the_host_checks_handles_and_formats) {
    EXPECT_ERROR(resize(NULL, usual()), INVALID_PARAM);
    EXPECT_ERROR(resize(new_picture(PIXEL_FORMAT_RGB_565, 64, 32, 128, 32), usual()), FORMAT_NOT_MATCH);
    EXPECT_ERROR(resize(usual(), new_picture(PIXEL_FORMAT_YUYV_PACKED_422, 64, 32, 128, 32)), FORMAT_NOT_MATCH);
    EXPECT_EQ(resize(usual(), new_picture(RGB, 64, 32, 192, 32)), product_is(P910) ? ACL_ERROR_FORMAT_NOT_MATCH : 0);
    EXPECT_EQ(acldvppSetResizeConfigInterpolation(new_resizing(0), 3), product_is(P910) ? 0 : ACL_ERROR_INVALID_PARAM);
    EXPECT_EQ(acldvppVpcConvertColorAsync(channel, usual(), usual(), stream),
              product_is(P910) ? ACL_ERROR_FEATURE_UNSUPPORTED : 0);
    EXPECT(acldvppCreateRoiConfig(0, 65536, 0, 1) == NULL);
    EXPECT_EQ(acldvppGetPicDescWidth(NULL), 0);

    acldvppChannelDesc *unopened = acldvppCreateChannelDesc();
    EXPECT_ERROR(acldvppVpcCropAsync(unopened, usual(), usual(), new_area(0, 15, 0, 15), stream), INVALID_PARAM);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "acldvppCreateChannel");
    EXPECT_OK(acldvppDestroyChannelDesc(unopened));
}

DVPP_TEST(the_device_checks_sizes_and_strides) {
    acldvppPicDesc *small = usual();
    acldvppSetPicDescSize(small, 64 * 32);
    EXPECT_TASK_FAILS(resize(usual(), small), "the size of outputDesc is 2048");
    EXPECT_BYTES(acldvppGetPicDescData(small), PICTURE_BYTES, UNTOUCHED);
    EXPECT_TASK_FAILS(resize(new_picture(RGB, 64, 32, 64, 32), usual()), "a row takes 192 bytes");
    EXPECT_TASK_FAILS(resize(new_picture(NV12, 64, 32, 64, 30), usual()), "the height stride of inputDesc is 30");
    EXPECT_TASK_FAILS(resize(new_picture(NV12, 64, 32, 64, 33), usual()), "even");
    EXPECT_TASK_FAILS(resize(usual(), new_picture(NV12, 8, 32, 64, 32)), "outputDesc is 8x32");
    EXPECT_TASK_FAILS(resize(usual(), new_picture(NV12, 4112, 6, 4112, 6)), "to 4096x");
    EXPECT_FAILS_ON(P910 | P310P, resize(usual(), new_picture(NV12, 60, 32, 60, 32)), "a multiple of 16");
    /* The vendor's samples pass the odd height of a JPEG file. */
    EXPECT_FAILS_ON(0, resize(new_picture(NV12, 63, 31, 64, 32), usual()), "");
}

DVPP_TEST(the_device_checks_regions) {
    acldvppPicDesc *input = usual(), *output = usual();
    acldvppRoiConfig *all = new_area(0, 63, 0, 31);
    EXPECT_TASK_FAILS(acldvppVpcCropAsync(channel, input, output, new_area(0, 64, 0, 32), stream),
                      "both ends included");
    EXPECT_TASK_FAILS(acldvppVpcCropAsync(channel, input, output, new_area(20, 9, 0, 31), stream), "columns 20 to 9");
    EXPECT_TASK_FAILS(acldvppVpcCropAsync(channel, input, output, new_area(0, 3, 0, 31), stream),
                      "the crop area is 4x32");
    EXPECT_FAILS_ON(P910, acldvppVpcCropAsync(channel, input, output, new_area(1, 32, 0, 31), stream), "start at even");
    EXPECT_TASK_FAILS(acldvppVpcCropAndPasteAsync(channel, input, output, all, new_area(0, 32, 0, 31), stream),
                      "end at odd");
    EXPECT_FAILS_ON(P910 | P310P,
                    acldvppVpcCropAndPasteAsync(channel, input, output, all, new_area(8, 39, 0, 31), stream),
                    "left edge is 8");
}

DVPP_TEST(early_products_reach_only_dvpps_own_memory) {
    acldvppPicDesc *input = usual();
    void *own = acldvppGetPicDescData(input), *other = device_filled(PICTURE_BYTES, 0);
    uint32_t is_of_type;
    EXPECT_OK(aclrtCheckMemType(&own, 1, ACL_RT_MEM_TYPE_DVPP, &is_of_type, 0));
    EXPECT_EQ(is_of_type, 1);
    acldvppSetPicDescData(input, other);
    EXPECT_FAILS_ON(P910 | P310P, resize(input, usual()), "inputDesc is not from acldvppMalloc");
    acldvppSetPicDescData(input, file);
    EXPECT_TASK_FAILS(resize(input, usual()), "host memory");
    EXPECT_OK(aclrtFree(other));
}

DVPP_TEST(a_channel_of_the_310p_has_only_the_units_of_its_mode) {
    require_product(P310P | RECENT);
    EXPECT_ERROR(acldvppSetChannelDescMode(channel, 16), INVALID_PARAM);
    EXPECT_OK(acldvppDestroyChannel(channel));
    EXPECT_OK(acldvppSetChannelDescMode(channel, DVPP_CHNMODE_JPEGD));
    EXPECT_OK(acldvppCreateChannel(channel));
    EXPECT_FAILS_ON(P310P, resize(usual(), usual()), "lacks DVPP_CHNMODE_VPC");
}

DVPP_TEST(video_is_refused) {
    EXPECT(aclvdecCreateChannelDesc() == NULL);
    EXPECT_ERROR(aclvencCreateChannel(NULL), RT_FEATURE_NOT_SUPPORT);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "does not simulate");
}
