// Finds libnpushim.so, and its functions, at run time.
#include "core.h"

#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace npushim::core {
namespace {

constexpr char kLibrary[] = "libnpushim.so";

void *OpenIn(const char *root, const char *folder)
{
    char path[PATH_MAX];
    std::snprintf(path, sizeof path, "%s%s/%s", root, folder, kLibrary);
    return dlopen(path, RTLD_NOW);
}

// A sanitizer calls dlopen on our behalf, and the loader then ignores our run path. So ask it for our search path.
void *OpenOnOwnSearchPath()
{
    Dl_info symbol;
    void *self = nullptr;
    Dl_serinfo size;
    if (dladdr1(kLibrary, &symbol, &self, RTLD_DL_LINKMAP) == 0 || dlinfo(self, RTLD_DI_SERINFOSIZE, &size) != 0) {
        return nullptr;
    }
    const std::unique_ptr<Dl_serinfo, void (*)(void *)> search(static_cast<Dl_serinfo *>(std::malloc(size.dls_size)),
                                                               std::free);
    if (search == nullptr) return nullptr;
    *search = size;
    if (dlinfo(self, RTLD_DI_SERINFO, search.get()) != 0) return nullptr;
    void *library = nullptr;
    const Dl_serpath *directories = search->dls_serpath;
    for (unsigned i = 0; i < search->dls_cnt && library == nullptr; i++) library = OpenIn(directories[i].dls_name, "");
    return library;
}

// A copy that is already loaded comes first, so that the process has one set of state.
void *Open()
{
    void *library = dlopen(kLibrary, RTLD_NOW | RTLD_NOLOAD);
    if (library == nullptr) library = OpenOnOwnSearchPath();
    const char *home = std::getenv("ASCEND_HOME_PATH");
    if (library == nullptr && home != nullptr && *home != '\0') library = OpenIn(home, "/lib64");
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
                     "npushim: tiling fails without %s, which was sought on the library path and in "
                     "$ASCEND_HOME_PATH/lib64 (%s); source the SDK's set_env.sh, or use `npushim run`\n",
                     kLibrary, dlerror());
    }
    return address;
}

}  // namespace npushim::core
