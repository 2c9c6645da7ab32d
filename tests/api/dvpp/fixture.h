/* A channel and a stream, and pictures whose bytes the host can see. All is released at the test's end. */
#ifndef DVPP_FIXTURE_H
#define DVPP_FIXTURE_H

#include "acl/ops/acl_dvpp.h"
#include "acl_fixture.h"
#include "image_files.h"

#define NV12 PIXEL_FORMAT_YUV_SEMIPLANAR_420
#define NV21 PIXEL_FORMAT_YVU_SEMIPLANAR_420
#define RGB PIXEL_FORMAT_RGB_888

/* A test that runs between open_channel and close_channel. */
#define DVPP_TEST(name) \
    static void name##_body(void); \
    TEST(name) { open_channel(), name##_body(), close_channel(); } \
    static void name##_body(void)

/* The call succeeds, and its task fails for that reason. */
#define EXPECT_TASK_FAILS(call, reason) \
    (EXPECT_OK(call), EXPECT_ERROR(aclrtSynchronizeStream(stream), RT_AICPU_EXCEPTION), \
     EXPECT_CONTAINS(aclGetRecentErrMsg(), reason))

enum { UNTOUCHED = 0xee, PICTURE_BYTES = 1 << 16 };

extern acldvppChannelDesc *channel;
extern aclrtStream stream;
/* Room for a file in host memory. */
extern uint8_t file[PICTURE_BYTES];

void open_channel(void);
void close_channel(void);

/* PICTURE_BYTES of DVPP's memory, which start with these bytes and go on with UNTOUCHED. */
void *in_dvpp_memory(const void *bytes, size_t count);
/* Gives the description new memory, of UNTOUCHED bytes. */
void describe(acldvppPicDesc *picture, acldvppPixelFormat format, int width, int height, int stride, int rows);
acldvppPicDesc *new_picture(acldvppPixelFormat format, int width, int height, int stride, int rows);
acldvppRoiConfig *new_area(int left, int right, int top, int bottom);
acldvppResizeConfig *new_resizing(int interpolation);
/* Sets each byte from its place: the offset in a row, and the row. Chroma's rows follow luma's. */
acldvppPicDesc *paint(acldvppPicDesc *picture, uint8_t (*byte)(int offset, int row));
/* Waits for the stream. The bytes last until the next call. */
const uint8_t *bytes_of(const acldvppPicDesc *picture);

#endif
