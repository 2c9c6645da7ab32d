/* One process lives through job after job. Each job has new peers, and in most of them a peer is killed at a random
 * moment. What the survivor holds must stay flat. SOAK_SECONDS says for how long. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

#include "acl/acl.h"
#include "footprint.h"
#include "hccl/hccl.h"

enum { MOST_RANKS = 4, MOST_ELEMENTS = 1 << 18, ROUNDS = 200, MIB = 1 << 20 };

/* What a peer reads from its standard input. */
typedef struct {
    HcclRootInfo root;
    uint32_t rank, size;
    unsigned seed;
    bool has_victim;
} job;

static long collectives;

/* Uploads on one stream, reduces and downloads on another, and checks the sum. False if a peer is lost. */
static bool play_round(const job *self, HcclComm comm, const aclrtStream streams[2], int count) {
    const size_t bytes = count * sizeof(int32_t);
    int32_t *host, *device;
    aclrtEvent uploaded;
    EXPECT_OK(aclrtMallocHost((void **)&host, bytes));
    EXPECT_OK(aclrtMalloc((void **)&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtCreateEvent(&uploaded));
    for (int i = 0; i < count; i++) host[i] = i + (int32_t)self->rank;
    EXPECT_OK(aclrtMemcpyAsync(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE, streams[0]));
    EXPECT_OK(aclrtRecordEvent(uploaded, streams[0]));
    EXPECT_OK(aclrtStreamWaitEvent(streams[1], uploaded));
    const bool is_queued = !HcclAllReduce(device, device, count, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, comm, streams[1]);
    EXPECT_OK(aclrtMemcpyAsync(host, bytes, device, bytes, ACL_MEMCPY_DEVICE_TO_HOST, streams[1]));
    const bool worked = !aclrtSynchronizeStream(streams[1]) && is_queued;
    const int32_t size = (int32_t)self->size;
    for (int i = 0; worked && i < count; i++) EXPECT_EQ(host[i], size * i + size * (size - 1) / 2);
    collectives += worked;
    EXPECT_OK(aclrtDestroyEvent(uploaded));
    EXPECT_OK(aclrtFree(device));
    EXPECT_OK(aclrtFreeHost(host));
    return worked;
}

/* A job with a victim goes on until it fails. */
static void play(job self, HcclComm comm) {
    aclrtStream streams[2];
    for (int i = 0; i < 2; i++) EXPECT_OK(aclrtCreateStream(&streams[i]));
    bool worked = true;
    for (int round = 0; worked && (self.has_victim || round < ROUNDS); round++) {
        const int most = MOST_ELEMENTS >> rand_r(&self.seed) % 16;
        worked = play_round(&self, comm, streams, 1 + rand_r(&self.seed) % most);
    }
    EXPECT_EQ(worked, !self.has_victim);
    EXPECT_OK(HcclCommDestroy(comm));
    for (int i = 0; i < 2; i++) EXPECT_OK(aclrtDestroyStream(streams[i]));
}

static void be_peer(void) {
    job self;
    HcclComm comm;
    EXPECT_EQ(fread(&self, sizeof self, 1, stdin), 1);
    const char *other_host = getenv("TEST_HOST_1");
    if (other_host && self.rank % 2) EXPECT_OK(setns(open(other_host, O_RDONLY), CLONE_NEWNET));
    EXPECT_OK(aclrtSetDevice((int32_t)self.rank));
    if (HcclCommInitRootInfo(self.size, &self.root, self.rank, &comm) == HCCL_SUCCESS) play(self, comm);
    else EXPECT(self.has_victim);
    exit(0);
}

/* The harness forks for each test, and a killed peer must be one process. */
__attribute__((constructor)) static void be_peer_if_asked(void) {
    if (getenv("SOAK_PEER")) be_peer();
}

static pid_t start_peer(const job *its) {
    int ends[2];
    pid_t pid;
    posix_spawn_file_actions_t actions;
    EXPECT_OK(pipe2(ends, O_CLOEXEC));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    EXPECT_OK(posix_spawn(&pid, "/proc/self/exe", &actions, NULL, (char *[]){"peer", NULL}, environ));
    posix_spawn_file_actions_destroy(&actions);
    EXPECT_EQ(write(ends[1], its, sizeof *its), sizeof *its);
    close(ends[0]), close(ends[1]);
    return pid;
}

static void *kill_soon(void *victim) {
    usleep(rand() % 50000);
    kill(*(pid_t *)victim, SIGKILL);
    return NULL;
}

/* Says whether a peer was killed. */
static bool lead_job(void) {
    job self = {.size = 2 + rand() % (MOST_RANKS - 1), .seed = (unsigned)rand(), .has_victim = rand() % 4 > 0};
    const uint32_t victim = self.has_victim ? 1 + rand() % (self.size - 1) : 0;
    pid_t peers[MOST_RANKS];
    pthread_t killer;
    HcclComm comm;
    EXPECT_OK(HcclGetRootInfo(&self.root));
    for (self.rank = self.size - 1; self.rank > 0; self.rank--) peers[self.rank] = start_peer(&self);
    EXPECT_OK(HcclCommInitRootInfo(self.size, &self.root, 0, &comm));
    if (victim) EXPECT_OK(pthread_create(&killer, NULL, kill_soon, &peers[victim]));
    play(self, comm);
    if (victim) EXPECT_OK(pthread_join(killer, NULL));
    for (uint32_t rank = 1; rank < self.size; rank++) {
        int status;
        EXPECT_EQ(waitpid(peers[rank], &status, 0), peers[rank]);
        EXPECT_EQ(status, rank == victim ? SIGKILL : 0);
    }
    return victim;
}

static void expect_empty_devices(void) {
    for (int32_t device = MOST_RANKS - 1; device >= 0; device--) {
        size_t free, total;
        EXPECT_OK(aclrtSetDevice(device));
        EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
        EXPECT_EQ(free, total);
    }
}

typedef struct {
    long bytes, descriptors, mappings, threads;
} footprint;

static long larger(long a, long b) { return a > b ? a : b; }

/* The most that was held between jobs. */
static footprint lead_jobs_for(int seconds) {
    static long jobs, killed;
    footprint peak = {0};
    const time_t end = time(NULL) + seconds;
    for (int count = 0; count < 5 || time(NULL) < end; count++, jobs++) {
        killed += lead_job();
        expect_empty_devices();
        peak = (footprint){larger(peak.bytes, resident_bytes()), larger(peak.descriptors, entries("/proc/self/fd")),
                           larger(peak.mappings, mappings()), larger(peak.threads, entries("/proc/self/task"))};
    }
    printf("%6ld jobs, %6ld killed ranks, %8ld collectives: at most %5ld KiB, %ld descriptors, %ld mappings, %ld threads\n",
           jobs, killed, collectives, peak.bytes / 1024, peak.descriptors, peak.mappings, peak.threads);
    fflush(stdout);
    return peak;
}

/* The checks hold freed addresses back, up to a limit that a short run would not reach. */
static void fill_quarantine(void) {
    for (int i = 0; i < 8192; i++) {
        void *host, *device;
        const size_t bytes = sizeof(int32_t) * (1 + rand() % (MOST_ELEMENTS >> rand() % 16));
        EXPECT_OK(aclrtMallocHost(&host, bytes) || aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
        EXPECT_OK(aclrtMemset(device, bytes, 0, 1) || aclrtFreeHost(host) || aclrtFree(device));
    }
}

TEST(the_survivor_stays_flat) {
    const int fifth = atoi(getenv("SOAK_SECONDS")) / 5;
    alarm(5 * fifth + 120);
    EXPECT_OK(setenv("SOAK_PEER", "1", 1));
    EXPECT_OK(aclrtSetDevice(0));
    fill_quarantine();
    lead_jobs_for(fifth);
    const footprint warm = lead_jobs_for(fifth);
    for (int part = 0; part < 3; part++) {
        const footprint now = lead_jobs_for(fifth);
        /* Worker threads come and go, each with a stack and a heap. */
        EXPECT(now.bytes <= warm.bytes + 8 * MIB && now.mappings <= warm.mappings + 32);
        EXPECT(now.descriptors <= warm.descriptors + 4 && now.threads <= warm.threads + 4);
    }
}
