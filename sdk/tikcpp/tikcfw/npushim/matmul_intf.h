// What the vendor's Matmul headers add to kernel_operator.h. A source without them may have its own CubeFormat.
#pragma once

#include <kernel_operator.h>
#include <npushim/matmul.h>

namespace AscendC {

// Kernels reach it with wider numbers, which a card cuts to 16 bits too.
constexpr uint16_t CeilDiv(uint16_t a, uint16_t b) { return (a + b - 1) / b; }

}  // namespace AscendC

namespace matmul = AscendC;

namespace npushim::device {

// Takes objects, each with its tiling or without. Gives whether the cube core goes on beside the vector cores.
inline bool StartMatmuls() { return false; }
template <class Object, class... Rest>
bool StartMatmuls(Object &object, Rest &&...rest)
{
    const auto withTiling = [&](const TCubeTiling *tiling, auto &&...others) {
        return object.Init(tiling), StartMatmuls(others...);
    };
    if constexpr (std::is_invocable_v<void (*)(const TCubeTiling *, ...), std::decay_t<Rest>...>)
        return withTiling(rest...) || Object::isDualMaster;
    else return withTiling(nullptr, rest...) || Object::isDualMaster;
}

// On a card the cube core now serves the vector cores. Here they compute for themselves, so it has nothing to do.
inline bool ServesMatmuls() { return IsCube() && Register<3>() > 0; }

}  // namespace npushim::device

#ifdef ASCENDC_CUBE_ONLY
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) (void(pipe), void(::npushim::device::StartMatmuls(__VA_ARGS__)))
#else
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
    if (void(pipe), !::npushim::device::StartMatmuls(__VA_ARGS__) && ::npushim::device::ServesMatmuls()) return
#endif
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
