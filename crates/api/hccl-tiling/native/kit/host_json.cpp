// npushim_host_describe: the definitions and tiling structs as JSON.
#include <cmath>
#include <cstdio>
#include <limits>
#include <sstream>
#include <string>

#include "npushim/kit/definition.h"
#include "npushim/op_host.h"

namespace npushim_host {
namespace {

using Json = std::string;
using Members = std::vector<std::pair<const char *, Json>>;

Json ToJson(const char *text)
{
    Json json = "\"";
    for (; *text != '\0'; text++) {
        char escape[8];
        const bool isPlain = static_cast<unsigned char>(*text) >= ' ' && *text != '"' && *text != '\\';
        if (isPlain) json += *text;
        else json.append(escape, std::snprintf(escape, sizeof escape, "\\u%04x", *text));
    }
    return json + '"';
}

Json ToJson(const Text &text) { return ToJson(text.GetString()); }
Json ToJson(bool truth) { return truth ? "true" : "false"; }

// Neither printf nor to_string will do: they follow the process's locale.
Json ToJson(float number)
{
    if (std::isnan(number)) return ToJson("nan");
    if (std::isinf(number)) return ToJson(number > 0 ? "inf" : "-inf");
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(std::numeric_limits<float>::max_digits10);
    text << number;
    return text.str();
}

template <class Number, class = decltype(+Number())> Json ToJson(Number number) { return std::to_string(+number); }

Json ToJson(const ops::ScalarVar &), ToJson(const Parameter &), ToJson(const Attribute &), ToJson(const Config &);
Json ToJson(const Mistake &), ToJson(const TilingField &), ToJson(const Definition &);

template <class T> Json ToJson(const std::vector<T> &values)
{
    Json json;
    for (const T &value : values) json += (json.empty() ? "" : ",") + ToJson(value);
    return "[" + json + "]";
}

Json Object(const Members &members)
{
    Json json;
    for (const auto &[key, value] : members) json += (json.empty() ? "" : ",") + ToJson(key) + ":" + value;
    return "{" + json + "}";
}

Json Object(Place place, Members members)
{
    members.insert(members.end(), {{"file", ToJson(place.file)}, {"line", ToJson(place.line)}});
    return Object(members);
}

Json ToJson(const ops::ScalarVar &it)
{
    return Object({{"type", ToJson(static_cast<uint32_t>(it.scalar_type))}, {"bits", ToJson(it.scalar_num.value_u64)}});
}

Json ToJson(const Parameter &it)
{
    constexpr const char *kKinds[] = {"ignore", "optional", "required", "dynamic", "virtual"};
    return Object(it.place, {{"name", ToJson(it.name)},
                             {"kind", ToJson(kKinds[it.kind])},
                             {"types", ToJson(it.types)},
                             {"formats", ToJson(it.formats)},
                             {"scalar", ToJson(it.isScalar)},
                             {"scalar_list", ToJson(it.isScalarList)},
                             {"auto_contiguous", ToJson(it.autoContiguous)},
                             {"ignore_contiguous", ToJson(it.ignoreContiguous)},
                             {"shape_depends_on_compute", ToJson(it.shapeDependsOnCompute)},
                             {"value_depend", ToJson(it.valueDepend != ops::IGNORE)},
                             {"version", ToJson(it.version)},
                             {"init_values", ToJson(it.initValues)}});
}

// Its type's name, and its default. One with no type is among the mistakes, and reads as a list of lists.
std::pair<const char *, Json> TypeOf(const Attribute &it)
{
    switch (it.type) {
        case ops::AttrDataType::ATTR_DT_BOOL: return {"bool", ToJson(it.ints[0] != 0)};
        case ops::AttrDataType::ATTR_DT_FLOAT: return {"float", ToJson(it.floats[0])};
        case ops::AttrDataType::ATTR_DT_INT: return {"int", ToJson(it.ints[0])};
        case ops::AttrDataType::ATTR_DT_STR: return {"str", ToJson(it.text)};
        case ops::AttrDataType::ATTR_DT_LIST_BOOL:
            return {"listBool", ToJson(std::vector<bool>(it.ints.begin(), it.ints.end()))};
        case ops::AttrDataType::ATTR_DT_LIST_FLOAT: return {"listFloat", ToJson(it.floats)};
        case ops::AttrDataType::ATTR_DT_LIST_INT: return {"listInt", ToJson(it.ints)};
        default: return {"listListInt", ToJson(it.lists)};
    }
}

Json ToJson(const Attribute &it)
{
    const auto [type, value] = TypeOf(it);
    return Object(it.place, {{"name", ToJson(it.name)},
                             {"type", ToJson(type)},
                             {"required", ToJson(it.required)},
                             {"version", ToJson(it.version)},
                             {"default", value}});
}

Json ToJson(const Config &it)
{
    Members settings;
    for (const auto &[key, value] : it.settings) settings.emplace_back(key.GetString(), ToJson(value));
    const bool hasServer = it.server < ops::HcclServerType::MAX;
    return Object(it.place, {{"soc", ToJson(it.soc)},
                             {"inputs", ToJson(it.inputs)},
                             {"outputs", ToJson(it.outputs)},
                             {"settings", Object(settings)},
                             {"server", hasServer ? ToJson(static_cast<uint32_t>(it.server)) : "null"}});
}

Json ToJson(const Mistake &it) { return Object(it.place, {{"message", ToJson(it.message)}}); }

Json ToJson(const Definition &it)
{
    return Object(it.place, {{"type", ToJson(it.type)},
                             {"inputs", ToJson(it.inputs)},
                             {"outputs", ToJson(it.outputs)},
                             {"attributes", ToJson(it.attributes)},
                             {"configs", ToJson(it.configs)},
                             {"hccl_groups", ToJson(it.hcclGroups)},
                             {"strict_formats", ToJson(it.strictFormats)},
                             {"launches_with_empty_outputs", ToJson(it.launchesWithEmptyOutputs)},
                             {"has_tiling", ToJson(it.hasTiling)},
                             {"has_infer_shape", ToJson(it.hasInferShape)},
                             {"has_infer_data_type", ToJson(it.hasInferDataType)},
                             {"mistakes", ToJson(it.mistakes)}});
}

Json ToJson(const TilingStruct &it)
{
    return Object(it.place, {{"name", ToJson(it.name)},
                             {"size", ToJson(it.size)},
                             {"library", ToJson(it.isLibrary)},
                             {"fields", ToJson(it.fields)}});
}

Json ToJson(const TilingField &it)
{
    return Object({{"name", ToJson(it.name)},
                   {"type", ToJson(it.type)},
                   {"offset", ToJson(it.offset)},
                   {"size", ToJson(it.size)},
                   {"count", ToJson(it.count)},
                   {"struct", it.nested != nullptr ? ToJson(*it.nested) : "null"}});
}

}  // namespace
}  // namespace npushim_host

const char *npushim_host_describe()
{
    using namespace npushim_host;
    std::vector<Definition> operators;
    for (const Text &type : DefinedOperators()) Describe(type.GetString(), operators.emplace_back());
    const std::vector<Text> names = TilingStructNames();
    Members structs;
    for (const Text &name : names) structs.emplace_back(name.GetString(), ToJson(*FindTilingStruct(name.GetString())));
    thread_local Json json;
    json = Object({{"format", "1"}, {"operators", ToJson(operators)}, {"tiling_structs", Object(structs)}});
    return json.c_str();
}
