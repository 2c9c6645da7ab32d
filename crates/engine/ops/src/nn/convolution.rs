//! Convolution in one to three dimensions, as matrix products of each sample's unfolded windows.
//!
//! A convolution reads windows of a *wide* tensor into a *narrow* one. Its input's gradient goes the other way, and
//! so does a transposed convolution, so three products serve all six cases.

use super::checks::{expect_floats, per_dimension};
use crate::copy::copy;
use crate::elementwise::map;
use crate::formulas::arithmetic::ADD;
use crate::matmul::{add_matmul, matmul};
use crate::rows::{map_rows, sum};
use crate::{DType, Job, Layout, Plan, Result, Tensor, TensorMut, common_type, ensure};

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
    stride: Vec<usize>,
    padding: Vec<usize>,
    dilation: Vec<usize>,
    groups: usize,
    is_transposed: bool,
    /// The shapes of one sample: channels, then space.
    wide: Vec<usize>,
    narrow: Vec<usize>,
    /// What the sums are made in.
    dtype: DType,
}

/// The elements of a row-major tensor, in another shape.
fn reshaped(tensor: &TensorMut, shape: &[usize]) -> TensorMut {
    tensor.writable(tensor.with_layout(Layout::contiguous(shape)))
}

fn add_to(sum: &TensorMut, term: &Tensor) -> Result {
    map(ADD, [sum, term], sum)?.run()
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

        let [wide, narrow] =
            if is_transposed { [output, input] } else { [input, output] }.map(|t| t.shape()[1..].to_vec());
        let dtype = common_type(input.dtype(), DType::F32);
        let convolution =
            Self { weight: weight.clone(), stride, padding, dilation, groups, is_transposed, wide, narrow, dtype };
        Layout::check_shape(&convolution.padded_shape())?;
        Layout::check_shape(&convolution.columns_shape())?;
        Ok(convolution)
    }

    fn padded_shape(&self) -> Vec<usize> {
        let space = self.wide[1..].iter().zip(&self.padding).map(|(size, padding)| size + 2 * padding);
        self.wide[..1].iter().copied().chain(space).collect()
    }

    fn taps(&self) -> usize {
        self.weight.shape()[2..].iter().product()
    }

    /// For each wide channel and each tap of the kernel, what the tap meets at each narrow position.
    fn columns_shape(&self) -> Vec<usize> {
        [&[self.wide[0], self.taps()], &self.narrow[1..]].concat()
    }

    /// Zeros for a padded wide sample, and the part of them that is not padding.
    fn padded_zeros(&self) -> (TensorMut, TensorMut) {
        let padded = TensorMut::zeros(self.dtype, &self.padded_shape());
        let inner = (1..padded.rank())
            .fold(padded.clone(), |view, dim| view.narrow(dim, self.padding[dim - 1], self.wide[dim]));
        (padded, inner)
    }

    fn met_by_tap(&self, mut tap: usize, padded: &TensorMut) -> TensorMut {
        (1..padded.rank()).rev().fold(padded.clone(), |view, dim| {
            let kernel = self.weight.shape()[dim + 1];
            let start = tap % kernel * self.dilation[dim - 1];
            tap /= kernel;
            view.slice(dim, start, self.narrow[dim], self.stride[dim - 1] as isize)
        })
    }

    /// A row-major tensor as a matrix for each group, with a column for each narrow position.
    fn by_position(&self, tensor: &TensorMut) -> TensorMut {
        let positions: usize = self.narrow[1..].iter().product();
        reshaped(tensor, &[self.groups, tensor.count() / self.groups / positions, positions])
    }

    /// A row-major tensor of the weight's shape as a matrix for each group, with a row for each filter.
    fn by_filter(&self, tensor: &TensorMut) -> TensorMut {
        reshaped(tensor, &[self.groups, self.narrow[0] / self.groups, tensor.count() / self.narrow[0]])
    }

    fn unfold(&self, sample: &Tensor) -> Result<TensorMut> {
        let (padded, inner) = self.padded_zeros();
        let columns = TensorMut::zeros(self.dtype, &self.columns_shape());
        copy(sample, &inner)?.run()?;
        (0..self.taps()).try_for_each(|tap| copy(&self.met_by_tap(tap, &padded), &columns.select(1, tap))?.run())?;
        Ok(self.by_position(&columns))
    }

    fn narrowed(&self, filters: &Tensor, sample: &Tensor) -> Result<TensorMut> {
        let result = TensorMut::zeros(self.dtype, &self.narrow);
        let columns = self.unfold(sample)?;
        matmul(filters, &columns, &self.by_position(&result))?.run()?;
        Ok(result)
    }

    fn widened(&self, filters: &Tensor, sample: &Tensor) -> Result<TensorMut> {
        let (padded, inner) = self.padded_zeros();
        let columns = TensorMut::zeros(self.dtype, &self.columns_shape());
        let sample = self.by_position(&sample.snapshot(self.dtype)?);
        matmul(&filters.transpose(1, 2), &sample, &self.by_position(&columns))?.run()?;
        (0..self.taps()).try_for_each(|tap| add_to(&self.met_by_tap(tap, &padded), &columns.select(1, tap)))?;
        Ok(inner)
    }

    fn convolve(self, widens: bool, from: Tensor, bias: Option<Tensor>, to: TensorMut) -> Job {
        let skips_none = self.stride.iter().chain(&self.dilation).all(|&step| step == 1);
        let job = Job::new(&[&from, &self.weight], &[&to]).reading(&bias).step(move || {
            let from = from.apart_from(&to)?;
            let filters = self.by_filter(&self.weight.snapshot(self.dtype)?);
            let bias = bias.map(|bias| bias.apart_from(&to)).transpose()?;
            let direction = if widens { Self::widened } else { Self::narrowed };
            (0..to.shape()[0]).try_for_each(|sample| {
                let result = direction(&self, &filters, &from.select(0, sample))?;
                if let Some(bias) = &bias {
                    add_to(&result.move_last(&[0]), bias)?;
                }
                copy(&result, &to.select(0, sample))?.run()
            })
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
        Job::new(&[&wide, &narrow], &[&out]).step(move || {
            let total = TensorMut::zeros(self.dtype, out.shape());
            let sums = self.by_filter(&total);
            for sample in 0..wide.shape()[0] {
                let narrow = self.by_position(&narrow.select(0, sample).snapshot(self.dtype)?);
                add_matmul(&sums, 1.0, &narrow, &self.unfold(&wide.select(0, sample))?.transpose(1, 2), 1.0, &sums)?
                    .run()?;
            }
            copy(&total, &out)?.run()
        })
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
        let of_bias = bias_out.map(|out| {
            map_rows::<f64>(out.count(), &[&grad.transpose(0, 1)], &[&out], |given, results| {
                results[0][0] = sum(&given[0])
            })
        });
        let of_weight = weight_out.map(|out| self.clone().weight_gradient(wide, narrow, out));
        let widens = !self.is_transposed;
        let of_input = input_out.map(|out| self.convolve(widens, grad, None, out));
        Ok([of_bias, of_weight, of_input].into_iter().flatten().collect())
    }
}
