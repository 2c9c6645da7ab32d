/* Asks which products allow a quantised ReduceScatter, with none of them present.
 * Link with: -lnpushim
 */
#include <stdio.h>
#include <string.h>

#include "hccl/hccl_types.h"
#include "npushim/hccl_tiling.h"

int main(void) {
    const char *group = "tp_group", *algorithm = "ReduceScatter=level0:fullmesh";
    const uint8_t ccu = 6;
    hccl_tiling_config config;
    if (hccl_tiling_init(&config, group, strlen(group), HCCL_CMD_REDUCE_SCATTER, algorithm, strlen(algorithm),
                         HCCL_REDUCE_SUM, HCCL_DATA_TYPE_BFP16, HCCL_DATA_TYPE_FP8E4M3, ccu)) {
        return 1;
    }

    puts("ReduceScatter from FP8 to BF16 on the CCU:");
    const char *products[] = {"atlas-a2", "atlas-a3", "atlas-350"};
    for (int i = 0; i < 3; i++) {
        uint32_t breaches;
        char reasons[1024];
        if (hccl_tiling_validate(&config, products[i], &breaches, reasons, sizeof reasons)) return 1;
        printf("%s: %s\n", products[i], breaches ? "no" : "yes");
        for (char *line = strtok(reasons, "\n"); line; line = strtok(NULL, "\n")) printf("  %s\n", line);
        if ((breaches == 0) != (strcmp(products[i], "atlas-350") == 0)) return 1;
    }
    return 0;
}
