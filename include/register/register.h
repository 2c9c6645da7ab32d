// A plugin that maps another framework's operator to a graph's. No graph is built here, so nothing is registered.
#ifndef NPUSHIM_REGISTER_REGISTER_H
#define NPUSHIM_REGISTER_REGISTER_H

#include "../graph/operator_reg.h"

namespace domi {

using Status = uint32_t;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF;
enum FrameworkType { CAFFE = 0, MINDSPORE = 1, TENSORFLOW = 3, ANDROID_NN = 4, ONNX = 5 };
enum class ImplyType : unsigned { BUILTIN, BUILDIN = BUILTIN, TVM, CUSTOM, AI_CPU };

inline Status AutoMappingByOpFn(const ge::Operator &, ge::Operator &)
{
    return FAILED;
}

struct OpRegistrationData {
    explicit OpRegistrationData(const char *) {}
    OpRegistrationData &FrameworkType(domi::FrameworkType) { return *this; }
    OpRegistrationData &ImplyType(domi::ImplyType) { return *this; }
    OpRegistrationData &OriginOpType(const char *) { return *this; }
    OpRegistrationData &OriginOpType(const std::vector<ge::AscendString> &) { return *this; }
    template <class Function> OpRegistrationData &ParseParamsByOperatorFn(Function) { return *this; }
};

}  // namespace domi

#define REGISTER_CUSTOM_OP(name) NPUSHIM_CUSTOM_OP(name, __COUNTER__)
#define NPUSHIM_CUSTOM_OP(name, number) NPUSHIM_NUMBERED_CUSTOM_OP(name, number)
#define NPUSHIM_NUMBERED_CUSTOM_OP(name, number) \
    static domi::OpRegistrationData g_custom_op_##number __attribute__((unused)) = domi::OpRegistrationData(name)

#endif
