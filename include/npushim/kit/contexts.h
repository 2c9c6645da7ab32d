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

    const CompileTimeTensorDesc *GetInputDesc(size_t flat) const;
    const CompileTimeTensorDesc *GetOutputDesc(size_t flat) const;
    const CompileTimeTensorDesc *GetDynamicInputDesc(size_t ir, size_t instance) const;
    const CompileTimeTensorDesc *GetOptionalInputDesc(size_t ir) const { return GetDynamicInputDesc(ir, 0); }
    const CompileTimeTensorDesc *GetRequiredInputDesc(size_t ir) const { return GetDynamicInputDesc(ir, 0); }

protected:
    Node &node_;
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

// Operators overload their logging on these. The kit runs no inference.
class InferShapeContext : public ExtendedKernelContext {};
class InferDataTypeContext : public ExtendedKernelContext {};

}  // namespace gert

#endif
