/* Prints the SoC, and how many cards the driver has. */
#include <stdio.h>

#include "acl/acl.h"
#include "aclnnop/level2/aclnn_add.h"

int drvGetDevNum(uint32_t *count);

int main(void) {
    uint32_t count = 0;
    return drvGetDevNum(&count) != 0 || printf("%s %u\n", aclrtGetSocName(), count) < 0;
}
