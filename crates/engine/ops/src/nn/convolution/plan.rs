//! Checks a convolution, and chooses how to compute it.

use super::depthwise::Depthwise;
use super::products::{Method, Products};
use super::windows::{Axis, Windows};
use crate::matmul::{add_matmul, matmul};
use crate::nn::checks::{expect_floats, per_dimension};
use crate::{DType, Job, Layout, Plan, Result, Tensor, TensorMut, ensure, reduce};

/// With fewer positions than this, a product for each sample wastes much of each vector.
const FEW_POSITIONS: usize = 64;

pub struct ConvolutionSettings<'a> {
    pub stride: &'a [i64],
    pub padding: &'a [i64],
    pub dilation: &'a [i64],
    /// For a transposed convolution, what is added to the end of each of the output's dimensions.
    pub transposed: Option<&'a [i64]>,
    pub groups: i64,
}

#[derive(Clone)]
pub struct Convolution {
    /// `[narrow channels, wide channels of a group, kernel...]`
    weight: Tensor,
    axes: Vec<Axis>,
    groups: usize,
    is_transposed: bool,
    sums_in_f64: bool,
}

impl Convolution {
    pub fn new(input: &Tensor, weight: &Tensor, output: &Tensor, settings: &ConvolutionSettings) -> Result<Self> {
        expect_floats(&[input, weight, output])?;
        ensure!(
            (3..=5).contains(&input.rank()),
            "{} has shape {:?}, and must have 3 to 5 dimensions",
            input.name(),
            input.shape()
        );
        weight.expect_rank(input.rank())?;
        ensure!(!weight.is_empty(), "{} has shape {:?}", weight.name(), weight.shape());
        let rank = input.rank() - 2;
        let stride = per_dimension("stride", settings.stride, rank, 1)?;
        let padding = per_dimension("padding", settings.padding, rank, 0)?;
        let dilation = per_dimension("dilation", settings.dilation, rank, 1)?;
        let extra = settings.transposed.map(|extra| per_dimension("outputPadding", extra, rank, 0)).transpose()?;
        let filters = weight.shape()[0];
        let groups = settings.groups;
        ensure!(groups > 0 && filters as i64 % groups == 0, "{filters} filters do not make {groups} groups");
        let groups = groups as usize;

        let channels = [weight.shape()[1] * groups, filters];
        let is_transposed = extra.is_some();
        let mut expected = vec![input.shape()[0], channels[usize::from(!is_transposed)]];
        input.expect_shape(&[&[expected[0], channels[usize::from(is_transposed)]], &input.shape()[2..]].concat())?;
        for dim in 0..rank {
            let [size, kernel, stride, padding, dilation] =
                [input.shape()[2 + dim], weight.shape()[2 + dim], stride[dim], padding[dim], dilation[dim]]
                    .map(|n| n as i128);
            let reach = dilation * (kernel - 1) + 1;
            let result = match &extra {
                Some(extra) => (size - 1) * stride + reach + extra[dim] as i128 - 2 * padding,
                None => (size + 2 * padding - reach).div_euclid(stride) + 1,
            };
            ensure!(size > 0 && result > 0, "a kernel that reaches over {reach} leaves nothing of a size of {size}");
            expected.push(usize::try_from(result).unwrap_or(usize::MAX));
        }
        output.expect_shape(&expected)?;

        let [wide, narrow] = if is_transposed { [output, input] } else { [input, output] }.map(Tensor::shape);
        let axis = |dim: usize| Axis {
            wide: wide[2 + dim],
            narrow: narrow[2 + dim],
            taps: weight.shape()[2 + dim],
            stride: stride[dim],
            padding: padding[dim],
            dilation: dilation[dim],
        };
        let axes: Vec<_> = (0..rank).map(axis).collect();
        let padded = axes.iter().map(|axis| axis.wide.saturating_add(2 * axis.padding));
        Layout::check_shape(&padded.chain([wide[1]]).collect::<Vec<_>>())?;
        Layout::check_shape(&[&wide[1..2], &weight.shape()[2..], &narrow[2..]].concat())?;
        Ok(Self { weight: weight.clone(), axes, groups, is_transposed, sums_in_f64: input.dtype() == DType::F64 })
    }

    fn method(&self) -> Box<dyn Method> {
        let (windows, weight) = (Windows::new(&self.axes), self.weight.shape());
        if self.sums_in_f64 {
            Box::new(Products::<f64>::new(windows, self.groups, weight))
        } else if weight[..2] == [self.groups, 1] && Depthwise::suits(&windows) {
            Box::new(Depthwise(windows))
        } else {
            Box::new(Products::<f32>::new(windows, self.groups, weight))
        }
    }

    /// If each window is one position, the samples are the factors as they lie.
    fn pointwise(&self, widens: bool, from: &Tensor, bias: Option<&Tensor>, to: &TensorMut) -> Option<Plan> {
        let matrices = |tensor: &Tensor| (3..tensor.rank()).try_fold(tensor.clone(), |view, _| view.join(2));
        if self.groups > 1 || !self.axes.iter().all(Axis::is_pointwise) {
            return None;
        }
        let from = matrices(from).filter(|from| from.shape()[2] >= FEW_POSITIONS || from.shape()[0] == 1)?;
        let (weight, to) = (matrices(&self.weight)?.select(2, 0), to.writable(matrices(to)?));
        let weight = if widens { weight.transpose(0, 1) } else { weight };
        Some(match bias {
            Some(bias) => add_matmul(&bias.unsqueeze(1), 1.0, &weight, &from, 1.0, &to),
            None => matmul(&weight, &from, &to),
        })
    }

    fn convolve(self, widens: bool, from: Tensor, bias: Option<Tensor>, to: TensorMut) -> Job {
        let skips_none = self.axes.iter().all(|axis| axis.stride == 1 && axis.dilation == 1);
        let job = Job::new(&[&from, &self.weight], &[&to]).reading(&bias).step(move || {
            if to.is_empty() {
                return Ok(());
            }
            if let Some(product) = self.pointwise(widens, &from, bias.as_ref(), &to) {
                return product?.run();
            }
            let (from, weight) = (from.apart_from(&to)?, self.weight.apart_from(&to)?);
            let direction = if widens { Method::widen } else { Method::narrow };
            direction(&*self.method(), &from, &weight, bias.as_ref(), &to);
            Ok(())
        });
        job.needing_all(skips_none)
    }

    pub fn forward(self, input: Tensor, bias: Option<Tensor>, output: TensorMut) -> Plan {
        if let Some(bias) = &bias {
            bias.expect_float()?;
            bias.expect_shape(&output.shape()[1..2])?;
        }
        let widens = self.is_transposed;
        Ok(self.convolve(widens, input, bias, output))
    }

    fn weight_gradient(self, wide: Tensor, narrow: Tensor, out: TensorMut) -> Job {
        Job::new(&[&wide, &narrow], &[&out])
            .step(move || self.method().weight_gradient(&wide.apart_from(&out)?, &narrow.apart_from(&out)?, &out))
    }

    /// Writes those of the gradients of the input, the weight and the bias that are given.
    pub fn backward(self, input: Tensor, grad: Tensor, outs: [Option<TensorMut>; 3]) -> Plan {
        for (out, shape) in outs.iter().zip([input.shape(), self.weight.shape(), &grad.shape()[1..2]]) {
            if let Some(out) = out {
                out.expect_float()?;
                out.expect_shape(shape)?;
            }
        }
        let [input_out, weight_out, bias_out] = outs;
        let (wide, narrow) = if self.is_transposed { (grad.clone(), input) } else { (input, grad.clone()) };
        let others: Vec<_> = (0..grad.rank() as i64).filter(|&dim| dim != 1).collect();
        let of_bias = bias_out.map(|out| reduce::sum(&grad, &others, grad.dtype(), &out)).transpose()?;
        let of_weight = weight_out.map(|out| self.clone().weight_gradient(wide, narrow, out));
        let widens = !self.is_transposed;
        let of_input = input_out.map(|out| self.convolve(widens, grad, None, out));
        Ok([of_bias, of_weight, of_input].into_iter().flatten().collect())
    }
}
