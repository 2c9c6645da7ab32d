// OpTilingContextBuilder, which makes the context of one call of a tiling function.
#include "base/context_builder/op_tiling_context_builder.h"

#include <optional>

#include "node.h"
#include "support.h"

namespace gert {
namespace {

using Builder = OpTilingContextBuilder;
using Node = ExtendedKernelContext::Node;

// Keeps a wrong IONum from exhausting memory.
constexpr size_t kMaxDeclared = 1 << 16;

// Padded with zeros, since operators read an attribute through whichever integer type they like.
std::unique_ptr<uint8_t[]> Copy(const void *bytes, size_t size)
{
    auto copy = std::make_unique<uint8_t[]>(size + sizeof(int64_t));
    std::memcpy(copy.get(), bytes, size);
    return copy;
}

template <class T> std::unique_ptr<uint8_t[]> List(const std::vector<T> &values)
{
    auto buffer = ContinuousVector::Create<T>(values.size());
    if (auto *list = reinterpret_cast<ContinuousVector *>(buffer.get())) {
        list->SetSize(values.size());
        std::copy(values.begin(), values.end(), static_cast<T *>(list->MutableData()));
    }
    return buffer;
}

std::string ProblemWith(const Node::Tensors &tensors, const std::string &side)
{
    if (tensors.instances.empty()) return "IONum or IOInstanceNum declares no " + side;
    const size_t declared = tensors.InstancesBefore(tensors.instances.size());
    if (declared != tensors.flat.size()) {
        return side + "Tensors gives " + std::to_string(tensors.flat.size()) + " tensors, and " +
               std::to_string(declared) + " are declared";
    }
    const auto null = std::find(tensors.flat.begin(), tensors.flat.end(), nullptr);
    if (null == tensors.flat.end()) return "";
    return side + "Tensors[" + std::to_string(null - tensors.flat.begin()) + "] is null";
}

// What a holder owns.
struct Built {
    explicit Built(const Node &plan) : node(plan) {}
    ~Built()
    {
        // The last chance to report an overrun.
        if (ownData != nullptr) node.tilingData->GetDataSize();
    }

    Node node;
    TilingContext context{node};
    ComputeNodeInfo info{node};
    std::unique_ptr<uint8_t[]> ownData;
};

}  // namespace

struct Builder::Plan : Node {
    std::optional<size_t> capacity;
    std::vector<std::string> problems;
};

Builder::OpTilingContextBuilder() : plan_(std::make_unique<Plan>()) {}
Builder::~OpTilingContextBuilder() = default;

Builder &Builder::OpType(const ge::AscendString &type)
{
    plan_->type = type;
    return *this;
}

Builder &Builder::OpName(const ge::AscendString &name)
{
    plan_->name = name;
    return *this;
}

Builder &Builder::InputTensors(const std::vector<Tensor *> &tensors)
{
    plan_->inputs.flat = tensors;
    return *this;
}

Builder &Builder::OutputTensors(const std::vector<Tensor *> &tensors)
{
    plan_->outputs.flat = tensors;
    return *this;
}

Builder &Builder::CompileInfo(const void *info)
{
    plan_->compileInfo = info;
    return *this;
}

Builder &Builder::Deterministic(int32_t deterministic)
{
    plan_->deterministic = deterministic;
    return *this;
}

Builder &Builder::TilingDataSize(size_t capacity)
{
    plan_->capacity = capacity;
    return *this;
}

Builder &Builder::IONum(size_t inputs, size_t outputs)
{
    if (std::max(inputs, outputs) <= kMaxDeclared) {
        return IOInstanceNum(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
    }
    plan_->problems.push_back("IONum is above " + std::to_string(kMaxDeclared));
    return *this;
}

Builder &Builder::IOInstanceNum(const std::vector<uint32_t> &inputs, const std::vector<uint32_t> &outputs)
{
    plan_->inputs.instances = inputs;
    plan_->outputs.instances = outputs;
    return *this;
}

Builder &Builder::PlatformInfo(const void *info)
{
    plan_->platform = static_cast<fe::PlatFormInfos *>(const_cast<void *>(info));
    return *this;
}

Builder &Builder::TilingData(const gert::TilingData *data)
{
    plan_->capacity.reset();
    plan_->tilingData = const_cast<gert::TilingData *>(data);
    return *this;
}

Builder &Builder::Workspace(const ContinuousVector *sizes)
{
    plan_->workspaces = const_cast<ContinuousVector *>(sizes);
    return *this;
}

Builder &Builder::Append(std::unique_ptr<uint8_t[]> attribute)
{
    auto &values = plan_->attrs.values_;
    if (attribute == nullptr) plan_->problems.push_back("attribute " + std::to_string(values.size()) + " is null");
    values.push_back(std::shared_ptr<uint8_t[]>(std::move(attribute)));
    return *this;
}

Builder &Builder::AppendAttr(bool value) { return Append(Copy(&value, sizeof value)); }
Builder &Builder::AppendAttr(int64_t value) { return Append(Copy(&value, sizeof value)); }
Builder &Builder::AppendAttr(float value) { return Append(Copy(&value, sizeof value)); }
Builder &Builder::AppendAttr(const ge::AscendString &text) { return Append(Copy(text.GetString(), text.GetLength())); }
Builder &Builder::AppendAttr(const char *value) { return Append(value ? Copy(value, std::strlen(value)) : nullptr); }
Builder &Builder::AppendAttr(const std::vector<bool> &values) { return Append(List(values)); }
Builder &Builder::AppendAttr(const std::vector<int64_t> &values) { return Append(List(values)); }
Builder &Builder::AppendAttr(const std::vector<float> &values) { return Append(List(values)); }

Builder &Builder::AppendAttr(const std::vector<std::vector<int64_t>> &lists)
{
    const auto all = std::make_shared<ContinuousVectorVector>();
    for (const auto &list : lists) all->lists_.push_back(List(list));
    plan_->attrs.values_.push_back(all);
    return *this;
}

ContextHolder<TilingContext> Builder::Build()
{
    const auto built = std::make_shared<Built>(*plan_);
    Node &node = built->node;
    if (plan_->capacity) {
        built->ownData = gert::TilingData::CreateCap(*plan_->capacity);
        node.tilingData = reinterpret_cast<gert::TilingData *>(built->ownData.get());
    }

    std::string problems;
    const auto add = [&](const std::string &problem) {
        if (problem.empty()) return;
        if (!problems.empty()) problems += "; ";
        problems += problem;
    };
    for (const std::string &problem : plan_->problems) add(problem);
    if (node.type.GetLength() == 0) add("OpType is missing");
    if (node.name.GetLength() == 0) add("OpName is missing");
    add(ProblemWith(node.inputs, "Input"));
    add(ProblemWith(node.outputs, "Output"));
    if (node.compileInfo == nullptr) add("CompileInfo is null or missing");
    if (node.platform == nullptr) add("PlatformInfo is null or missing");
    if (plan_->capacity && built->ownData == nullptr) add("there is no memory for TilingDataSize");

    ContextHolder<TilingContext> holder;
    if (!problems.empty()) {
        npushim::kit::Complain("OpTilingContextBuilder::Build", problems);
        return holder;
    }
    for (Node::Tensors *tensors : {&node.inputs, &node.outputs}) {
        for (const Tensor *tensor : tensors->flat) {
            tensors->descs.emplace_back(tensor->GetFormat(), tensor->GetDataType());
        }
        size_t start = 0;
        for (const uint32_t count : tensors->instances)
            tensors->anchors.emplace_back(std::exchange(start, start + count), count);
    }
    node.inferredShapes.resize(node.outputs.flat.size());
    node.info = &built->info;
    holder.context_ = {built, &built->context};
    return holder;
}

}  // namespace gert
