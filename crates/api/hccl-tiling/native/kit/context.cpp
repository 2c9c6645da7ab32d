// The contexts that an operator's functions are given.
#include "node.h"
#include "support.h"

namespace gert {

using namespace npushim::kit;

namespace {

// How many blocks can run at once; 0 if the table does not say.
uint32_t CoresOf(const fe::PlatFormInfos *table)
{
    const auto count = [&](const char *key) { return NumberOf(table, "SoCInfo", key); };
    // On a 310P, the vector cores take blocks beside the AI cores.
    if (TextOf(table, "SoCInfo", "core_type_list") == "AICore,VectorCore") {
        return count("ai_core_cnt") + count("vector_core_cnt");
    }
    return std::max({count("ai_core_cnt"), count("cube_core_cnt"), count("vector_core_cnt")});
}

template <class T> ge::graphStatus Store(T &field, T value)
{
    field = value;
    return ge::GRAPH_SUCCESS;
}

}  // namespace

const char *ExtendedKernelContext::GetNodeName() const { return node_.name.GetString(); }
const char *ExtendedKernelContext::GetNodeType() const { return node_.type.GetString(); }
const RuntimeAttrs *ExtendedKernelContext::GetAttrs() const { return &node_.attrs; }
size_t ExtendedKernelContext::GetComputeNodeInputNum() const { return node_.inputs.flat.size(); }
size_t ExtendedKernelContext::GetComputeNodeOutputNum() const { return node_.outputs.flat.size(); }
const ComputeNodeInfo *ExtendedKernelContext::GetComputeNodeInfo() const { return node_.info; }
size_t ComputeNodeInfo::GetIrInputsNum() const { return node_.inputs.instances.size(); }
size_t ComputeNodeInfo::GetIrOutputsNum() const { return node_.outputs.instances.size(); }

const AnchorInstanceInfo *ExtendedKernelContext::GetIrInputInstanceInfo(size_t ir) const
{
    return node_.inputs.AnchorAt(ir);
}

const AnchorInstanceInfo *ExtendedKernelContext::GetIrOutputInstanceInfo(size_t ir) const
{
    return node_.outputs.AnchorAt(ir);
}

const CompileTimeTensorDesc *ExtendedKernelContext::GetInputDesc(size_t flat) const
{
    return node_.inputs.DescAt(flat);
}

const CompileTimeTensorDesc *ExtendedKernelContext::GetOutputDesc(size_t flat) const
{
    return node_.outputs.DescAt(flat);
}

const CompileTimeTensorDesc *ExtendedKernelContext::GetDynamicInputDesc(size_t ir, size_t instance) const
{
    return GetInputDesc(node_.inputs.FlatIndex(ir, instance));
}

const StorageShape *TilingContext::GetInputShape(size_t flat) const { return node_.inputs.ShapeAt(flat); }
const StorageShape *TilingContext::GetOutputShape(size_t flat) const { return node_.outputs.ShapeAt(flat); }
const Tensor *TilingContext::GetInputTensor(size_t flat) const { return node_.inputs.TensorAt(flat); }

const StorageShape *TilingContext::GetDynamicInputShape(size_t ir, size_t instance) const
{
    return GetInputShape(node_.inputs.FlatIndex(ir, instance));
}

const Tensor *TilingContext::GetDynamicInputTensor(size_t ir, size_t instance) const
{
    return GetInputTensor(node_.inputs.FlatIndex(ir, instance));
}

TilingData *TilingContext::GetRawTilingData()
{
    if (node_.tilingData == nullptr) {
        Complain("TilingContext::GetTilingData", "the builder was given neither TilingDataSize nor TilingData");
    }
    return node_.tilingData;
}

void *TilingContext::GetTilingData(size_t size)
{
    TilingData *data = GetRawTilingData();
    if (data == nullptr) return nullptr;
    if (size > data->GetCapacity()) {
        Complain("TilingContext::GetTilingData", "the struct has " + std::to_string(size) +
                     " bytes, and the tiling data's capacity is " + std::to_string(data->GetCapacity()));
        return nullptr;
    }
    data->SetDataSize(size);
    return data->GetData();
}

size_t *TilingContext::GetWorkspaceSizes(size_t count)
{
    ContinuousVector *sizes = node_.workspaces;
    if (sizes != nullptr && sizes->SetSize(count) == ge::GRAPH_SUCCESS) {
        return static_cast<size_t *>(sizes->MutableData());
    }
    Complain("TilingContext::GetWorkspaceSizes",
             sizes == nullptr ? "the builder was given no Workspace"
                              : std::to_string(count) + " workspaces are more than the capacity of " +
                                    std::to_string(sizes->GetCapacity()));
    return nullptr;
}

size_t TilingContext::GetWorkspaceNum() const { return node_.workspaces == nullptr ? 0 : node_.workspaces->GetSize(); }

ge::graphStatus TilingContext::SetBlockDim(uint32_t blocks)
{
    NPUSHIM_CORE(npushim_kit_check_block_dim, blocks, CoresOf(node_.platform));
    return Store(node_.blockDim, blocks);
}

ge::graphStatus TilingContext::SetTilingKey(uint64_t key) { return Store(node_.tilingKey, key); }
ge::graphStatus TilingContext::SetAicpuBlockDim(uint32_t blocks) { return Store(node_.aicpuBlockDim, blocks); }
ge::graphStatus TilingContext::SetScheduleMode(uint32_t mode) { return Store(node_.scheduleMode, mode); }
ge::graphStatus TilingContext::SetNeedAtomic(bool needed) { return Store(node_.needAtomic, needed); }
ge::graphStatus TilingContext::SetLocalMemorySize(uint32_t bytes) { return Store(node_.localMemorySize, bytes); }
bool TilingContext::NeedAtomic() const { return node_.needAtomic; }
uint32_t TilingContext::GetLocalMemorySize() const { return node_.localMemorySize; }
uint64_t TilingContext::GetTilingKey() const { return node_.tilingKey; }
uint32_t TilingContext::GetBlockDim() const { return node_.blockDim; }
uint32_t TilingContext::GetAicpuBlockDim() const { return node_.aicpuBlockDim; }
uint32_t TilingContext::GetScheduleMode() const { return node_.scheduleMode; }
fe::PlatFormInfos *TilingContext::GetPlatformInfo() const { return node_.platform; }
const void *TilingContext::GetCompileInfo() const { return node_.compileInfo; }
int32_t TilingContext::GetDeterministic() const { return node_.deterministic; }

fe::PlatFormInfos *TilingParseContext::GetPlatformInfo() const { return node_.platform; }
void *TilingParseContext::GetCompiledInfo() { return const_cast<void *>(node_.compileInfo); }

const Tensor *InferShapeContext::GetInputTensor(size_t flat) const { return node_.inputs.TensorAt(flat); }

const Tensor *InferShapeContext::GetDynamicInputTensor(size_t ir, size_t instance) const
{
    return GetInputTensor(node_.inputs.FlatIndex(ir, instance));
}

Shape *InferShapeContext::GetOutputShape(size_t flat)
{
    if (flat >= node_.inferredShapes.size()) return nullptr;
    auto &shape = node_.inferredShapes[flat];
    return shape ? &*shape : &shape.emplace();
}

bool InferShapeContext::NpushimTouched(size_t flat) const
{
    return flat < node_.inferredShapes.size() && node_.inferredShapes[flat];
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t flat, ge::DataType type)
{
    if (flat >= node_.outputs.descs.size()) return ge::GRAPH_PARAM_INVALID;
    node_.outputs.descs[flat].SetDataType(type);
    return ge::GRAPH_SUCCESS;
}

}  // namespace gert
