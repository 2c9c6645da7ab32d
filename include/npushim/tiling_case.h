// A short way to test an operator's tiling and inference on any product. Link with -ltiling_api.
#ifndef NPUSHIM_TILING_CASE_H
#define NPUSHIM_TILING_CASE_H

#include <optional>

#include "../base/context_builder/op_tiling_context_builder.h"
#include "../tiling/platform/platform_ascendc.h"
#include "hccl_tiling.h"

namespace npushim {
// These types hold strings, so each string ABI has its own.
#if _GLIBCXX_USE_CXX11_ABI
inline namespace new_abi {
#else
inline namespace old_abi {
#endif

// The names of the Ascend products: all, or those that have Mc2CcTilingConfig.
std::vector<std::string> Products();
std::vector<std::string> Mc2Products();

// While this lives, Mc2CcTilingConfig on this thread tiles for the SoC that Platform describes.
class ProductScope {
public:
    // A product ("atlas-a3") or a SoC ("Ascend910B4"). Empty for the one in use.
    explicit ProductScope(const std::string &product = "");
    ProductScope(const ProductScope &) = delete;
    ProductScope &operator=(const ProductScope &) = delete;
    ~ProductScope();

    // For OpTilingContextBuilder::PlatformInfo. Null if the name is unknown, which stderr then explains.
    fe::PlatFormInfos *Platform() { return depth_ == SIZE_MAX ? nullptr : &platform_; }
    // Gives a group its rank count within this scope.
    void Group(const std::string &name, int64_t ranks);
    // The tiling findings so far, each as "error: ..." or "warning: ...".
    std::vector<std::string> Findings() const;

private:
    size_t depth_ = SIZE_MAX;
    fe::PlatFormInfos platform_;
};

struct TensorSpec {
    ge::DataType type;
    std::vector<int64_t> dims;
    ge::Format format = ge::FORMAT_ND;
    // Host data, for a tiling function that reads an input's values. Borrowed.
    const void *data = nullptr;
};

struct TilingResult {
    // What the tiling function returned; GRAPH_FAILED if it did not run.
    ge::graphStatus status = ge::GRAPH_FAILED;
    // Why it did not run; else empty.
    std::string error;
    std::string soc;
    uint64_t tilingKey = 0;
    uint32_t blockDim = 0, aicpuBlockDim = 0, scheduleMode = 0, localMemorySize = 0;
    bool needAtomic = false;
    std::vector<size_t> workspaces;
    std::vector<uint8_t> data;
    // All zero unless the function succeeded and `data` starts with MC2 blobs.
    hccl_tiling_blobs blobs = {};
    // As ProductScope::Findings.
    std::vector<std::string> findings;

    // `data` as the operator's tiling struct. Null if it has another size.
    template <class T> const T *As() const
    {
        return data.size() == sizeof(T) ? reinterpret_cast<const T *>(data.data()) : nullptr;
    }
};

struct InferenceResult {
    // The first failure of the operator's two functions; GRAPH_FAILED if they could not run.
    ge::graphStatus status = ge::GRAPH_FAILED;
    // Why they could not; else empty.
    std::string error;
    // One for each instance. What no function and no Follow has set is DT_UNDEFINED, or ge::UNKNOWN_RANK.
    std::vector<TensorSpec> outputs;
};

// One call of an operator. Give the inputs, the outputs and the attributes each in the order of their declaration.
// If the operator has a definition, the optional attributes at the end may be left to their defaults.
class TilingCase {
public:
    explicit TilingCase(std::string opType) : opType_(std::move(opType)) {}

    TilingCase &Input(ge::DataType type, std::vector<int64_t> dims) { return Inputs({{type, std::move(dims)}}); }
    TilingCase &Output(ge::DataType type, std::vector<int64_t> dims) { return Outputs({{type, std::move(dims)}}); }
    // One declared input or output with any number of instances: a list, or none for an absent optional one.
    TilingCase &Inputs(std::vector<TensorSpec> instances);
    TilingCase &Outputs(std::vector<TensorSpec> instances);

    // A bool, an integer, a floating-point number, a string, or a std::vector of bool, int64_t, float or int64_t lists.
    template <class T> TilingCase &Attr(T value)
    {
        if constexpr (std::is_convertible_v<T, std::string>) return Append(StringOf(value));
        else if constexpr (std::is_floating_point_v<T>) return Append(static_cast<float>(value));
        else if constexpr (std::is_same_v<T, bool> || std::is_class_v<T>) return Append(value);
        else return Append(static_cast<int64_t>(value));
    }
    template <class... T> TilingCase &Attrs(T... values) { return (Attr(values), ..., *this); }

    // What ge::HcomTopoInfo says of a group during the run.
    TilingCase &Group(std::string name, int64_t ranks);
    // Borrowed. Without it, the operator's parse function fills a new one.
    TilingCase &CompileInfo(const void *info);
    TilingCase &Deterministic(int32_t deterministic);
    // The tiling data's. Without it, the larger of what Tiling was registered with and the registered struct.
    TilingCase &Capacity(size_t bytes);

    // Runs the registered tiling function for a product or SoC, as ProductScope takes them.
    TilingResult Run(const std::string &product = "") const;
    // Runs the inference of types, then of shapes. If the operator has a definition, the case needs no outputs.
    InferenceResult Infer() const;

private:
    using Attribute = std::function<void(gert::OpTilingContextBuilder &)>;

    template <class T> TilingCase &Append(T value)
    {
        attributes_.push_back([value](gert::OpTilingContextBuilder &builder) { builder.AppendAttr(value); });
        return *this;
    }
    TilingCase &Append(std::optional<std::string> text);
    static std::optional<std::string> StringOf(const std::string &text) { return text; }
    static std::optional<std::string> StringOf(const char *text)
    {
        return text == nullptr ? std::nullopt : std::optional<std::string>(text);
    }
    struct Call;
    // Each says why the operator's function did not run, if it did not.
    std::string Execute(InferenceResult &result) const;
    std::string Execute(ProductScope &scope, TilingResult &result) const;

    std::string opType_;
    std::vector<std::vector<TensorSpec>> inputs_, outputs_;
    std::vector<Attribute> attributes_;
    std::vector<std::pair<std::string, int64_t>> groups_;
    const void *compileInfo_ = nullptr;
    int32_t deterministic_ = 0;
    std::optional<size_t> capacity_;
};

}  // inline namespace
}  // namespace npushim

#endif
