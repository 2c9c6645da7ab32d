//! What a card refuses of attention for inference, though it can be computed.

use ops::nn::attention::{Attention, TRIANGLE};

use super::conventions::wrong_mask_shape;
use crate::element_types::A2;
use crate::prelude::*;

/// `is_packed` is for the layouts with T.
pub fn check(attention: &Attention, is_packed: bool, sparse_mode: i64) -> Rule {
    check_heads(attention)?;
    check_masks(attention, sparse_mode)?;
    if attention.block_table.is_some() {
        let size = attention.key.rows(0);
        let multiple = 32 / attention.key.first().dtype().size().min(2);
        let most = if is_packed || !is_on(A2) { 1024 } else { 512 };
        rule!(
            size.is_multiple_of(multiple) && size <= most,
            "blockSize is {size}, and must be a multiple of {multiple} up to {most}"
        );
    }
    let size = attention.key.size();
    match (is_on(A2), is_packed, attention.query.shape()[2]) {
        (true, true, _) => check_packing(attention, sparse_mode)?,
        (true, false, 2..) => {
            rule!(size.is_multiple_of(16), "the head size is {size}, and for prefill must be a multiple of 16")
        }
        _ => {}
    }
    Ok(())
}

fn check_heads(attention: &Attention) -> Rule {
    let (heads, shared, size) = (attention.query.shape()[1], attention.key.heads(), attention.key.size());
    rule!(size <= 512, "the head size is {size}, and must be at most 512");
    if let Some((_, rope)) = &attention.rope {
        let sizes = [size, rope.size()];
        rule!(
            matches!(sizes, [128 | 512, 64]),
            "a head and its rope part have the sizes {sizes:?}, and must have [128, 64] or [512, 64]"
        );
        rule!(size == 128 || shared == 1, "numKeyValueHeads is {shared}, and with a head size of 512 must be 1");
    } else if is_on(A2) {
        rule!(heads <= 256, "numHeads is {heads}, and must be at most 256");
        rule!(heads <= 64 * shared, "{heads} heads of queries share {shared} of keys, and at most 64 may share one");
    }
    Ok(())
}

fn check_masks(attention: &Attention, sparse_mode: i64) -> Rule {
    let (batch, [queries, keys]) = (attention.sequences.len(), attention.longest);
    let covers = |tensor: &Tensor, heads: usize| match *tensor.shape() {
        [rows, columns] => heads == 1 && rows >= queries && columns >= keys,
        [outer, inner, rows, columns] => {
            (outer == 1 || outer == batch) && inner == heads && rows >= queries && columns >= keys
        }
        _ => false,
    };
    let wrong = |tensor: &Tensor, heads: usize| {
        let needed = format!("[1 or {batch}, {heads}, at least {queries}, at least {keys}]");
        format!("{} has shape {:?}, and must cover {needed}", tensor.name(), tensor.shape())
    };
    if let Some((bias, _)) = &attention.bias {
        let (heads, dtype) = (attention.query.shape()[1], attention.query.dtype());
        rule!(bias.rank() == 4 && covers(bias, heads), "{}", wrong(bias, heads));
        rule!(bias.dtype() == dtype, "{} is {}, and must be {dtype} like the query", bias.name(), bias.dtype());
    }
    match &attention.mask {
        None => rule!(sparse_mode == 0 || queries <= 1, "sparseMode is {sparse_mode}, which needs a mask"),
        Some(mask) if mask.is_triangle => {
            return wrong_mask_shape(&mask.tensor, &[&[], &[1], &[1, 1]], [TRIANGLE; 2]).map_or(Ok(()), Err);
        }
        Some(mask) => rule!(covers(&mask.tensor, 1), "{}", wrong(&mask.tensor, 1)),
    }
    Ok(())
}

fn check_packing(attention: &Attention, sparse_mode: i64) -> Rule {
    let Some(last) = attention.sequences.last() else { return Ok(()) };
    let (total, tokens) = (last.queries.end, attention.query.shape()[2]);
    rule!(total == tokens, "actualSeqLengths ends in {total}, and must end in the query's {tokens} tokens");
    let (total, tokens) = (last.keys.end, attention.key.rows(0));
    let is_paged = attention.block_table.is_some();
    rule!(is_paged || total == tokens, "actualSeqLengthsKv ends in {total}, and must end in the key's {tokens} tokens");
    let count = attention.sequences.len();
    rule!(count <= 4096, "there are {count} sequences, and with T in the layout may be 4096");
    let is_taken = matches!((sparse_mode, &attention.mask), (0, None) | (3 | 4, _));
    rule!(is_taken, "sparseMode is {sparse_mode}, and with T in the layout must be 3, 4, or 0 without a mask");
    rule!(attention.bias.is_none(), "pseShift is given, which no layout with T takes");
    Ok(())
}
