/* Makes the mistake that its argument names. reports.sh finds each line by the comment at its end. */
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"

enum { BYTES = 4096 };

static void *allocate(void) {
    void *buffer;
    aclrtMalloc(&buffer, BYTES, ACL_MEM_MALLOC_HUGE_FIRST); /* allocate */
    return buffer;
}

int main(int argc, char **argv) {
    const char *mistake = argc > 1 ? argv[1] : "";
    aclrtStream one, two;
    if (aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&one) || aclrtCreateStream(&two)) return 2;
    char *buffer = allocate(); /* caller */
    aclrtMemsetAsync(buffer, BYTES, 1, BYTES, one); /* fill */
    if (strcmp(mistake, "race") == 0) {
        for (int repeat = 0; repeat < 3; repeat++) {
            aclrtMemsetAsync(buffer + 96, 100, 2, 100, two); /* other */
            aclrtSynchronizeDevice();
            aclrtMemsetAsync(buffer, BYTES, 1, BYTES, one);
        }
    }
    if (strcmp(mistake, "use-after-free") != 0) aclrtSynchronizeDevice();
    if (strcmp(mistake, "host-access") == 0) buffer[8] = 1; /* store */
    if (strcmp(mistake, "leak") != 0) aclrtFree(buffer); /* free */
    if (strcmp(mistake, "double-free") == 0) aclrtFree(buffer); /* again */
    if (strcmp(mistake, "unwritten") == 0) aclrtMemcpy(&argc, sizeof argc, allocate(), sizeof argc, ACL_MEMCPY_DEVICE_TO_HOST);
    if (strcmp(mistake, "destroyed") == 0) {
        aclrtEvent event;
        aclrtCreateEvent(&event); /* create */
        aclrtDestroyEvent(event); /* destroy */
        aclrtRecordEvent(event, two); /* record */
    }
    aclrtDestroyStream(one);
    aclrtDestroyStream(two);
    aclrtResetDevice(0);
    return aclFinalize();
}
