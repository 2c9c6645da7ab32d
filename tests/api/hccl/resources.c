/* What communicators take of the device and of the host, and the calls that register memory. */
#include <dirent.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hccl_fixture.h"
#include "npushim.h"

static HcclResult init_with_buffer(uint32_t megabytes, const char *name, HcclComm *comm) {
    HcclRootInfo root;
    HcclCommConfig config = named_config("");
    config.hcclBufferSize = megabytes;
    strcpy(config.hcclBufferName, name);
    EXPECT_OK(HcclGetRootInfo(&root));
    return HcclCommInitRootInfoConfig(1, &root, 0, &config, comm);
}

TEST(a_communicator_takes_twice_its_buffer_size) {
    HcclComm comms[4];
    setenv("HCCL_BUFFSIZE", "30", 1);
    open_device();
    const size_t before = free_bytes(ACL_HBM_MEM);
    EXPECT_OK(init_with_buffer(HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET, "", &comms[0]));
    EXPECT_EQ(before - free_bytes(ACL_HBM_MEM), 60 * MIB);
    EXPECT_OK(init_with_buffer(7, "shared", &comms[1]));
    EXPECT_OK(init_with_buffer(7, "shared", &comms[2]));
    EXPECT_EQ(before - free_bytes(ACL_HBM_MEM), 74 * MIB);
    EXPECT_HCCL(init_with_buffer(40000, "", &comms[3]), OOM);
    for (int i = 0; i < 3; i++) EXPECT_OK(HcclCommDestroy(comms[i]));
    EXPECT_EQ(free_bytes(ACL_HBM_MEM), before);
}

static long private_kib(void) {
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && sscanf(line, "RssAnon: %ld", &kib) != 1) continue;
    fclose(status);
    return kib;
}

static int open_files(void) {
    int count = 0;
    DIR *directory = opendir("/proc/self/fd");
    while (readdir(directory)) count++;
    closedir(directory);
    return count;
}

static void reduce_much(rank *self) {
    int32_t *buffer = (int32_t *)device_filled(32 * MIB, 1);
    check_sum(self);
    const long before = private_kib();
    EXPECT_OK(queue_sum(self, buffer, 8 * MIB));
    synchronize(self);
    EXPECT(private_kib() - before < 512);
    EXPECT_BYTES(buffer + 8 * MIB - 4, 16, 2);
}

TEST(a_large_message_needs_no_more_host_memory) { on_ranks(2, reduce_much); }

static void join_again_and_again(rank *self) {
    int before = 0;
    for (int round = 0; round < 20; round++) {
        HcclComm comm;
        EXPECT_OK(HcclCommInitRootInfo(self->size, shared_root(), self->id, &comm));
        check_sum(&(rank){self->id, self->size, comm, self->stream});
        EXPECT_OK(HcclCommDestroy(comm));
        if (round == 0) before = open_files();
    }
    /* A peer's question may be open just now. */
    EXPECT(open_files() <= before + 1);
    meet();
}

TEST(a_destroyed_communicator_keeps_no_file_open) { on_devices(3, join_again_and_again); }

static void reduce_registered_host_memory(rank *self) {
    int32_t *host = aligned_alloc(4096, 5 * 4096);
    void *device;
    for (int32_t i = 0; i < 5000; i++) host[i] = i;
    EXPECT_OK(aclrtHostRegister(host, 5 * 4096, ACL_HOST_REGISTER_MAPPED, &device));
    EXPECT_OK(queue_sum(self, device, 5000));
    synchronize(self);
    for (int32_t i = 0; i < 5000; i++) EXPECT_EQ(host[i], 2 * i);

    /* A message that is no whole number of pages. */
    if (self->id == 0) EXPECT_OK(HcclSend((int32_t *)device + 10, 3, INT32, 1, self->comm, self->stream));
    else EXPECT_OK(HcclRecv(device, 3, INT32, 0, self->comm, self->stream));
    synchronize(self);
    for (int32_t i = 0; self->id == 1 && i < 4; i++) EXPECT_EQ(host[i], i < 3 ? 20 + 2 * i : 6);
}

TEST(memory_that_peers_cannot_map_works_too) { on_ranks(2, reduce_registered_host_memory); }

TEST(zero_copy_ranges_and_symmetric_windows_are_kept) {
    EXPECT_OK(npushim_set_machine("atlas-a3"));
    const HcclComm comm = lone_rank().comm;
    const aclrtDrvMemHandle handle = new_physical(2 * MIB);
    uint8_t *mapped = map_anywhere(handle, 2 * MIB);
    EXPECT_HCCL(HcclCommActivateCommMemory(comm, mapped, 2 * MIB, 0, handle, 0), PARA);
    EXPECT_OK(HcclCommSetMemoryRange(comm, mapped, 2 * MIB, 0, 0));
    EXPECT_OK(HcclCommActivateCommMemory(comm, mapped, 2 * MIB, 0, handle, 0));
    EXPECT_HCCL(HcclCommUnsetMemoryRange(comm, mapped), PARA);
    EXPECT_OK(HcclCommDeactivateCommMemory(comm, mapped));
    EXPECT_OK(HcclCommUnsetMemoryRange(comm, mapped));

    HcclCommSymWindow window, found;
    size_t offset;
    EXPECT_OK(HcclCommSymWinRegister(comm, mapped, MIB, &window, 1));
    EXPECT_OK(HcclCommSymWinGet(comm, mapped + 64, 8, &found, &offset));
    EXPECT(found == window && offset == 64);
    EXPECT_HCCL(HcclCommSymWinGet(comm, mapped + 64, MIB, &found, &offset), NOT_FOUND);
    EXPECT_OK(HcclCommSymWinDeregister(window));
    EXPECT_HCCL(HcclCommSymWinDeregister(window), PARA);
    EXPECT_FOUND("destroyed-handle");
}

static void make_ranks_in_a_group(int spare_descriptors) {
    HcclRootInfo root;
    HcclComm comms[4] = {NULL};
    EXPECT_OK(HcclCommDestroy(lone_rank().comm));
    EXPECT_OK(HcclGetRootInfo(&root));
    EXPECT_OK(HcclGroupStart());
    for (uint32_t id = 0; id < 4; id++) {
        EXPECT_OK(aclrtSetDevice((int32_t)id));
        EXPECT_OK(HcclCommInitRootInfo(4, &root, id, &comms[id]));
    }
    EXPECT_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}));
    int last = 0;
    for (int next; (next = dup(0)) >= 0;) last = next;
    for (int i = 0; i < spare_descriptors; i++) close(last - i);
    /* Far below the connect timeout. */
    alarm(60);
    const HcclResult result = HcclGroupEnd();
    if (result != HCCL_SUCCESS) {
        EXPECT_EQ(result, HCCL_E_SYSCALL);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), "ulimit -n");
    }
    for (int id = 0; id < 4; id++) EXPECT_EQ(comms[id] != NULL, result == HCCL_SUCCESS);
    EXPECT(spare_descriptors > 4 || result != HCCL_SUCCESS);
}

TEST(ranks_made_in_one_group_fail_together_when_descriptors_run_out) {
    for (int spare = 0; spare < 16; spare++) {
        int status;
        if (fork() == 0) make_ranks_in_a_group(spare), _exit(0);
        EXPECT(wait(&status) > 0);
        EXPECT_EQ(status, 0);
    }
}
