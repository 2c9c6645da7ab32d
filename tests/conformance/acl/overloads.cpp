// The C++ overloads of acl_rt_api.h. Each test shows which C function an overload reaches.
#include "acl/acl_rt_api.h"
#include "acl_fixture.h"

namespace {

constexpr size_t COUNT = 8, BYTES = COUNT * sizeof(int32_t);

aclrtMemcpyBatchAttr upward() {
    aclrtMemcpyBatchAttr attribute{};
    attribute.dstLoc.type = ACL_MEM_LOCATION_TYPE_DEVICE;
    attribute.srcLoc.type = ACL_MEM_LOCATION_TYPE_HOST;
    return attribute;
}

}  // namespace

TEST(dim3_defaults_each_side_to_one) {
    constexpr dim3 none, line = 7, plane(2, 3);
    EXPECT(none.x == 1 && line.x == 7 && line.y == 1 && plane.y == 3 && plane.z == 1);
}

TEST(waits_take_a_timeout) {
    open_device();
    aclrtStream stream;
    aclrtEvent event;
    uint32_t priority = 0;
    aclrtEventStatus status;
    EXPECT_OK(aclrtCreateStream(&stream, 3U, ACL_STREAM_FAST_SYNC));
    EXPECT_OK(aclrtStreamGetPriority(stream, &priority));
    EXPECT_EQ(priority, 3);
    EXPECT_OK(aclrtCreateEvent(&event, ACL_EVENT_SYNC));
    EXPECT_ERROR(aclrtQueryEvent(event, &status), RT_FEATURE_NOT_SUPPORT);

    aclrtNotify gate = close_gate(stream);
    EXPECT_OK(aclrtRecordEvent(event, stream));
    EXPECT_ERROR(aclrtSynchronizeStream(stream, 1), RT_STREAM_SYNC_TIMEOUT);
    EXPECT_ERROR(aclrtSynchronizeEvent(event, 1), RT_EVENT_SYNC_TIMEOUT);
    EXPECT_ERROR(aclrtSynchronizeDevice(0), RT_PARAM_INVALID);
    EXPECT_ERROR(aclrtStreamWaitEvent(stream, event, -1), RT_PARAM_INVALID);
    open_gate(gate);
    EXPECT_OK(aclrtSynchronizeDevice(-1));

    uint64_t granted = 0;
    EXPECT_OK(aclrtSetOpExecuteTimeOut(uint64_t{5000000}, &granted));
    EXPECT(granted > 0);
}

TEST(allocation_and_copies_take_typed_pointers) {
    aclrtStream stream = open_stream();
    int32_t *first, *second, *host;
    aclrtPtrAttributes attributes;
    EXPECT_OK(aclrtMalloc(&first, BYTES));
    EXPECT_OK(aclrtMalloc(&second, BYTES, ACL_MEM_MALLOC_NORMAL_ONLY));
    EXPECT_OK(aclrtMallocHost(&host, BYTES));
    EXPECT_OK(aclrtPointerGetAttributes(first, &attributes));
    EXPECT_EQ(attributes.location.type, ACL_MEM_LOCATION_TYPE_DEVICE);

    const int32_t values[COUNT] = {1, 2, 3, 4, 5, 6, 7, 8};
    EXPECT_OK(aclrtMemcpy(first, BYTES, values, BYTES, ACL_MEMCPY_HOST_TO_DEVICE));
    EXPECT_OK(aclrtMemcpyAsync(second, BYTES, first, BYTES, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    EXPECT_OK(aclrtMemcpy2dAsync(host, 4, second, 8, 4, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
    EXPECT_OK(aclrtMemcpy2d(host + 4, 4, second + 1, 8, 4, 4, ACL_MEMCPY_DEVICE_TO_HOST));
    const int32_t odd_then_even[COUNT] = {1, 3, 5, 7, 2, 4, 6, 8};
    EXPECT_OK(memcmp(host, odd_then_even, BYTES));

    aclrtMallocConfig broken{nullptr, 1};
    EXPECT_ERROR(aclrtMalloc(&first, BYTES, &broken), INVALID_PARAM);
    EXPECT_ERROR(aclrtMalloc(&first, BYTES, ACL_MEM_MALLOC_HUGE_FIRST, &broken), INVALID_PARAM);
}

TEST(registration_takes_typed_pointers) {
    require_product(RECENT);
    open_device();
    auto *host = static_cast<float *>(aligned_alloc(4096, 4096));
    float *alias = nullptr, *again = nullptr;
    EXPECT_OK(aclrtHostRegister(host, 4096, ACL_HOST_REGISTER_MAPPED, &alias));
    EXPECT_OK(aclrtHostUnregister(host));
    EXPECT_OK(aclrtHostRegister(host, 4096, uint32_t{ACL_HOST_REG_MAPPED}));
    EXPECT_OK(aclrtHostGetDevicePointer(host, &again, 0));
    EXPECT(alias && again);
}

TEST(managed_memory_takes_typed_pointers) {
    require_product(A2 | A3);
    aclrtStream stream = open_stream();
    int32_t *managed;
    EXPECT_ERROR(aclrtMemAllocManaged(&managed, 2 * MIB, 2), INVALID_PARAM);
    EXPECT_OK(aclrtMemAllocManaged(&managed, 2 * MIB));
    const int32_t *ranges[] = {managed};
    size_t sizes[] = {2 * MIB}, starts[] = {0};
    aclrtMemManagedLocation device{ACL_MEM_LOCATIONTYPE_DEVICE, 0};
    EXPECT_OK(aclrtMemManagedPrefetchAsync(ranges[0], 2 * MIB, device, 0, stream));
    EXPECT_OK(aclrtMemManagedPrefetchBatchAsync(ranges, sizes, 1, device, 0, stream));
    EXPECT_OK(aclrtMemManagedPrefetchBatchAsync(ranges, sizes, 1, &device, starts, 1, 0, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST(batches_take_one_attribute_or_a_list) {
    require_product(RECENT);
    aclrtStream stream = open_stream();
    uint8_t *targets[] = {device_filled(BYTES, 0)}, *sources[] = {pinned_filled(BYTES, 0)};
    size_t sizes[] = {BYTES}, starts[] = {0}, failed = 5;
    aclrtMemcpyBatchAttr attribute = upward();
    int round = 0;
    auto expect_arrival = [&](auto copy) {
        memset(sources[0], ++round, BYTES);
        EXPECT_OK(copy());
        EXPECT_OK(aclrtSynchronizeStream(stream));
        EXPECT_BYTES(targets[0], BYTES, round);
    };
    expect_arrival([&] { return aclrtMemcpyBatch(targets, sizes, sources, sizes, 1, attribute); });
    expect_arrival([&] { return aclrtMemcpyBatch(targets, sizes, sources, sizes, 1, &attribute, starts, 1, &failed); });
    EXPECT_EQ(failed, 5);
    expect_arrival([&] { return aclrtMemcpyBatchAsync(targets, sizes, sources, sizes, 1, attribute, stream); });
    expect_arrival(
        [&] { return aclrtMemcpyBatchAsync(targets, sizes, sources, sizes, 1, &attribute, starts, 1, stream); });
    expect_arrival(
        [&] { return aclrtMemcpyBatchAsync(targets, sizes, sources, sizes, 1, attribute, &failed, stream); });
    expect_arrival([&] {
        return aclrtMemcpyBatchAsync(targets, sizes, sources, sizes, 1, &attribute, starts, 1, &failed, stream);
    });
    EXPECT_EQ(failed, SIZE_MAX);
}

// No device compiler has registered this symbol, so each overload must fail as its C function does.
TEST(symbols_are_passed_by_reference) {
    aclrtStream stream = open_stream();
    static int32_t symbol;
    const void *address = &symbol;
    int32_t value = 0;
    void *device;
    size_t size;
    constexpr auto up = ACL_MEMCPY_HOST_TO_DEVICE, down = ACL_MEMCPY_DEVICE_TO_HOST;
    EXPECT(aclrtGetSymbolAddress(address, &device) != ACL_SUCCESS);
    EXPECT_EQ(aclrtGetSymbolAddress(symbol, &device), aclrtGetSymbolAddress(address, &device));
    EXPECT_EQ(aclrtGetSymbolSize(symbol, &size), aclrtGetSymbolSize(address, &size));
    EXPECT_EQ(aclrtMemcpyToSymbol(symbol, &value, 4, 0, up), aclrtMemcpyToSymbol(address, &value, 4, 0, up));
    EXPECT_EQ(aclrtMemcpyToSymbolAsync(symbol, &value, 4, 0, up, stream),
              aclrtMemcpyToSymbolAsync(address, &value, 4, 0, up, stream));
    EXPECT_EQ(aclrtMemcpyFromSymbol(&value, 4, symbol, 4, 0, down),
              aclrtMemcpyFromSymbol(&value, 4, address, 4, 0, down));
    EXPECT_EQ(aclrtMemcpyFromSymbolAsync(&value, 4, symbol, 4, 0, down, stream),
              aclrtMemcpyFromSymbolAsync(&value, 4, address, 4, 0, down, stream));
}
