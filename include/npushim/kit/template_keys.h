// The host's side of ascendc/host_api/tiling/template_argument.h: it packs template arguments into a tiling key.
#ifndef NPUSHIM_KIT_TEMPLATE_KEYS_H
#define NPUSHIM_KIT_TEMPLATE_KEYS_H

// Operators rely on the standard headers that the vendor's brings in.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <vector>

#include "../../graph/c_types.h"

struct ParamStruct {
    // For a UINT, `values` starts with their kind, and `vals` has them one by one.
    ParamStruct(const char *parameter, uint32_t type, uint8_t bits, std::vector<uint64_t> values);

    const char *name;
    uint32_t paramType;
    uint8_t bitWidth;
    std::vector<uint64_t> vals;
};
using TilingDeclareParams = std::vector<ParamStruct>;
using TilingSelectParams = std::vector<std::vector<ParamStruct>>;

namespace AscendC {

// Packs from bit 0, in declared order: a UINT as its index among the declared values, the others as they are.
// INVALID_TILING_KEY, with the reason on stderr, for an undeclared UINT, for more than 64 bits, or if there are
// selections and none has these arguments.
uint64_t EncodeTilingKey(const TilingDeclareParams &declared, const TilingSelectParams &selections,
                         const std::vector<uint64_t> &arguments);

}  // namespace AscendC

#define ASCENDC_TPL_DTYPE_DECL(name, ...) ParamStruct(#name, ASCENDC_TPL_DTYPE, 8, {__VA_ARGS__})
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ParamStruct(#name, ASCENDC_TPL_DTYPE, 8, {__VA_ARGS__})
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ParamStruct(#name, ASCENDC_TPL_FORMAT, 8, {__VA_ARGS__})
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ParamStruct(#name, ASCENDC_TPL_UINT, bits, {__VA_ARGS__})
#define ASCENDC_TPL_BOOL_DECL(name, ...) ParamStruct(#name, ASCENDC_TPL_BOOL, 1, {__VA_ARGS__})
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ParamStruct(#name, ASCENDC_TPL_SHARED_KERNEL_TYPE, 8, {__VA_ARGS__})
#define ASCENDC_TPL_ARGS_DECL(op, ...) static TilingDeclareParams g_tilingDeclareParams{__VA_ARGS__}

// Without ASCENDC_DEBUG the selections are not compiled, and may name what only the kernel has.
#ifdef ASCENDC_DEBUG
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) ParamStruct(#name, ASCENDC_TPL_UINT, 0, {__VA_ARGS__})
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ParamStruct("kernel_type", ASCENDC_TPL_KERNEL_TYPE, 8, {__VA_ARGS__})
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ParamStruct("deterministic", ASCENDC_TPL_DETERMINISTIC, 1, {__VA_ARGS__})
#define ASCENDC_TPL_TILING_STRUCT_SEL(...)
#define ASCENDC_TPL_ARGS_SEL(...) std::vector<ParamStruct>{__VA_ARGS__}
#define ASCENDC_TPL_SEL(...) static TilingSelectParams g_tilingSelectParams{__VA_ARGS__}
#define GET_TPL_TILING_KEY(...) ::AscendC::EncodeTilingKey(g_tilingDeclareParams, g_tilingSelectParams, {__VA_ARGS__})
#else
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ::AscendC::EncodeTilingKey(g_tilingDeclareParams, {}, {__VA_ARGS__})
#endif

#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
