/* What communicators take of the device and of the host, and the calls that register memory. */
#include <dirent.h>
#include <stdio.h>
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

/* The flags of MC2 kernels take 1 MiB, in a page of 2. */
TEST(a_communicator_takes_twice_its_buffer_size_and_a_page) {
    HcclComm comms[4];
    setenv("HCCL_BUFFSIZE", "30", 1);
    open_device();
    const size_t before = free_bytes(ACL_HBM_MEM);
    EXPECT_OK(init_with_buffer(HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET, "", &comms[0]));
    EXPECT_EQ(before - free_bytes(ACL_HBM_MEM), 62 * MIB);
    EXPECT_OK(init_with_buffer(7, "shared", &comms[1]));
    EXPECT_OK(init_with_buffer(7, "shared", &comms[2]));
    EXPECT_EQ(before - free_bytes(ACL_HBM_MEM), 78 * MIB);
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

/* An output of 32 MiB or more is written past the caches. These blocks start and end inside cache lines. */
static void gather_much(rank *self) {
    enum { BLOCK = 3 * MIB + 3 };
    int32_t *in = device_counting(BLOCK, 1000 * (int32_t)self->id);
    int32_t *out = (int32_t *)device_filled(3 * BLOCK * sizeof *out + 8, 7);
    EXPECT_OK(HcclAllGather(in, out + 1, BLOCK, INT32, self->comm, self->stream));
    synchronize(self);
    for (int32_t from = 0; from < 3; from++) EXPECT_COUNTING(out + 1 + from * BLOCK, BLOCK, 1000 * from, 1);
    EXPECT_BYTES(out, 4, 7);
    EXPECT_BYTES(out + 1 + 3 * BLOCK, 4, 7);
}

TEST(a_large_gather_fills_its_output_and_no_more) { on_ranks(3, gather_much); }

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
