// Tiling data with set_ and get_ methods. Each field is aligned to its element's size. A nested struct is aligned to
// 8 and the whole is padded to 8, so the bytes can differ from those of a C struct with the same fields.
#ifndef NPUSHIM_KIT_TILING_DATA_H
#define NPUSHIM_KIT_TILING_DATA_H

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "../../kernel_tiling/kernel_tiling.h"
#include "place.h"

namespace npushim_host {

struct TilingStruct;

struct TilingField {
    // As it was spelled. For an array, of an element.
    const char *type;
    const char *name;
    size_t offset, size;
    // 0 unless it is an array.
    size_t count;
    // Null unless it is a struct.
    std::shared_ptr<const TilingStruct> nested;
};

struct TilingStruct {
    const char *name = "";
    Place place = {"", 0};
    size_t size = 0;
    // Whether kernel_tiling/kernel_tiling.h has a plain struct of this name and size.
    bool isLibrary = false;
    std::vector<TilingField> fields;
};

// For REGISTER_TILING_DATA_CLASS. Gives 0.
int AddTilingStruct(const char *name, const TilingStruct &layout);

}  // namespace npushim_host

namespace optiling {

// A struct's own members hide these, so those that the vendor lacks have a prefix.
class TilingDef {
public:
    size_t GetDataSize() const { return layout_.size; }
    const char *GetTilingClassName() const { return layout_.name; }
    // With too small a capacity it writes nothing, and says so. After SetDataPtr it does nothing.
    void SaveToBuffer(void *buffer, size_t capacity) const;
    // From now on the fields are at `data`. What they held is not copied there.
    void SetDataPtr(void *data);

    const npushim_host::TilingStruct &NpushimLayout() const { return layout_; }
    // Those of a nested struct are in that member.
    uint8_t *NpushimBytes() const { return outside_ != nullptr ? outside_ : reinterpret_cast<uint8_t *>(own_.data()); }

protected:
    TilingDef(const char *name, npushim_host::Place place, bool isLibrary);

    // Each gives the field's offset.
    size_t NpushimAdd(const char *type, const char *name, size_t elementSize, size_t alignment, size_t count = 0);
    size_t NpushimNest(const char *type, const char *name, const TilingDef &member);

private:
    void Gather(uint8_t *bytes) const;

    npushim_host::TilingStruct layout_;
    mutable std::vector<uint64_t> own_;
    uint8_t *outside_ = nullptr;
    // For each nested struct: how far the member is from this object, which holds in a copy too; and its offset.
    std::vector<std::pair<ptrdiff_t, size_t>> members_;
};

}  // namespace optiling

#define NPUSHIM_BEGIN_TILING(Class, isLibrary) \
    class Class : public ::optiling::TilingDef { \
    public: \
        Class() : ::optiling::TilingDef(#Class, {__FILE__, __LINE__}, isLibrary) {} \
        explicit Class(void *npushimData) : Class() { SetDataPtr(npushimData); }
#define BEGIN_TILING_DATA_DEF(Class) NPUSHIM_BEGIN_TILING(Class, false)
#define TILING_DATA_FIELD_DEF(type, name) \
public: \
    void set_##name(type npushimValue) { std::memcpy(NpushimBytes() + name##_offset_, &npushimValue, sizeof(type)); } \
    type get_##name() const \
    { \
        type npushimValue; \
        std::memcpy(static_cast<void *>(&npushimValue), NpushimBytes() + name##_offset_, sizeof(type)); \
        return npushimValue; \
    } \
\
private: \
    size_t name##_offset_ = NpushimAdd(#type, #name, sizeof(type), alignof(type));
#define TILING_DATA_FIELD_DEF_ARR(type, count, name) \
public: \
    void set_##name(const type *npushimValues) \
    { \
        std::memmove(NpushimBytes() + name##_offset_, npushimValues, (count) * sizeof(type)); \
    } \
    type *get_##name() { return reinterpret_cast<type *>(NpushimBytes() + name##_offset_); } \
\
private: \
    size_t name##_offset_ = NpushimAdd(#type, #name, sizeof(type), alignof(type), count);
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
public: \
    type name; \
\
private: \
    size_t name##_offset_ = NpushimNest(#type, #name, name);
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(op, Class) \
    static int g_##op##_has_##Class __attribute__((unused)) = \
        ::npushim_host::AddTilingStruct(#op, Class().NpushimLayout());

namespace optiling {

#define NPUSHIM_TILING_CLASS(name, fields) \
    NPUSHIM_BEGIN_TILING(name, true) fields(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF
NPUSHIM_TILINGS(NPUSHIM_TILING_CLASS)
#undef NPUSHIM_TILING_CLASS

}  // namespace optiling

#endif
