/* For the sources that tests/vendor/ascend generates: a call of every function of an API, and a stand-in that defines each.
 * Argument N is pattern N, and the stand-in's result is pattern 0. The test program defines all but the first here. */
#include "acl/acl.h"
#include "acl/acl_rt_memory_soma.h"
#define ENABLE_DVPP_INTERFACE
#include "acl/ops/acl_dvpp.h"
#include "hccl/hccl.h"

void call_every_function(void);
void *pattern(int position);
void receive(int position, const void *value, size_t size);
/* Whether to make the call. */
bool depart(const char *function);
void arrive(const char *function);

#define PATTERN(position, type) (*(type *)pattern(position))
#define RECEIVED(position, value) receive(position, &value, sizeof value)
#define CALL(type, function, ...) \
    if (depart(#function)) { \
        type result = function(__VA_ARGS__); \
        RECEIVED(0, result); \
    }
