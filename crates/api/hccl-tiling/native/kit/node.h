#ifndef NPUSHIM_CXX_KIT_NODE_H
#define NPUSHIM_CXX_KIT_NODE_H

#include <numeric>
#include <optional>

#include "npushim/kit/contexts.h"

// One call of an operator: what the builder was given, and what the operator's functions have set.
struct gert::ExtendedKernelContext::Node {
    struct Tensors {
        // How many tensors each declared input or output has. `ir` is an index into this, and `flat` has them all.
        std::vector<uint32_t> instances;
        std::vector<Tensor *> flat;
        std::vector<CompileTimeTensorDesc> descs;
        std::vector<AnchorInstanceInfo> anchors;

        size_t InstancesBefore(size_t ir) const
        {
            return std::accumulate(instances.begin(), instances.begin() + ir, size_t{0});
        }
        // Past the end if there is no such instance.
        size_t FlatIndex(size_t ir, size_t instance) const
        {
            return ir < instances.size() && instance < instances[ir] ? InstancesBefore(ir) + instance : flat.size();
        }
        const Tensor *TensorAt(size_t index) const { return index < flat.size() ? flat[index] : nullptr; }
        const StorageShape *ShapeAt(size_t index) const { return TensorAt(index) ? &flat[index]->GetShape() : nullptr; }
        const CompileTimeTensorDesc *DescAt(size_t index) const { return TensorAt(index) ? &descs[index] : nullptr; }
        const AnchorInstanceInfo *AnchorAt(size_t ir) const { return ir < anchors.size() ? &anchors[ir] : nullptr; }
    };

    ge::AscendString type;
    ge::AscendString name;
    Tensors inputs;
    Tensors outputs;
    RuntimeAttrs attrs;
    const void *compileInfo = nullptr;
    fe::PlatFormInfos *platform = nullptr;
    int32_t deterministic = 0;
    TilingData *tilingData = nullptr;
    ContinuousVector *workspaces = nullptr;
    const ComputeNodeInfo *info = nullptr;

    uint64_t tilingKey = 0;
    uint32_t blockDim = 0;
    uint32_t aicpuBlockDim = 0;
    uint32_t scheduleMode = 0;
    uint32_t localMemorySize = 0;
    bool needAtomic = false;
    // Each is made when inference first asks for it.
    std::vector<std::optional<Shape>> inferredShapes;
};

#endif
