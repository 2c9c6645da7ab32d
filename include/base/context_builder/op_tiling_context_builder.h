// Builds a TilingContext for a test, the vendor's way. npushim/tiling_case.h is shorter. Link with -ltiling_api.
#ifndef NPUSHIM_BASE_CONTEXT_BUILDER_OP_TILING_CONTEXT_BUILDER_H
#define NPUSHIM_BASE_CONTEXT_BUILDER_OP_TILING_CONTEXT_BUILDER_H

#include "../../npushim/kit/kit.h"

namespace gert {

template <class Context> class ContextHolder {
public:
    ContextHolder() = default;
    ContextHolder(ContextHolder &&) = default;
    ContextHolder &operator=(ContextHolder &&) = default;

    // Null if the build failed.
    Context *GetContext() const { return context_.get(); }

private:
    friend class OpTilingContextBuilder;
    template <class, class> friend class OpInferenceBuilder;

    std::shared_ptr<Context> context_;
};

// Borrows every pointer that it is given. The holder may outlive the builder.
class OpTilingContextBuilder {
public:
    OpTilingContextBuilder();
    ~OpTilingContextBuilder();

    OpTilingContextBuilder &OpType(const ge::AscendString &type);
    OpTilingContextBuilder &OpName(const ge::AscendString &name);
    // One instance of each input and output.
    OpTilingContextBuilder &IONum(size_t inputs, size_t outputs);
    // The number of instances at each IR index.
    OpTilingContextBuilder &IOInstanceNum(const std::vector<uint32_t> &inputs, const std::vector<uint32_t> &outputs);
    // One for each instance.
    OpTilingContextBuilder &InputTensors(const std::vector<Tensor *> &tensors);
    OpTilingContextBuilder &OutputTensors(const std::vector<Tensor *> &tensors);

    OpTilingContextBuilder &AppendAttr(bool value);
    OpTilingContextBuilder &AppendAttr(int64_t value);
    OpTilingContextBuilder &AppendAttr(float value);
    OpTilingContextBuilder &AppendAttr(const ge::AscendString &value);
    OpTilingContextBuilder &AppendAttr(const std::vector<bool> &values);
    OpTilingContextBuilder &AppendAttr(const std::vector<int64_t> &values);
    OpTilingContextBuilder &AppendAttr(const std::vector<float> &values);
    OpTilingContextBuilder &AppendAttr(const std::vector<std::vector<int64_t>> &lists);
    // The vendor lacks these two: there an int is ambiguous, and a string literal becomes a bool.
    OpTilingContextBuilder &AppendAttr(int value) { return AppendAttr(int64_t{value}); }
    OpTilingContextBuilder &AppendAttr(const char *value);

    OpTilingContextBuilder &CompileInfo(const void *info);
    // A fe::PlatFormInfos. npushim::ProductScope has one for each product.
    OpTilingContextBuilder &PlatformInfo(const void *info);
    OpTilingContextBuilder &Deterministic(int32_t deterministic);
    // A buffer that the holder owns, or else the caller's.
    OpTilingContextBuilder &TilingDataSize(size_t capacity);
    OpTilingContextBuilder &TilingData(const gert::TilingData *data);
    // Of size_t.
    OpTilingContextBuilder &Workspace(const ContinuousVector *sizes);

    // Needs a type, a name, inputs, outputs, compile info and platform info. Says on stderr what is missing.
    ContextHolder<TilingContext> Build();

private:
    OpTilingContextBuilder &Append(std::unique_ptr<uint8_t[]> attribute);

    struct Plan;
    std::unique_ptr<Plan> plan_;
};

}  // namespace gert

#endif
