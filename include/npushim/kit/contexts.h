// What the framework hands to an operator's functions.
#ifndef NPUSHIM_KIT_CONTEXTS_H
#define NPUSHIM_KIT_CONTEXTS_H

#include "buffers.h"
#include "tensor.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

class KernelContext;
class ComputeNodeInfo;

// Where the instances of one declared input or output are among all of them.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_, count_;
};

// An operator declares its inputs by IR index, and each has some number of instances. The flat index counts the
// instances, so an absent optional input shifts the later ones. A getter gives null for what does not exist.
class ExtendedKernelContext {
public:
    struct Node;
    explicit ExtendedKernelContext(Node &node) : node_(node) {}

    const char *GetNodeName() const;
    const char *GetNodeType() const;
    const RuntimeAttrs *GetAttrs() const;
    size_t GetComputeNodeInputNum() const;
    size_t GetComputeNodeOutputNum() const;
    const ComputeNodeInfo *GetComputeNodeInfo() const;
    const AnchorInstanceInfo *GetIrInputInstanceInfo(size_t ir) const;
    const AnchorInstanceInfo *GetIrOutputInstanceInfo(size_t ir) const;

    const CompileTimeTensorDesc *GetInputDesc(size_t flat) const;
    const CompileTimeTensorDesc *GetOutputDesc(size_t flat) const;
    const CompileTimeTensorDesc *GetDynamicInputDesc(size_t ir, size_t instance) const;
    const CompileTimeTensorDesc *GetOptionalInputDesc(size_t ir) const { return GetDynamicInputDesc(ir, 0); }
    const CompileTimeTensorDesc *GetRequiredInputDesc(size_t ir) const { return GetDynamicInputDesc(ir, 0); }

protected:
    Node &node_;
};

class ComputeNodeInfo : private ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    using ExtendedKernelContext::GetAttrs;
    using ExtendedKernelContext::GetNodeName;
    using ExtendedKernelContext::GetNodeType;

    size_t GetInputsNum() const { return GetComputeNodeInputNum(); }
    size_t GetOutputsNum() const { return GetComputeNodeOutputNum(); }
    size_t GetIrInputsNum() const;
    size_t GetIrOutputsNum() const;
    const AnchorInstanceInfo *GetInputInstanceInfo(size_t ir) const { return GetIrInputInstanceInfo(ir); }
    const AnchorInstanceInfo *GetOutputInstanceInfo(size_t ir) const { return GetIrOutputInstanceInfo(ir); }
    const CompileTimeTensorDesc *GetInputTdInfo(size_t flat) const { return GetInputDesc(flat); }
    const CompileTimeTensorDesc *GetOutputTdInfo(size_t flat) const { return GetOutputDesc(flat); }
};

class TilingContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const StorageShape *GetInputShape(size_t flat) const;
    const StorageShape *GetOutputShape(size_t flat) const;
    const StorageShape *GetDynamicInputShape(size_t ir, size_t instance) const;
    const StorageShape *GetOptionalInputShape(size_t ir) const { return GetDynamicInputShape(ir, 0); }
    const StorageShape *GetRequiredInputShape(size_t ir) const { return GetDynamicInputShape(ir, 0); }

    const Tensor *GetInputTensor(size_t flat) const;
    const Tensor *GetDynamicInputTensor(size_t ir, size_t instance) const;
    const Tensor *GetOptionalInputTensor(size_t ir) const { return GetDynamicInputTensor(ir, 0); }
    const Tensor *GetRequiredInputTensor(size_t ir) const { return GetDynamicInputTensor(ir, 0); }

    // Sets the data size to sizeof(T), and neither constructs nor clears. Null if the capacity is less.
    template <class T> T *GetTilingData() { return static_cast<T *>(GetTilingData(sizeof(T))); }
    TilingData *GetRawTilingData();
    // Sets the number of workspaces, and gives the array of their sizes to fill. Null if there is no room.
    size_t *GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const;

    ge::graphStatus SetTilingKey(uint64_t key);
    ge::graphStatus SetBlockDim(uint32_t blocks);
    ge::graphStatus SetAicpuBlockDim(uint32_t blocks);
    ge::graphStatus SetScheduleMode(uint32_t mode);
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    ge::graphStatus SetAicpuNumBlocks(uint32_t blocks) { return SetAicpuBlockDim(blocks); }
    // Whether the outputs that have an InitValue are filled before the kernel runs.
    ge::graphStatus SetNeedAtomic(bool needed);
    ge::graphStatus SetLocalMemorySize(uint32_t bytes);
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
    bool NeedAtomic() const;
    uint32_t GetLocalMemorySize() const;
    uint32_t GetDynUBufSize() const { return GetLocalMemorySize(); }
    uint64_t GetTilingKey() const;
    uint32_t GetBlockDim() const;
    uint32_t GetAicpuBlockDim() const;
    uint32_t GetScheduleMode() const;
    uint32_t GetSimdNumBlocks() const { return GetBlockDim(); }
    uint32_t GetAicpuNumBlocks() const { return GetAicpuBlockDim(); }

    fe::PlatFormInfos *GetPlatformInfo() const;
    const void *GetCompileInfo() const;
    template <class T> const T *GetCompileInfo() const { return static_cast<const T *>(GetCompileInfo()); }
    int32_t GetDeterministic() const;

private:
    friend class TilingParseContext;

    void *GetTilingData(size_t size);
};

class TilingParseContext : public ExtendedKernelContext {
public:
    // For the same node. The compile info that the parse function fills is the one that `tiling` reads.
    explicit TilingParseContext(TilingContext &tiling) : ExtendedKernelContext(tiling.node_) {}

    fe::PlatFormInfos *GetPlatformInfo() const;
    const char *GetCompiledJson() const { return "{}"; }
    template <class T> T *GetCompiledInfo() { return static_cast<T *>(GetCompiledInfo()); }

private:
    void *GetCompiledInfo();
};

// An input's shape is its origin shape. An output's starts with no dimensions.
class InferShapeContext : public ExtendedKernelContext {
public:
    // For the same node.
    explicit InferShapeContext(const ExtendedKernelContext &other) : ExtendedKernelContext(other) {}

    const Shape *GetInputShape(size_t flat) const { return ShapeOf(GetInputTensor(flat)); }
    const Shape *GetDynamicInputShape(size_t ir, size_t instance) const
    {
        return ShapeOf(GetDynamicInputTensor(ir, instance));
    }
    const Shape *GetOptionalInputShape(size_t ir) const { return GetDynamicInputShape(ir, 0); }
    const Shape *GetRequiredInputShape(size_t ir) const { return GetDynamicInputShape(ir, 0); }
    const Tensor *GetInputTensor(size_t flat) const;
    const Tensor *GetDynamicInputTensor(size_t ir, size_t instance) const;
    const Tensor *GetOptionalInputTensor(size_t ir) const { return GetDynamicInputTensor(ir, 0); }
    const Tensor *GetRequiredInputTensor(size_t ir) const { return GetDynamicInputTensor(ir, 0); }
    Shape *GetOutputShape(size_t flat);
    // Whether GetOutputShape has been asked for it.
    bool NpushimTouched(size_t flat) const;

private:
    static const Shape *ShapeOf(const Tensor *tensor)
    {
        return tensor == nullptr ? nullptr : &tensor->GetOriginShape();
    }
};

// A getter gives DT_UNDEFINED for what does not exist.
class InferDataTypeContext : public ExtendedKernelContext {
public:
    // For the same node.
    explicit InferDataTypeContext(const ExtendedKernelContext &other) : ExtendedKernelContext(other) {}

    ge::DataType GetInputDataType(size_t flat) const { return TypeOf(GetInputDesc(flat)); }
    ge::DataType GetDynamicInputDataType(size_t ir, size_t instance) const
    {
        return TypeOf(GetDynamicInputDesc(ir, instance));
    }
    ge::DataType GetOptionalInputDataType(size_t ir) const { return GetDynamicInputDataType(ir, 0); }
    ge::DataType GetRequiredInputDataType(size_t ir) const { return GetDynamicInputDataType(ir, 0); }
    ge::DataType GetOutputDataType(size_t flat) const { return TypeOf(GetOutputDesc(flat)); }
    ge::graphStatus SetOutputDataType(size_t flat, ge::DataType type);

private:
    static ge::DataType TypeOf(const CompileTimeTensorDesc *desc)
    {
        return desc == nullptr ? ge::DT_UNDEFINED : desc->GetDataType();
    }
};

// Only a graph's compiler asks for ranges, so nothing here makes this context.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    InferShapeRangeContext() = delete;

    const Range<Shape> *GetInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape> *GetDynamicInputShapeRange(size_t, size_t) const { return nullptr; }
    const Range<Shape> *GetOptionalInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape> *GetRequiredInputShapeRange(size_t) const { return nullptr; }
    const Range<Tensor> *GetInputTensorRange(size_t) const { return nullptr; }
    Range<Shape> *GetOutputShapeRange(size_t) { return nullptr; }
};

}  // namespace gert

#endif
