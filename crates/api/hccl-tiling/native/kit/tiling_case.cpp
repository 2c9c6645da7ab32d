// TilingCase and ProductScope, which run an operator's tiling and inference. Compiled once for each string ABI.
#include "npushim/tiling_case.h"

#include <cxxabi.h>

#include <deque>

#include "npushim/op_definition.h"
#include "records.h"

namespace npushim {
namespace {

// The vendor's framework has room for this many.
constexpr size_t kMaxWorkspaces = 20;

std::vector<std::string> Split(const char *text)
{
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

std::vector<std::string> ProductNames(bool withMc2Only)
{
    const char *lines = "";
    NPUSHIM_CORE(npushim_kit_products, withMc2Only, &lines);
    return Split(lines);
}

// Inputs or outputs, as the builder takes them.
struct Tensors {
    explicit Tensors(const std::vector<std::vector<TensorSpec>> &declared)
    {
        for (const auto &specs : declared) {
            instances.push_back(specs.size());
            for (const TensorSpec &spec : specs) Add(spec);
        }
    }

    void Add(const TensorSpec &spec)
    {
        tooManyDims |= spec.dims.size() > gert::Shape::kMaxDimNum;
        gert::StorageShape shape;
        for (int64_t dim : spec.dims) shape.MutableOriginShape().AppendDim(dim);
        shape.MutableStorageShape() = shape.MutableOriginShape();
        flat.push_back(&owned.emplace_back(shape, gert::StorageFormat(spec.format, spec.format, {}),
                                           spec.data == nullptr ? gert::kOnDeviceHbm : gert::kOnHost, spec.type,
                                           const_cast<void *>(spec.data)));
    }

    std::deque<gert::Tensor> owned;
    std::vector<gert::Tensor *> flat;
    std::vector<uint32_t> instances;
    bool tooManyDims = false;
};

void Collect(gert::TilingContext &context, TilingResult &result)
{
    result.tilingKey = context.GetTilingKey();
    result.blockDim = context.GetBlockDim();
    result.aicpuBlockDim = context.GetAicpuBlockDim();
    result.scheduleMode = context.GetScheduleMode();
    result.localMemorySize = context.GetLocalMemorySize();
    result.needAtomic = context.NeedAtomic();
    const size_t count = context.GetWorkspaceNum();
    const size_t *sizes = context.GetWorkspaceSizes(count);
    result.workspaces.assign(sizes, sizes + count);

    const gert::TilingData &data = *context.GetRawTilingData();
    const auto *bytes = static_cast<const uint8_t *>(data.GetData());
    const size_t size = std::min(data.GetDataSize(), data.GetCapacity());
    result.data.assign(bytes, bytes + size);
    bool decodable = false;
    if (result.status == ge::GRAPH_SUCCESS) NPUSHIM_CORE(npushim_kit_check_blobs, bytes, size, &decodable);
    if (decodable) NPUSHIM_CORE(hccl_tiling_decode, bytes, size, &result.blobs);
}

void AppendDefault(gert::OpTilingContextBuilder &builder, const host::Attribute &it)
{
    using Type = ops::AttrDataType;
    if (it.type == Type::ATTR_DT_BOOL) builder.AppendAttr(it.ints[0] != 0);
    else if (it.type == Type::ATTR_DT_INT) builder.AppendAttr(it.ints[0]);
    else if (it.type == Type::ATTR_DT_FLOAT) builder.AppendAttr(it.floats[0]);
    else if (it.type == Type::ATTR_DT_STR) builder.AppendAttr(it.text);
    else if (it.type == Type::ATTR_DT_LIST_BOOL) builder.AppendAttr(std::vector<bool>(it.ints.begin(), it.ints.end()));
    else if (it.type == Type::ATTR_DT_LIST_INT) builder.AppendAttr(it.ints);
    else if (it.type == Type::ATTR_DT_LIST_FLOAT) builder.AppendAttr(it.floats);
    else builder.AppendAttr(it.lists);
}

// The operator's code may throw, and our caller may be C.
template <class Work> std::string Guarded(const std::string &op, Work work)
{
    try {
        return work();
    } catch (const std::exception &error) {
        return op + " threw an exception: " + error.what();
    } catch (const abi::__forced_unwind &) {
        throw;
    } catch (...) {
        return op + " threw an exception";
    }
}

// Calls `visit` with each output's parameter, its place among that one's instances, and its flat index.
template <class Visit>
void EachOutput(const host::Definition &definition, const gert::ExtendedKernelContext &context, Visit visit)
{
    for (size_t ir = 0; ir < definition.outputs.size(); ir++) {
        const gert::AnchorInstanceInfo *instances = context.GetIrOutputInstanceInfo(ir);
        for (size_t i = 0; instances != nullptr && i < instances->GetInstanceNum(); i++) {
            visit(definition.outputs[ir], i, instances->GetInstanceStart() + i);
        }
    }
}

void FollowTypes(const host::Definition &definition, gert::InferDataTypeContext &types)
{
    EachOutput(definition, types, [&](const host::Parameter &output, size_t instance, size_t flat) {
        if (types.GetOutputDataType(flat) != ge::DT_UNDEFINED) return;
        types.SetOutputDataType(flat, types.GetDynamicInputDataType(output.typeFrom, instance));
    });
}

void FollowShapes(const host::Definition &definition, gert::InferShapeContext &shapes)
{
    EachOutput(definition, shapes, [&](const host::Parameter &output, size_t instance, size_t flat) {
        const gert::Shape *shape = shapes.GetDynamicInputShape(output.shapeFrom, instance);
        if (shape != nullptr && !shapes.NpushimTouched(flat)) *shapes.GetOutputShape(flat) = *shape;
    });
}

}  // namespace

// What tiling and inference share of a context.
struct TilingCase::Call {
    Call(const TilingCase &it, bool mayLackOutputs)
        : kept(host::KeptDefinition(it.opType_.c_str())),
          definition(*kept),
          inputs(it.inputs_),
          outputs(it.outputs_.empty() && mayLackOutputs
                      ? decltype(it.outputs_)(definition.outputs.size(), {TensorSpec{ge::DT_UNDEFINED, {}}})
                      : it.outputs_)
    {
        // The builder wants an output declared, and an operator that only changes its inputs is defined with none.
        if (outputs.instances.empty() && !definition.inputs.empty() && definition.outputs.empty()) {
            outputs.instances = {0};
        }
        if (inputs.instances.empty() || outputs.instances.empty()) problem = "an operator needs an Input and an Output";
        if (inputs.tooManyDims || outputs.tooManyDims) problem = "a shape has more than 25 dimensions";
        builder.OpType(it.opType_.c_str())
            .OpName(it.opType_.c_str())
            .IOInstanceNum(inputs.instances, outputs.instances);
        builder.InputTensors(inputs.flat).OutputTensors(outputs.flat).Deterministic(it.deterministic_);
        for (const Attribute &append : it.attributes_) append(builder);
        for (size_t i = it.attributes_.size(); i < definition.attributes.size() && problem.empty(); i++) {
            const host::Attribute &attribute = definition.attributes[i];
            if (attribute.required) problem = std::string("attribute ") + attribute.name.GetString() + " is required";
            else AppendDefault(builder, attribute);
        }
    }

    std::shared_ptr<const host::Definition> kept;
    const host::Definition &definition;
    Tensors inputs, outputs;
    gert::OpTilingContextBuilder builder;
    std::string problem;
};

ProductScope::ProductScope(const std::string &product)
{
    const char *lines = "";
    if (NPUSHIM_CORE(npushim_kit_enter_scope, product.empty() ? nullptr : product.c_str(), &depth_) != 0) return;
    NPUSHIM_CORE(npushim_kit_scope_platform, depth_, &lines);
    std::map<std::string, std::map<std::string, std::string>> sections;
    std::istringstream words(lines);
    for (std::string section, key, value; words >> section >> key >> value;) sections[section][key] = value;
    platform_.Init();
    for (const auto &[section, values] : sections) platform_.SetPlatformRes(section, values);
    platform_.SetCoreNumByCoreType("AICore");
}

ProductScope::~ProductScope()
{
    NPUSHIM_CORE(npushim_kit_leave_scope, depth_);
}

void ProductScope::Group(const std::string &name, int64_t ranks)
{
    if (depth_ != SIZE_MAX) NPUSHIM_CORE(npushim_kit_scope_group, depth_, name.c_str(), ranks);
}

std::vector<std::string> ProductScope::Findings() const
{
    const char *lines = "";
    if (depth_ != SIZE_MAX) NPUSHIM_CORE(npushim_kit_scope_findings, depth_, &lines);
    return Split(lines);
}

TilingCase &TilingCase::Inputs(std::vector<TensorSpec> instances)
{
    inputs_.push_back(instances);
    return *this;
}

TilingCase &TilingCase::Outputs(std::vector<TensorSpec> instances)
{
    outputs_.push_back(instances);
    return *this;
}

TilingCase &TilingCase::Group(std::string name, int64_t ranks)
{
    groups_.emplace_back(name, ranks);
    return *this;
}

TilingCase &TilingCase::CompileInfo(const void *info)
{
    compileInfo_ = info;
    return *this;
}

TilingCase &TilingCase::Deterministic(int32_t deterministic)
{
    deterministic_ = deterministic;
    return *this;
}

TilingCase &TilingCase::Capacity(size_t bytes)
{
    capacity_ = bytes;
    return *this;
}

TilingCase &TilingCase::Append(std::optional<std::string> text)
{
    attributes_.push_back([text](auto &builder) { builder.AppendAttr(text ? text->c_str() : nullptr); });
    return *this;
}

TilingResult TilingCase::Run(const std::string &product) const
{
    TilingResult result;
    ProductScope scope(product);
    if (scope.Platform() == nullptr) {
        result.error = "there is no product or SoC \"" + product + "\" to tile for";
    } else {
        result.error = Guarded(opType_, [&] { return Execute(scope, result); });
    }
    if (!result.error.empty()) kit::Complain("TilingCase::Run", result.error);
    result.findings = scope.Findings();
    return result;
}

std::string TilingCase::Execute(ProductScope &scope, TilingResult &result) const
{
    result.soc = kit::TextOf(scope.Platform(), "version", "SoC_version");
    for (const auto &[name, ranks] : groups_) scope.Group(name, ranks);
    const auto functions = host::FunctionsOf(opType_.c_str());
    if (!functions || functions->tiling == nullptr) return opType_ + " has no tiling function";
    Call call(*this, false);
    if (!call.problem.empty()) return call.problem;

    std::shared_ptr<void> ownInfo = std::make_shared<std::max_align_t>();
    const bool parses = compileInfo_ == nullptr && functions->compile_info_creator != nullptr;
    if (parses) ownInfo.reset(functions->compile_info_creator(), functions->compile_info_deleter);
    const auto workspaces = gert::ContinuousVector::Create<size_t>(kMaxWorkspaces);

    gert::OpTilingContextBuilder &builder = call.builder;
    builder.CompileInfo(compileInfo_ != nullptr ? compileInfo_ : ownInfo.get()).PlatformInfo(scope.Platform());
    const host::TilingStruct *registered = host::FindTilingStruct(opType_.c_str());
    builder.TilingDataSize(
        capacity_.value_or(std::max(functions->max_tiling_data_size, registered ? registered->size : 0)));
    builder.Workspace(reinterpret_cast<gert::ContinuousVector *>(workspaces.get()));
    const auto holder = builder.Build();
    gert::TilingContext *context = holder.GetContext();
    if (context == nullptr) return "the builder refused the case";

    gert::TilingParseContext parseContext(*context);
    if (parses && functions->tiling_parse != nullptr &&
        functions->tiling_parse(reinterpret_cast<gert::KernelContext *>(&parseContext)) != ge::GRAPH_SUCCESS) {
        return "the parse function of " + opType_ + " failed";
    }
    result.status = functions->tiling(context);
    Collect(*context, result);
    return "";
}

InferenceResult TilingCase::Infer() const
{
    InferenceResult result;
    result.error = Guarded(opType_, [&] { return Execute(result); });
    if (!result.error.empty()) result.status = ge::GRAPH_FAILED;
    return result;
}

std::string TilingCase::Execute(InferenceResult &result) const
{
    const auto functions = host::FunctionsOf(opType_.c_str());
    if (!functions) return opType_ + " is not registered";
    Call call(*this, true);
    if (!call.problem.empty()) return call.problem;
    const fe::PlatFormInfos unused;
    const auto holder = call.builder.CompileInfo(&unused).PlatformInfo(&unused).Build();
    if (holder.GetContext() == nullptr) return "the builder refused the case";

    gert::InferShapeContext shapes(*holder.GetContext());
    gert::InferDataTypeContext types(shapes);
    const size_t outputs = call.outputs.flat.size();
    for (size_t i = 0; i < outputs; i++) types.SetOutputDataType(i, ge::DT_UNDEFINED);
    result.status = functions->infer_datatype != nullptr ? functions->infer_datatype(&types) : ge::GRAPH_SUCCESS;
    FollowTypes(call.definition, types);
    for (size_t i = 0; i < outputs; i++) {
        const gert::Tensor &given = *call.outputs.flat[i];
        result.outputs.push_back({types.GetOutputDataType(i), {}, given.GetOriginFormat()});
        // The function of shapes may read it.
        if (result.outputs[i].type == ge::DT_UNDEFINED) types.SetOutputDataType(i, given.GetDataType());
    }

    if (result.status == ge::GRAPH_SUCCESS && functions->infer_shape != nullptr) {
        result.status = functions->infer_shape(&shapes);
    }
    FollowShapes(call.definition, shapes);
    for (size_t i = 0; i < outputs; i++) {
        const gert::Shape shape =
            shapes.NpushimTouched(i) ? *shapes.GetOutputShape(i) : gert::Shape{ge::UNKNOWN_DIM_NUM};
        if (shape.GetDimNum() > gert::Shape::kMaxDimNum) return opType_ + " infers more than 25 dimensions";
        result.outputs[i].dims.assign(&shape[0], &shape[0] + shape.GetDimNum());
    }
    return "";
}

}  // namespace npushim

std::vector<std::string> npushim::Products() { return ProductNames(false); }
std::vector<std::string> npushim::Mc2Products() { return ProductNames(true); }
