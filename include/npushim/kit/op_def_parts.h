// The inputs, outputs and attributes of an operator's definition. They record what they are told, and
// npushim_host::Describe judges it.
#ifndef NPUSHIM_KIT_OP_DEF_PARTS_H
#define NPUSHIM_KIT_OP_DEF_PARTS_H

#include <deque>

#include "definition.h"

namespace npushim_host {

// Reads the private members of the classes in namespace ops.
struct Reader;

// A parameter as it was written. `types` and `formats` hold the columns, before the lists multiply them.
struct Written : Parameter {
    std::vector<ge::DataType> typeList;
    std::vector<ge::Format> formatList;
    Text follows;
    ops::FollowType followType = ops::FollowType::ALL;
    // What To converts a scalar to: a type, or another input's.
    ge::DataType scalarType = ge::DT_UNDEFINED;
    Text scalarLike;
};

// A deque, so that the references that a definition holds stay valid.
template <class Part> class Parts : public std::deque<Part> {
public:
    // Naming a part again gives the same one.
    Part &Named(const char *name, Place place)
    {
        for (Part &part : *this) {
            if (part.GetName() == name) return part;
        }
        this->emplace_back(name, place);
        return this->back();
    }
};

}  // namespace npushim_host

namespace ops {

class OpParamDef {
public:
    explicit OpParamDef(const char *name, npushim_host::Place place = npushim_host::Place::Here())
    {
        it_.name = name;
        it_.place = place;
    }
    const ge::AscendString &GetName() const { return it_.name; }

    OpParamDef &ParamType(Option kind) { return Set(it_.kind, kind); }
    // Columns: entry i of every parameter is one combination.
    OpParamDef &DataType(std::vector<ge::DataType> types) { return Set(it_.types, types); }
    OpParamDef &Format(std::vector<ge::Format> formats) { return Set(it_.formats, formats); }
    // Each entry goes with every combination of the other parameters.
    OpParamDef &DataTypeList(std::vector<ge::DataType> types) { return Set(it_.typeList, types); }
    OpParamDef &FormatList(std::vector<ge::Format> formats) { return Set(it_.formatList, formats); }
    OpParamDef &Follow(const char *input, FollowType what = FollowType::ALL)
    {
        return Set(it_.follows, input).Set(it_.followType, what);
    }
    OpParamDef &ValueDepend(Option kind, DependScope = DependScope::ALL)
    {
        return Set(it_.valueDepend, kind == REQUIRED || kind == OPTIONAL ? kind : IGNORE);
    }
    OpParamDef &AutoContiguous() { return Set(it_.autoContiguous, true); }
    OpParamDef &IgnoreContiguous() { return Set(it_.ignoreContiguous, true); }
    OpParamDef &Scalar() { return Set(it_.isScalar, true); }
    OpParamDef &ScalarList() { return Set(it_.isScalarList, true); }
    OpParamDef &To(ge::DataType type) { return Set(it_.scalarType, type); }
    OpParamDef &To(const char *input) { return Set(it_.scalarLike, input); }
    OpParamDef &Version(uint32_t version) { return Set(it_.version, version); }
    OpParamDef &InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
    OpParamDef &InitValue(const ScalarVar &value) { return InitValue(std::vector<ScalarVar>(1, value)); }
    OpParamDef &InitValue(const std::vector<ScalarVar> &values) { return Set(it_.initValues, values); }
    OpParamDef &OutputShapeDependOnCompute() { return Set(it_.shapeDependsOnCompute, true); }

    // These serve graphs and generated documents, and change no call of the operator.
    OpParamDef &UnknownShapeFormat(std::vector<ge::Format>) { return *this; }
    OpParamDef &DataTypeForBinQuery(std::vector<ge::DataType>) { return *this; }
    OpParamDef &FormatForBinQuery(std::vector<ge::Format>) { return *this; }
    OpParamDef &Comment(const char *) { return *this; }

private:
    friend struct npushim_host::Reader;

    template <class Field, class Value> OpParamDef &Set(Field &field, const Value &value)
    {
        field = value;
        return *this;
    }

    npushim_host::Written it_;
};

// The value that a type is given with is the default of an optional attribute.
class OpAttrDef {
public:
    explicit OpAttrDef(const char *name, npushim_host::Place place = npushim_host::Place::Here())
    {
        it_.name = name;
        it_.place = place;
    }
    const ge::AscendString &GetName() const { return it_.name; }
    bool IsRequired() const { return it_.required; }

    OpAttrDef &AttrType(Option kind) { return it_.required = it_.required && kind != OPTIONAL, *this; }
    OpAttrDef &Bool(bool value = false) { return it_.ints.assign(1, value), Is(AttrDataType::ATTR_DT_BOOL); }
    OpAttrDef &Int(int64_t value = 0) { return it_.ints.assign(1, value), Is(AttrDataType::ATTR_DT_INT); }
    OpAttrDef &Float(float value = 0) { return it_.floats.assign(1, value), Is(AttrDataType::ATTR_DT_FLOAT); }
    OpAttrDef &String(const char *value = "") { return it_.text = value, Is(AttrDataType::ATTR_DT_STR); }
    OpAttrDef &ListBool(std::vector<bool> values = {})
    {
        return it_.ints.assign(values.begin(), values.end()), Is(AttrDataType::ATTR_DT_LIST_BOOL);
    }
    OpAttrDef &ListInt(std::vector<int64_t> values = {})
    {
        return it_.ints = values, Is(AttrDataType::ATTR_DT_LIST_INT);
    }
    OpAttrDef &ListFloat(std::vector<float> values = {})
    {
        return it_.floats = values, Is(AttrDataType::ATTR_DT_LIST_FLOAT);
    }
    OpAttrDef &ListListInt(std::vector<std::vector<int64_t>> lists = {})
    {
        return it_.lists = lists, Is(AttrDataType::ATTR_DT_LIST_LIST_INT);
    }
    OpAttrDef &Version(uint32_t version) { return it_.version = version, *this; }
    OpAttrDef &Comment(const char *) { return *this; }

private:
    friend struct npushim_host::Reader;

    OpAttrDef &Is(AttrDataType type) { return it_.type = type, *this; }

    npushim_host::Attribute it_;
};

}  // namespace ops

#endif
