// Calls from static destructors, exit handlers and thread-local destructors work as they do anywhere else.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "acl/acl.h"

namespace {

aclrtStream stream;
void *device;

void must(bool holds, const char *where, const char *what) {
    if (holds) return;
    std::fprintf(stderr, "in %s: %s failed\n", where, what);
    std::_Exit(1);
}

void use(const char *where) {
    int calls = 0;
    unsigned char back = 0;
    must(aclrtMemsetAsync(device, 64, 7, 64, stream) == ACL_SUCCESS, where, "the fill");
    must(aclrtLaunchHostFunc(stream, [](void *count) { ++*static_cast<int *>(count); }, &calls) == ACL_SUCCESS, where, "the launch");
    must(aclrtSynchronizeStream(stream) == ACL_SUCCESS && calls == 1, where, "the wait");
    must(aclrtMemcpy(&back, 1, device, 1, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS && back == 7, where, "the copy");
    must(aclrtMemset(device, 64, 0, 64) == ACL_SUCCESS, where, "the clearing");
    must(aclrtFree(nullptr) == ACL_ERROR_INVALID_PARAM, where, "the refusal");
    const char *message = aclGetRecentErrMsg();
    must(message && std::strstr(message, "devPtr"), where, "the message");
}

struct UsesOnExit {
    const char *where;
    ~UsesOnExit() { use(where); }
};

UsesOnExit global{"a static destructor"};

__attribute__((destructor)) void last() {
    use("a destructor function");
    // Work that is still queued, and a stream that is blocked, must not hold the exit up.
    aclrtNotify never;
    must(!aclrtCreateNotify(&never, 0) && !aclrtWaitAndResetNotify(never, stream, 0), "a destructor function", "the notify");
}

} // namespace

int main() {
    std::atexit([] { use("an exit handler"); });
    must(!aclInit(nullptr) && !aclrtSetDevice(0) && !aclrtCreateStream(&stream), "main", "the set-up");
    must(!aclrtMalloc(&device, 64, ACL_MEM_MALLOC_HUGE_FIRST), "main", "the allocation");
    std::thread([] {
        thread_local UsesOnExit local{"a thread-local destructor"};
        must(!aclrtSetDevice(0), local.where, "the set-up");
        use("a thread");
    }).join();
    use("main");
}
