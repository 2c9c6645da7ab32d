//! Sorting, in descending order. A record has 8 bytes: the score at its start, and the index in its second half.

use std::cmp::Ordering;

use dtype::DType;
use kernel::{Data, Outcome};

use crate::call::{Call, Table, Tensor};
use crate::values::Lane;

const RECORD: usize = 8;
/// What one repeat sorts.
const GROUP: usize = 32;

pub const TABLE: Table = &[
    ("Sort32", |call| sort(call, GROUP)),
    ("Sort", |call| sort(call, usize::MAX)),
    ("MrgSort", merge),
    ("GetMrgSortResult", |call| {
        *call.results = call.registers.merged;
        Ok(())
    }),
    ("Extract", extract),
];

fn descending(a: f32, b: f32) -> Ordering {
    (b + 0.0).total_cmp(&(a + 0.0))
}

/// Tensors: the records, the scores and the indices. Numbers: the repeats.
fn sort(call: &mut Call, group: usize) -> Outcome {
    let ([to, scores, indices], [repeats]) = (call.vector_operands()?, call.sizes());
    call.check_range("repeatTime", repeats, 0..=255)?;
    let (count, size) = (repeats * GROUP, scores.dtype.size());
    let (scores, dtype) = (call.step.gather(&scores.buffer, [(0, count * size)])?, scores.dtype);
    let indices = call.step.gather(&indices.buffer, [(0, count * 4)])?;
    let keys = f32::decode(dtype, &scores.bytes);
    let mut order: Vec<_> = (0..count).collect();
    order.chunks_mut(group).for_each(|group| group.sort_by(|&a, &b| descending(keys[a], keys[b])));
    let mut records = Data::default();
    for index in order {
        for (bytes, marks) in [scores.part(index * size, size), (&[0; 4][size..], &[]), indices.part(index * 4, 4)] {
            records.push(bytes, marks);
        }
    }
    call.step.scatter(&to.buffer, [(0, count * RECORD)], &records)
}

/// Tensors: the target, and four lists. Numbers: their lengths, whether the first to run out ends it, a bit for each
/// list in use, and the repeats.
fn merge(call: &mut Call) -> Outcome {
    call.start_vector()?;
    let [to, lists @ ..]: [Tensor; 5] = call.tensors();
    call.check_alignment(0, &to, crate::chip::BLOCK)?;
    let [lengths @ .., stops_early, used, repeats]: [usize; 7] = call.sizes();
    let lengths: [usize; 4] = std::array::from_fn(|list| lengths[list] * (used >> list & 1));
    let total = lengths.iter().sum::<usize>() * RECORD;
    for repeat in 0..repeats {
        let mut sources = Vec::new();
        for (list, length) in lists.iter().zip(lengths) {
            let data = call.step.gather(&list.buffer, [(repeat * total, length * RECORD)])?;
            let keys: Vec<_> =
                f32::decode(to.dtype, &data.bytes).into_iter().step_by(RECORD / to.dtype.size()).collect();
            sources.push((data, keys));
        }
        let (mut taken, mut merged) = ([0; 4], Data::default());
        let best = |taken: &[usize; 4]| {
            let heads = (0..4).filter_map(|list| Some((list, *sources[list].1.get(taken[list])?)));
            heads.min_by(|a, b| descending(a.1, b.1)).map(|(list, _)| list)
        };
        while let Some(list) = best(&taken) {
            let (bytes, marks) = sources[list].0.part(taken[list] * RECORD, RECORD);
            merged.push(bytes, marks);
            taken[list] += 1;
            if stops_early != 0 && taken[list] == lengths[list] {
                break;
            }
        }
        call.step.scatter(&to.buffer, [(repeat * total, merged.bytes.len())], &merged)?;
        call.registers.merged = taken.map(|count| count as i64);
    }
    Ok(())
}

/// Tensors: the scores, the indices and the records. Numbers: the repeats.
fn extract(call: &mut Call) -> Outcome {
    let ([scores, indices, records], [repeats]) = (call.vector_operands()?, call.sizes());
    let (count, per_record) = (repeats * GROUP, RECORD / scores.dtype.size());
    let values = call.load::<i64>(&records, 0, count * per_record)?;
    let words = call.load::<i64>(&records.viewed_as(DType::U32), 0, 2 * count)?;
    call.place(&scores, 0, &values.pick((0..count).map(|index| index * per_record)))?;
    call.place(&indices, 0, &words.pick((0..count).map(|index| 2 * index + 1)))
}
