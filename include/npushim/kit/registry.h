// The registry of operators' functions. The process has one, whichever library an operator is in.
#ifndef NPUSHIM_KIT_REGISTRY_H
#define NPUSHIM_KIT_REGISTRY_H

#include "contexts.h"

namespace gert {

struct OpImplKernelRegistry {
    // Each pointer is null until it is registered.
    struct OpImplFunctionsV2 {
        ge::graphStatus (*tiling)(TilingContext *);
        size_t max_tiling_data_size;
        // Takes a TilingParseContext.
        ge::graphStatus (*tiling_parse)(KernelContext *);
        void *(*compile_info_creator)();
        void (*compile_info_deleter)(void *);
        ge::graphStatus (*infer_shape)(InferShapeContext *);
        ge::graphStatus (*infer_shape_range)(InferShapeRangeContext *);
        ge::graphStatus (*infer_datatype)(InferDataTypeContext *);
    };
};

enum class TilingPlacement { TILING_ON_HOST = 0, TILING_ON_AICPU = 1 };

// A later registration of the same operator replaces only what it sets.
class OpImplRegisterV2 {
public:
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext *);
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext *);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext *);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext *);

    explicit OpImplRegisterV2(const char *opType);

    OpImplRegisterV2 &InferShape(InferShapeKernelFunc infer);
    OpImplRegisterV2 &InferShapeRange(InferShapeRangeKernelFunc infer);
    OpImplRegisterV2 &InferDataType(InferDataTypeKernelFunc infer);
    OpImplRegisterV2 &InferOutDataTypeSameWithFirstInput();
    OpImplRegisterV2 &Tiling(ge::graphStatus (*tiling)(TilingContext *), size_t maxTilingDataSize = 2048);
    template <class T> OpImplRegisterV2 &TilingParse(ge::graphStatus (*parse)(TilingParseContext *))
    {
        return TilingParse(parse, []() -> void * { return new T(); },
                           [](void *info) { delete static_cast<T *>(info); });
    }

    // These tell a graph which values to bring to the host. For a call, the definition's ValueDepend says that.
    OpImplRegisterV2 &InputsDataDependency(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2 &TilingInputsDataDependency(std::initializer_list<int32_t>,
                                                 std::initializer_list<TilingPlacement> = {})
    {
        return *this;
    }
    OpImplRegisterV2 &HostInputs(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2 &OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }

private:
    OpImplRegisterV2 &TilingParse(ge::graphStatus (*parse)(TilingParseContext *), void *(*create)(),
                                  void (*destroy)(void *));

    OpImplKernelRegistry::OpImplFunctionsV2 *functions_;
};

class OppSoDesc {
public:
    explicit OppSoDesc(const std::vector<ge::AscendString> &paths, const ge::AscendString &package)
        : paths_(paths), package_(package) {}

    std::vector<ge::AscendString> GetSoPaths() const { return paths_; }
    ge::AscendString GetPackageName() const { return package_; }

private:
    std::vector<ge::AscendString> paths_;
    ge::AscendString package_;
};

// Every object of this class is a view of the one registry.
class OpImplSpaceRegistryV2 {
public:
    // Null for an unknown operator.
    const OpImplKernelRegistry::OpImplFunctionsV2 *GetOpImpl(const char *opType) const;
    // Loads libraries of operators, and never unloads them.
    ge::graphStatus AddSoToRegistry(const OppSoDesc &libraries);
};

class DefaultOpImplSpaceRegistryV2 {
public:
    static DefaultOpImplSpaceRegistryV2 &GetInstance();

    // Usable before any SetSpaceRegistry, unlike the vendor's.
    std::shared_ptr<OpImplSpaceRegistryV2> GetSpaceRegistry() const;
    ge::graphStatus SetSpaceRegistry(const std::shared_ptr<OpImplSpaceRegistryV2> &registry);

private:
    std::shared_ptr<OpImplSpaceRegistryV2> registry_ = std::make_shared<OpImplSpaceRegistryV2>();
};

}  // namespace gert

#define IMPL_OP_OPTILING(op) gert::OpImplRegisterV2 op_impl_register_optiling_##op = gert::OpImplRegisterV2(#op)
#define IMPL_OP_INFERSHAPE(op) gert::OpImplRegisterV2 op_impl_register_infershape_##op = gert::OpImplRegisterV2(#op)

#define IMPL_OP(op) IMPL_OP_COUNTER_NUMBER(op, __COUNTER__)
#define IMPL_OP_COUNTER_NUMBER(op, number) IMPL_OP_COUNTER(op, number)
#define IMPL_OP_COUNTER(op, number) \
    static gert::OpImplRegisterV2 op_impl_register_##op##number __attribute__((unused)) = gert::OpImplRegisterV2(#op)

#endif
