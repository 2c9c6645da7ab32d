/* DVPP. */
#include "acl/ops/acl_dvpp.h"
#include "hostile.h"
#include "image_files.h"

static _Thread_local void *device_files[2];

static void describe(acldvppPicDesc *picture) {
    void *data = NULL;
    if (acldvppMalloc(&data, 1 << 16) != 0) return;
    keep("void*", data);
    const uint32_t format = draw(2) ? PIXEL_FORMAT_YUV_SEMIPLANAR_420 : draw(2) ? PIXEL_FORMAT_RGB_888 : draw(18);
    acldvppSetPicDescData(picture, data), acldvppSetPicDescSize(picture, 1 << 16),
        acldvppSetPicDescFormat(picture, format);
    acldvppSetPicDescWidth(picture, 32 + draw(4)), acldvppSetPicDescWidthStride(picture, (uint32_t)usually(144));
    acldvppSetPicDescHeight(picture, 32 + draw(4)), acldvppSetPicDescHeightStride(picture, (uint32_t)usually(48));
}

void prepare_dvpp(void) {
    acldvppChannelDesc *channel = acldvppCreateChannelDesc();
    acldvppCreateChannel(channel);
    acldvppPicDesc *picture = acldvppCreatePicDesc();
    acldvppBatchPicDesc *batch = acldvppCreateBatchPicDesc(1);
    describe(picture), describe(acldvppGetPicDesc(batch, 0));
    keep("acldvppChannelDesc*", channel), keep("acldvppPicDesc*", picture), keep("acldvppBatchPicDesc*", batch);
    keep("acldvppRoiConfig*", acldvppCreateRoiConfig(draw(2) * 16, 31 + draw(2), draw(2), 31));
    keep("acldvppResizeConfig*", acldvppCreateResizeConfig()), keep("acldvppJpegeConfig*", acldvppCreateJpegeConfig());
    keep("acldvppBorderConfig*", acldvppCreateBorderConfig());
    for (int is_png = 0; is_png < 2; is_png++) {
        acldvppFree(device_files[is_png]);
        acldvppMalloc(&device_files[is_png], FILE_BYTES);
        aclrtMemcpy(device_files[is_png], FILE_BYTES, any_image_file(is_png), FILE_BYTES, ACL_MEMCPY_HOST_TO_DEVICE);
    }
}

void *any_image_file(bool is_png) {
    uint8_t *file = scratch();
    const jpeg_kind kind = {32 + (int)draw(9), 32 + (int)draw(9), 3, 1 + (int)draw(2),
                            1 + (int)draw(2),  (int)draw(10),     0};
    const size_t length = is_png ? write_png(file, 32, 32, 1 + (int)draw(3)) : write_jpeg(file, kind);
    while (draw(3) == 0) file[draw((unsigned)length)] = (uint8_t)draw(256);
    return draw(20) ? file : NULL;
}

void *any_device_file(bool is_png) { return draw(4) ? device_files[is_png] : any_address(); }

uint32_t *any_area_counts(void) {
    uint32_t *counts = scratch();
    counts[0] = (uint32_t)usually(1);
    return draw(20) ? counts : NULL;
}

void *any_batch_handles(const char *type) {
    void **handles = scratch();
    handles[0] = any_handle(type);
    return draw(20) ? handles : NULL;
}

uint32_t *any_encoded_size(void) {
    static uint32_t size;
    size = (uint32_t)usually(FILE_BYTES);
    return draw(20) ? &size : NULL;
}
