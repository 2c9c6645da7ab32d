// The registry of tiling functions. The process has one, whichever library an operator is in.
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
    };
};

// A later registration of the same operator replaces only what it sets.
class OpImplRegisterV2 {
public:
    explicit OpImplRegisterV2(const char *opType);

    OpImplRegisterV2 &Tiling(ge::graphStatus (*tiling)(TilingContext *), size_t maxTilingDataSize = 2048);
    template <class T> OpImplRegisterV2 &TilingParse(ge::graphStatus (*parse)(TilingParseContext *))
    {
        return TilingParse(parse, []() -> void * { return new T(); },
                           [](void *info) { delete static_cast<T *>(info); });
    }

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

#define IMPL_OP(op) IMPL_OP_COUNTER_NUMBER(op, __COUNTER__)
#define IMPL_OP_COUNTER_NUMBER(op, number) IMPL_OP_COUNTER(op, number)
#define IMPL_OP_COUNTER(op, number) \
    static gert::OpImplRegisterV2 op_impl_register_##op##number __attribute__((unused)) = gert::OpImplRegisterV2(#op)

#endif
