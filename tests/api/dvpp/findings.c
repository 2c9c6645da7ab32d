/* DVPP's tasks declare their memory, so the checker covers them. These run on a 310P. */
#include "fixture.h"
#include "npushim.h"

static uint64_t findings(const char *kind) {
    uint64_t count;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}

static acldvppPicDesc *usual(void) { return new_picture(NV12, 64, 32, 64, 32); }

DVPP_TEST(pastes_from_two_streams_race_only_where_they_overlap) {
    acldvppPicDesc *input = usual(), *canvas = usual();
    acldvppRoiConfig *all = new_area(0, 63, 0, 31);
    aclrtStream other = new_stream();
    for (int left = 32; left > 0; left -= 16) {
        EXPECT_EQ(findings(NULL), 0);
        EXPECT_OK(acldvppVpcCropAndPasteAsync(channel, input, canvas, all, new_area(0, 31, 0, 31), stream));
        EXPECT_OK(acldvppVpcCropAndPasteAsync(channel, input, canvas, all, new_area(left, 63, 0, 31), other));
        EXPECT_OK(aclrtSynchronizeDevice());
    }
    EXPECT_FOUND("race");
    EXPECT_OK(aclrtDestroyStream(other));
}

DVPP_TEST(reading_a_picture_before_the_stream_is_waited_for_is_a_race) {
    acldvppPicDesc *output = usual();
    EXPECT_OK(acldvppVpcResizeAsync(channel, usual(), output, new_resizing(0), stream));
    download(file, acldvppGetPicDescData(output), 64);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_FOUND("race");
}

DVPP_TEST(a_description_must_outlive_its_task) {
    acldvppPicDesc *output = acldvppCreatePicDesc();
    describe(output, NV12, 64, 32, 64, 32);
    EXPECT_OK(acldvppVpcResizeAsync(channel, usual(), output, new_resizing(0), stream));
    EXPECT_OK(acldvppDestroyPicDesc(output));
    EXPECT_FOUND("use-after-free");
}

DVPP_TEST(a_picture_must_lie_in_its_allocation) {
    acldvppPicDesc *input = usual();
    acldvppSetPicDescData(input, (char *)acldvppGetPicDescData(input) + PICTURE_BYTES - 1024);
    EXPECT_TASK_FAILS(acldvppVpcResizeAsync(channel, input, usual(), new_resizing(0), stream), "past the end");
    EXPECT_FOUND("out-of-bounds");
}

DVPP_TEST(strides_that_the_decoder_will_not_use_are_a_warning) {
    const uint32_t length = (uint32_t)write_jpeg(file, (jpeg_kind){48, 40, 3, 2, 2, 0, 0});
    acldvppPicDesc *picture = new_picture(NV12, 48, 40, 128, 48);
    /* As the Python form of ACLLite does, which then reads at 64. */
    acldvppSetPicDescSize(picture, 64 * 48 * 3 / 2);
    EXPECT_OK(acldvppJpegDecodeAsync(channel, in_dvpp_memory(file, length), length, picture, stream));
    EXPECT_EQ(bytes_of(picture)[64 * 39], jpeg_sample(0, 0, 39));
    EXPECT_EQ(findings(NULL), 0);

    picture = new_picture(NV12, 48, 40, 128, 48);
    EXPECT_OK(acldvppJpegDecodeAsync(channel, in_dvpp_memory(file, length), length, picture, stream));
    EXPECT_EQ(bytes_of(picture)[64 * 39], jpeg_sample(0, 0, 39));
    EXPECT_FOUND("card-rule");
}

TEST(a_rule_of_the_card_can_be_made_a_warning) {
    setenv("NPUSHIM_CARD_RULES", "warn", 1);
    open_channel();
    acldvppPicDesc *output = new_picture(NV12, 60, 32, 60, 32), *input = usual();
    EXPECT_OK(aclrtMemset(acldvppGetPicDescData(input), PICTURE_BYTES, 7, PICTURE_BYTES));
    EXPECT_OK(acldvppVpcResizeAsync(channel, input, output, new_resizing(0), stream));
    EXPECT_EQ(bytes_of(output)[60 * 48 - 1], 7);
    EXPECT_FOUND("card-rule");
    close_channel();
}
