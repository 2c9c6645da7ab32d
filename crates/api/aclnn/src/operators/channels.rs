//! Layers that treat channels, or halves of a dimension, differently.

use ops::copy::reading_first;
use ops::{Real, formula, reduce};

use super::fused_layers::halves;
use crate::prelude::*;

/// `weight`, which has one element or one for each channel, as it broadcasts to `x`.
fn along_channels(weight: &Tensor, x: &Tensor) -> Result<Tensor> {
    let channels = x.shape().get(1).copied().unwrap_or(1);
    let mut shape = vec![1; x.rank().saturating_sub(1)];
    if weight.count() != 1 && x.rank() > 1 {
        shape[0] = channels;
    }
    let name = weight.name();
    let mismatch = || format!("{name} has shape {:?}, and must be a vector of 1 or {channels}", weight.shape());
    weight.reshape(&shape).ok_or_else(|| Error::Invalid(mismatch()))
}

/// `x` where `sign` is positive, and `x * slope` elsewhere.
const LEAK: Formula<3> = formula!(float: |sign, x, slope| if sign > 0.0 { x } else { x * slope });
/// `x * sigmoid(gate)`.
const GATE: Formula<2> = formula!(float: |x, gate| x * gate.sigmoid());

/// `self` where it is positive, and elsewhere `self` times its channel's weight.
#[operator(prelu)]
#[takes(self_, weight, out: FLOATS)]
fn aclnnPrelu(self_: Input, weight: Input, out: Output) -> Plan {
    out.expect_shape(self_.shape())?;
    map(LEAK, [&self_, &self_, &along_channels(&weight, &self_)?], &out)
}

/// The gradients of `aclnnPrelu`.
#[operator(prelu_backward)]
#[takes(self_: FLOATS)]
fn aclnnPreluBackward(gradOutput: Input, self_: Input, weight: Input, gradInput: Output, gradWeight: Output) -> Plan {
    gradOutput.expect_shape(self_.shape())?;
    gradInput.expect_shape(self_.shape())?;
    let weight = along_channels(&weight, &self_)?;
    let terms = TensorMut::zeros(DType::F32, self_.shape());
    let summed: Vec<_> = (0..self_.rank() as i64).filter(|&dim| dim != 1 || weight.count() == 1).collect();
    let job = map_as(
        DType::F32,
        formula!(float: |x, grad| if x > 0.0 { 0.0 } else { x * grad }),
        [&self_, &gradOutput],
        &terms,
    )?;
    let job = job.then(map(LEAK, [&self_, &gradOutput, &weight], &gradInput)?);
    Ok(job.then(reduce::sum(&terms, &summed, DType::F32, &gradWeight)?))
}

/// The first half of `dim` times the sigmoid of the second.
#[operator(glu)]
#[takes(self_, out: FLOATS + F64)]
fn aclnnGlu(self_: Input, dim: i64, out: ConstOutput) -> Plan {
    let [x, gate] = halves(&self_, dim)?;
    out.expect_shape(x.shape())?;
    map(GATE, [&x, &gate], &out)
}

/// The gradient of `aclnnGlu`.
#[operator(glu_backward)]
#[takes(self_: FLOATS + F64)]
fn aclnnGluBackward(gradOut: Input, self_: Input, dim: i64, out: ConstOutput) -> Plan {
    out.expect_shape(self_.shape())?;
    reading_first(vec![gradOut.clone(), self_.clone()], &out, move |inputs, out| {
        let (grad, [x, gate]) = (&inputs[0], halves(&inputs[1], dim)?);
        grad.expect_shape(x.shape())?;
        let [x_grad, gate_grad] = halves(out, dim)?.map(|half| out.writable(half));
        let slope = formula!(float: |grad, x, gate| { let open = gate.sigmoid(); grad * x * open * (1.0 - open) });
        Ok(map(GATE, [grad, &gate], &x_grad)?.then(map(slope, [grad, &x, &gate], &gate_grad)?))
    })
}

/// Deals out the channels of `groups` groups in turn.
#[operator(channel_shuffle)]
#[takes(self_: ORDINARY + BF16)]
fn aclnnChannelShuffle(self_: Input, groups: i64, out: Output) -> Plan {
    ensure!(self_.rank() >= 3, "self has shape {:?}, and must have at least 3 dimensions", self_.shape());
    out.expect_shape(self_.shape())?;
    out.expect_dtype(&[self_.dtype()])?;
    let channels = self_.shape()[1];
    ensure!(groups > 0 && channels as i64 % groups == 0, "{channels} channels do not make {groups} groups");
    if self_.is_empty() {
        return Ok(Job::default());
    }
    let (groups, size) = (groups as usize, channels / groups as usize);
    copy(&self_.split(1, groups, size).transpose(1, 2), &out.split(1, size, groups))
}
