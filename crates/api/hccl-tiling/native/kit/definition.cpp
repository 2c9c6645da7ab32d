// Registers operators' definitions, and reads them back with their mistakes.
#include <cctype>

#include "combinations.h"
#include "npushim/op_host.h"
#include "records.h"
#include "register/op_def.h"

namespace npushim_host {
namespace {

// Brings these out of the archive, into every library that has a definition.
[[gnu::used]] const std::pair kExported = {npushim_host_describe, npushim_host_tile};

struct Added {
    ops::OpDef definition;
    Place place;
};

struct AddedConfig {
    Text soc;
    ops::OpAICoreConfig config;
    Place place;
};

// Names go into generated C and into macros.
void CheckName(const Text &name, Place place, const char *what, Mistakes &mistakes)
{
    const std::string text = name.GetString();
    const auto fits = [](unsigned char letter) { return letter < 0x80 && (std::isalnum(letter) || letter == '_'); };
    if (text.empty() || (text[0] >= '0' && text[0] <= '9') || !std::all_of(text.begin(), text.end(), fits)) {
        mistakes.Add(place, std::string(what) + " " + Quoted(name) +
                                " needs a name of letters, digits and _, with no digit first");
    }
}

// A SoC's parameter replaces the operator's, but keeps the types, formats and ValueDepend that it does not give.
Written Overridden(const Written &general, Written own)
{
    if (own.types.empty() && own.typeList.empty()) own.types = general.types, own.typeList = general.typeList;
    if (own.formats.empty() && own.formatList.empty())
        own.formats = general.formats, own.formatList = general.formatList;
    if (own.valueDepend == ops::IGNORE) own.valueDepend = general.valueDepend;
    if (own.types.empty() && own.typeList.empty() && own.follows.GetLength() == 0) {
        own.follows = general.follows, own.followType = general.followType;
    }
    return own;
}

}  // namespace

struct Reader {
    static std::vector<Written> Merged(const Parts<ops::OpParamDef> &general, const Parts<ops::OpParamDef> &own)
    {
        std::vector<Written> merged;
        for (const ops::OpParamDef &part : general) merged.push_back(part.it_);
        for (const ops::OpParamDef &part : own) {
            const auto same =
                std::find_if(merged.begin(), merged.end(), [&](auto &it) { return it.name == part.it_.name; });
            if (same == merged.end()) merged.push_back(part.it_);
            else *same = Overridden(*same, part.it_);
        }
        return merged;
    }

    static Config ConfigOf(const ops::OpDef &def, const Text &soc, const ops::OpAICoreConfig &own, Mistakes &mistakes)
    {
        std::vector<Written> all = Merged(def.inputs_, own.inputs_);
        const size_t inputs = all.size();
        for (const Written &output : Merged(def.outputs_, own.outputs_)) all.push_back(output);
        for (size_t i = 0; i < all.size(); i++)
            CheckName(all[i].name, all[i].place, i < inputs ? "input" : "output", mistakes);
        const std::vector<Parameter> combined = Combine(all, inputs, mistakes);

        Config config;
        config.soc = soc;
        config.place = own.place_;
        config.inputs.assign(combined.begin(), combined.begin() + inputs);
        config.outputs.assign(combined.begin() + inputs, combined.end());
        config.settings.assign(own.settings_.begin(), own.settings_.end());
        for (const Text &key : {Text(), soc}) {
            if (def.mc2_.servers_.count(key) != 0) config.server = def.mc2_.servers_.at(key);
        }
        return config;
    }

    static void ReadAttributes(const ops::OpDef &def, Definition &out, Mistakes &mistakes)
    {
        for (const ops::OpAttrDef &part : def.attributes_) {
            const Attribute &it = out.attributes.emplace_back(part.it_);
            CheckName(it.name, it.place, "attribute", mistakes);
            if (it.type != ops::AttrDataType::ATTR_DT_MAX) continue;
            mistakes.Add(it.place, "attribute " + Quoted(it.name) +
                                       " has no type; call Int, Float, Bool, String or one of their lists");
        }
        out.hcclGroups = def.mc2_.groups_;
        for (const Text &group : out.hcclGroups) {
            const auto holds = [&](const Attribute &it) {
                return it.name == group && it.type == ops::AttrDataType::ATTR_DT_STR;
            };
            if (std::any_of(out.attributes.begin(), out.attributes.end(), holds)) continue;
            mistakes.Add(def.mc2_.place_, "HcclGroup names " + Quoted(group) + ", which is no String attribute");
        }
    }

    static void Read(const ops::OpDef &def, Definition &out, Mistakes &mistakes)
    {
        ops::OpAICoreDef cores;
        for (const auto *added : FindRecords<AddedConfig>(Kind::Config, out.type)) {
            cores.AddConfig(added->value.soc.GetString(), added->value.config, added->value.place);
        }
        for (const auto &[soc, config] : def.aiCore_.configs_) cores.configs_[soc] = config;
        for (const auto &[soc, config] : cores.configs_) {
            CheckName(soc, config.place_, "SoC", mistakes);
            out.configs.push_back(ConfigOf(def, soc, config, mistakes));
        }
        if (out.configs.empty()) {
            mistakes.Add(out.place, std::string(out.type.GetString()) +
                                        " runs on no SoC; call AICore().AddConfig(\"ascend910b\")");
        }
        // The SoCs may complete what the operator itself leaves out.
        Mistakes incomplete;
        const Config general =
            ConfigOf(def, Text(), ops::OpAICoreConfig(), out.configs.empty() ? mistakes : incomplete);
        out.inputs = general.inputs;
        out.outputs = general.outputs;
        ReadAttributes(def, out, mistakes);
        out.strictFormats = def.strictFormats_;
        out.launchesWithEmptyOutputs = def.aiCore_.launchesWithEmptyOutputs_;
    }
};

int AddDefinition(const char *type, ops::OpDef definition, Place place)
{
    gert::OpImplRegisterV2(type)
        .Tiling(definition.AICore().GetTiling())
        .InferShape(definition.GetInferShape())
        .InferShapeRange(definition.GetInferShapeRange())
        .InferDataType(definition.GetInferDataType());
    AddRecord(Kind::Definition, type, Added{std::move(definition), place});
    return 0;
}

int AddConfig(const char *type, const char *soc, const ops::OpAICoreConfig &config, Place place)
{
    AddRecord(Kind::Config, type, AddedConfig{soc, config, place});
    return 0;
}

std::vector<Text> DefinedOperators() { return RecordNames(Kind::Definition); }

bool Describe(const char *type, Definition &definition)
{
    const auto records = FindRecords<Added>(Kind::Definition, type);
    if (records.empty()) return false;
    const auto own = std::find_if(records.rbegin(), records.rend(),
                                  [](auto *record) { return servesPackage && record->library == ThisLibrary(); });
    const auto &newest = own == records.rend() ? *records.back() : **own;
    definition = Definition();
    definition.type = type;
    definition.place = newest.value.place;
    Mistakes mistakes;
    for (const auto *record : records) {
        const Place place = record->value.place;
        const bool isSame = place.line == definition.place.line && std::strcmp(place.file, definition.place.file) == 0;
        if (record->library != newest.library || isSame) continue;
        mistakes.Add(definition.place,
                     std::string(type) + " has another OP_ADD at " + place.file + ":" + std::to_string(place.line));
    }
    Reader::Read(newest.value.definition, definition, mistakes);
    definition.mistakes = mistakes;
    const auto *functions = gert::OpImplSpaceRegistryV2().GetOpImpl(type);
    definition.hasTiling = functions->tiling != nullptr;
    definition.hasInferShape = functions->infer_shape != nullptr;
    definition.hasInferDataType = functions->infer_datatype != nullptr;
    return true;
}

std::shared_ptr<const Definition> KeptDefinition(const char *type)
{
    thread_local std::map<Text, std::pair<const Record *, std::shared_ptr<Definition>>> kept;
    const auto *records = NewestRecord();
    const Record *newest = records == nullptr ? nullptr : records->load();
    auto &[asOf, definition] = kept[type];
    if (definition == nullptr || asOf != newest) {
        asOf = newest;
        definition = std::make_shared<Definition>();
        Describe(type, *definition);
    }
    return definition;
}

}  // namespace npushim_host
