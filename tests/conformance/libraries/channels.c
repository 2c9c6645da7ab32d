/* Channels of tensors. */
#include <pthread.h>

#include "acl/acl_tdt.h"
#include "acl_fixture.h"

static acltdtChannelHandle *open_channel(void) {
    require_product(RECENT | P910);
    open_device();
    acltdtChannelHandle *channel = acltdtCreateChannelWithCapacity(0, "test", 2);
    EXPECT(channel);
    return channel;
}

static acltdtDataset *dataset_of(void *data, size_t count) {
    acltdtDataset *dataset = acltdtCreateDataset();
    const int64_t dims[] = {1, (int64_t)count};
    EXPECT_OK(acltdtAddDataItem(dataset, acltdtCreateDataItem(ACL_TENSOR_DATA_TENSOR, dims, 2, ACL_INT32, data, 4 * count)));
    return dataset;
}

static size_t held(acltdtChannelHandle *channel) {
    size_t size = 99;
    EXPECT_OK(acltdtQueryChannelSize(channel, &size));
    return size;
}

TEST(a_dataset_arrives_as_it_was_when_sent) {
    acltdtChannelHandle *channel = open_channel();
    int32_t values[] = {4, 5, 6};
    acltdtDataset *sent = dataset_of(values, 3), *received = acltdtCreateDataset();
    acltdtDataItem *end = acltdtCreateDataItem(ACL_TENSOR_DATA_END_OF_SEQUENCE, NULL, 0, ACL_INT32, NULL, 0);
    EXPECT_OK(acltdtAddDataItem(sent, end));
    EXPECT_OK(acltdtSendTensor(channel, sent, 1000));
    values[2] = 0;
    EXPECT_OK(acltdtReceiveTensor(channel, received, 1000));

    const acltdtDataItem *item = acltdtGetDataItem(received, 0);
    int64_t dims[2];
    size_t slices = 9, slice = 9;
    EXPECT(acltdtGetDatasetSize(received) == 2 && !acltdtGetDataItem(received, 2) && acltdtGetDatasetName(received));
    EXPECT(acltdtGetDataTypeFromItem(item) == ACL_INT32 && acltdtGetDimNumFromItem(item) == 2);
    EXPECT_ERROR(acltdtGetDimsFromItem(item, dims, 1), INVALID_PARAM);
    EXPECT_OK(acltdtGetDimsFromItem(item, dims, 2));
    EXPECT(dims[0] == 1 && dims[1] == 3 && acltdtGetDataSizeFromItem(item) == 12);
    EXPECT_OK(memcmp(acltdtGetDataAddrFromItem(item), (int32_t[]){4, 5, 6}, 12));
    EXPECT(acltdtGetSliceInfoFromItem(item, &slices, &slice) == ACL_SUCCESS && slices == 0 && slice == 0);
    EXPECT_EQ(acltdtGetTensorTypeFromItem(acltdtGetDataItem(received, 1)), ACL_TENSOR_DATA_END_OF_SEQUENCE);
    EXPECT_ERROR(acltdtAddDataItem(received, end), FEATURE_UNSUPPORTED);
    EXPECT_OK(acltdtDestroyDataset(received));
    EXPECT_OK(acltdtDestroyDataset(sent));
    EXPECT_OK(acltdtDestroyDataItem(end));
}

TEST(a_channel_holds_its_capacity) {
    acltdtChannelHandle *channel = open_channel();
    acltdtDataset *dataset = dataset_of(device_filled(4, 1), 1);
    EXPECT_ERROR(acltdtReceiveTensor(channel, acltdtCreateDataset(), 1), RT_QUEUE_EMPTY);
    for (int i = 0; i < 2; i++) EXPECT_OK(acltdtSendTensor(channel, dataset, 1000));
    EXPECT_ERROR(acltdtSendTensor(channel, dataset, 1), RT_QUEUE_FULL);
    EXPECT_EQ(held(channel), 2);
    EXPECT_OK(acltdtCleanChannel(channel));
    EXPECT_EQ(held(channel), 0);
    EXPECT(!acltdtCreateChannelWithCapacity(0, "small", 1) && !acltdtCreateChannelWithCapacity(0, "test", 2));
    EXPECT_OK(acltdtStopChannel(channel));
    EXPECT_OK(acltdtDestroyChannel(channel));
}

enum { MESSAGES = 200 };

static void *send_all(void *channel) {
    int32_t value;
    acltdtDataset *dataset = dataset_of(&value, 1);
    for (value = 0; value < MESSAGES; value++) EXPECT_OK(acltdtSendTensor(channel, dataset, -1));
    return NULL;
}

TEST(a_sender_and_a_receiver_wait_for_each_other) {
    acltdtChannelHandle *channel = open_channel();
    acltdtDataset *dataset = acltdtCreateDataset();
    pthread_t sender;
    EXPECT_OK(pthread_create(&sender, NULL, send_all, channel));
    for (int i = 0; i < MESSAGES; i++) {
        EXPECT_OK(acltdtReceiveTensor(channel, dataset, -1));
        EXPECT_EQ(*(int32_t *)acltdtGetDataAddrFromItem(acltdtGetDataItem(dataset, 0)), i);
    }
    EXPECT_OK(pthread_join(sender, NULL));
}
