// Build the contexts of inference for a test, the vendor's way. npushim/tiling_case.h is shorter.
#ifndef NPUSHIM_KIT_INFERENCE_BUILDERS_H
#define NPUSHIM_KIT_INFERENCE_BUILDERS_H

#include <numeric>

#include "../../base/context_builder/op_tiling_context_builder.h"

namespace gert {

// Its setters are those of OpTilingContextBuilder, whose name its messages have.
template <class Builder, class Context> class OpInferenceBuilder {
public:
    Builder &OpType(const ge::AscendString &type) { return node_.OpType(type), Self(); }
    Builder &OpName(const ge::AscendString &name) { return node_.OpName(name), Self(); }
    Builder &IONum(size_t inputs, size_t outputs) { return node_.IONum(inputs, outputs), Expect(inputs, outputs); }
    Builder &IOInstanceNum(const std::vector<uint32_t> &inputs, const std::vector<uint32_t> &outputs)
    {
        node_.IOInstanceNum(inputs, outputs);
        return Expect(std::accumulate(inputs.begin(), inputs.end(), size_t{0}),
                      std::accumulate(outputs.begin(), outputs.end(), size_t{0}));
    }
    template <class T> Builder &AppendAttr(const T &value) { return node_.AppendAttr(value), Self(); }

    ContextHolder<Context> Build()
    {
        struct Built {
            std::vector<Tensor> inputs, outputs;
            ContextHolder<TilingContext> node;
            std::unique_ptr<Context> context;
        };
        const std::shared_ptr<Built> built(new Built{inputs_, outputs_, {}, nullptr});
        node_.InputTensors(Pointers(built->inputs)).OutputTensors(Pointers(built->outputs));
        // Inference can reach neither of these.
        built->node = node_.CompileInfo(this).PlatformInfo(this).Build();
        ContextHolder<Context> holder;
        if (built->node.GetContext() == nullptr) return holder;
        built->context.reset(new Context(*built->node.GetContext()));
        holder.context_ = std::shared_ptr<Context>(built, built->context.get());
        return holder;
    }

protected:
    // An index past the declared ones adds one tensor, which Build then refuses.
    Builder &Describe(std::vector<Tensor> &tensors, size_t index, ge::DataType type, ge::Format origin,
                      ge::Format storage)
    {
        const Tensor tensor({}, StorageFormat(origin, storage, {}), type);
        if (index < tensors.size()) tensors[index] = tensor;
        else tensors.push_back(tensor);
        return Self();
    }

    std::vector<Tensor> inputs_, outputs_;

private:
    Builder &Self() { return static_cast<Builder &>(*this); }
    Builder &Expect(size_t inputs, size_t outputs)
    {
        // More than this is a mistake, which Build refuses.
        const size_t most = 1 << 16;
        const Tensor unknown({}, {}, ge::DT_UNDEFINED);
        inputs_.resize(std::min(inputs, most), unknown);
        outputs_.resize(std::min(outputs, most), unknown);
        return Self();
    }
    static std::vector<Tensor *> Pointers(std::vector<Tensor> &tensors)
    {
        std::vector<Tensor *> pointers;
        for (Tensor &tensor : tensors) pointers.push_back(&tensor);
        return pointers;
    }

    OpTilingContextBuilder node_;
};

class OpInferShapeContextBuilder : public OpInferenceBuilder<OpInferShapeContextBuilder, InferShapeContext> {
public:
    // One for each instance. Their data is borrowed.
    OpInferShapeContextBuilder &InputTensors(const std::vector<Tensor *> &tensors)
    {
        inputs_.clear();
        for (const Tensor *tensor : tensors) {
            if (tensor != nullptr) inputs_.push_back(*tensor);
        }
        return *this;
    }
    OpInferShapeContextBuilder &OutputTensorDesc(size_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                                                 const ExpandDimsType & = {})
    {
        return Describe(outputs_, index, type, origin, storage);
    }
};

class OpInferDataTypeContextBuilder : public OpInferenceBuilder<OpInferDataTypeContextBuilder, InferDataTypeContext> {
public:
    OpInferDataTypeContextBuilder &InputTensorDesc(size_t index, ge::DataType type, ge::Format origin,
                                                   ge::Format storage, const ExpandDimsType & = {})
    {
        return Describe(inputs_, index, type, origin, storage);
    }
    OpInferDataTypeContextBuilder &OutputTensorDesc(size_t index, ge::Format origin, ge::Format storage,
                                                    const ExpandDimsType & = {})
    {
        return Describe(outputs_, index, ge::DT_UNDEFINED, origin, storage);
    }
};

}  // namespace gert

#endif
