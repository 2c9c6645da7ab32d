// An operator's definition: its parameters, its functions and its SoCs. Link with -ltiling_api.
#ifndef NPUSHIM_REGISTER_OP_DEF_H
#define NPUSHIM_REGISTER_OP_DEF_H

#include "../graph/operator_reg.h"
#include "../npushim/kit/kit.h"
#include "../npushim/kit/op_def_parts.h"

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator &, ge::AscendString &);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator &, const ge::AscendString &, ge::AscendString &);
}  // namespace optiling

#define NPUSHIM_HERE npushim_host::Place place = npushim_host::Place::Here()

namespace ops {

class OpAICoreConfig {
public:
    OpAICoreConfig() = default;
    // With the usual flags.
    OpAICoreConfig(const char *)
    {
        DynamicCompileStaticFlag(true).DynamicFormatFlag(true).DynamicRankSupportFlag(true);
        DynamicShapeSupportFlag(true).NeedCheckSupportFlag(false).PrecisionReduceFlag(true);
    }

    // Each overrides the operator's parameter of that name.
    OpParamDef &Input(const char *name, NPUSHIM_HERE) { return inputs_.Named(name, place); }
    OpParamDef &Output(const char *name, NPUSHIM_HERE) { return outputs_.Named(name, place); }
    OpAICoreConfig &DynamicCompileStaticFlag(bool on) { return Flag("dynamicCompileStatic.flag", on); }
    OpAICoreConfig &DynamicFormatFlag(bool on) { return Flag("dynamicFormat.flag", on); }
    OpAICoreConfig &DynamicRankSupportFlag(bool on) { return Flag("dynamicRankSupport.flag", on); }
    OpAICoreConfig &DynamicShapeSupportFlag(bool on) { return Flag("dynamicShapeSupport.flag", on); }
    OpAICoreConfig &NeedCheckSupportFlag(bool on) { return Flag("needCheckSupport.flag", on); }
    OpAICoreConfig &PrecisionReduceFlag(bool on) { return Flag("precision_reduce.flag", on); }
    OpAICoreConfig &ExtendCfgInfo(const char *key, const char *value) { return settings_[key] = value, *this; }

private:
    friend struct npushim_host::Reader;
    friend class OpAICoreDef;

    OpAICoreConfig &Flag(const char *key, bool on) { return ExtendCfgInfo(key, on ? "true" : "false"); }

    npushim_host::Parts<OpParamDef> inputs_, outputs_;
    std::map<ge::AscendString, ge::AscendString> settings_;
    npushim_host::Place place_ = {"", 0};
};

class OpAICoreDef {
public:
    OpAICoreDef &SetTiling(gert::OpImplRegisterV2::TilingKernelFunc tiling) { return tiling_ = tiling, *this; }
    gert::OpImplRegisterV2::TilingKernelFunc &GetTiling() { return tiling_; }
    OpAICoreDef &AddConfig(const char *soc, NPUSHIM_HERE) { return AddConfig(soc, OpAICoreConfig(soc), place); }
    OpAICoreDef &AddConfig(const char *soc, const OpAICoreConfig &config, NPUSHIM_HERE)
    {
        (configs_[soc] = config).place_ = place;
        return *this;
    }
    OpAICoreDef &LaunchWithZeroEleOutputTensors(bool launches) { return launchesWithEmptyOutputs_ = launches, *this; }

    // Only a graph's compiler calls these.
    OpAICoreDef &SetCheckSupport(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef &SetOpSelectFormat(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef &SetOpSupportInfo(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef &SetOpSpecInfo(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef &SetParamGeneralize(optiling::PARAM_GENERALIZE_FUNC) { return *this; }

private:
    friend struct npushim_host::Reader;

    gert::OpImplRegisterV2::TilingKernelFunc tiling_ = nullptr;
    std::map<ge::AscendString, OpAICoreConfig> configs_;
    bool launchesWithEmptyOutputs_ = false;
};

// No kernel for the AI CPU or the host is built, so their settings are dropped.
class OpAICPUDef {
public:
    OpAICPUDef &Engine(const char *) { return *this; }
    OpAICPUDef &FlagPartial(bool) { return *this; }
    OpAICPUDef &ComputeCost(const char *) { return *this; }
    OpAICPUDef &FlagAsync(bool) { return *this; }
    OpAICPUDef &OpKernelLib(const char *) { return *this; }
    OpAICPUDef &KernelSo(const char *) { return *this; }
    OpAICPUDef &FunctionName(const char *) { return *this; }
    OpAICPUDef &UserDefined(bool) { return *this; }
    OpAICPUDef &ExtendCfgInfo(const char *, const char *) { return *this; }
};
using OpHostCPUDef = OpAICPUDef;

class OpMC2Def {
public:
    // Names string attributes. A group's place among them is i of the kernel's GetHcclContext<i>.
    OpMC2Def &HcclGroup(const char *attribute, NPUSHIM_HERE)
    {
        if (std::find(groups_.begin(), groups_.end(), attribute) == groups_.end()) groups_.emplace_back(attribute);
        place_ = place;
        return *this;
    }
    OpMC2Def &HcclGroup(std::vector<const char *> attributes, NPUSHIM_HERE)
    {
        for (const char *attribute : attributes) HcclGroup(attribute, place);
        return *this;
    }
    // For one SoC, or for those that have no choice of their own.
    void HcclServerType(ops::HcclServerType server, const char *soc = nullptr) { servers_[soc] = server; }

private:
    friend struct npushim_host::Reader;

    std::vector<ge::AscendString> groups_;
    std::map<ge::AscendString, ops::HcclServerType> servers_;
    npushim_host::Place place_ = {"", 0};
};

class OpDef {
    using Register = gert::OpImplRegisterV2;

public:
    explicit OpDef(const char *type) : type_(type) {}

    OpParamDef &Input(const char *name, NPUSHIM_HERE) { return inputs_.Named(name, place); }
    OpParamDef &Output(const char *name, NPUSHIM_HERE) { return outputs_.Named(name, place); }
    OpAttrDef &Attr(const char *name, NPUSHIM_HERE) { return attributes_.Named(name, place); }
    OpDef &SetInferShape(Register::InferShapeKernelFunc infer) { return inferShape_ = infer, *this; }
    OpDef &SetInferShapeRange(Register::InferShapeRangeKernelFunc infer) { return inferShapeRange_ = infer, *this; }
    OpDef &SetInferDataType(Register::InferDataTypeKernelFunc infer) { return inferDataType_ = infer, *this; }
    Register::InferShapeKernelFunc &GetInferShape() { return inferShape_; }
    Register::InferShapeRangeKernelFunc &GetInferShapeRange() { return inferShapeRange_; }
    Register::InferDataTypeKernelFunc &GetInferDataType() { return inferDataType_; }
    OpAICoreDef &AICore() { return aiCore_; }
    OpAICPUDef &AICPU() { return cpu_; }
    OpHostCPUDef &HostCPU() { return cpu_; }
    OpMC2Def &MC2() { return mc2_; }
    OpDef &FormatMatchMode(FormatCheckOption mode) { return strictFormats_ = mode == FormatCheckOption::STRICT, *this; }

    // These serve graphs and generated documents.
    OpDef &EnableFallBack() { return *this; }
    OpDef &Comment(CommentSection, const char *) { return *this; }

private:
    friend struct npushim_host::Reader;

    ge::AscendString type_;
    npushim_host::Parts<OpParamDef> inputs_, outputs_;
    npushim_host::Parts<OpAttrDef> attributes_;
    Register::InferShapeKernelFunc inferShape_ = nullptr;
    Register::InferShapeRangeKernelFunc inferShapeRange_ = nullptr;
    Register::InferDataTypeKernelFunc inferDataType_ = nullptr;
    OpAICoreDef aiCore_;
    OpAICPUDef cpu_;
    OpMC2Def mc2_;
    bool strictFormats_ = false;
};

}  // namespace ops

namespace npushim_host {

// For OP_ADD and REGISTER_OP_AICORE_CONFIG. Each gives 0.
int AddDefinition(const char *type, ops::OpDef definition, NPUSHIM_HERE);
int AddConfig(const char *type, const char *soc, const ops::OpAICoreConfig &config, NPUSHIM_HERE);

}  // namespace npushim_host

#undef NPUSHIM_HERE

#endif
