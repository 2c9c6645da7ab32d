#include "core.h"

#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

namespace npushim::core {
namespace {

constexpr char kLibrary[] = "libnpushim.so";

// A copy that is already loaded comes first, so that the process has one set of state.
void *Open()
{
    void *library = dlopen(kLibrary, RTLD_NOW | RTLD_NOLOAD);
    const char *home = std::getenv("ASCEND_HOME_PATH");
    if (library == nullptr && home != nullptr && *home != '\0') {
        char path[PATH_MAX];
        std::snprintf(path, sizeof path, "%s/lib64/%s", home, kLibrary);
        library = dlopen(path, RTLD_NOW);
    }
    return library != nullptr ? library : dlopen(kLibrary, RTLD_NOW);
}

}  // namespace

void *Find(const char *name)
{
    void *library = Open();
    void *address = library == nullptr ? nullptr : dlsym(library, name);
    static std::atomic<bool> said{false};
    if (address == nullptr && !said.exchange(true)) {
        std::fprintf(stderr,
                     "npushim: tiling fails without %s, which was sought in $ASCEND_HOME_PATH/lib64 and on the "
                     "library path (%s); source the SDK's set_env.sh, or use `npushim run`\n",
                     kLibrary, dlerror());
    }
    return address;
}

}  // namespace npushim::core
