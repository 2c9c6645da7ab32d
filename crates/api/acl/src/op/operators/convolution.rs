//! Convolutions of NCHW images.

use ops::nn::convolution::{Convolution, ConvolutionSettings};
use ops::{Error, Plan, Result, Tensor};

use crate::op::call::Call;

fn convolution(call: &Call, [input, filter, output]: [&Tensor; 3], is_transposed: bool) -> Result<Convolution> {
    let attributes = call.attributes;
    attributes.expect_text("data_format", "NHWC", "NCHW")?;
    let [_, _, stride @ ..] = attributes.four("strides", None)?;
    let [_, _, dilation @ ..] = attributes.four("dilations", Some(1))?;
    let [_, _, extra @ ..] = attributes.four("output_padding", Some(0))?;
    let [top, bottom, left, right] = attributes.four("pads", None)?;
    if (top, left) != (bottom, right) {
        return Err(Error::Unsupported("a convolution with other pads before than after".to_owned()));
    }
    input.expect_rank(4)?;
    let settings = ConvolutionSettings {
        stride: &stride,
        padding: &[top, left],
        dilation: &dilation,
        transposed: is_transposed.then_some(&extra),
        groups: attributes.integer("groups", Some(1))?,
    };
    Convolution::new(input, filter, output, &settings)
}

fn convolve(call: &Call, is_transposed: bool) -> Plan {
    let (x, y) = (call.input("x"), call.output("y"));
    let bias = call.optional("bias").map(Tensor::from);
    convolution(call, [&x, &call.input("filter"), &y], is_transposed)?.forward(x, bias, y)
}

pub fn forward(call: &Call) -> Plan {
    convolve(call, false)
}

pub fn transposed(call: &Call) -> Plan {
    convolve(call, true)
}

pub fn of_input(call: &Call) -> Plan {
    let (grad, y) = (call.input("out_backprop"), call.output("y"));
    convolution(call, [&y, &call.input("filter"), &grad], false)?.backward(
        y.clone().into(),
        grad,
        [Some(y), None, None],
    )
}

pub fn of_filter(call: &Call) -> Plan {
    let (x, grad, y) = (call.input("x"), call.input("out_backprop"), call.output("y"));
    convolution(call, [&x, &y, &grad], false)?.backward(x, grad, [None, Some(y), None])
}
