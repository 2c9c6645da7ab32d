//! One matrix product with everything that quantization adds. Factors are decoded a line at a time.

use super::scales::{Run, Scales, Step, Table};
use crate::blocks::runs;
use crate::matmul::{Factor, Product};
use crate::packed::{Lines, Packed};
use crate::{DType, Error, Job, Plan, TensorMut, broadcast_shapes, ensure};

/// So many products of two int8 have an exact sum in an `f32`.
const EXACT_DEPTH: usize = 1024;
/// The sums that are finished at a time.
const RUN: usize = 256;

/// Replaces each of a run of sums.
pub type Activation = fn(&mut [f32]);

/// `activation(((x + x_shift) @ (weight + weight_offset) * weight_scale + sum_bias) * x_scale + bias)`, then
/// times `out_scale`, plus `out_offset`.
///
/// The scales of the factors may be for groups of a sum's terms. `sum_bias` comes before `weight_scale` if it is int32.
#[derive(Clone, Default)]
pub struct Terms {
    pub x_shift: f32,
    pub x_scale: Option<Scales>,
    pub weight_offset: Option<Scales>,
    pub weight_scale: Option<Scales>,
    pub sum_bias: Option<Scales>,
    pub bias: Option<Scales>,
    pub activation: Option<Activation>,
    pub out_scale: Option<Scales>,
    pub out_offset: Option<Scales>,
}

impl Terms {
    fn tables(&mut self) -> impl Iterator<Item = &mut Scales> {
        let Self { x_scale, weight_offset, weight_scale, sum_bias, bias, out_scale, out_offset, .. } = self;
        [x_scale, weight_offset, weight_scale, sum_bias, bias, out_scale, out_offset].into_iter().flatten()
    }

    /// Those of one of the matrices.
    pub fn of_matrix(&self, matrix: usize) -> Self {
        let mut terms = self.clone();
        terms.tables().for_each(|scales| *scales = scales.of_matrix(matrix));
        terms
    }

    fn integer_bias(&self) -> Option<&Scales> {
        self.sum_bias.as_ref().filter(|bias| bias.values.dtype() == DType::I32)
    }

    /// Whether the scales of `x`, and those of the weight, must be applied to the factor and not to the sums.
    fn scales_first(&self) -> [bool; 2] {
        let varies = |scales: &Option<Scales>, axis| scales.as_ref().is_some_and(|it| it.varies_along(axis));
        let has_scaled_bias = self.sum_bias.is_some() && self.integer_bias().is_none();
        [varies(&self.x_scale, 1), varies(&self.weight_scale, 0) || has_scaled_bias]
    }
}

/// `out = x @ weight`, with `terms`. Leading dimensions broadcast. Sums of integers are exact, and wrap at 32 bits.
/// An int8 result is rounded and saturated.
pub fn scaled_matmul(x: &Packed, weight: &Packed, mut terms: Terms, out: &TensorMut) -> Plan {
    let shapes = [x.shape(), weight.shape()];
    let mismatch =
        || format!("{} {:?} and {} {:?} cannot be multiplied", x.name(), shapes[0], weight.name(), shapes[1]);
    let (&[ref x_batch @ .., m, k], &[ref weight_batch @ .., rows, n]) = (&shapes[0][..], &shapes[1][..]) else {
        return Err(Error::Invalid(mismatch()));
    };
    ensure!(k == rows, "{}", mismatch());
    let batch = broadcast_shapes(&[x_batch, weight_batch])?;
    out.expect_shape(&[&batch[..], &[m, n]].concat())?;
    let is_small = |dtype: DType| matches!(dtype, DType::I4 | DType::I8);
    for (name, dtype) in [(x.name(), x.dtype()), (weight.name(), weight.dtype())] {
        ensure!(is_small(dtype) || dtype.is_float(), "{name} is {dtype}, and must be int4, int8 or floating-point");
    }
    let is_exact = is_small(x.dtype())
        && is_small(weight.dtype())
        && terms.scales_first() == [false; 2]
        && terms.weight_offset.is_none();
    if let Some(bias) = terms.integer_bias() {
        ensure!(is_exact, "{} is int32, which needs integer factors that are not scaled in groups", bias.values.name());
    }
    if out.dtype() == DType::I32 {
        let is_unscaled = terms.tables().count() == usize::from(terms.integer_bias().is_some());
        ensure!(
            is_exact && is_unscaled && terms.activation.is_none(),
            "{} is int32, which only holds sums of integers and an int32 bias",
            out.name()
        );
    } else if out.dtype() != DType::I8 {
        out.expect_float()?;
    }
    let job = Job::new(&[x.carrier(), weight.carrier()], &[out]).reading(terms.tables().map(|scales| &scales.values));
    let x = x.clone();
    let weight = weight.clone();
    let out = out.clone();
    Ok(job
        .step(move || {
            if !out.is_empty() {
                let lines = [x.apart_from(&out)?.lines(&batch)?, weight.apart_from(&out)?.lines(&batch)?];
                Work::new(lines, [m, n, k], &terms, out).run(is_exact);
            }
            Ok(())
        })
        .needing_all(true))
}

struct Work {
    lines: [Lines; 2],
    sizes: [usize; 3],
    x_shift: f32,
    /// For the lines of each factor.
    decoding: [[Step; 2]; 2],
    integer_bias: Option<Table<i64>>,
    /// For the sums, before the activation and after it.
    before: [Step; 4],
    activation: Option<Activation>,
    after: [Step; 2],
    out: TensorMut,
}

impl Work {
    fn new(lines: [Lines; 2], sizes: [usize; 3], terms: &Terms, out: TensorMut) -> Self {
        let [x_first, weight_first] = terms.scales_first();
        let scaling = |scales: &Option<Scales>, is_now: bool| Step::multiplying(scales.as_ref().filter(|_| is_now));
        let float_bias = terms.sum_bias.as_ref().filter(|_| terms.integer_bias().is_none());
        Self {
            lines,
            sizes,
            x_shift: terms.x_shift,
            decoding: [
                [Step::adding(None), scaling(&terms.x_scale, x_first)],
                [Step::adding(terms.weight_offset.as_ref()), scaling(&terms.weight_scale, weight_first)],
            ],
            integer_bias: terms.integer_bias().map(Scales::integers),
            before: [
                scaling(&terms.weight_scale, !weight_first),
                Step::adding(float_bias),
                scaling(&terms.x_scale, !x_first),
                Step::adding(terms.bias.as_ref()),
            ],
            activation: terms.activation,
            after: [Step::multiplying(terms.out_scale.as_ref()), Step::adding(terms.out_offset.as_ref())],
            out,
        }
    }

    /// Fills `into` from a line of a factor. `skipped` terms of each sum are left out.
    fn read(&self, side: usize, skipped: usize, [matrix, mut line, mut start]: [usize; 3], into: &mut [f32]) {
        let lines = &self.lines[side];
        *if lines.are_columns == (side == 0) { &mut line } else { &mut start } += skipped;
        lines.read(matrix, line, start, into);
        if side == 0 && self.x_shift != 0.0 {
            into.iter_mut().for_each(|value| *value += self.x_shift);
        }
        for step in &self.decoding[side] {
            step.apply(Run { matrix, line, start, is_column: lines.are_columns }, into);
        }
    }

    fn run(&self, is_exact: bool) {
        let [m, n, k] = self.sizes;
        let depth = if is_exact { EXACT_DEPTH } else { k.max(1) };
        let totals = TensorMut::zeros(DType::I32, self.out.shape());
        for terms in runs(0..k.max(1), depth) {
            let readers = [0, 1].map(|side| {
                move |matrix, line, start, into: &mut [f32]| self.read(side, terms.start, [matrix, line, start], into)
            });
            let [a, b] = [0, 1].map(|side| {
                let is_as_stored = depth >= k && self.x_shift == 0.0 && self.decoding[side].iter().all(Step::is_idle);
                let computed = Factor::computed(self.lines[side].are_columns, &readers[side]);
                self.lines[side].matrices().filter(|_| is_as_stored).map_or(computed, |plain| Factor::of(&plain))
            });
            let product = Product { count: self.out.count() / (m * n), sizes: [m, n, terms.len().min(k)], a, b };
            product.run(&|matrix, row, column, sums| {
                for (sums, column) in sums.chunks_mut(RUN).zip((column..).step_by(RUN)) {
                    let run = Run::in_row(matrix, row, column);
                    if !is_exact || self.carry(run, sums, &totals, terms.start == 0, terms.end >= k) {
                        self.finish(run, sums);
                    }
                }
            });
        }
    }

    fn position(&self, run: Run) -> usize {
        (run.matrix * self.sizes[0] + run.line) * self.sizes[1] + run.start
    }

    /// Adds the sums of some terms to those of the earlier ones, as integers. Returns whether `sums` are to be finished.
    fn carry(&self, run: Run, sums: &mut [f32], totals: &TensorMut, is_first: bool, is_last: bool) -> bool {
        let exact = &mut [0i64; RUN][..sums.len()];
        if !is_first {
            totals.read(self.position(run), exact);
        } else if let Some(bias) = &self.integer_bias {
            bias.add_to(run, exact);
        }
        for (exact, sum) in exact.iter_mut().zip(sums) {
            *exact = i64::from((*exact as i32).wrapping_add(*sum as i32));
            *sum = *exact as f32;
        }
        if is_last && self.out.dtype() != DType::I32 {
            return true;
        }
        if is_last { &self.out } else { totals }.write(self.position(run), exact);
        false
    }

    fn finish(&self, run: Run, sums: &mut [f32]) {
        self.before.iter().for_each(|step| step.apply(run, sums));
        if let Some(activation) = self.activation {
            activation(sums);
        }
        self.after.iter().for_each(|step| step.apply(run, sums));
        if self.out.dtype() == DType::I8 {
            sums.iter_mut().for_each(|sum| *sum = sum.round_ties_even().clamp(-128.0, 127.0));
        }
        self.out.write(self.position(run), sums);
    }
}
