/* A pause finishes no work under the default schedule, but every way of polling does. */
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel_fixture.h"

/* Longer than every delay of the background threads. */
enum { PAUSE_MS = 800, SIZE = 64 << 10 };

static void require_page_bits(void) {
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    enum { COLD = 20 };
    if (madvise(page, 1, COLD) != 0 || access("/proc/self/smaps", R_OK) != 0) test_skip("no MADV_COLD, or no /proc");
}

static volatile uint8_t *queue_download(size_t size, aclrtStream stream) {
    uint8_t *host = pinned_filled(size, 0);
    queue_copy(host, device_filled(size, 1), size, stream);
    return host;
}

TEST(a_download_stays_stale_through_any_pause) {
    require_page_bits();
    aclrtStream stream = open_stream();
    volatile uint8_t *word = queue_download(4, stream), *page = queue_download(4096, stream);
    volatile uint8_t *large = queue_download(8 * MIB, new_stream());
    sleep_ms(PAUSE_MS);
    EXPECT(!word[0] && !page[100] && !large[8 * MIB - 1]);
    EXPECT_OK(aclrtSynchronizeDevice());
    EXPECT(word[0] && page[100] && large[8 * MIB - 1]);
}

TEST(work_on_a_neighbouring_block_is_not_polling) {
    require_page_bits();
    if (sysconf(_SC_PAGESIZE) != 4096) test_skip("blocks share larger pages");
    volatile uint8_t *result = queue_download(16, open_stream()), *reference = pinned_filled(16, 0);
    for (int i = 0; i < PAUSE_MS / 10; i++, sleep_ms(10)) reference[0] = reference[1];
    EXPECT(!result[0]);
}

TEST(polling_one_stream_leaves_the_download_of_another_stale) {
    require_page_bits();
    volatile uint8_t *data = queue_download(8 * MIB, open_stream()), *flag = queue_download(1, new_stream());
    while (!*flag) sleep_ms(1);
    sleep_ms(PAUSE_MS);
    EXPECT(!data[0]);
}

TEST(a_synchronous_copy_and_a_first_query_find_the_work_undone_after_a_pause) {
    aclrtStream stream = open_stream();
    aclrtStreamStatus status;
    uint8_t *device = device_filled(SIZE, 0);
    queue_fill(device, SIZE, 1, stream);
    sleep_ms(PAUSE_MS);
    EXPECT_EQ(device_word(device), 0);
    EXPECT_OK(aclrtStreamQuery(stream, &status));
    EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
}

static void do_nothing(void *unused) { (void)unused; }

TEST(a_callback_does_not_bring_on_the_download_behind_it) {
    require_page_bits();
    aclrtStream stream = open_stream();
    EXPECT_OK(aclrtLaunchHostFunc(stream, do_nothing, NULL));
    volatile uint8_t *host = queue_download(SIZE, stream);
    sleep_ms(PAUSE_MS);
    EXPECT(!host[0]);
}

TEST(a_host_may_spin_or_doze_on_any_byte_of_a_download) {
    aclrtStream stream = open_stream();
    for (size_t size = 1; size <= 4 * MIB; size *= 32) {
        for (volatile uint8_t *host = queue_download(size, stream); !host[size - 1];) {}
        for (volatile uint8_t *host = queue_download(size, stream); !host[size / 2];) sleep_ms(30);
    }
}

TEST(a_host_may_poll_pages_that_it_never_wrote) {
    aclrtStream stream = open_stream();
    void *host;
    EXPECT_OK(aclrtMallocHost(&host, 32 * MIB));
    queue_copy(host, device_filled(SIZE, 1), SIZE, stream);
    while (((volatile uint8_t *)host)[SIZE - 1] != 1) {}
}

TEST(a_host_may_poll_while_it_keeps_another_stream_busy) {
    volatile uint8_t *flag = queue_download(1, open_stream());
    for (uint8_t *other = device_filled(8, 0); !*flag; sleep_ms(1)) {
        queue_fill(other, 8, 1, NULL);
        EXPECT_OK(aclrtSynchronizeStream(NULL));
    }
}

TEST(a_host_may_poll_a_device_word_through_another_stream) {
    aclrtStream stream = open_stream(), reader = new_stream();
    uint8_t *word = device_filled(8, 0), *host = pinned_filled(8, 0);
    EXPECT_OK(aclrtValueWrite(word, 1, 0, stream));
    for (; !*host; sleep_ms(1)) {
        queue_copy(host, word, 8, reader);
        EXPECT_OK(aclrtSynchronizeStream(reader));
    }
}

static int32_t await_word(const npushim_launch *block, void *word) {
    for (const volatile uint8_t *view = npushim_view_read(block, word, 1); !*view;) sleep_ms(1);
    return 0;
}

TEST(a_kernel_may_poll_what_another_stream_writes) {
    aclrtStream stream = open_stream(), writer = new_stream();
    uint8_t *word = device_filled(8, 0);
    EXPECT_OK(launch(new_kernel("await_word", await_word, word), 1, stream, &word, sizeof word));
    EXPECT_OK(aclrtValueWrite(word, 1, 0, writer));
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST(another_process_may_poll_registered_memory) {
    uint8_t *shared = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = -1;
    if (fork() == 0) {
        for (alarm(60); !*(volatile uint8_t *)shared;) sleep_ms(1);
        _exit(0);
    }
    aclrtStream stream = open_stream();
    EXPECT_OK(aclrtHostRegisterV2(shared, SIZE, ACL_HOST_REG_PINNED));
    queue_copy(shared, device_filled(SIZE, 1), SIZE, stream);
    EXPECT(wait(&status) > 0 && status == 0);
}

static sem_t failed;
static void post_failure(aclrtExceptionInfo *info) {
    (void)info;
    sem_post(&failed);
}

TEST(a_host_may_wait_for_an_exception_callback) {
    aclrtStream stream = open_stream();
    aclrtNotify never;
    sem_init(&failed, 0, 0);
    EXPECT_OK(aclrtExceptionInfoCallbackRegister(post_failure));
    EXPECT_OK(aclrtCreateNotify(&never, 0));
    EXPECT_OK(aclrtWaitAndResetNotify(never, stream, 1));
    sem_wait(&failed);
}
