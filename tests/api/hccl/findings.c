#include "findings.h"

uint64_t findings(const char *kind) {
    uint64_t count = 0;
    EXPECT_OK(npushim_finding_count(kind, &count));
    return count;
}
