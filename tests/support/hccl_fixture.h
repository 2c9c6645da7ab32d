/* Runs a test's body on several ranks. It uses only the vendor's API, and a failed call fails the test. */
#ifndef HCCL_FIXTURE_H
#define HCCL_FIXTURE_H

#include "acl_fixture.h"
#include "hccl/hccl.h"

#ifdef __cplusplus
extern "C" {
#endif

#define EXPECT_HCCL(call, name) EXPECT_EQ(call, HCCL_E_##name)
#define INT32 HCCL_DATA_TYPE_INT32

enum { MOST_RANKS = 8 };

/* Rank i is on device i. A body that destroys `comm` sets it to NULL. */
typedef struct {
    uint32_t id, size;
    HcclComm comm;
    aclrtStream stream;
} rank;
typedef void (*rank_body)(rank *);

/* Ranks are threads if TEST_RANKS is "threads", and otherwise processes, for which ACL must be untouched so far. */
void on_ranks(uint32_t size, rank_body body);
bool ranks_are_threads(void);
/* 1, unless hosts.sh runs the test. Ranks then take turns with the hosts, or TEST_RANK_HOSTS has a digit for each. */
uint32_t host_count(void);
/* The same with no communicator. Each rank gets `shared_root`. */
void on_devices(uint32_t size, rank_body body);
const HcclRootInfo *shared_root(void);
/* Call this first in a test that kills a rank. That rank must then end by SIGKILL; any other that does fails the test. */
void expect_rank_to_be_killed(uint32_t id);
/* Waits for the other ranks' hosts. */
void meet(void);
/* Opens device 0, with a communicator of one rank. */
rank lone_rank(void);

void synchronize(const rank *self);
/* Device memory that holds first, first + 1, ... */
int32_t *device_counting(size_t count, int32_t first);
#define EXPECT_COUNTING(device, count, first, step) expect_counting(__FILE__, __LINE__, device, count, first, step)
void expect_counting(const char *file, int line, const int32_t *device, size_t count, int32_t first, int32_t step);
HcclResult queue_sum(const rank *self, int32_t *buffer, size_t count);
/* Checks one AllReduce, which also links the ranks. */
void check_sum(const rank *self);
HcclCommConfig named_config(const char *name);

#ifdef __cplusplus
}
#endif

#endif
