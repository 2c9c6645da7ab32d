//! Quantizers. Each turns the rows of a tensor into codes: int4, int8 or fp8.

use super::groups::GroupList;
use super::scales::{Run, Scales, Step, Table};
use crate::packed::{PackedMut, pack};
use crate::rows::each;
use crate::{DType, Error, Job, Number, Plan, Real, Tensor, TensorMut, ensure, parallel, scratch};

/// The least scale of an asymmetric quantizer, for rows that are constant.
const LEAST_SCALE: f32 = 1e-12;

/// The lowest and the highest value of a type of codes.
fn limits(dtype: DType) -> Option<[f32; 2]> {
    Some(match dtype {
        DType::I4 => [-8.0, 7.0],
        DType::I8 => [-128.0, 127.0],
        DType::U8 => [0.0, 255.0],
        DType::I32 => [i32::MIN as f32, (i32::MAX as f32).next_down()],
        DType::F8E4M3 => [-448.0, 448.0],
        DType::F8E5M2 => [-57344.0, 57344.0],
        DType::HiF8 => [-32768.0, 32768.0],
        _ => return None,
    })
}

/// Saturates values to codes of `dtype`. Floats are left for their store to round.
fn saturate(values: &mut [f32], dtype: DType, round: fn(f32) -> f32) {
    let [low, high] = limits(dtype).unwrap_or([f32::MIN, f32::MAX]);
    for value in values {
        *value = if dtype.is_float() { *value } else { round(*value) }.clamp(low, high);
    }
}

/// Replaces a row with codes of `dtype` that use its whole range, and returns what they must be multiplied by.
pub fn quantize_row(row: &mut [f32], dtype: DType) -> f32 {
    let [_, high] = limits(dtype).unwrap_or([1.0; 2]);
    let peak = row.iter().fold(0.0, |peak, value| value.abs().larger(peak));
    let factor = if peak == 0.0 { 0.0 } else { high / peak };
    row.iter_mut().for_each(|value| *value *= factor);
    saturate(row, dtype, f32::round_ties_even);
    peak / high
}

/// As [`quantize_row`], with an offset that was added last.
fn quantize_row_asymmetric(row: &mut [f32], dtype: DType) -> [f32; 2] {
    let [low, high] = limits(dtype).unwrap_or([0.0, 1.0]);
    let most = row.iter().copied().fold(f32::NEG_INFINITY, f32::larger);
    let least = row.iter().copied().fold(f32::INFINITY, f32::smaller);
    let scale = ((most - least) / (high - low)).larger(LEAST_SCALE);
    let offset = high - most / scale;
    row.iter_mut().for_each(|value| *value = *value * scale.recip() + offset);
    saturate(row, dtype, f32::round_ties_even);
    [scale, offset]
}

/// Gets a row's place and its values, leaves the codes at their start, and returns the row's scale and offset.
type Quantizer = Box<dyn Fn(Run, &mut [f32]) -> [f32; 2] + Sync>;

/// The tensors of a quantizer.
struct Rows<'a> {
    x: &'a Tensor,
    /// A row's matrix is its group. Rows after the last group are left alone.
    groups: Option<GroupList>,
    tables: &'a [&'a Option<Scales>],
    y: &'a PackedMut,
    /// The scales and the offsets.
    numbers: [Option<&'a TensorMut>; 2],
}

impl Rows<'_> {
    /// A row of `y` is `shrink` times shorter. `prepare` is called when the job runs.
    fn job(self, shrink: usize, prepare: Box<dyn FnOnce() -> Quantizer>) -> Plan {
        let Self { x, groups, tables, y, numbers } = self;
        let Some((&columns, outer)) = x.shape().split_last() else {
            return Err(Error::Invalid(format!("{} has no dimensions", x.name())));
        };
        ensure!(columns % shrink == 0, "{} has shape {:?}, and its rows cannot be halved", x.name(), x.shape());
        ensure!(limits(y.dtype()).is_some(), "{} is {}, which is no type of quantized values", y.name(), y.dtype());
        y.expect_shape(&[outer, &[columns / shrink]].concat())?;
        numbers.iter().flatten().try_for_each(|numbers| numbers.expect_sizes(outer))?;
        let rows = x.count() / columns.max(1);
        let has_nibbles = y.dtype() == DType::I4;
        let x = x.clone();
        let y = y.by_rows()?.clone();
        let numbers = numbers.map(Option::<&TensorMut>::cloned);
        let job = Job::new(&[&x], &[&y]).writing(numbers.iter().flatten());
        let job = job.reading(tables.iter().copied().flatten().map(|scales| &scales.values));
        let needs_all = groups.is_none();
        let job = job.reading(groups.as_ref().map(|groups| &groups.list)).step(move || {
            let owners = groups.map(|groups| groups.of_rows(rows)).transpose()?;
            let x = x.readable_while_writing(&y)?;
            let quantize = prepare();
            parallel::for_ranges(owners.as_ref().map_or(rows, Vec::len), 8 * columns, &|range| {
                let mut values = scratch::zeros::<f32>(columns);
                let mut words = scratch::zeros::<i64>(if has_nibbles { y.count() / rows } else { 0 });
                for row in range {
                    x.read(row * columns, &mut values);
                    let found = quantize(Run::in_row(owners.as_ref().map_or(0, |it| it[row]), row, 0), &mut values);
                    let codes = &values[..columns / shrink];
                    if has_nibbles {
                        pack(codes.iter().map(|&code| code as i64), &mut words);
                        y.write(row * words.len(), &words);
                    } else {
                        y.write(row * codes.len(), codes);
                    }
                    for (out, number) in numbers.iter().zip(found) {
                        out.iter().for_each(|out| out.write(row, &[number]));
                    }
                }
            });
            Ok(())
        });
        Ok(job.needing_all(needs_all))
    }
}

/// Quantizes each row of `x * smooth` with a scale of its own, and an offset if there is a place for those.
pub fn dynamic(
    x: &Tensor,
    smooth: Option<Scales>,
    groups: Option<GroupList>,
    y: &PackedMut,
    scales: &TensorMut,
    offsets: Option<&TensorMut>,
) -> Plan {
    let dtype = y.dtype();
    let is_symmetric = offsets.is_none();
    let rows = Rows { x, groups, tables: &[&smooth.clone()], y, numbers: [Some(scales), offsets] };
    let prepare = move || -> Quantizer {
        let smooth = Step::multiplying(smooth.as_ref());
        Box::new(move |run, row| {
            smooth.apply(run, row);
            if is_symmetric { [quantize_row(row, dtype), 0.0] } else { quantize_row_asymmetric(row, dtype) }
        })
    };
    rows.job(1, Box::new(prepare))
}

/// How a quantizer with given scales uses them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Static {
    Multiplies,
    MultipliesTwice,
    Divides,
}

/// `y = round(x * scale + offset)`, or as `how` says. Both have one number, or one for each index of `dim`.
pub fn fixed(
    x: &Tensor,
    scale: &Tensor,
    offset: Option<&Tensor>,
    dim: usize,
    how: Static,
    round: fn(f32) -> f32,
    y: &PackedMut,
) -> Plan {
    let size = x.at_least_1d().shape()[dim];
    let inner = x.shape().get(dim + 1..).unwrap_or_default();
    let along = |values: &Tensor| {
        ensure!(
            [1, size].contains(&values.count()),
            "{} has shape {:?}, and must hold 1 or {size} numbers",
            values.name(),
            values.shape()
        );
        let columns = if inner.is_empty() { values.count() } else { 1 };
        Scales::of_blocks(values, [1, columns], [0, 1], size, [1, columns])
    };
    // Unless `dim` is the last, each index of it is a matrix of so many rows.
    let height = inner.iter().rev().skip(1).product::<usize>();
    let scale = Some(along(scale)?);
    let offset = offset.map(along).transpose()?;
    let dtype = y.dtype();
    let rows = Rows { x, groups: None, tables: &[&scale.clone(), &offset.clone()], y, numbers: [None; 2] };
    let prepare = move || -> Quantizer {
        let steps = [
            Step::new(scale.as_ref(), if how == Static::Divides { Table::divide } else { Table::multiply }),
            Step::multiplying(scale.as_ref().filter(|_| how == Static::MultipliesTwice)),
            Step::adding(offset.as_ref()),
        ];
        Box::new(move |run, row| {
            steps.iter().for_each(|step| step.apply(Run { matrix: run.line / height, ..run }, row));
            saturate(row, dtype, round);
            [0.0; 2]
        })
    };
    rows.job(1, Box::new(prepare))
}

/// What [`dequant_swiglu_quant`] does around its activation. Each matrix of the scales is for a group.
pub struct Gate {
    pub weight_scale: Option<Scales>,
    pub row_scale: Option<Scales>,
    /// It comes before the scales if it is int32.
    pub bias: Option<Scales>,
    pub activates_left: bool,
    /// Then `quant_scale` multiplies. Otherwise it divides, and the rows' scales are 0.
    pub is_dynamic: bool,
    pub quant_scale: Option<Scales>,
    pub quant_offset: Option<Scales>,
}

/// Scales the sums of a product, multiplies one half of each row by the SiLU of the other, and quantizes that.
pub fn dequant_swiglu_quant(
    x: &Tensor,
    gate: Gate,
    groups: Option<GroupList>,
    y: &PackedMut,
    scales: &TensorMut,
) -> Plan {
    let Gate { weight_scale, row_scale, bias, activates_left, is_dynamic, quant_scale, quant_offset } = gate;
    let tables = [&weight_scale, &row_scale, &bias, &quant_scale, &quant_offset].map(Clone::clone);
    let dtype = y.dtype();
    let prepare = move || -> Quantizer {
        let bias_of = |is_integer| bias.as_ref().filter(|bias| (bias.values.dtype() == DType::I32) == is_integer);
        let before = [
            Step::adding(bias_of(true)),
            Step::multiplying(weight_scale.as_ref()),
            Step::multiplying(row_scale.as_ref()),
            Step::adding(bias_of(false)),
        ];
        let after = [
            Step::new(quant_scale.as_ref(), if is_dynamic { Table::multiply } else { Table::divide }),
            Step::adding(quant_offset.as_ref()),
        ];
        Box::new(move |run, row| {
            before.iter().for_each(|step| step.apply(run, row));
            let (left, right) = row.split_at_mut(row.len() / 2);
            each!(f32, for left in left, right in right => {
                let (gate, other) = if activates_left { (left, right) } else { (right, left) };
                gate * gate.sigmoid() * other
            });
            after.iter().for_each(|step| step.apply(run, left));
            if is_dynamic {
                return [quantize_row(left, dtype), 0.0];
            }
            saturate(left, dtype, f32::round_ties_even);
            [0.0; 2]
        })
    };
    Rows { x, groups, tables: &tables.each_ref(), y, numbers: [Some(scales), None] }.job(2, Box::new(prepare))
}
