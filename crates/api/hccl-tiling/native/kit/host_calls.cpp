// npushim_host_tile and npushim_host_infer: a TilingCase from C.
#include "npushim/op_host.h"
#include "npushim/tiling_case.h"
#include "records.h"

namespace {

using npushim::TilingCase;
using Declared = std::vector<std::vector<npushim::TensorSpec>>;

Declared Group(const npushim_host_tensor *tensors, size_t count, size_t declared)
{
    Declared groups(declared);
    for (const npushim_host_tensor *it = tensors; it != tensors + count; it++) {
        groups.resize(std::max<size_t>(groups.size(), it->parameter + size_t{1}));
        groups[it->parameter].push_back(
            {ge::DataType(it->type), {it->dims, it->dims + it->rank}, ge::Format(it->format), it->data});
    }
    return groups;
}

template <class List, class Element = typename List::value_type> List ListOf(const npushim_host_attribute &it)
{
    const auto *values = static_cast<const Element *>(it.values);
    return List(values, values + it.count);
}

void Add(TilingCase &call, const npushim_host_attribute &it)
{
    using Type = ops::AttrDataType;
    switch (static_cast<Type>(it.type)) {
        case Type::ATTR_DT_BOOL: call.Attr(*static_cast<const uint8_t *>(it.values) != 0); break;
        case Type::ATTR_DT_FLOAT: call.Attr(*static_cast<const float *>(it.values)); break;
        case Type::ATTR_DT_INT: call.Attr(*static_cast<const int64_t *>(it.values)); break;
        case Type::ATTR_DT_STR: call.Attr(ListOf<std::string>(it)); break;
        case Type::ATTR_DT_LIST_BOOL: call.Attr(ListOf<std::vector<bool>, uint8_t>(it)); break;
        case Type::ATTR_DT_LIST_FLOAT: call.Attr(ListOf<std::vector<float>>(it)); break;
        case Type::ATTR_DT_LIST_INT: call.Attr(ListOf<std::vector<int64_t>>(it)); break;
        default:
            std::vector<std::vector<int64_t>> lists;
            for (const auto &list : ListOf<std::vector<npushim_host_attribute>>(it))
                lists.push_back(ListOf<std::vector<int64_t>>(list));
            call.Attr(lists);
    }
}

TilingCase CaseOf(const npushim_host_call &it)
{
    npushim_host::servesPackage = true;
    // It tells of the absent optional parameters at the end.
    const auto definition = npushim_host::KeptDefinition(it.type);
    TilingCase call(it.type);
    for (const auto &list : Group(it.inputs, it.input_count, definition->inputs.size())) call.Inputs(list);
    for (const auto &list : Group(it.outputs, it.output_count, definition->outputs.size())) call.Outputs(list);
    for (size_t i = 0; i < it.attribute_count; i++) Add(call, it.attributes[i]);
    return call.Capacity(it.capacity).Deterministic(it.deterministic);
}

}  // namespace

const npushim_host_tiling *npushim_host_tile(const npushim_host_call *call)
{
    thread_local npushim::TilingResult it;
    thread_local npushim_host_tiling view;
    it = CaseOf(*call).Run();
    view = {it.error.c_str(), it.workspaces.data(), it.data.data(), it.workspaces.size(), it.data.size(),
            it.tilingKey,     it.status,            it.blockDim,    it.needAtomic};
    return &view;
}

const npushim_host_inference *npushim_host_infer(const npushim_host_call *call)
{
    thread_local npushim::InferenceResult it;
    thread_local std::vector<npushim_host_tensor> outputs;
    thread_local npushim_host_inference view;
    it = CaseOf(*call).Infer();
    outputs.clear();
    for (size_t i = 0; i < it.outputs.size(); i++) {
        const npushim::TensorSpec &output = it.outputs[i];
        outputs.push_back({call->outputs[i].parameter, output.type, output.format,
                           static_cast<uint32_t>(output.dims.size()), output.dims.data(), nullptr});
    }
    view = {it.error.c_str(), outputs.data(), outputs.size(), it.status};
    return &view;
}
