//! What layouts, lengths and sparse modes mean, in training and inference alike.

use ops::nn::attention::{Mask, Sequence, Window};

use crate::prelude::*;

pub fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Error::Unsupported(format!("attention with {what}")))
}

/// Refuses optional arguments that are not simulated. Starting positions of 0 change nothing.
pub fn refuse_any(tensors: &[Option<Input>], starts: &[Option<Ints>]) -> Result {
    if starts.iter().flatten().copied().flatten().any(|&position| position != 0) {
        return unsupported("sequences that are split between devices");
    }
    let given = tensors.iter().find_map(|tensor| present(tensor.as_deref()));
    given.map_or(Ok(()), |tensor: Tensor| unsupported(tensor.name()))
}

/// A tensor as `[batch, heads, rows, size]`. A layout has a letter for each dimension: B, N, S and D for those, H for
/// the `heads` and their size together, and T for the rows of all sequences.
pub fn view(layout: &str, tensor: &Tensor, heads: usize) -> Result<Tensor> {
    tensor.expect_rank(layout.len())?;
    let mut letters = layout.replace('T', "S").replace('H', "ND");
    let mut view = tensor.clone();
    if let Some(dim) = layout.find('H') {
        let width = tensor.shape()[dim];
        ensure!(
            heads > 0 && width.is_multiple_of(heads),
            "{} has shape {:?}, so not {heads} heads",
            tensor.name(),
            tensor.shape()
        );
        view = view.split(dim, heads, width / heads);
    }
    if !letters.contains('B') {
        letters.insert(0, 'B');
        view = view.unsqueeze(0);
    }
    Ok(view.permute(&['B', 'N', 'S', 'D'].map(|letter| letters.find(letter).expect("the layout is a known one"))))
}

/// A whole sequence for each entry of the batch.
pub fn whole_sequences(query: &Tensor, keys: usize) -> Vec<Sequence> {
    let count = if query.is_empty() { 0 } else { query.shape()[0] };
    (0..count).map(|batch| Sequence { batch, queries: 0..query.shape()[2], keys: 0..keys }).collect()
}

/// The rows of each sequence, from the running totals of their lengths.
pub fn spans(name: &str, totals: Option<Ints>) -> Result<Vec<std::ops::Range<usize>>> {
    let totals = totals.unwrap_or_default();
    ensure!(!totals.is_empty(), "{name} is left out, and a layout with T needs it");
    let mut spans = Vec::new();
    let mut start = 0;
    for (index, &end) in totals.iter().enumerate() {
        ensure!(end >= start, "{name}[{index}] is {end}, after {start}; with T in the layout these are running totals");
        spans.push(start as usize..end as usize);
        start = end;
    }
    Ok(spans)
}

/// Sequences that lie one after another.
pub fn packed_sequences(
    queries: Vec<std::ops::Range<usize>>,
    keys: Vec<std::ops::Range<usize>>,
) -> Result<Vec<Sequence>> {
    ensure!(queries.len() == keys.len(), "there are {} lengths of queries, and {} of keys", queries.len(), keys.len());
    Ok(queries.into_iter().zip(keys).map(|(queries, keys)| Sequence { batch: 0, queries, keys }).collect())
}

/// The mask of a sparse mode, with `preTokens` and `nextTokens`.
pub fn sparse_mask(tensor: Tensor, mode: i64, [before, after]: [i64; 2]) -> Result<Mask> {
    let window = match mode {
        0 | 4 => Window { before, after, aligns_ends: mode == 4 },
        1 => Window::ALL,
        2 | 3 => Window { after: 0, aligns_ends: mode == 3, ..Window::ALL },
        other => return unsupported(format!("sparseMode {other}")),
    };
    Ok(Mask { tensor, is_triangle: mode > 1, window })
}

/// Why `mask` is wrong, unless its shape is one of `leading` followed by `matrix`.
pub fn wrong_mask_shape(mask: &Tensor, leading: &[&[usize]], matrix: [usize; 2]) -> Option<String> {
    if mask.shape().strip_suffix(&matrix).is_some_and(|given| leading.contains(&given)) {
        return None;
    }
    let shapes: Vec<_> = leading.iter().map(|leading| format!("{:?}", [leading, &matrix[..]].concat())).collect();
    Some(format!("{} has shape {:?}, and must have {}", mask.name(), mask.shape(), shapes.join(" or ")))
}
