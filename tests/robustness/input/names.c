/* Passes its argument as a path, a group and a message, and prints each reason that it gets. */
#include <stdio.h>
#include <string.h>

#include "acl/acl.h"
#include "hccl/hccl.h"
#include "npushim/hccl_tiling.h"
#include "npushim/tcim.h"

static int accepted;

static void refused(int status, const char *(*reason)(void)) {
    if (status == 0) accepted++;
    else puts(reason());
}

int main(int argc, char **argv) {
    if (argc != 2) return 1;
    const char *name = argv[1];
    refused(aclInit(name), aclGetRecentErrMsg);
    if (aclInit(NULL) || aclrtSetDevice(0)) return 1;

    HcclComm comm;
    refused(HcclCommInitClusterInfo(name, 0, &comm), aclGetRecentErrMsg);
    refused(HcclCommGetHandleWithName(name, &comm), aclGetRecentErrMsg);

    aclrtBinHandle binary;
    refused(aclrtBinaryLoadFromFile(name, NULL, &binary), aclGetRecentErrMsg);

    const tcim_model_source model = {.path = name};
    refused(tcim_load_model_info(&model, NULL, 0, NULL), tcim_last_error);
    if (tcim_log(4, name)) return 1;

    /* The manual has no such algorithm, which is a finding. */
    hccl_tiling_config config;
    char tiling[1024];
    if (hccl_tiling_use_product("atlas-a3") ||
        hccl_tiling_init(&config, name, strlen(name), HCCL_CMD_ALLGATHER, name, strlen(name), 0, 0, 0, 0) ||
        hccl_tiling_get_init(&config, tiling) || hccl_tiling_get_cc(&config, tiling + 64)) {
        return 1;
    }

    /* A leak's report names the program's file. */
    void *block;
    return accepted || aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST);
}
