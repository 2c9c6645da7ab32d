/* C++ overloads of the ACL runtime, for typed pointers and optional arguments. Each only forwards. */
#ifndef NPUSHIM_ACL_ACL_RT_API_H
#define NPUSHIM_ACL_ACL_RT_API_H

#include "acl_rt.h"

#ifdef __cplusplus

/* Inlined even without optimization, so that a finding has the caller's line. */
#define NPUSHIM_FORWARD __attribute__((always_inline)) static inline

namespace npushim_detail {
/* These give exactly the C functions' types, so that a forwarding call never picks a template again. */
template <typename T> inline void *raw(T *pointer) { return pointer; }
template <typename T> inline const void *rawConst(const T *pointer) { return pointer; }
template <typename T> inline void **rawArray(T **pointers) {
    return const_cast<void **>(reinterpret_cast<const void *const *>(pointers));
}
} // namespace npushim_detail

/* Timeouts and flags. */

NPUSHIM_FORWARD aclError aclrtSynchronizeDevice(int32_t timeout) { return aclrtSynchronizeDeviceWithTimeout(timeout); }

NPUSHIM_FORWARD aclError aclrtSynchronizeStream(aclrtStream stream, int32_t timeout) {
    return aclrtSynchronizeStreamWithTimeout(stream, timeout);
}

NPUSHIM_FORWARD aclError aclrtSynchronizeEvent(aclrtEvent event, int32_t timeout) {
    return aclrtSynchronizeEventWithTimeout(event, timeout);
}

NPUSHIM_FORWARD aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event, int32_t timeout) {
    return aclrtStreamWaitEventWithTimeout(stream, event, timeout);
}

NPUSHIM_FORWARD aclError aclrtCreateStream(aclrtStream *stream, uint32_t priority, uint32_t flag) {
    return aclrtCreateStreamWithConfig(stream, priority, flag);
}

NPUSHIM_FORWARD aclError aclrtCreateEvent(aclrtEvent *event, uint32_t flag) { return aclrtCreateEventExWithFlag(event, flag); }

NPUSHIM_FORWARD aclError aclrtSetOpExecuteTimeOut(uint64_t timeout, uint64_t *actualTimeout) {
    return aclrtSetOpExecuteTimeOutV2(timeout, actualTimeout);
}

/* Allocation. */

template <typename T>
NPUSHIM_FORWARD aclError aclrtMalloc(T **devPtr, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig *cfg = nullptr) {
    return aclrtMallocWithCfg(npushim_detail::rawArray(devPtr), size, policy, cfg);
}

template <typename T> NPUSHIM_FORWARD aclError aclrtMalloc(T **devPtr, size_t size, aclrtMallocConfig *cfg = nullptr) {
    return aclrtMallocWithCfg(npushim_detail::rawArray(devPtr), size, ACL_MEM_MALLOC_HUGE_FIRST, cfg);
}

template <typename T> NPUSHIM_FORWARD aclError aclrtMallocHost(T **hostPtr, size_t size, aclrtMallocConfig *cfg = nullptr) {
    return aclrtMallocHostWithCfg(npushim_detail::rawArray(hostPtr), size, cfg);
}

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemAllocManaged(T **ptr, size_t size, uint32_t flag = ACL_RT_MEM_ATTACH_GLOBAL) {
    return aclrtMemAllocManaged(npushim_detail::rawArray(ptr), static_cast<uint64_t>(size), flag);
}

template <typename T> NPUSHIM_FORWARD aclError aclrtPointerGetAttributes(const T *ptr, aclrtPtrAttributes *attributes) {
    return aclrtPointerGetAttributes(npushim_detail::rawConst(ptr), attributes);
}

/* Registered memory. */

template <typename T> NPUSHIM_FORWARD aclError aclrtHostRegister(T *ptr, uint64_t size, aclrtHostRegisterType type, T **devPtr) {
    return aclrtHostRegister(npushim_detail::raw(ptr), size, type, npushim_detail::rawArray(devPtr));
}

template <typename T> NPUSHIM_FORWARD aclError aclrtHostRegister(T *ptr, uint64_t size, uint32_t flag) {
    return aclrtHostRegisterV2(ptr, size, flag);
}

template <typename T> NPUSHIM_FORWARD aclError aclrtHostGetDevicePointer(T *pHost, T **pDevice, uint32_t flag) {
    return aclrtHostGetDevicePointer(npushim_detail::raw(pHost), npushim_detail::rawArray(pDevice), flag);
}

template <typename T> NPUSHIM_FORWARD aclError aclrtHostUnregister(T *ptr) { return aclrtHostUnregister(npushim_detail::raw(ptr)); }

/* Copies. */

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpy(T *dst, size_t destMax, const U *src, size_t count, aclrtMemcpyKind kind) {
    return aclrtMemcpy(npushim_detail::raw(dst), destMax, npushim_detail::rawConst(src), count, kind);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpyAsync(T *dst, size_t destMax, const U *src, size_t count, aclrtMemcpyKind kind,
                                        aclrtStream stream) {
    return aclrtMemcpyAsync(npushim_detail::raw(dst), destMax, npushim_detail::rawConst(src), count, kind, stream);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpy2d(T *dst, size_t dpitch, const U *src, size_t spitch, size_t width, size_t height,
                                     aclrtMemcpyKind kind) {
    return aclrtMemcpy2d(npushim_detail::raw(dst), dpitch, npushim_detail::rawConst(src), spitch, width, height, kind);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpy2dAsync(T *dst, size_t dpitch, const U *src, size_t spitch, size_t width, size_t height,
                                          aclrtMemcpyKind kind, aclrtStream stream) {
    return aclrtMemcpy2dAsync(npushim_detail::raw(dst), dpitch, npushim_detail::rawConst(src), spitch, width, height, kind,
                              stream);
}

/* Batches, with a list of attributes or one for all entries. The synchronous forms leave failIndex alone. */

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpyBatch(T **dsts, size_t *destMaxs, U **srcs, size_t *sizes, size_t numBatches,
                                        aclrtMemcpyBatchAttr *attrs, size_t *attrsIndexes, size_t numAttrs,
                                        size_t * /* failIndex */ = nullptr) {
    return aclrtMemcpyBatchV2(npushim_detail::rawArray(dsts), destMaxs, npushim_detail::rawArray(srcs), sizes, numBatches,
                              attrs, attrsIndexes, numAttrs);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpyBatch(T **dsts, size_t *destMaxs, U **srcs, size_t *sizes, size_t numBatches,
                                        aclrtMemcpyBatchAttr attr, size_t * /* failIndex */ = nullptr) {
    size_t first = 0;
    return aclrtMemcpyBatch(dsts, destMaxs, srcs, sizes, numBatches, &attr, &first, 1);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpyBatchAsync(T **dsts, size_t *destMaxs, U **srcs, size_t *sizes, size_t numBatches,
                                             aclrtMemcpyBatchAttr *attrs, size_t *attrsIndexes, size_t numAttrs,
                                             aclrtStream stream) {
    return aclrtMemcpyBatchAsyncV2(npushim_detail::rawArray(dsts), destMaxs, npushim_detail::rawArray(srcs), sizes,
                                   numBatches, attrs, attrsIndexes, numAttrs, stream);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpyBatchAsync(T **dsts, size_t *destMaxs, U **srcs, size_t *sizes, size_t numBatches,
                                             aclrtMemcpyBatchAttr attr, aclrtStream stream) {
    size_t first = 0;
    return aclrtMemcpyBatchAsync(dsts, destMaxs, srcs, sizes, numBatches, &attr, &first, 1, stream);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpyBatchAsync(T **dsts, size_t *destMaxs, U **srcs, size_t *sizes, size_t numBatches,
                                             aclrtMemcpyBatchAttr *attrs, size_t *attrsIndexes, size_t numAttrs,
                                             size_t *failIndex, aclrtStream stream) {
    return aclrtMemcpyBatchAsync(npushim_detail::rawArray(dsts), destMaxs, npushim_detail::rawArray(srcs), sizes, numBatches,
                                 attrs, attrsIndexes, numAttrs, failIndex, stream);
}

template <typename T, typename U>
NPUSHIM_FORWARD aclError aclrtMemcpyBatchAsync(T **dsts, size_t *destMaxs, U **srcs, size_t *sizes, size_t numBatches,
                                             aclrtMemcpyBatchAttr attr, size_t *failIndex, aclrtStream stream) {
    size_t first = 0;
    return aclrtMemcpyBatchAsync(dsts, destMaxs, srcs, sizes, numBatches, &attr, &first, 1, failIndex, stream);
}

/* Managed memory. */

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemManagedPrefetchAsync(const T *ptr, size_t size, aclrtMemManagedLocation location,
                                                    uint32_t flags, aclrtStream stream) {
    return aclrtMemManagedPrefetchAsync(npushim_detail::rawConst(ptr), size, location, flags, stream);
}

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemManagedPrefetchBatchAsync(const T **ptrs, size_t *sizes, size_t count,
                                                         aclrtMemManagedLocation *prefetchLocs, size_t *prefetchLocIdxs,
                                                         size_t numPrefetchLocs, uint64_t flags, aclrtStream stream) {
    return aclrtMemManagedPrefetchBatchAsync(reinterpret_cast<const void **>(ptrs), sizes, count, prefetchLocs,
                                             prefetchLocIdxs, numPrefetchLocs, flags, stream);
}

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemManagedPrefetchBatchAsync(const T **ptrs, size_t *sizes, size_t count,
                                                         aclrtMemManagedLocation location, uint64_t flags, aclrtStream stream) {
    size_t first = 0;
    return aclrtMemManagedPrefetchBatchAsync(ptrs, sizes, count, &location, &first, 1, flags, stream);
}

/* Device variables, named directly. */

template <typename T> NPUSHIM_FORWARD aclError aclrtGetSymbolAddress(const T &symbol, void **devPtr) {
    return aclrtGetSymbolAddress(npushim_detail::rawConst(&symbol), devPtr);
}

template <typename T> NPUSHIM_FORWARD aclError aclrtGetSymbolSize(const T &symbol, size_t *size) {
    return aclrtGetSymbolSize(npushim_detail::rawConst(&symbol), size);
}

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemcpyToSymbol(const T &symbol, const void *src, size_t count, size_t offset, aclrtMemcpyKind kind) {
    return aclrtMemcpyToSymbol(npushim_detail::rawConst(&symbol), src, count, offset, kind);
}

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemcpyToSymbolAsync(const T &symbol, const void *src, size_t count, size_t offset,
                                                aclrtMemcpyKind kind, aclrtStream stream) {
    return aclrtMemcpyToSymbolAsync(npushim_detail::rawConst(&symbol), src, count, offset, kind, stream);
}

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemcpyFromSymbol(void *dst, size_t dstMax, const T &symbol, size_t count, size_t offset,
                                             aclrtMemcpyKind kind) {
    return aclrtMemcpyFromSymbol(dst, dstMax, npushim_detail::rawConst(&symbol), count, offset, kind);
}

template <typename T>
NPUSHIM_FORWARD aclError aclrtMemcpyFromSymbolAsync(void *dst, size_t dstMax, const T &symbol, size_t count, size_t offset,
                                                  aclrtMemcpyKind kind, aclrtStream stream) {
    return aclrtMemcpyFromSymbolAsync(dst, dstMax, npushim_detail::rawConst(&symbol), count, offset, kind, stream);
}

#undef NPUSHIM_FORWARD
#endif /* __cplusplus */

#endif /* NPUSHIM_ACL_ACL_RT_API_H */
