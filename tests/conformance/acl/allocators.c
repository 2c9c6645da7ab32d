/* The table of custom allocators, which the runtime keeps and never calls. */
#include "acl_fixture.h"

static int object;

static void *allocate(aclrtAllocator allocator, size_t size) { FAIL("%p was asked for %zu bytes", allocator, size); }
static void release(aclrtAllocator allocator, aclrtAllocatorBlock block) { FAIL("%p got %p", allocator, block); }
static void *address_of(aclrtAllocatorBlock block) { FAIL("%p was looked up", block); }

enum { OBJECT, ALLOCATE, RELEASE, ADDRESS, NOTHING };

static aclrtAllocatorDesc descriptor_without(int missing) {
    aclrtAllocatorDesc descriptor = aclrtAllocatorCreateDesc();
    if (missing != OBJECT) EXPECT_OK(aclrtAllocatorSetObjToDesc(descriptor, &object));
    if (missing != ALLOCATE) EXPECT_OK(aclrtAllocatorSetAllocFuncToDesc(descriptor, allocate));
    if (missing != RELEASE) EXPECT_OK(aclrtAllocatorSetFreeFuncToDesc(descriptor, release));
    if (missing != ADDRESS) EXPECT_OK(aclrtAllocatorSetGetAddrFromBlockFuncToDesc(descriptor, address_of));
    return descriptor;
}

static struct {
    aclrtAllocatorDesc descriptor;
    aclrtAllocator object;
    aclrtAllocatorAllocFunc allocate;
    aclrtAllocatorFreeFunc release;
    aclrtAllocatorAllocAdviseFunc advise;
    aclrtAllocatorGetAddrFromBlockFunc address;
} found;

static aclError look_up(aclrtStream stream) {
    return aclrtAllocatorGetByStream(stream, &found.descriptor, &found.object, &found.allocate, &found.release,
                                     &found.advise, &found.address);
}

TEST(registering_copies_the_descriptor) {
    require_product(~P310B);
    aclrtStream stream = open_stream();
    aclrtAllocatorDesc descriptor = descriptor_without(NOTHING);
    EXPECT_OK(aclrtAllocatorRegister(stream, descriptor));
    EXPECT_OK(aclrtAllocatorDestroyDesc(descriptor));
    EXPECT_OK(aclrtFree(device_filled(64, 0)));
    EXPECT_OK(look_up(stream));
    EXPECT(found.object == &object && found.allocate == allocate && found.release == release);
    EXPECT(found.address == address_of && !found.advise);
    EXPECT_OK(aclrtAllocatorUnregister(stream));
    EXPECT_ERROR(look_up(stream), INVALID_PARAM);
    EXPECT_OK(aclrtAllocatorUnregister(stream));
}

TEST(registering_needs_a_stream_and_four_fields) {
    require_product(~P310B);
    aclrtStream stream = open_stream();
    for (int missing = OBJECT; missing < NOTHING; missing++)
        EXPECT_ERROR(aclrtAllocatorRegister(stream, descriptor_without(missing)), INVALID_PARAM);
    EXPECT_ERROR(aclrtAllocatorRegister(NULL, descriptor_without(NOTHING)), INVALID_PARAM);
    EXPECT_ERROR(look_up(stream), INVALID_PARAM);
}
