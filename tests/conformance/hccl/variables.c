/* The variables that a product refuses. HCCL reads them once, so each setting gets a process. */
#include <sys/wait.h>
#include <unistd.h>

#include "hccl_fixture.h"

enum { ALL = RECENT | P310P | P310B | P910, WITH_PORTS = RECENT | P910, OLD = ALL & ~RECENT };

TEST(each_product_checks_its_variables) {
    const struct {
        const char *settings[2];
        int refused_by;
    } cases[] = {
        {{"HCCL_RDMA_TC=1", NULL}, ALL},
        {{"HCCL_RDMA_TC=256", NULL}, ALL},
        {{"HCCL_RDMA_TC=132", "HCCL_RDMA_SL=4"}, 0},
        {{"HCCL_RDMA_SL=8", NULL}, ALL},
        {{"HCCL_RDMA_RETRY_CNT=0", NULL}, ALL},
        {{"HCCL_RDMA_TIMEOUT=21", NULL}, A2 | A3},
        {{"HCCL_RDMA_TIMEOUT=32", NULL}, ALL & ~P950},
        {{"HCCL_RDMA_TIMEOUT=long", NULL}, ALL},
        {{"HCCL_INTRA_ROCE_ENABLE=2", NULL}, ALL & ~P950},
        {{"HCCL_INTRA_ROCE_ENABLE=0", NULL}, ALL & ~P950},
        {{"HCCL_INTRA_ROCE_ENABLE=1", "HCCL_INTRA_PCIE_ENABLE=1"}, ALL & ~P950},
        {{"HCCL_INTRA_ROCE_ENABLE=0", "HCCL_INTRA_PCIE_ENABLE=1"}, 0},
        {{"HCCL_HOST_SOCKET_PORT_RANGE=auto", "HCCL_NPU_SOCKET_PORT_RANGE=61000-61050, 61100"}, 0},
        {{"HCCL_HOST_SOCKET_PORT_RANGE=60050-60000", NULL}, WITH_PORTS},
        {{"HCCL_HOST_SOCKET_PORT_RANGE=60000-60050,60050", NULL}, WITH_PORTS},
        {{"HCCL_NPU_SOCKET_PORT_RANGE=0-10", NULL}, WITH_PORTS},
        {{"HCCL_DETERMINISTIC=strict", NULL}, OLD},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const *settings = cases[i].settings;
        if (fork() == 0) {
            int32_t device = 0;
            HcclComm comm;
            for (int k = 0; k < 2 && settings[k]; k++) putenv(strdup(settings[k]));
            open_device();
            const HcclResult refusal = strstr(settings[0], "strict") ? HCCL_E_NOT_SUPPORT : HCCL_E_PARA;
            const HcclResult result = HcclCommInitAll(1, &device, &comm);
            if (result != (product_is(cases[i].refused_by) ? refusal : HCCL_SUCCESS)) FAIL("%s gives %d", settings[0], result);
            _exit(0);
        }
        int status;
        EXPECT(wait(&status) > 0);
        EXPECT_EQ(status, 0);
    }
}
