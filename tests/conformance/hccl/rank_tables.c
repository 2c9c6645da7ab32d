/* Communicators from rank tables. */
#include <stdio.h>

#include "hccl_fixture.h"

static const char *table;

/* Ranks run against the order of the devices. */
static void join_table(rank *self) {
    char name[COMM_NAME_MAX_LENGTH];
    HcclComm second;
    self->id = self->size - 1 - self->id;
    for (int round = 0; round < 2; round++) {
        EXPECT_OK(HcclCommDestroy(self->comm));
        EXPECT_OK(HcclCommInitClusterInfo(table, self->id, &self->comm));
        check_sum(self);
    }
    EXPECT_OK(HcclGetCommName(self->comm, name));
    EXPECT_OK(strcmp(name, "hccl_world_group"));
    EXPECT_HCCL(HcclCommInitClusterInfo(table, self->id, &second), UNAVAIL);
    self->id = self->size - 1 - self->id;
}

#define TWO_DEVICES(extra) \
    "\"server_list\": [{\"server_id\": \"host\", \"device\": [{\"device_id\": \"0\", \"rank_id\": \"1\"" extra "0\"}," \
    "{\"device_id\": \"1\", \"rank_id\": \"0\"" extra "1\"}]}]"

TEST(version_1_0) {
    table = file_with("{\"status\": \"completed\", \"version\": \"1.0\", \"server_count\": \"1\", "
                      TWO_DEVICES(", \"device_port\": \"1666") "}");
    on_devices(2, join_table);
}

static void join_super_pod(rank *self) {
    require_product(A3);
    join_table(self);
}

TEST(version_1_2) {
    table = file_with("{\"status\": \"completed\", \"version\": \"1.2\", " TWO_DEVICES(", \"super_device_id\": \"")
                      ", \"super_pod_list\": [{\"super_pod_id\": \"0\", \"server_list\": [{\"server_id\": \"host\"}]}]}");
    on_devices(2, join_super_pod);
}

static void join_350(rank *self) {
    require_product(P950);
    join_table(self);
}

#define RANK_ON(rank, device) \
    "{\"rank_id\": " rank ", \"local_id\": " device ", \"device_id\": " device ", \"level_list\": [{\"net_layer\": 0," \
    "\"net_instance_id\": \"rack\", \"net_type\": \"TOPO_FILE_DESC\", \"net_attr\": \"\", \"rank_addr_list\": [" \
    "{\"addr_type\": \"IPV4\", \"addr\": \"192.0.2.1" device "\", \"ports\": [\"0/" device "\"]}]}]}"

TEST(version_2_0) {
    table = file_with("{\"version\": \"2.0\", \"rank_count\": 2, \"rank_list\": [" RANK_ON("0", "1") "," RANK_ON("1", "0") "]}");
    on_devices(2, join_350);
}

TEST(an_unreadable_table_is_an_internal_error) {
    HcclComm comm;
    open_device();
    EXPECT_HCCL(HcclCommInitClusterInfo("no-such-table.json", 0, &comm), INTERNAL);
    EXPECT_HCCL(HcclCommInitClusterInfo(file_with("{\"status\": "), 0, &comm), INTERNAL);
    EXPECT_HCCL(HcclCommInitClusterInfo(NULL, 0, &comm), PTR);
}
