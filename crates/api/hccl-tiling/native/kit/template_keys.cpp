// Packs a kernel's template arguments into a tiling key.
#include <cinttypes>

#include "ascendc/host_api/tiling/template_argument.h"
#include "npushim/kit/place.h"

using npushim_host::Explain;

namespace {

constexpr const char *kCall = "GET_TPL_TILING_KEY";
// Each value is a kernel to compile.
constexpr size_t kMaxValues = 1 << 16;

// False if `given` is not a kind and its values.
bool ListUints(const std::vector<uint64_t> &given, std::vector<uint64_t> &values)
{
    if (given.size() < 2 || given[0] > ASCENDC_TPL_UI_MIX) return false;
    const bool hasRanges = given[0] != ASCENDC_TPL_UI_LIST;
    const uint64_t ranges = hasRanges ? given[1] : 0;
    if (ranges > (given.size() - 2) / 2) return false;
    auto next = given.begin() + (hasRanges ? 2 : 1);
    for (uint64_t range = 0; range < ranges; range++, next += 2) {
        if (next[1] < next[0] || next[1] - next[0] >= kMaxValues - values.size()) return false;
        for (uint64_t step = 0; step <= next[1] - next[0]; step++) values.push_back(next[0] + step);
    }
    if (given[0] != ASCENDC_TPL_UI_RANGE) values.insert(values.end(), next, given.end());
    return true;
}

bool Allows(const ParamStruct &parameter, uint64_t argument)
{
    const bool isTensors = parameter.paramType <= ASCENDC_TPL_FORMAT && !parameter.vals.empty() &&
                           parameter.vals[0] >= ASCENDC_TPL_INPUT(0);
    return isTensors || std::count(parameter.vals.begin(), parameter.vals.end(), argument) != 0;
}

bool Selects(const std::vector<ParamStruct> &selection, const TilingDeclareParams &declared,
             const std::vector<uint64_t> &arguments)
{
    for (size_t i = 0; i < std::min(declared.size(), arguments.size()); i++) {
        for (const ParamStruct &chosen : selection) {
            if (std::strcmp(chosen.name, declared[i].name) == 0 && !Allows(chosen, arguments[i])) return false;
        }
    }
    return true;
}

}  // namespace

ParamStruct::ParamStruct(const char *parameter, uint32_t type, uint8_t bits, std::vector<uint64_t> values)
    : name(parameter), paramType(type), bitWidth(bits)
{
    if (type != ASCENDC_TPL_UINT) {
        vals = std::move(values);
    } else if (!ListUints(values, vals)) {
        vals.clear();
        Explain("ASCENDC_TPL_UINT_DECL",
                "%s needs UI_LIST and values, or UI_RANGE or UI_MIX, a count and that many rising "
                "pairs, for at most %zu values",
                name, kMaxValues);
    }
}

uint64_t AscendC::EncodeTilingKey(const TilingDeclareParams &declared, const TilingSelectParams &selections,
                                  const std::vector<uint64_t> &arguments)
{
    // The vendor packs those that it has.
    if (arguments.size() != declared.size()) {
        Explain(kCall, "it has %zu arguments, and ASCENDC_TPL_ARGS_DECL has %zu", arguments.size(), declared.size());
    }
    uint64_t key = 0;
    size_t used = 0;
    for (size_t i = 0; i < std::min(declared.size(), arguments.size()); i++) {
        const ParamStruct &parameter = declared[i];
        uint64_t field = arguments[i];
        if (parameter.paramType == ASCENDC_TPL_UINT) {
            field = std::find(parameter.vals.begin(), parameter.vals.end(), field) - parameter.vals.begin();
            if (field == parameter.vals.size()) {
                Explain(kCall, "%s is %" PRIu64 ", which its ASCENDC_TPL_UINT_DECL lacks", parameter.name,
                        arguments[i]);
                return INVALID_TILING_KEY;
            }
        }
        if (used + parameter.bitWidth > 64) {
            Explain(kCall, "%s takes the key past 64 bits", parameter.name);
            return INVALID_TILING_KEY;
        }
        if (parameter.bitWidth < 64 && field >> parameter.bitWidth != 0) {
            Explain(kCall, "%s is stored as %" PRIu64 ", which spills out of its %d bits", parameter.name, field,
                    parameter.bitWidth);
        }
        if (used < 64) key |= field << used;
        used += parameter.bitWidth;
    }
    const auto selects = [&](const auto &selection) { return Selects(selection, declared, arguments); };
    if (selections.empty() || std::any_of(selections.begin(), selections.end(), selects)) return key;
    Explain(kCall, "no ASCENDC_TPL_ARGS_SEL has the arguments of key %" PRIu64, key);
    return INVALID_TILING_KEY;
}
