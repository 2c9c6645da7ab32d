// The layout and the bytes of the classes that BEGIN_TILING_DATA_DEF makes.
#include "records.h"

namespace optiling {
namespace {

constexpr size_t kStructAlignment = 8;

size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

TilingDef &MemberAt(const TilingDef *parent, ptrdiff_t distance)
{
    return *reinterpret_cast<TilingDef *>(reinterpret_cast<uintptr_t>(parent) + distance);
}

}  // namespace

TilingDef::TilingDef(const char *name, npushim_host::Place place, bool isLibrary)
{
    layout_.name = name;
    layout_.place = place;
    layout_.isLibrary = isLibrary;
}

size_t TilingDef::NpushimAdd(const char *type, const char *name, size_t elementSize, size_t alignment, size_t count)
{
    auto &fields = layout_.fields;
    const size_t offset = fields.empty() ? 0 : RoundUp(fields.back().offset + fields.back().size, alignment);
    fields.push_back({type, name, offset, elementSize * std::max<size_t>(count, 1), count, nullptr});
    layout_.size = RoundUp(offset + fields.back().size, kStructAlignment);
    own_.resize(layout_.size / sizeof own_[0]);
    return offset;
}

size_t TilingDef::NpushimNest(const char *type, const char *name, const TilingDef &member)
{
    const size_t offset = NpushimAdd(type, name, member.GetDataSize(), kStructAlignment);
    layout_.fields.back().nested = std::make_shared<npushim_host::TilingStruct>(member.layout_);
    members_.emplace_back(reinterpret_cast<uintptr_t>(&member) - reinterpret_cast<uintptr_t>(this), offset);
    return offset;
}

void TilingDef::Gather(uint8_t *bytes) const
{
    std::copy_n(NpushimBytes(), GetDataSize(), bytes);
    for (const auto &[distance, offset] : members_) MemberAt(this, distance).Gather(bytes + offset);
}

void TilingDef::SaveToBuffer(void *buffer, size_t capacity) const
{
    if (outside_ != nullptr) return;
    if (buffer != nullptr && capacity >= GetDataSize()) return Gather(static_cast<uint8_t *>(buffer));
    npushim_host::Explain("SaveToBuffer", "%s has %zu bytes and its buffer %zu, so nothing was saved", layout_.name,
                           GetDataSize(), buffer == nullptr ? 0 : capacity);
}

void TilingDef::SetDataPtr(void *data)
{
    if (data == nullptr) return;
    outside_ = static_cast<uint8_t *>(data);
    for (const auto &[distance, offset] : members_) MemberAt(this, distance).SetDataPtr(outside_ + offset);
}

}  // namespace optiling

namespace npushim_host {

int AddTilingStruct(const char *name, const TilingStruct &layout)
{
    AddRecord(Kind::TilingStruct, name, layout);
    return 0;
}

std::vector<Text> TilingStructNames() { return RecordNames(Kind::TilingStruct); }

const TilingStruct *FindTilingStruct(const char *name)
{
    const auto found = FindRecords<TilingStruct>(Kind::TilingStruct, name);
    return found.empty() ? nullptr : &found.back()->value;
}

}  // namespace npushim_host
