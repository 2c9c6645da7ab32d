/* A bad rank table's message names the file and the field. */
#include <pthread.h>
#include <stdio.h>

#include "hccl_fixture.h"

/* Single quotes stand for double ones. */
static const char GOOD[] =
    "{'status': 'completed', 'version': '1.2', 'server_count': '2', 'server_list': ["
    "{'server_id': 'a', 'host_ip': '10.1.1.1', 'device': ["
    "{'device_id': '0', 'rank_id': '0', 'device_ip': '10.0.0.1'}, {'device_id': '1', 'rank_id': '1', 'device_ip': '10.0.0.2'}]},"
    "{'server_id': 'b', 'device': [{'device_id': '5', 'rank_id': '2', 'device_ip': '10.0.0.3', 'device_port': '16667'}]}],"
    "'super_pod_list': [{'super_pod_id': 'p', 'server_list': [{'server_id':'a'}]},"
    "{'super_pod_id': 'q', 'server_list': [{'server_id':'b'}]}]}";

static void write_table(const char *path, const char *base, const char *old, const char *new) {
    char text[1024];
    const char *at = strstr(base, old);
    EXPECT(at);
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - base), base, new, at + strlen(old));
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

TEST(each_bad_field_is_named) {
    const char *changes[][3] = {
        {"'status': 'completed',", "", "status is missing"},
        {"'server_count': '2'", "'server_count': '3'", "server_count is \"3\""},
        {"'server_count': '2'", "'server_count': 2", "numbers in quotes"},
        {"'server_id': 'b'", "'server_id': 'a'", "server_list[1].server_id repeats server_list[0].server_id"},
        {"'server_id': 'b'", "'server_id': 'b1234567890123456789012345678901234567890123456789012345678901234'", "longer than 64"},
        {"'device_id': '1'", "'device_id': '0'", "server_list[0].device[1].device_id repeats"},
        {"'device_id': '5'", "'device_id': 'five'", "server_list[1].device[0].device_id is \"five\""},
        {"'rank_id': '2'", "'rank_id': '1'", "server_list[1].device[0].rank_id repeats"},
        {"'rank_id': '2'", "'rank_id': '3'", "must be ranks 0 to 2"},
        {"'rank_id': '1'", "'rank_id': '3'", "not one unbroken run"},
        {", 'device_ip': '10.0.0.2'", "", "server_list[0].device[1].device_ip is missing"},
        {"'10.1.1.1'", "'10.1.1'", "host_ip is \"10.1.1\""},
        {"'16667'", "'70000'", "device_port"},
        {"{'server_id':'b'}", "{'server_id':'c'}", "super_pod_list[1].server_list[0].server_id is \"c\""},
        {"'super_pod_id': 'q'", "'super_pod_id': 'p'", "super_pod_list[1].super_pod_id repeats"},
    };
    const char *path = file_with("");
    HcclComm comm;
    open_device();
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        write_table(path, GOOD, changes[i][0], changes[i][1]);
        EXPECT_HCCL(HcclCommInitClusterInfo(path, 0, &comm), PARA);
        const char *message = aclGetRecentErrMsg();
        EXPECT_CONTAINS(message, path);
        EXPECT_CONTAINS(message, changes[i][2]);
    }
    write_table(path, GOOD, "", "");
    EXPECT_HCCL(HcclCommInitClusterInfo(path, 3, &comm), PARA);
    EXPECT_HCCL(HcclCommInitClusterInfo(path, 2, &comm), UNAVAIL);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "device_id 5");
}

static const char ALONE[] = "\xef\xbb\xbf{'status': 'completed', 'version': '1.0', 'server_count': '1',\r\n"
                            "'server_list': [{'server_id': 'a', 'device': [{'device_id': '0', 'rank_id': '0'}]}]}";

static void *complete_soon(void *path) {
    sleep_ms(200);
    write_table(path, ALONE, "", "");
    return NULL;
}

TEST(a_table_is_read_again_until_it_is_completed) {
    const char *path = file_with("{\"status\": \"initializing\"}");
    pthread_t thread;
    HcclComm comm;
    open_device();
    EXPECT_OK(pthread_create(&thread, NULL, complete_soon, (void *)path));
    EXPECT_OK(HcclCommInitClusterInfo(path, 0, &comm));
    EXPECT_OK(pthread_join(thread, NULL));
}
