/* Marks and ranges for a timeline. As with the vendor's header, nothing is linked: the first call loads
 * libms_tools_ext.so, and without that library the calls do nothing. */
#ifndef NPUSHIM_MSTX_MS_TOOLS_EXT_H
#define NPUSHIM_MSTX_MS_TOOLS_EXT_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MSTX_INVALID_ID 0

#ifndef NPUSHIM_ACL_ACL_BASE_RT_H
typedef void *aclrtStream;
#endif
typedef uint64_t mstxRangeId;
typedef struct mstxDomainRegistration_st *mstxDomainHandle_t;

/* Stores the address of the library's function `name` in the pointer at `function`, and says whether there is one. */
static inline int npushim_mstx_find(const char *name, void **cache, void *function) {
    void *address = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
    if (address == NULL) {
        void *library = dlopen("libms_tools_ext.so", RTLD_LAZY);
        address = library == NULL ? NULL : dlsym(library, name);
        /* The cache's own address stands for a function that is missing. */
        if (address == NULL) address = cache;
        __atomic_store_n(cache, address, __ATOMIC_RELEASE);
    }
    memcpy(function, &address, sizeof address);
    return address != cache;
}

#define NPUSHIM_MSTX(type, name, parameters, statement) \
    static inline type name parameters { \
        static void *cache; \
        type(*function) parameters; \
        const int is_found = npushim_mstx_find(#name, &cache, &function); \
        statement; \
    }

NPUSHIM_MSTX(void, mstxMarkA, (const char *message, aclrtStream stream), if (is_found) function(message, stream))
NPUSHIM_MSTX(mstxRangeId, mstxRangeStartA, (const char *message, aclrtStream stream),
             return is_found ? function(message, stream) : MSTX_INVALID_ID)
NPUSHIM_MSTX(void, mstxRangeEnd, (mstxRangeId id), if (is_found) function(id))
NPUSHIM_MSTX(mstxDomainHandle_t, mstxDomainCreateA, (const char *name), return is_found ? function(name) : NULL)
NPUSHIM_MSTX(void, mstxDomainDestroy, (mstxDomainHandle_t domain), if (is_found) function(domain))
NPUSHIM_MSTX(void, mstxDomainMarkA, (mstxDomainHandle_t domain, const char *message, aclrtStream stream),
             if (is_found) function(domain, message, stream))
NPUSHIM_MSTX(mstxRangeId, mstxDomainRangeStartA, (mstxDomainHandle_t domain, const char *message, aclrtStream stream),
             return is_found ? function(domain, message, stream) : MSTX_INVALID_ID)
NPUSHIM_MSTX(void, mstxDomainRangeEnd, (mstxDomainHandle_t domain, mstxRangeId id), if (is_found) function(domain, id))

#undef NPUSHIM_MSTX

#endif
