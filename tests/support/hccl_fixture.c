#define _GNU_SOURCE
#include "hccl_fixture.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    pthread_barrier_t barrier;
    HcclRootInfo root;
} *shared;
static uint32_t rank_count;
static rank_body each_rank, with_communicator;
static uint32_t killed_rank = MOST_RANKS; /* none */

void expect_rank_to_be_killed(uint32_t id) { killed_rank = id; }

bool ranks_are_threads(void) {
    const char *kind = getenv("TEST_RANKS");
    return kind && strcmp(kind, "threads") == 0;
}

uint32_t host_count(void) {
    const char *count = getenv("TEST_HOSTS");
    return count ? (uint32_t)atoi(count) : 1;
}

/* libfabric takes half a second to start. A suite of many ranks has it start once, before they are forked. */
__attribute__((constructor)) static void start_libfabric_if_asked(void) {
    typedef int (*get_parameters)(void **, int *);
    static void *parameters;
    int count;
    if (!getenv("TEST_STARTS_LIBFABRIC")) return;
    setenv("IPATH_NO_BACKTRACE", "1", 1);
    void *library = dlopen("libfabric.so.1", RTLD_NOW);
    EXPECT(library);
    EXPECT_OK(((get_parameters)dlsym(library, "fi_getparams"))(&parameters, &count));
}

static void go_to_host_of(uint32_t id) {
    const char *hosts = getenv("TEST_RANK_HOSTS");
    const uint32_t host = hosts ? (uint32_t)(hosts[id] - '0') : id % host_count();
    char variable[32];
    snprintf(variable, sizeof variable, "TEST_HOST_%u", host);
    const int network = open(getenv(variable), O_RDONLY);
    EXPECT_OK(setns(network, CLONE_NEWNET));
    close(network);
}

const HcclRootInfo *shared_root(void) { return &shared->root; }
void meet(void) { pthread_barrier_wait(&shared->barrier); }

static void initialize_once(void) {
    static bool done;
    if (!done) EXPECT_OK(aclInit(NULL));
    done = true;
}

static void *be_rank(void *id) {
    rank self = {(uint32_t)(uintptr_t)id, rank_count, NULL, NULL};
    require_devices(self.size);
    EXPECT_OK(aclrtSetDevice((int32_t)self.id));
    self.stream = new_stream();
    if (self.id == 0) EXPECT_OK(HcclGetRootInfo(&shared->root));
    meet();
    each_rank(&self);
    EXPECT_OK(HcclCommDestroy(self.comm));
    EXPECT_OK(aclrtResetDevice((int32_t)self.id));
    return NULL;
}

static void on_threads(void) {
    pthread_t threads[MOST_RANKS];
    initialize_once();
    for (uintptr_t id = 0; id < rank_count; id++) EXPECT_OK(pthread_create(&threads[id], NULL, be_rank, (void *)id));
    for (uint32_t id = 0; id < rank_count; id++) EXPECT_OK(pthread_join(threads[id], NULL));
}

/* A rank's failure, or its skip, becomes the test's. */
static void check_ending(int status, bool should_be_killed) {
    if (WIFEXITED(status) && status != 0) _exit(WEXITSTATUS(status));
    const int ended_by_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    EXPECT_EQ(ended_by_signal, should_be_killed ? SIGKILL : 0);
}

static void on_processes(void) {
    pid_t killed_process = 0;
    for (uintptr_t id = 0; id < rank_count; id++) {
        const pid_t child = fork();
        EXPECT(child >= 0);
        if (id == killed_rank) killed_process = child;
        if (child > 0) continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (host_count() > 1) go_to_host_of((uint32_t)id);
        initialize_once();
        be_rank((void *)id);
        exit(0);
    }
    int status;
    pid_t ended;
    while ((ended = wait(&status)) > 0) check_ending(status, ended == killed_process);
}

void on_devices(uint32_t size, rank_body body) {
    pthread_barrierattr_t across_processes;
    EXPECT(size <= MOST_RANKS);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_init(&across_processes);
    pthread_barrierattr_setpshared(&across_processes, !ranks_are_threads());
    EXPECT_OK(pthread_barrier_init(&shared->barrier, &across_processes, size));
    rank_count = size;
    each_rank = body;
    if (ranks_are_threads()) on_threads();
    else on_processes();
}

static void join_and_run(rank *self) {
    EXPECT_OK(HcclCommInitRootInfo(self->size, shared_root(), self->id, &self->comm));
    with_communicator(self);
}

void on_ranks(uint32_t size, rank_body body) {
    with_communicator = body;
    on_devices(size, join_and_run);
}

rank lone_rank(void) {
    rank self = {0, 1, NULL, open_stream()};
    HcclRootInfo root;
    EXPECT_OK(HcclGetRootInfo(&root));
    EXPECT_OK(HcclCommInitRootInfo(1, &root, 0, &self.comm));
    return self;
}

void synchronize(const rank *self) { EXPECT_OK(aclrtSynchronizeStream(self->stream)); }

int32_t *device_counting(size_t count, int32_t first) {
    int32_t *host = malloc(count * sizeof *host), *device = (int32_t *)device_filled(count * sizeof *host, 0);
    for (size_t i = 0; i < count; i++) host[i] = first + (int32_t)i;
    upload(device, host, count * sizeof *host);
    free(host);
    return device;
}

void expect_counting(const char *file, int line, const int32_t *device, size_t count, int32_t first, int32_t step) {
    int32_t *host = malloc(count * sizeof *host);
    download(host, device, count * sizeof *host);
    for (int32_t i = 0; (size_t)i < count; i++)
        if (host[i] != first + i * step) test_fail(file, line, "element %d is %d, not %d", i, host[i], first + i * step);
    free(host);
}

HcclResult queue_sum(const rank *self, int32_t *buffer, size_t count) {
    return HcclAllReduce(buffer, buffer, count, INT32, HCCL_REDUCE_SUM, self->comm, self->stream);
}

void check_sum(const rank *self) {
    const int32_t size = (int32_t)self->size;
    int32_t *buffer = device_counting(5000, (int32_t)self->id);
    EXPECT_OK(queue_sum(self, buffer, 5000));
    synchronize(self);
    EXPECT_COUNTING(buffer, 5000, size * (size - 1) / 2, size);
    EXPECT_OK(aclrtFree(buffer));
}

HcclCommConfig named_config(const char *name) {
    HcclCommConfig config;
    HcclCommConfigInit(&config);
    snprintf(config.hcclCommName, sizeof config.hcclCommName, "%s", name);
    return config;
}
