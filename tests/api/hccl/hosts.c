/* What only several hosts can show. hosts.sh makes them; the other HCCL tests run on them too. */
#include <float.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "findings.h"

static float term(uint32_t id, size_t index) { return (float)((index * 7 + id * 13) % 101 - 50.5) * (id % 2 ? 1e-3f : 1e4f); }

static void sum_floats(rank *self) {
    const size_t counts[] = {1, 2049, 70001, 1000003};
    for (size_t turn = 0; turn < 4; turn++) {
        const size_t count = counts[turn], bytes = count * sizeof(float);
        float *host = malloc(bytes), *in = (float *)device_filled(bytes, 0);
        float *out = turn % 2 ? in : (float *)device_filled(bytes, 0);
        for (size_t i = 0; i < count; i++) host[i] = term(self->id, i);
        upload(in, host, bytes);
        EXPECT_OK(HcclAllReduce(in, out, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, self->comm, self->stream));
        synchronize(self);
        download(host, out, bytes);
        for (size_t i = 0; i < count; i++) {
            float sum = term(0, i);
            for (uint32_t id = 1; id < self->size; id++) sum += term(id, i);
            if (host[i] != sum) FAIL("element %zu of %zu is %a, not %a", i, count, host[i], sum);
        }
        free(host);
    }
}

/* A large sum goes from host to host if each host's ranks follow each other, and is cut into slices if not. */
static void on_both_layouts(uint32_t size, rank_body body) {
    on_ranks(size, body);
    setenv("TEST_RANK_HOSTS", "00111222", 1);
    on_ranks(size, body);
}

TEST(floats_are_summed_in_rank_order) { on_both_layouts(6, sum_floats); }

/* Sums many elements of `size` bytes, which are `own` on this rank. */
static void expect_sum(rank *self, HcclDataType type, size_t size, const void *own, const void *expected) {
    enum { BYTES = 600000 };
    uint8_t *host = malloc(BYTES), *device = device_filled(BYTES, 0);
    for (size_t at = 0; at < BYTES; at += size) memcpy(host + at, own, size);
    upload(device, host, BYTES);
    EXPECT_OK(HcclAllReduce(device, device, BYTES / size, type, HCCL_REDUCE_SUM, self->comm, self->stream));
    synchronize(self);
    download(host, device, BYTES);
    for (size_t at = 0; at < BYTES; at += size) EXPECT_OK(memcmp(host + at, expected, size));
    free(host);
}

static void sum_past_the_types_limits(rank *self) {
    /* 2048 + 1 is no fp16, but the whole sum 2050 is. */
    EXPECT_OK(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION));
    expect_sum(self, HCCL_DATA_TYPE_FP16, 2, &(uint16_t[]){0x6800, 0x3c00, 0x3c00, 0}[self->id], &(uint16_t){0x6801});
    /* The sum stays infinite until its end. Had the first host's part saturated, it would be 0. */
    expect_sum(self, HCCL_DATA_TYPE_FP32, 4, &(float[]){FLT_MAX, FLT_MAX, -FLT_MAX, 0}[self->id], &(float){FLT_MAX});
    expect_sum(self, HCCL_DATA_TYPE_INT8, 1, &(int8_t[]){100, 100, -100, 1}[self->id], &(int8_t){28});
}

TEST(a_partial_sum_is_neither_rounded_nor_saturated) { on_both_layouts(4, sum_past_the_types_limits); }

/* Each block takes several frames, and ends inside one. */
static void move_long_blocks(rank *self) {
    enum { BLOCK = 200001 };
    const int32_t id = (int32_t)self->id, size = (int32_t)self->size;
    int32_t *in = device_counting((size_t)size * BLOCK, 1000 * id), *out = device_counting((size_t)size * BLOCK, 0);
    const int32_t total = 1000 * size * (size - 1) / 2;
    EXPECT_OK(HcclAllGather(in, out, BLOCK, INT32, self->comm, self->stream));
    synchronize(self);
    for (int32_t from = 0; from < size; from++) EXPECT_COUNTING(out + from * BLOCK, BLOCK, 1000 * from, 1);
    EXPECT_OK(HcclAlltoAll(in, BLOCK, INT32, out, BLOCK, INT32, self->comm, self->stream));
    synchronize(self);
    for (int32_t from = 0; from < size; from++) EXPECT_COUNTING(out + from * BLOCK, BLOCK, 1000 * from + id * BLOCK, 1);
    EXPECT_OK(HcclReduceScatter(in, out, BLOCK, INT32, HCCL_REDUCE_SUM, self->comm, self->stream));
    synchronize(self);
    EXPECT_COUNTING(out, BLOCK, total + size * id * BLOCK, size);
    EXPECT_OK(HcclReduce(in, out, BLOCK, INT32, HCCL_REDUCE_SUM, 1, self->comm, self->stream));
    synchronize(self);
    if (id == 1) EXPECT_COUNTING(out, BLOCK, total, size);
    EXPECT_OK(HcclGroupStart());
    EXPECT_OK(HcclSend(in, BLOCK, INT32, (id + 1) % size, self->comm, self->stream));
    EXPECT_OK(HcclRecv(out, BLOCK, INT32, (id + size - 1) % size, self->comm, self->stream));
    EXPECT_OK(HcclGroupEnd());
    EXPECT_OK(HcclBroadcast(in, BLOCK, INT32, 2, self->comm, self->stream));
    synchronize(self);
    EXPECT_COUNTING(out, BLOCK, 1000 * ((id + size - 1) % size), 1);
    EXPECT_COUNTING(in, BLOCK, 2000, 1);
}

TEST(long_blocks_arrive_whole) { on_ranks(5, move_long_blocks); }

static long most_resident_kib(void) {
    char line[256];
    long kib = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &kib);
    fclose(status);
    EXPECT(kib > 0);
    return kib;
}

static void sum_a_large_buffer(rank *self) {
    enum { COUNT = 16 * MIB };
    void *buffer;
    EXPECT_OK(aclrtMalloc(&buffer, COUNT * sizeof(int32_t), ACL_MEM_MALLOC_HUGE_FIRST));
    check_sum(self);
    const long before = most_resident_kib();
    EXPECT_OK(queue_sum(self, buffer, COUNT));
    synchronize(self);
    /* The buffer's own 64 MiB, and a few frames. */
    EXPECT(most_resident_kib() - before < (64 + 12) * 1024);
}

TEST(memory_does_not_grow_with_the_message) { on_ranks(2, sum_a_large_buffer); }

static void stop_for_long(rank *self) {
    int32_t *buffer = device_counting(MIB, (int32_t)self->id);
    check_sum(self);
    if (self->id == 1) {
        char command[128];
        /* Longer than a silent host is waited for. */
        snprintf(command, sizeof command, "kill -STOP %d; sleep 8; kill -CONT %d", getpid(), getpid());
        EXPECT_OK(system(command));
    }
    const clock_t before = clock();
    EXPECT_OK(HcclBarrier(self->comm, self->stream));
    synchronize(self);
    /* One that did not sleep would have used most of those seconds. */
    EXPECT(clock() - before < CLOCKS_PER_SEC / 2);
    EXPECT_OK(queue_sum(self, buffer, MIB));
    synchronize(self);
    EXPECT_COUNTING(buffer, MIB, 3, 3);
}

TEST(a_stopped_rank_is_waited_for_asleep) { on_ranks(3, stop_for_long); }

static void *die_soon(void *unused) {
    sleep_ms(100);
    kill(getpid(), SIGKILL);
    return unused;
}

/* Every sum is right until one fails. Gives that one's message. */
static const char *sum_until_a_peer_is_lost(rank *self) {
    const int32_t size = (int32_t)self->size;
    aclError code;
    do {
        int32_t *buffer = device_counting(200000, (int32_t)self->id);
        EXPECT_OK(queue_sum(self, buffer, 200000));
        code = aclrtSynchronizeStream(self->stream);
        if (code == ACL_SUCCESS) EXPECT_COUNTING(buffer, 200000, size * (size - 1) / 2, size);
        EXPECT_OK(aclrtFree(buffer));
    } while (code == ACL_SUCCESS);
    return EXPECT_FINDING(code, ACL_ERROR_RT_TASK_TIMEOUT, "peer-lost");
}

static void lose_a_rank(rank *self) {
    pthread_t thread;
    check_sum(self);
    if (self->id == 3) EXPECT_OK(pthread_create(&thread, NULL, die_soon, NULL));
    EXPECT_CONTAINS(sum_until_a_peer_is_lost(self), "rank 3 of");
}

TEST(every_rank_hears_of_one_that_is_killed) {
    expect_rank_to_be_killed(3);
    on_both_layouts(6, lose_a_rank);
}

static void set_second_link(const char *state) {
    char command[128];
    snprintf(command, sizeof command, "nsenter --net=\"$TEST_SWITCH\" ip link set port2 %s", state);
    EXPECT_OK(system(command));
}

static void *cut_the_link_soon(void *unused) {
    sleep_ms(100);
    set_second_link("nomaster");
    return unused;
}

static void lose_a_link(rank *self) {
    pthread_t thread;
    check_sum(self);
    if (self->id == 0) EXPECT_OK(pthread_create(&thread, NULL, cut_the_link_soon, NULL));
    EXPECT_CONTAINS(sum_until_a_peer_is_lost(self), "could no longer be reached");
    meet();
    if (self->id == 0) {
        EXPECT_OK(pthread_join(thread, NULL));
        set_second_link("master hub");
    }
}

TEST(every_rank_hears_of_a_link_that_is_down) { on_ranks(4, lose_a_link); }
