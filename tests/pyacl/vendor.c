/* Stands in for the vendor's libascendcl.so and libacl_dvpp.so. */
#include <stdint.h>

static void (*on_frame)(void *, void *, void *);

const char *aclrtGetSocName(void) { return "StandIn"; }
int aclrtMalloc(uint64_t *address, uint64_t size, int policy) { return *address = size << 60 | policy, 0; }
int aclvdecSetChannelDescCallback(void *channel, void (*callback)(void *, void *, void *)) {
    on_frame = callback;
    return !channel;
}

int aclvdecSendFrame(void *channel, void *input, void *output, void *config, void *user_data) {
    on_frame(input, output, user_data);
    return !channel || !config;
}
