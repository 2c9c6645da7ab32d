// The registry of operators' functions.
#include "npushim/kit/registry.h"

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "records.h"

namespace gert {

using Functions = OpImplKernelRegistry::OpImplFunctionsV2;

static_assert(std::is_trivial_v<Functions> && sizeof(Functions) <= 256, "the core keeps it as zeroed bytes");

namespace {

// What this library has registered, by the operator's entry in the registry.
struct Own {
    std::mutex lock;
    std::map<const Functions *, Functions> functions;
};

Own &TheOwn()
{
    // Calls may come after static destructors.
    static Own &own = *new Own;
    return own;
}

template <class Change> void Set(Functions *entry, const Change &change)
{
    if (entry == nullptr) return;
    const std::lock_guard<std::mutex> held(TheOwn().lock);
    change(*entry);
    change(TheOwn().functions[entry]);
}

}  // namespace

OpImplRegisterV2::OpImplRegisterV2(const char *opType)
{
    void *entry = nullptr;
    NPUSHIM_CORE(npushim_kit_add_operator, opType, &entry);
    functions_ = static_cast<Functions *>(entry);
}

OpImplRegisterV2 &OpImplRegisterV2::InferShape(InferShapeKernelFunc infer)
{
    if (infer != nullptr) Set(functions_, [&](Functions &it) { it.infer_shape = infer; });
    return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::InferShapeRange(InferShapeRangeKernelFunc infer)
{
    if (infer != nullptr) Set(functions_, [&](Functions &it) { it.infer_shape_range = infer; });
    return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::InferDataType(InferDataTypeKernelFunc infer)
{
    if (infer != nullptr) Set(functions_, [&](Functions &it) { it.infer_datatype = infer; });
    return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::InferOutDataTypeSameWithFirstInput()
{
    return InferDataType([](InferDataTypeContext *context) {
        for (size_t i = 0; i < context->GetComputeNodeOutputNum(); i++) {
            context->SetOutputDataType(i, context->GetInputDataType(0));
        }
        return ge::GRAPH_SUCCESS;
    });
}

OpImplRegisterV2 &OpImplRegisterV2::Tiling(ge::graphStatus (*tiling)(TilingContext *), size_t maxTilingDataSize)
{
    if (tiling == nullptr) return *this;
    Set(functions_, [&](Functions &it) { it.tiling = tiling, it.max_tiling_data_size = maxTilingDataSize; });
    return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::TilingParse(ge::graphStatus (*parse)(TilingParseContext *), void *(*create)(),
                                                void (*destroy)(void *))
{
    Set(functions_, [&](Functions &it) {
        it.tiling_parse = reinterpret_cast<decltype(Functions::tiling_parse)>(parse);
        it.compile_info_creator = create;
        it.compile_info_deleter = destroy;
    });
    return *this;
}

const Functions *OpImplSpaceRegistryV2::GetOpImpl(const char *opType) const
{
    void *entry = nullptr;
    NPUSHIM_CORE(npushim_kit_find_operator, opType, &entry);
    return static_cast<const Functions *>(entry);
}

ge::graphStatus OpImplSpaceRegistryV2::AddSoToRegistry(const OppSoDesc &libraries)
{
    ge::graphStatus status = ge::GRAPH_SUCCESS;
    for (const ge::AscendString &path : libraries.GetSoPaths()) {
        const bool named = path.GetLength() != 0;
        if (named && dlopen(path.GetString(), RTLD_NOW | RTLD_GLOBAL) != nullptr) continue;
        npushim::kit::Complain("OpImplSpaceRegistryV2::AddSoToRegistry", named ? dlerror() : "a path is empty");
        status = ge::GRAPH_FAILED;
    }
    return status;
}

DefaultOpImplSpaceRegistryV2 &DefaultOpImplSpaceRegistryV2::GetInstance()
{
    static DefaultOpImplSpaceRegistryV2 instance;
    return instance;
}

std::shared_ptr<OpImplSpaceRegistryV2> DefaultOpImplSpaceRegistryV2::GetSpaceRegistry() const
{
    return std::atomic_load(&registry_);
}

ge::graphStatus DefaultOpImplSpaceRegistryV2::SetSpaceRegistry(const std::shared_ptr<OpImplSpaceRegistryV2> &registry)
{
    std::atomic_store(&registry_, registry);
    return ge::GRAPH_SUCCESS;
}

}  // namespace gert

std::optional<gert::Functions> npushim_host::FunctionsOf(const char *type)
{
    const gert::Functions *entry = gert::OpImplSpaceRegistryV2().GetOpImpl(type);
    if (entry == nullptr) return std::nullopt;
    if (!servesPackage) return *entry;
    const std::lock_guard<std::mutex> held(gert::TheOwn().lock);
    const gert::Functions &own = gert::TheOwn().functions[entry];
    gert::Functions chosen = own.tiling != nullptr ? own : *entry;
    // A package may have its inference in a library of its own.
    chosen.infer_shape = own.infer_shape != nullptr ? own.infer_shape : entry->infer_shape;
    chosen.infer_datatype = own.infer_datatype != nullptr ? own.infer_datatype : entry->infer_datatype;
    return chosen;
}
