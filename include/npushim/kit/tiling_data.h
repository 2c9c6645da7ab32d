// Tiling data with set_ and get_ methods. An object is its own bytes: a nested struct, and the whole, are padded to 8.
#ifndef NPUSHIM_KIT_TILING_DATA_H
#define NPUSHIM_KIT_TILING_DATA_H

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "../../kernel_tiling/kernel_tiling.h"

#define BEGIN_TILING_DATA_DEF(Class) \
    class alignas(8) Class { \
    public: \
        Class() \
        { \
            std::memset(static_cast<void *>(this), 0, sizeof *this); \
        } \
        size_t GetDataSize() const \
        { \
            return sizeof *this; \
        } \
        void SaveToBuffer(void *buffer, size_t capacity) const \
        { \
            if (capacity >= sizeof *this) \
                std::memcpy(buffer, static_cast<const void *>(this), sizeof *this); \
            else \
                std::fprintf(stderr, "npushim: " #Class " has %zu bytes, and its buffer %zu\n", sizeof *this, \
                             capacity); \
        }
#define TILING_DATA_FIELD_DEF(type, name) \
    type name##_; \
    void set_##name(type value) { name##_ = value; } \
    type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(type, count, name) \
    type name##_[count]; \
    void set_##name(const type *values) { std::memcpy(name##_, values, sizeof name##_); } \
    type *get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;
#define END_TILING_DATA_DEF };
// Only an operator project's build looks a class up by its operator.
#define REGISTER_TILING_DATA_CLASS(op, Class) static_assert(sizeof(Class) > 0, "");

namespace optiling {

#define NPUSHIM_TILING_CLASS(name, fields) BEGIN_TILING_DATA_DEF(name) fields(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF
NPUSHIM_TILINGS(NPUSHIM_TILING_CLASS)
#undef NPUSHIM_TILING_CLASS

}  // namespace optiling

#endif
