// The errors of op_common/log/log.h that name a wrong argument, each under the vendor's code.
#ifndef NPUSHIM_KIT_INVALID_ARGUMENTS_H
#define NPUSHIM_KIT_INVALID_ARGUMENTS_H

#include <string>

namespace npushim_host {

inline std::string Spelled(const char *text) { return text == nullptr ? "nil" : text; }
inline std::string Spelled(const std::string &text) { return text; }
template <class Number> auto Spelled(Number number) -> decltype(std::to_string(number))
{
    return std::to_string(number);
}

}  // namespace npushim_host

#define NPUSHIM_SPELLED(value) ::npushim_host::Spelled(value).c_str()
#define NPUSHIM_WANTED(code, what, who, parameter, got, wanted) \
    NPUSHIM_OP_ERROR(code, who, "the " what " of %s is %s, and should be %s", NPUSHIM_SPELLED(parameter), \
                     NPUSHIM_SPELLED(got), NPUSHIM_SPELLED(wanted))
#define NPUSHIM_BECAUSE(code, what, who, parameter, got, reason) \
    NPUSHIM_OP_ERROR(code, who, "the " what " of %s cannot be %s: %s", NPUSHIM_SPELLED(parameter), \
                     NPUSHIM_SPELLED(got), NPUSHIM_SPELLED(reason))

// Each takes the operator's name, the parameter's, what it has, and what it should have.
#define OP_LOGE_FOR_INVALID_SHAPE(...) NPUSHIM_WANTED("EZ0008", "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) NPUSHIM_WANTED("EZ0011", "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) NPUSHIM_WANTED("EZ0014", "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) NPUSHIM_WANTED("EZ0017", "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) NPUSHIM_WANTED("EZ0019", "type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) NPUSHIM_WANTED("EZ0022", "number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) NPUSHIM_WANTED("EZ0024", "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) NPUSHIM_WANTED("EZ0025", "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) NPUSHIM_WANTED("EZ0028", "stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) NPUSHIM_WANTED("EZ0001", "input shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) NPUSHIM_WANTED("EZ0002", "value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) NPUSHIM_WANTED("EZ0003", "length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) NPUSHIM_WANTED("EZ0005", "input size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) NPUSHIM_WANTED("EZ0006", "format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) NPUSHIM_WANTED("EZ0007", "type", __VA_ARGS__)

// These take a reason last.
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0009", "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0010", "shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0012", "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0013", "ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0015", "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0016", "sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0035", "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0018", "formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0020", "type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0021", "types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0023", "numbers of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0026", "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0027", "values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) NPUSHIM_BECAUSE("EZ0038", "length", __VA_ARGS__)

#define OP_LOGE_WITH_INVALID_INPUT(who, parameter) \
    NPUSHIM_OP_ERROR("EZ0004", who, "%s is missing", NPUSHIM_SPELLED(parameter))
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, parameter, reason) \
    NPUSHIM_OP_ERROR("EZ0037", who, "%s is wrong: %s", NPUSHIM_SPELLED(parameter), NPUSHIM_SPELLED(reason))

#endif
