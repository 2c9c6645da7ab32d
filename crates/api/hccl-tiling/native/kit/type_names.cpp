// ge::TypeUtils: the names of element types and formats.
#include "graph/utils/type_utils.h"

namespace ge {
namespace {

struct Name {
    uint32_t value;
    const char *text;
};

// In each, the first entry for a value wins: those that are not spelled as their enumerator come first.
#define TYPE(name, value) {value, #name},
#define FORMAT(name, value) {value, &#name[sizeof "FORMAT"]},
constexpr Name kTypes[] = {{DT_BF16, "DT_BFLOAT16"}, NPUSHIM_GE_TYPES(TYPE)};
constexpr Name kFormats[] = {
    {FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS, "DECONV_SP_STRIDE8_TRANS"},
    {FORMAT_HASHTABLE_LOOKUP_LOOKUPS, "LOOKUP_LOOKUPS"},
    {FORMAT_HASHTABLE_LOOKUP_KEYS, "LOOKUP_KEYS"},
    {FORMAT_HASHTABLE_LOOKUP_VALUE, "LOOKUP_VALUE"},
    {FORMAT_HASHTABLE_LOOKUP_OUTPUT, "LOOKUP_OUTPUT"},
    {FORMAT_HASHTABLE_LOOKUP_HITS, "LOOKUP_HITS"},
    {FORMAT_RESERVED, "FORMAT_RESERVED"},
    NPUSHIM_GE_FORMATS(FORMAT)
};

template <size_t count> const char *TextOf(const Name (&names)[count], uint32_t value, const char *otherwise)
{
    const Name *found = std::find_if(names, names + count, [&](const Name &name) { return name.value == value; });
    return found == names + count ? otherwise : found->text;
}

template <size_t count> uint32_t ValueOf(const Name (&names)[count], const std::string &text, uint32_t otherwise)
{
    const Name *found = std::find_if(names, names + count, [&](const Name &name) { return name.text == text; });
    return found == names + count ? otherwise : found->value;
}

}  // namespace

AscendString TypeUtils::DataTypeToAscendString(const DataType &type) { return TextOf(kTypes, type, "UNDEFINED"); }

AscendString TypeUtils::FormatToAscendString(const Format &format)
{
    std::string text = TextOf(kFormats, GetPrimaryFormat(format), "RESERVED");
    if (GetSubFormat(format) != 0) text += ":" + std::to_string(GetSubFormat(format));
    return text.c_str();
}

DataType TypeUtils::AscendStringToDataType(const AscendString &name)
{
    return DataType(ValueOf(kTypes, name.GetString(), DT_UNDEFINED));
}

Format TypeUtils::AscendStringToFormat(const AscendString &name)
{
    const std::string text = name.GetString();
    const size_t colon = text.find(':');
    const uint32_t primary = ValueOf(kFormats, text.substr(0, colon), FORMAT_RESERVED);
    const unsigned long sub = colon == std::string::npos ? 0 : std::strtoul(&text[colon + 1], nullptr, 10);
    return primary == FORMAT_RESERVED || sub > 0xFFFF ? FORMAT_RESERVED : Format(primary | sub << 8);
}

}  // namespace ge
