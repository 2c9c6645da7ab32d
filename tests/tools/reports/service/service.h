// Serves requests: each is uploaded, goes through a stage on the device, and is downloaded.
#ifndef SERVICE_H
#define SERVICE_H

#include <vector>

#include "acl/acl.h"
#include "npushim.h"

constexpr size_t REQUEST = 1 << 20;

class DeviceBuffer {
public:
    explicit DeviceBuffer(size_t bytes) { aclrtMallocAlign32(&data_, bytes, ACL_MEM_MALLOC_HUGE_FIRST); }
    DeviceBuffer(const DeviceBuffer&) = delete;
    ~DeviceBuffer() { aclrtFree(data_); }
    char* get() const { return static_cast<char*>(data_); }

private:
    void* data_ = nullptr;
};

// Cuts the slots of a cache from one allocation.
class SlotPool {
public:
    char* take() {
        char* slot = arena_.get() + taken_++ * REQUEST;
        npushim_pool_alloc(slot, REQUEST);
        return slot;
    }
    void give_back(char* slot) { npushim_pool_free(slot); }

private:
    DeviceBuffer arena_{8 * REQUEST};
    size_t taken_ = 0;
};

struct Service {
    aclrtStream transfer = nullptr, compute = nullptr;
    aclrtEvent uploaded = nullptr;
    void* staging = nullptr;
    DeviceBuffer input{REQUEST}, output{REQUEST};

    Service() {
        aclrtCreateStream(&transfer);
        aclrtCreateStream(&compute);
        aclrtCreateEventExWithFlag(&uploaded, ACL_EVENT_SYNC);
        aclrtMallocHost(&staging, REQUEST);
    }

    ~Service() {
        aclrtDestroyStream(compute);
        aclrtDestroyStream(transfer);
        aclrtDestroyEvent(uploaded);
        aclrtFreeHost(staging);
    }

    void upload(char value) {
        *static_cast<char*>(staging) = value;
        aclrtMemcpyAsync(input.get(), REQUEST, staging, REQUEST, ACL_MEMCPY_HOST_TO_DEVICE, transfer);
        aclrtRecordEvent(uploaded, transfer);
    }

    void await_upload() { aclrtStreamWaitEvent(compute, uploaded); }

    void run_stage(void* to, size_t bytes = REQUEST) {
        aclrtMemcpyAsync(to, bytes, input.get(), bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, compute);
    }

    char download() {
        std::vector<char> reply(REQUEST);
        aclrtSynchronizeStream(compute);
        aclrtMemcpy(reply.data(), REQUEST, output.get(), REQUEST, ACL_MEMCPY_DEVICE_TO_HOST);
        return reply[0];
    }

    char serve(char value) {
        upload(value);
        await_upload();
        run_stage(output.get());
        return download();
    }
};

#endif
