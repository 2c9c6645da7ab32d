// The names of element types and formats. Link with -ltiling_api.
#ifndef NPUSHIM_GRAPH_UTILS_TYPE_UTILS_H
#define NPUSHIM_GRAPH_UTILS_TYPE_UTILS_H

#include "../../npushim/kit/kit.h"

namespace ge {

class TypeUtils {
public:
    // As in "DT_FLOAT16" and "DT_BFLOAT16"; "UNDEFINED" for what is no type.
    static AscendString DataTypeToAscendString(const DataType &type);
    // As in "ND", or "FRACTAL_Z:2" with a sub-format; "RESERVED" for what is no format.
    static AscendString FormatToAscendString(const Format &format);
    // DT_UNDEFINED and FORMAT_RESERVED for an unknown name.
    static DataType AscendStringToDataType(const AscendString &name);
    static Format AscendStringToFormat(const AscendString &name);
    // In whole bytes. False for a type with no fixed size.
    static bool GetDataTypeLength(DataType type, uint32_t &bytes)
    {
        const int64_t size = GetSizeInBytes(1, type);
        if (size > 0) bytes = static_cast<uint32_t>(size);
        return size > 0;
    }

    static std::string DataTypeToSerialString(DataType type) { return DataTypeToAscendString(type).GetString(); }
    static std::string FormatToSerialString(Format format) { return FormatToAscendString(format).GetString(); }
    static DataType SerialStringToDataType(const std::string &name) { return AscendStringToDataType(name.c_str()); }
    static Format SerialStringToFormat(const std::string &name) { return AscendStringToFormat(name.c_str()); }
};

}  // namespace ge

#endif
