// What npushim/op_definition.h reads back. The kit leaves the name npushim to operators, hence this namespace.
#ifndef NPUSHIM_KIT_DEFINITION_H
#define NPUSHIM_KIT_DEFINITION_H

#include <utility>

#include "op_def_types.h"
#include "tiling_data.h"
#include "types.h"

namespace npushim_host {

using Text = ge::AscendString;

struct Mistake {
    Place place;
    Text message;
};

// An input or an output.
struct Parameter {
    Text name;
    Place place = {"", 0};
    ops::Option kind = ops::REQUIRED;
    // Entry i of every parameter's two lists is the operator's combination i.
    std::vector<ge::DataType> types;
    std::vector<ge::Format> formats;
    bool isScalar = false, isScalarList = false;
    bool autoContiguous = false, ignoreContiguous = false;
    bool shapeDependsOnCompute = false;
    // IGNORE if tiling does not read its values.
    ops::Option valueDepend = ops::IGNORE;
    uint32_t version = 0;
    // None, one, or one for each combination.
    std::vector<ops::ScalarVar> initValues;
    // The inputs that Follow takes its shape and its type from, by their index; else -1.
    int shapeFrom = -1, typeFrom = -1;
};

struct Attribute {
    Text name;
    Place place = {"", 0};
    ops::AttrDataType type = ops::AttrDataType::ATTR_DT_MAX;
    bool required = true;
    uint32_t version = 0;
    // The default is in one of these. A single number is a list of one, and bools are 0 and 1.
    std::vector<int64_t> ints;
    std::vector<float> floats;
    Text text;
    std::vector<std::vector<int64_t>> lists;
};

// The operator on one SoC, with what its OpAICoreConfig overrides.
struct Config {
    // As in "ascend910b".
    Text soc;
    Place place = {"", 0};
    std::vector<Parameter> inputs, outputs;
    // The flags and ExtendCfgInfo, by keys such as "opFile.value".
    std::vector<std::pair<Text, Text>> settings;
    // MAX if none was chosen.
    ops::HcclServerType server = ops::HcclServerType::MAX;
};

struct Definition {
    Text type;
    // Of OP_ADD.
    Place place = {"", 0};
    // Before any SoC's overrides. They have no types if only the SoCs give them.
    std::vector<Parameter> inputs, outputs;
    std::vector<Attribute> attributes;
    std::vector<Config> configs;
    std::vector<Text> hcclGroups;
    bool strictFormats = false, launchesWithEmptyOutputs = false;
    // Whether these are registered, by the definition or by IMPL_OP_OPTILING and IMPL_OP_INFERSHAPE.
    bool hasTiling = false, hasInferShape = false, hasInferDataType = false;
    // With any, the rest may be incomplete.
    std::vector<Mistake> mistakes;
};

// The types that have an OP_ADD, in the order of their registration.
std::vector<Text> DefinedOperators();
// False if the type has no OP_ADD.
bool Describe(const char *type, Definition &definition);

// The names in REGISTER_TILING_DATA_CLASS: an operator's type, or TYPE_KEY for one of its tiling keys.
std::vector<Text> TilingStructNames();
// Null if nothing is registered under that name.
const TilingStruct *FindTilingStruct(const char *name);

}  // namespace npushim_host

#endif
