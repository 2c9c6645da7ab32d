/* Queues of bytes, and the routes between them. */
#include "acl/acl_tdt_queue.h"
#include "acl_fixture.h"

static uint32_t new_queue(void) {
    uint32_t queue = 0;
    EXPECT_OK(acltdtCreateQueue(NULL, &queue));
    return queue;
}

static acltdtQueueRouteList *list_of(uint32_t from, uint32_t to) {
    acltdtQueueRouteList *list = acltdtCreateQueueRouteList();
    acltdtQueueRoute *route = acltdtCreateQueueRoute(from, to);
    EXPECT_OK(acltdtAddQueueRoute(list, route));
    EXPECT_OK(acltdtDestroyQueueRoute(route));
    return list;
}

static uint32_t first_routes(const acltdtQueueRouteList *list, acltdtQueueRouteParamType parameter) {
    acltdtQueueRoute *route = acltdtCreateQueueRoute(0, 0);
    uint32_t value = 99;
    size_t size = 0;
    EXPECT_OK(acltdtGetQueueRoute(list, 0, route));
    EXPECT_OK(acltdtGetQueueRouteParam(route, parameter, sizeof value, &size, &value));
    return value;
}

TEST(attributes_give_a_queue_its_name_and_its_depth) {
    open_device();
    acltdtQueueAttr *attr = acltdtCreateQueueAttr();
    const char *name = "named", *kept = NULL;
    uint32_t depth = 0, queue = 0, twin = 0;
    size_t size = 0;
    EXPECT_OK(acltdtGetQueueAttr(attr, ACL_TDT_QUEUE_DEPTH_UINT32, sizeof depth, &size, &depth));
    EXPECT(depth == 8 && size == 4);
    EXPECT_OK(acltdtSetQueueAttr(attr, ACL_TDT_QUEUE_DEPTH_UINT32, 4, &(uint32_t){3}));
    EXPECT_OK(acltdtSetQueueAttr(attr, ACL_TDT_QUEUE_NAME_PTR, sizeof name, &name));
    EXPECT_OK(acltdtGetQueueAttr(attr, ACL_TDT_QUEUE_NAME_PTR, sizeof kept, &size, &kept));
    EXPECT(kept != name && strcmp(kept, name) == 0);
    EXPECT_OK(acltdtCreateQueue(attr, &queue));
    EXPECT(acltdtCreateQueue(attr, &twin) != ACL_SUCCESS);
    EXPECT_OK(acltdtDestroyQueueAttr(attr));
    for (int i = 0; i < 3; i++) EXPECT_OK(acltdtEnqueueData(queue, "x", 1, NULL, 0, 1000, 0));
    EXPECT_ERROR(acltdtEnqueueData(queue, "x", 1, NULL, 0, 1, 0), RT_QUEUE_FULL);
    EXPECT_OK(acltdtDestroyQueue(queue));
    EXPECT(acltdtDestroyQueue(queue) != ACL_SUCCESS);
}

TEST(messages_move_between_the_host_and_the_device_in_order) {
    open_device();
    const uint32_t queue = new_queue();
    uint8_t *device = device_filled(16, 7), host[16], note[96];
    size_t size = 0;
    EXPECT_OK(acltdtEnqueueData(queue, device, 16, "note", 5, 1000, 0));
    EXPECT_OK(acltdtEnqueueData(queue, "\2\2\2", 3, NULL, 0, 1000, 0));
    EXPECT(acltdtEnqueueData(queue, "x", 1, (char[97]){0}, 97, 1000, 0) != ACL_SUCCESS);
    EXPECT(acltdtDequeueData(queue, host, 15, &size, NULL, 0, 1000) != ACL_SUCCESS);
    EXPECT_OK(acltdtDequeueData(queue, host, sizeof host, &size, note, sizeof note, 1000));
    EXPECT(size == 16 && host[15] == 7 && strcmp((char *)note, "note") == 0);
    EXPECT_OK(acltdtDequeueData(queue, device, 16, &size, NULL, 0, 1000));
    EXPECT_EQ(size, 3);
    EXPECT_BYTES(device, 3, 2);
    EXPECT_ERROR(acltdtDequeueData(queue, host, sizeof host, &size, NULL, 0, 1), RT_QUEUE_EMPTY);
}

TEST(routes_copy_a_message_to_each_target_and_form_no_circle) {
    open_device();
    const uint32_t source = new_queue(), targets[] = {new_queue(), new_queue()};
    acltdtQueueRouteList *lists[] = {list_of(source, targets[0]), list_of(source, targets[1])}, *back = list_of(targets[0], source);
    for (int i = 0; i < 2; i++) EXPECT_OK(acltdtBindQueueRoutes(lists[i]));
    EXPECT(acltdtBindQueueRoutes(back) != ACL_SUCCESS);
    EXPECT_EQ(first_routes(lists[0], ACL_TDT_QUEUE_ROUTE_STATUS_INT32), ACL_TDT_QUEUE_ROUTE_BIND);
    EXPECT_EQ(first_routes(back, ACL_TDT_QUEUE_ROUTE_STATUS_INT32), ACL_TDT_QUEUE_ROUTE_UNBIND);
    EXPECT_OK(acltdtEnqueueData(source, "z", 1, NULL, 0, 1000, 0));
    for (int i = 0; i < 2; i++) {
        char letter = 0;
        size_t size = 0;
        EXPECT(acltdtDequeueData(targets[i], &letter, 1, &size, NULL, 0, 1000) == ACL_SUCCESS && letter == 'z');
    }

    acltdtQueueRouteQueryInfo *query = acltdtCreateQueueRouteQueryInfo();
    EXPECT_OK(acltdtSetQueueRouteQueryInfo(query, ACL_TDT_QUEUE_ROUTE_QUERY_MODE_ENUM, 4, &(int){ACL_TDT_QUEUE_ROUTE_QUERY_SRC}));
    EXPECT_ERROR(acltdtQueryQueueRoutes(query, back), INVALID_PARAM);
    EXPECT_OK(acltdtSetQueueRouteQueryInfo(query, ACL_TDT_QUEUE_ROUTE_QUERY_SRC_ID_UINT32, 4, &source));
    EXPECT(acltdtDestroyQueue(targets[0]) != ACL_SUCCESS);
    EXPECT_OK(acltdtUnbindQueueRoutes(lists[0]));
    EXPECT_OK(acltdtDestroyQueue(targets[0]));
    EXPECT_OK(acltdtQueryQueueRoutes(query, back));
    EXPECT(acltdtGetQueueRouteNum(back) == 1 && first_routes(back, ACL_TDT_QUEUE_ROUTE_DST_UINT32) == targets[1]);
    EXPECT_OK(acltdtDestroyQueueRouteQueryInfo(query));
    EXPECT_OK(acltdtDestroyQueueRouteList(back));
}
