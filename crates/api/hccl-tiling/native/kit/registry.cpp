// The registry of operators' functions.
#include "npushim/kit/registry.h"

#include <dlfcn.h>

#include "support.h"

namespace gert {

using Functions = OpImplKernelRegistry::OpImplFunctionsV2;

static_assert(std::is_trivial_v<Functions> && sizeof(Functions) <= 256, "the core keeps it as zeroed bytes");

OpImplRegisterV2::OpImplRegisterV2(const char *opType)
{
    void *entry = nullptr;
    NPUSHIM_CORE(npushim_kit_add_operator, opType, &entry);
    functions_ = static_cast<Functions *>(entry);
}

OpImplRegisterV2 &OpImplRegisterV2::InferShape(InferShapeKernelFunc infer)
{
    if (functions_ != nullptr && infer != nullptr) functions_->infer_shape = infer;
    return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::InferShapeRange(InferShapeRangeKernelFunc infer)
{
    if (functions_ != nullptr && infer != nullptr) functions_->infer_shape_range = infer;
    return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::InferDataType(InferDataTypeKernelFunc infer)
{
    if (functions_ != nullptr && infer != nullptr) functions_->infer_datatype = infer;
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
    if (functions_ != nullptr && tiling != nullptr) {
        functions_->tiling = tiling;
        functions_->max_tiling_data_size = maxTilingDataSize;
    }
    return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::TilingParse(ge::graphStatus (*parse)(TilingParseContext *), void *(*create)(),
                                                void (*destroy)(void *))
{
    if (functions_ != nullptr) {
        functions_->tiling_parse = reinterpret_cast<decltype(Functions::tiling_parse)>(parse);
        functions_->compile_info_creator = create;
        functions_->compile_info_deleter = destroy;
    }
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
