//! The single operators that are simulated: those that `torch_npu` reaches although the aclnn ones exist.

mod convolution;
mod recurrent;

use ascend::abi::aclDataType;
use ascend::elements::from_acl;
use ops::copy::copy;
use ops::elementwise::{choose, map_as};
use ops::formulas::arithmetic::MULTIPLY;
use ops::nn::softmax::{SoftmaxForm, backward, softmax};
use ops::{DType, Error, Plan, Scalar, TensorMut, ensure, linalg, reduce};

use super::call::{Call, Operator};

const fn operator(
    name: &'static str,
    inputs: &'static str,
    outputs: &'static str,
    plan: fn(&Call) -> Plan,
) -> Operator {
    Operator { name, inputs, outputs, plan }
}

pub const OPERATORS: &[Operator] = &[
    operator("Cast", "x", "y", cast),
    operator("Identity", "x", "y", identity),
    operator("ReduceSum", "x axes", "y", sum),
    operator("CdistGrad", "grad x1 x2 cdist", "y", distances_backward),
    operator("ScaledMaskedSoftmax", "x mask", "y", masked_softmax),
    operator("ScaledMaskedSoftmaxGrad", "y_grad y mask", "x_grad", masked_softmax_backward),
    operator("Conv2D", "x filter bias?", "y", convolution::forward),
    operator("Conv2DTranspose", "input_size x filter bias?", "y", convolution::transposed),
    operator("Conv2DBackpropInput", "input_size filter out_backprop", "y", convolution::of_input),
    operator("Conv2DBackpropFilter", "x filter_size out_backprop", "y", convolution::of_filter),
    operator("DynamicRNN", "x w b seq_length? init_h? init_c?", "y output_h output_c i j f o tanhc", recurrent::lstm),
    operator(
        "DynamicRNNGrad",
        "x w b y init_h init_c h c dy dh dc i j f o tanhct? seq_length? mask? wci? wcf? wco?",
        "dw db dx dh_prev dc_prev",
        recurrent::lstm_backward,
    ),
    operator(
        "DynamicRNNV2",
        "x weight_input weight_hidden b? seq_length? init_h? init_c?",
        "y output_h output_c i j f o tanhc",
        recurrent::lstm_v2,
    ),
    operator(
        "DynamicRNNV2Grad",
        "x weight_input weight_hidden y init_h init_c h c dy dh dc i j f o tanhct seq_length? wci? wcf? wco? mask?",
        "dw_input dw_hidden db dx dh_prev dc_prev",
        recurrent::lstm_v2_backward,
    ),
    operator(
        "DynamicGRUV2",
        "x weight_input weight_hidden bias_input? bias_hidden? seq_length? init_h?",
        "y output_h update reset new hidden_new",
        recurrent::gru,
    ),
    operator(
        "DynamicGRUV2Grad",
        "x weight_input weight_hidden y init_h h dy dh update reset new hidden_new seq_length? mask?",
        "dw_input dw_hidden db_input db_hidden dx dh_prev",
        recurrent::gru_backward,
    ),
];

fn cast(call: &Call) -> Plan {
    let wanted = from_acl(aclDataType(call.attributes.integer("dst_type", None)?.try_into().unwrap_or(-1)));
    let wanted = wanted.ok_or_else(|| Error::Invalid("the attribute dst_type must name a type".to_owned()))?;
    let (x, y) = (call.input("x"), call.output("y"));
    y.expect_dtype(&[wanted])?;
    y.expect_shape(x.shape())?;
    copy(&x, &y)
}

/// It changes the format.
fn identity(call: &Call) -> Plan {
    let (x, y) = (call.input("x"), call.output("y"));
    y.expect_dtype(&[x.dtype()])?;
    y.expect_shape(x.shape())?;
    copy(&x, &y)
}

fn sum(call: &Call) -> Plan {
    let (x, axes, y) = (call.input("x"), call.constants("axes")?, call.output("y"));
    y.expect_dtype(&[x.dtype()])?;
    if axes.is_empty() { identity(call) } else { reduce::sum(&x, &axes, x.dtype(), &y) }
}

/// Every input comes stretched to `[..., rows of x1, rows of x2, columns]`. An order of -1 is infinity.
fn distances_backward(call: &Call) -> Plan {
    let [grad, x1, x2] = ["grad", "x1", "x2"].map(|name| call.input(name));
    ensure!(grad.rank() >= 3, "grad has shape {:?}, and must have 3 sizes or more", grad.shape());
    x1.expect_shape(grad.shape())?;
    x2.expect_shape(grad.shape())?;
    if grad.is_empty() {
        return copy(&Scalar::from(0.0), &call.output("y"));
    }
    let last = grad.rank() - 1;
    let order = Some(call.attributes.number("p", 2.0)?).filter(|&order| order != -1.0).unwrap_or(f64::INFINITY);
    let [grad, x1, x2] = [grad.select(last, 0), x1.select(last - 1, 0), x2.select(last - 2, 0)];
    linalg::distances_backward(&grad, &x1, &x2, order, &call.output("y"))
}

/// `out = mask ? masked : values * scale`.
fn scale_and_mask(call: &Call, values: &TensorMut, masked: f64, out: &TensorMut) -> Plan {
    call.attributes.expect_default("fixed_triu_mask", 0.0)?;
    let scale = Scalar::from(call.attributes.number("scale", 1.0)?);
    let scaled = TensorMut::zeros(DType::F32, values.shape());
    let job = map_as(DType::F32, MULTIPLY, [values, &scale], &scaled)?;
    Ok(job.then(choose(DType::F32, [&call.input("mask"), &Scalar::from(masked), &scaled], out)?))
}

fn masked_softmax(call: &Call) -> Plan {
    let x = call.output("x");
    let scores = TensorMut::zeros(DType::F32, x.shape());
    Ok(scale_and_mask(call, &x, -10000.0, &scores)?.then(softmax(SoftmaxForm::Plain, &scores, -1, &call.output("y"))?))
}

fn masked_softmax_backward(call: &Call) -> Plan {
    let y = call.input("y");
    let of_scores = TensorMut::zeros(DType::F32, y.shape());
    let job = backward(SoftmaxForm::Plain, &call.input("y_grad"), &y, -1, &of_scores)?;
    Ok(job.then(scale_and_mask(call, &of_scores, 0.0, &call.output("x_grad"))?))
}
