#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <string.h>

#include "npushim/tcim.h"
#include "test.h"

#define CTC(...) tcim_check_ctc((int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int), NULL)
#define EXPECT_REFUSED(call, status, reason) (EXPECT_EQ(call, status), EXPECT_CONTAINS(tcim_last_error(), reason))

TEST(ctc_needs_one_group_and_consecutive_chips) {
    setenv("NPUSHIM_MACHINE", HERE "/seven_chips.toml", 1);
    /* Every set of the seven devices: the good ones are the runs within 0-3, 4-5 or 6. */
    for (unsigned set = 1; set < 128; set++) {
        int devices[7], count = 0;
        for (int device = 6; device >= 0; device--)
            if (set >> device & 1) devices[count++] = device;
        const int high = devices[0], low = devices[count - 1];
        const int good = high - low + 1 == count && (high <= 3 || (low >= 4 && high <= 5) || low == 6);
        EXPECT_EQ(tcim_check_ctc(devices, count, NULL), good ? TCIM_OK : TCIM_INVALID_ARGUMENT);
    }
    EXPECT_REFUSED(CTC(0, 2), TCIM_INVALID_ARGUMENT, "chip ids are not consecutive");
    EXPECT_REFUSED(
        CTC(0, 5), TCIM_INVALID_ARGUMENT,
        "device 0 (group 0, chip 0), device 5 (group 1, chip 1) cannot run one CTC inference: they are not in");
    EXPECT_REFUSED(CTC(1, 1), TCIM_INVALID_ARGUMENT, "listed twice");
    EXPECT_REFUSED(CTC(6, 7), TCIM_INVALID_ARGUMENT, "no device 7");
    EXPECT_REFUSED(tcim_check_ctc(NULL, 0, NULL), TCIM_INVALID_ARGUMENT, "empty");
    EXPECT_REFUSED(tcim_check_ctc(NULL, 2, NULL), TCIM_INVALID_ARGUMENT, "device_ids is null");
    EXPECT_REFUSED(tcim_check_ctc((int[]){0}, SIZE_MAX, NULL), TCIM_INVALID_ARGUMENT, "cannot have");
}

TEST(m30_has_no_ctc) {
    setenv("NPUSHIM_MACHINE", "m30", 1);
    EXPECT_REFUSED(CTC(0, 1), TCIM_INVALID_ARGUMENT, "not in one group");
}

TEST(text_is_cut_to_fit_and_its_length_reported) {
    char text[8] = "-------";
    size_t length = 0;
    EXPECT_OK(tcim_get_supported_backend(0, text, 4, &length));
    EXPECT(memcmp(text, "Xh2\0---", 8) == 0 && length == strlen("Xh2HalBackend"));
    EXPECT_OK(tcim_status_name(TCIM_TIMEOUT, NULL, 0, &length));
    EXPECT_EQ(length, 7);
    EXPECT_REFUSED(tcim_get_supported_backend(1, text, 8, NULL), TCIM_OUT_OF_RANGE, "the count is 1");
}

TEST(null_pointers_are_refused_by_name) {
    int id = 77;
    EXPECT_REFUSED(tcim_get_device_num(NULL, NULL), TCIM_INVALID_ARGUMENT, "count is null");
    EXPECT_REFUSED(tcim_get_device_chip_id(0, NULL, NULL), TCIM_INVALID_ARGUMENT, "chip_id is null");
    EXPECT_REFUSED(tcim_get_version(NULL, 8, NULL), TCIM_INVALID_ARGUMENT, "text is null");
    EXPECT_REFUSED(tcim_register_log_handler(&(tcim_log_handler){0}), TCIM_INVALID_ARGUMENT, "on_log is null");
    EXPECT_REFUSED(tcim_get_device_group_id(-1, NULL, &id), TCIM_INVALID_ARGUMENT, "no device -1");
    EXPECT_EQ(id, 77);
}

static void fail_too(void *user, const char *line, size_t length, int level) {
    (void)user, (void)line, (void)length, (void)level;
    EXPECT_REFUSED(tcim_get_device_chip_id(99, NULL, &(int){0}), TCIM_INVALID_ARGUMENT, "no device 99");
}

TEST(a_log_handlers_failure_is_not_the_callers) {
    EXPECT_OK(tcim_register_log_handler(&(tcim_log_handler){.on_log = fail_too}));
    EXPECT_REFUSED(tcim_get_device_chip_id(77, NULL, &(int){0}), TCIM_INVALID_ARGUMENT, "no device 77");
}
