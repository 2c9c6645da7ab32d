// TilingCase and ProductScope, for unit tests of a tiling function. Compiled once for each string ABI.
#include "npushim/tiling_case.h"

#include <deque>

#include "support.h"

namespace npushim {
namespace {

// The vendor's framework has room for this many.
constexpr size_t kMaxWorkspaces = 16;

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

}  // namespace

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
        result.error = Execute(scope, result);
    }
    if (!result.error.empty()) kit::Complain("TilingCase::Run", result.error);
    result.findings = scope.Findings();
    return result;
}

std::string TilingCase::Execute(ProductScope &scope, TilingResult &result) const
{
    result.soc = kit::TextOf(scope.Platform(), "version", "SoC_version");
    for (const auto &[name, ranks] : groups_) scope.Group(name, ranks);
    const auto *functions = gert::OpImplSpaceRegistryV2().GetOpImpl(opType_.c_str());
    if (functions == nullptr || functions->tiling == nullptr) return opType_ + " has no tiling function";
    const Tensors inputs(inputs_);
    const Tensors outputs(outputs_);
    if (inputs_.empty() || outputs_.empty()) return "an operator needs an Input and an Output";
    if (inputs.tooManyDims || outputs.tooManyDims) return "a shape has more than 25 dimensions";

    std::shared_ptr<void> ownInfo = std::make_shared<std::max_align_t>();
    const bool parses = compileInfo_ == nullptr && functions->compile_info_creator != nullptr;
    if (parses) ownInfo.reset(functions->compile_info_creator(), functions->compile_info_deleter);
    const auto workspaces = gert::ContinuousVector::Create<size_t>(kMaxWorkspaces);

    gert::OpTilingContextBuilder builder;
    builder.OpType(opType_.c_str()).OpName(opType_.c_str()).IOInstanceNum(inputs.instances, outputs.instances);
    builder.InputTensors(inputs.flat).OutputTensors(outputs.flat).Deterministic(deterministic_);
    builder.CompileInfo(compileInfo_ != nullptr ? compileInfo_ : ownInfo.get()).PlatformInfo(scope.Platform());
    builder.TilingDataSize(functions->max_tiling_data_size);
    builder.Workspace(reinterpret_cast<gert::ContinuousVector *>(workspaces.get()));
    for (const Attribute &append : attributes_) append(builder);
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

}  // namespace npushim

std::vector<std::string> npushim::Products() { return ProductNames(false); }
std::vector<std::string> npushim::Mc2Products() { return ProductNames(true); }
