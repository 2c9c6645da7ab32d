// What the kernel of an operator project has with no header. bisheng includes this with --operator.
#pragma once

#include <graph/c_types.h>
#include <kernel_tiling/kernel_tiling.h>
#include <npushim/launch.h>

#include <cstddef>

// bisheng reads each npushim_note(...) and removes it. It replaces npushim_key and npushim_tiling_struct in each key's
// copy of the kernel.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR npushim_key
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define KERNEL_TASK_TYPE(key, type) npushim_note(cores, key, type)
#define REGISTER_TILING_DEFAULT(type) npushim_note(registered, type)
#define REGISTER_TILING_FOR_TILINGKEY(condition, type) npushim_note(conditional, condition, type)
#define REGISTER_NONE_TILING npushim_note(unregistered)

#define ASCENDC_TPL_ARGS_DECL(name, ...) npushim_note(declared, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) (flag, name, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) (type, name, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) (byte, name, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) (format, name, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) (cores, name, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, ...) (number, name, __VA_ARGS__)
#define ASCENDC_TPL_SEL(...) npushim_note(selected, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) (__VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_UINT_SEL ASCENDC_TPL_UINT_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) (own_cores, type)
#define ASCENDC_TPL_TILING_STRUCT_SEL(type) (tiling, type)
#define ASCENDC_TPL_DETERMINISTIC_SEL(flag) (deterministic, flag)

#define GET_TILING_DATA(name, address) \
    npushim_tiling_struct name; \
    ::npushim::device::ReadTiling(name, address, true);
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) \
    type name; \
    ::npushim::device::ReadTiling(name, address, false);
#define GET_TILING_DATA_MEMBER(type, member, name, address) \
    decltype(static_cast<type *>(nullptr)->member) name; \
    ::npushim::device::CopyTiling(name, (const char *)(address) + __builtin_offsetof(type, member), false);
#define __tiling_data_ptr__
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, address) type *name = (type *)(address);
#define COPY_TILING_WITH_STRUCT(type, address, name) \
    type npushim_copy_##name = *(const type *)(address), *name = &npushim_copy_##name;
#define COPY_TILING_WITH_ARRAY(type, count, address, name) \
    type npushim_copy_##name[count], (*name)[count] = &npushim_copy_##name; \
    __builtin_memcpy(name, address, sizeof *name);

// For the generated HostField: says `text` if T has the field, at another place or of another size.
#define NPUSHIM_HOST_FIELD(field, offset, size, text) \
    if constexpr (requires(T it) { sizeof it.field; }) { \
        if (__builtin_offsetof(T, field) != offset || sizeof(static_cast<T *>(nullptr)->field) != size) return text; \
    }

namespace npushim::device {

// How T differs from the host's tiling classes of this size, or null. The operator's generated header defines it.
template <class T>
const char *HostDifference(size_t size);

// Gives the size of the host's tiling data if `address` is its start, and else 0.
template <class T>
size_t CopyTiling(T &to, const void *address, bool isWhole)
{
    return Issue("GET_TILING_DATA", {}, {address, sizeof to, &to, isWhole})[0];
}

template <class T>
void ReadTiling(T &to, const void *address, bool isWhole)
{
    const size_t size = CopyTiling(to, address, isWhole);
    if constexpr (!requires { typename T::NpushimGenerated; }) {
        if (const char *text = HostDifference<std::remove_cv_t<T>>(size)) Issue("GET_TILING_DATA.differs", {}, {text});
    }
}

}  // namespace npushim::device
