// The process's list of what op_host code registers beside functions. Each library has its own copy of this code,
// and the core holds the list's head. It only grows, so it needs no lock.
#ifndef NPUSHIM_CXX_KIT_RECORDS_H
#define NPUSHIM_CXX_KIT_RECORDS_H

#include <algorithm>
#include <optional>

#include "npushim/kit/definition.h"
#include "npushim/kit/registry.h"
#include "support.h"

namespace npushim_host {

enum class Kind { Definition, Config, TilingStruct };

struct Record {
    Kind kind;
    ge::AscendString name;
    // The same for the records of one library.
    const void *library;
    const Record *older;
};

template <class Value> struct RecordOf : Record {
    Value value;
};

inline const void *ThisLibrary() { return reinterpret_cast<const void *>(&npushim::core::Find); }

// Set once this library is called for its package's kernels. What it has registered itself then counts before what
// others have: another package may have the same operator, with other tiling data.
inline std::atomic<bool> servesPackage;

// Empty for an unknown operator.
std::optional<gert::OpImplKernelRegistry::OpImplFunctionsV2> FunctionsOf(const char *type);

// Null without the core.
inline std::atomic<const Record *> *NewestRecord()
{
    void *head = nullptr;
    NPUSHIM_CORE(npushim_kit_records, &head);
    return static_cast<std::atomic<const Record *> *>(head);
}

template <class Value> void AddRecord(Kind kind, const char *name, Value value)
{
    auto *newest = NewestRecord();
    if (newest == nullptr) return;
    auto *record = new RecordOf<Value>{{kind, name, ThisLibrary(), newest->load()}, std::move(value)};
    while (!newest->compare_exchange_weak(record->older, record)) {}
}

// Here and below, the oldest comes first.
inline std::vector<const Record *> RecordsOf(Kind kind)
{
    std::vector<const Record *> records;
    const auto *newest = NewestRecord();
    for (const Record *record = newest ? newest->load() : nullptr; record != nullptr; record = record->older) {
        if (record->kind == kind) records.push_back(record);
    }
    std::reverse(records.begin(), records.end());
    return records;
}

template <class Value> std::vector<const RecordOf<Value> *> FindRecords(Kind kind, const ge::AscendString &name)
{
    std::vector<const RecordOf<Value> *> found;
    for (const Record *record : RecordsOf(kind)) {
        if (record->name == name) found.push_back(static_cast<const RecordOf<Value> *>(record));
    }
    return found;
}

inline std::vector<ge::AscendString> RecordNames(Kind kind)
{
    std::vector<ge::AscendString> names;
    for (const Record *record : RecordsOf(kind)) {
        if (std::find(names.begin(), names.end(), record->name) == names.end()) names.push_back(record->name);
    }
    return names;
}

// What Describe gives, or an empty definition. It is worked out once, since every call of an operator needs it.
std::shared_ptr<const Definition> KeptDefinition(const char *type);

}  // namespace npushim_host

#endif
