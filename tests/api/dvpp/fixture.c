#include "fixture.h"

enum { MOST = 128 };

acldvppChannelDesc *channel;
aclrtStream stream;
uint8_t file[PICTURE_BYTES];

static uint8_t staged[PICTURE_BYTES];
static struct {
    void *memory;
    acldvppPicDesc *picture;
    acldvppRoiConfig *area;
    acldvppResizeConfig *resizing;
} made[MOST], *next = made;

void open_channel(void) {
    stream = open_stream();
    channel = acldvppCreateChannelDesc();
    EXPECT_OK(acldvppCreateChannel(channel));
}

void close_channel(void) {
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT(next < made + MOST);
    while (next-- > made) {
        if (next->memory) EXPECT_OK(acldvppFree(next->memory));
        /* These take a null. */
        EXPECT_OK(acldvppDestroyPicDesc(next->picture));
        EXPECT_OK(acldvppDestroyRoiConfig(next->area));
        EXPECT_OK(acldvppDestroyResizeConfig(next->resizing));
    }
    EXPECT_OK(acldvppDestroyChannel(channel));
    EXPECT_OK(acldvppDestroyChannelDesc(channel));
    EXPECT_OK(aclrtDestroyStream(stream));
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_OK(aclFinalize());
}

void *in_dvpp_memory(const void *bytes, size_t count) {
    EXPECT_OK(acldvppMalloc(&next->memory, PICTURE_BYTES));
    EXPECT_OK(aclrtMemset(next->memory, PICTURE_BYTES, UNTOUCHED, PICTURE_BYTES));
    if (count) upload(next->memory, bytes, count);
    return next++->memory;
}

void describe(acldvppPicDesc *picture, acldvppPixelFormat format, int width, int height, int stride, int rows) {
    EXPECT_OK(acldvppSetPicDescData(picture, in_dvpp_memory(NULL, 0)));
    EXPECT_OK(acldvppSetPicDescSize(picture, PICTURE_BYTES));
    EXPECT_OK(acldvppSetPicDescFormat(picture, format));
    EXPECT_OK(acldvppSetPicDescWidth(picture, width));
    EXPECT_OK(acldvppSetPicDescHeight(picture, height));
    EXPECT_OK(acldvppSetPicDescWidthStride(picture, stride));
    EXPECT_OK(acldvppSetPicDescHeightStride(picture, rows));
}

acldvppPicDesc *new_picture(acldvppPixelFormat format, int width, int height, int stride, int rows) {
    acldvppPicDesc *picture = next++->picture = acldvppCreatePicDesc();
    describe(picture, format, width, height, stride, rows);
    return picture;
}

acldvppRoiConfig *new_area(int left, int right, int top, int bottom) {
    return next++->area = acldvppCreateRoiConfig(left, right, top, bottom);
}

acldvppResizeConfig *new_resizing(int interpolation) {
    next->resizing = acldvppCreateResizeConfig();
    EXPECT_OK(acldvppSetResizeConfigInterpolation(next->resizing, interpolation));
    return next++->resizing;
}

acldvppPicDesc *paint(acldvppPicDesc *picture, uint8_t (*byte)(int offset, int row)) {
    const int stride = (int)acldvppGetPicDescWidthStride(picture);
    for (int i = 0; i < PICTURE_BYTES; i++) staged[i] = byte(i % stride, i / stride);
    upload(acldvppGetPicDescData(picture), staged, PICTURE_BYTES);
    return picture;
}

const uint8_t *bytes_of(const acldvppPicDesc *picture) {
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_EQ(acldvppGetPicDescRetCode(picture), 0);
    download(staged, acldvppGetPicDescData(picture), PICTURE_BYTES);
    return staged;
}
