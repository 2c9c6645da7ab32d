//! Sums and extremes: of a whole tensor, of each repeat, of each block, and of each pair.

use dtype::DType;
use kernel::{CLEAN, Outcome};

use super::elementwise::check_type;
use super::walk::{OWN, Strided, Walk};
use crate::call::{Call, Table, Tensor};
use crate::values::{Values, bits, worst};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Sum,
    Max,
    Min,
}

/// The values of `ReduceOrder`.
const VALUE_INDEX: i64 = 0;
const INDEX_VALUE: i64 = 1;
const ONLY_VALUE: i64 = 2;

pub const TABLE: Table = &[
    ("ReduceSum", |call| whole(call, Kind::Sum)),
    ("ReduceMax", |call| whole(call, Kind::Max)),
    ("ReduceMin", |call| whole(call, Kind::Min)),
    ("WholeReduceSum", |call| repeats(call, Kind::Sum)),
    ("WholeReduceMax", |call| repeats(call, Kind::Max)),
    ("WholeReduceMin", |call| repeats(call, Kind::Min)),
    ("BlockReduceSum", |call| groups(call, Kind::Sum, call.tensor(1).per_block())),
    ("BlockReduceMax", |call| groups(call, Kind::Max, call.tensor(1).per_block())),
    ("BlockReduceMin", |call| groups(call, Kind::Min, call.tensor(1).per_block())),
    ("PairReduceSum", |call| groups(call, Kind::Sum, 2)),
    ("GetAccVal", |call| {
        call.results[..2].copy_from_slice(&call.registers.reduced);
        Ok(())
    }),
];

/// Adds neighbours, then neighbouring sums, and so on, as a card does. There are at most 128 values.
fn tree_sum(values: &[f32]) -> f32 {
    fn halve<const N: usize>(level: &[f32]) -> [f32; N] {
        std::array::from_fn(|index| level[2 * index] + level[2 * index + 1])
    }
    match values.len() {
        64 => {
            let [a, b] = halve::<2>(&halve::<4>(&halve::<8>(&halve::<16>(&halve::<32>(values)))));
            a + b
        }
        0 => 0.0,
        1 => values[0],
        len => {
            let (low, high) = values.split_at(len.next_power_of_two() / 2);
            tree_sum(low) + tree_sum(high)
        }
    }
}

fn extreme(values: &[f32], kind: Kind) -> f32 {
    let sign = if kind == Kind::Max { 1.0 } else { -1.0 };
    let larger = |a: f32, b: f32| if b > a || b.is_nan() { b } else { a };
    let (chunks, rest) = values.as_chunks::<16>();
    let mut best = [f32::NEG_INFINITY; 16];
    for chunk in chunks {
        best = std::array::from_fn(|lane| larger(best[lane], sign * chunk[lane]));
    }
    sign * best.into_iter().chain(rest.iter().map(|value| sign * value)).fold(f32::NEG_INFINITY, larger)
}

fn reduce(values: &[f32], kind: Kind) -> f32 {
    if kind == Kind::Sum { tree_sum(values) } else { extreme(values, kind) }
}

fn position(values: &[f32], wanted: f32) -> usize {
    values.iter().position(|&value| value == wanted || value.is_nan()).unwrap_or(0)
}

fn start(call: &mut Call, most_repeats: usize) -> Outcome<(Tensor, Strided, Walk)> {
    call.start_vector()?;
    let [to, from] = call.tensors();
    call.check_alignment(0, &to, to.dtype.size())?;
    call.check_alignment(1, &from, crate::chip::BLOCK)?;
    check_type(call, from.dtype, &[DType::F16, DType::F32]);
    let walk = Walk::with_repeats(call, std::slice::from_ref(&from), most_repeats)?;
    Ok((to, walk.strided(call, &from, 1), walk))
}

/// Its own number is whether the index follows the value.
fn whole(call: &mut Call, kind: Kind) -> Outcome {
    let (to, from, walk) = start(call, u16::MAX.into())?;
    if walk.repeats == 0 {
        return Ok(());
    }
    let all = call.load_runs::<f32>(&from.tensor, &walk.runs(&from, 0..walk.repeats))?;
    let each = walk.count(0..1);
    let value =
        if kind == Kind::Sum { all.values.chunks(each).map(tree_sum).sum() } else { extreme(&all.values, kind) };
    let mut result = vec![bits(value, to.dtype, call.setting.overflow)];
    if call.number(OWN) != 0 {
        let index = position(&all.values, value);
        result.push((index / each * walk.lanes + walk.chosen(0).nth(index % each).unwrap_or(0)) as i64);
    }
    call.registers.reduced = [result[0], result.get(1).copied().unwrap_or(0)];
    call.mark = worst(&all.marks);
    call.put(&to, 0, result)
}

/// Own numbers: the target's stride in results, and the order.
fn repeats(call: &mut Call, kind: Kind) -> Outcome {
    let (to, from, walk) = start(call, 255)?;
    let ([stride], order) = (call.sizes_from(OWN), if kind == Kind::Sum { ONLY_VALUE } else { call.number(OWN + 1) });
    let mut all = Vec::new();
    for repeat in 0..walk.repeats {
        let loaded = call.load_runs::<f32>(&from.tensor, &walk.runs(&from, repeat..repeat + 1))?;
        let value = reduce(&loaded.values, kind);
        let index = walk.chosen(repeat).nth(position(&loaded.values, value)).unwrap_or(0) as i64;
        let value_bits = bits(value, to.dtype, call.setting.overflow);
        let (dtype, result) = match order {
            VALUE_INDEX => (to.dtype, vec![value_bits, index]),
            INDEX_VALUE => (to.dtype, vec![index, value_bits]),
            ONLY_VALUE => (to.dtype, vec![value_bits]),
            _ => (DType::U32, vec![index]),
        };
        call.mark = worst(&loaded.marks);
        call.put(&to.viewed_as(dtype), repeat * stride * result.len(), result)?;
        all.push((value, (repeat * walk.lanes) as i64 + index));
    }
    let (values, indices): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let value = if kind == Kind::Sum { values.iter().sum() } else { extreme(&values, kind) };
    let index = indices.get(position(&values, value)).copied().unwrap_or(0);
    call.registers.reduced = [bits(value, to.dtype, call.setting.overflow), index];
    Ok(())
}

/// One result for each `size` lanes. Its own number is the target's stride, in the results of a repeat.
fn groups(call: &mut Call, kind: Kind, size: usize) -> Outcome {
    let (to, from, walk) = start(call, 255)?;
    let [stride] = call.sizes_from(OWN);
    for repeat in 0..walk.repeats {
        let loaded = call.load_runs::<f32>(&from.tensor, &walk.runs(&from, repeat..repeat + 1))?;
        let lanes: Vec<_> = walk.chosen(repeat).collect();
        let (mut results, mut runs, mut start) = (Values::default(), Vec::new(), 0);
        for group in lanes.chunk_by(|a, b| a / size == b / size) {
            let range = start..start + group.len();
            results.values.push(reduce(&loaded.values[range.clone()], kind));
            results.marks.extend((!loaded.marks.is_empty()).then(|| loaded.marks.get(range).map_or(CLEAN, worst)));
            runs.push((to.offset(repeat * stride * walk.lanes / size + group[0] / size), to.dtype.size()));
            start += group.len();
        }
        let results = call.computed(results);
        call.place_runs(&to, &runs, &results)?;
    }
    Ok(())
}
