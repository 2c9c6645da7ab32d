/* The types and rank tables in which the products differ, down to the oldest. One device shows them. */
#include <stdio.h>

#include "hccl_fixture.h"

TEST(older_products_reduce_fewer_types) {
    require_product(A2 | P310P | P910);
    const struct {
        HcclDataType type;
        HcclReduceOp op;
        int refused_by;
    } cases[] = {{HCCL_DATA_TYPE_BFP16, HCCL_REDUCE_SUM, P310P},
                 {HCCL_DATA_TYPE_INT64, HCCL_REDUCE_SUM, P310P},
                 {HCCL_DATA_TYPE_INT16, HCCL_REDUCE_SUM, P910},
                 {HCCL_DATA_TYPE_INT16, HCCL_REDUCE_MAX, P310P | P910},
                 {HCCL_DATA_TYPE_FP16, HCCL_REDUCE_MAX, 0}};
    const rank self = lone_rank();
    uint8_t *a = device_filled(64, 0), *b = a + 32;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        EXPECT_EQ(HcclAllReduce(a, b, 1, cases[i].type, cases[i].op, self.comm, self.stream),
                  product_is(cases[i].refused_by) ? HCCL_E_NOT_SUPPORT : HCCL_SUCCESS);
    EXPECT_EQ(HcclAllGather(a, b, 1, HCCL_DATA_TYPE_BFP16, self.comm, self.stream),
              product_is(P310P) ? HCCL_E_NOT_SUPPORT : HCCL_SUCCESS);
    EXPECT_OK(HcclAllGather(a, b, 1, HCCL_DATA_TYPE_INT64, self.comm, self.stream));
    synchronize(&self);
}

/* Single quotes stand for double ones. */
static HcclResult init_with(const char *table, uint32_t id) {
    HcclComm comm = NULL;
    char *text = strdup(table);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    const HcclResult result = HcclCommInitClusterInfo(file_with(text), id, &comm);
    free(text);
    EXPECT_OK(HcclCommDestroy(comm));
    return result;
}

#define TABLE(version, servers) "{'status': 'completed', 'version': '" version "', 'server_list': [" servers "]}"
#define SERVER(id, devices) "{'server_id': '" id "', 'device': [" devices "]}"
#define DEVICE(id, rank, more) "{'device_id': '" id "', 'rank_id': '" rank "'" more "}"
#define AT(address) ", 'device_ip': '" address "'"

static void open_device_before_the_350(void) {
    open_device();
    require_product(A2 | A3 | P310P | P910);
}

TEST(a_table_needs_no_server_count) {
    open_device_before_the_350();
    EXPECT_OK(init_with(TABLE("1.0", SERVER("a", DEVICE("0", "0", ""))), 0));
}

TEST(a_device_may_have_several_addresses) {
    open_device_before_the_350();
    EXPECT_OK(init_with(TABLE("1.0", SERVER("a", DEVICE("0", "0", AT("192.0.2.1,192.0.2.2")))), 0));
}

TEST(two_devices_cannot_share_an_address) {
    open_device_before_the_350();
    EXPECT_HCCL(init_with(TABLE("1.0", SERVER("a", DEVICE("0", "0", AT("192.0.2.1")) "," DEVICE("1", "1", AT("192.0.2.1")))), 0), PARA);
}

TEST(an_unknown_version_is_not_supported) {
    open_device_before_the_350();
    EXPECT_HCCL(init_with(TABLE("1.3", SERVER("a", DEVICE("0", "0", ""))), 0), NOT_SUPPORT);
}

/* The rank is on device 1 and this thread is not, which is found only after the addresses have passed. */
TEST(only_the_a3_joins_servers_without_addresses) {
    open_device_before_the_350();
    const HcclResult result = init_with(TABLE("1.0", SERVER("a", DEVICE("1", "0", "")) "," SERVER("b", DEVICE("1", "1", ""))), 0);
    EXPECT_EQ(result, product_is(A3) ? HCCL_E_UNAVAIL : HCCL_E_PARA);
}

TEST(only_the_350_reads_version_2_0) {
    open_device();
    const char *table = "{'version': '2.0', 'rank_count': 1, 'rank_list': [{'rank_id': 0, 'local_id': 0, 'device_id': 0,"
                        "'level_list': [{'net_layer': 0, 'net_instance_id': 'rack', 'net_type': 'TOPO_FILE_DESC', 'net_attr': '',"
                        "'rank_addr_list': [{'addr_type': 'IPV4', 'addr': '192.0.2.1', 'ports': ['0/0']}]}]}]}";
    EXPECT_EQ(init_with(table, 0), product_is(P950) ? HCCL_SUCCESS : HCCL_E_NOT_SUPPORT);
}
