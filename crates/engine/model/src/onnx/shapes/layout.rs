//! The shapes of the operators that only move elements.

use std::iter::zip;

use super::fact::{Shape, UNKNOWN, is_known};
use super::node::{Node, axes, axes_or_all, show};

pub fn shape(node: &Node) -> Option<Shape> {
    if node.operator == "Reshape" {
        return reshape(node);
    }
    let mut shape = node.shape(0)?.to_vec();
    let rank = shape.len();
    match node.operator {
        "Flatten" => {
            let number = node.number("axis", 1.0);
            let (rows, columns) =
                shape.split_at_checked(if number < 0.0 { number + rank as f64 } else { number } as usize)?;
            shape = vec![rows.iter().product(), columns.iter().product()];
        }
        "Squeeze" => {
            let axes = axes(&node.list("axes", 1)?, rank).filter(|axes| !axes.is_empty() || is_known(&shape))?;
            let stays = |&axis: &usize| if axes.is_empty() { shape[axis] != 1.0 } else { !axes.contains(&axis) };
            shape = (0..rank).filter(stays).map(|axis| shape[axis]).collect();
        }
        "Unsqueeze" => {
            let numbers = node.list("axes", 1)?;
            let rank = rank + numbers.len();
            let (axes, mut old) = (axes(&numbers, rank)?, shape.into_iter());
            return (0..rank).map(|axis| if axes.contains(&axis) { Some(1.0) } else { old.next() }).collect();
        }
        "Transpose" => shape = permutation(node, rank)?.into_iter().map(|axis| shape[axis]).collect(),
        "Concat" => {
            let along = node.axis(1.0, rank)?;
            for input in 1..node.inputs.len() {
                let other = node.shape(input).filter(|other| other.len() == rank)?;
                for (axis, (extent, &more)) in zip(&mut shape, other).enumerate() {
                    // An empty tensor may have any shape.
                    if axis != along && *extent != more && extent.min(more) > 0.0 && is_known(&[*extent, more]) {
                        return node.refuse(format!("it joins {} and {}", show(node.shape(0)?), show(other)));
                    }
                    *extent = if axis == along { *extent + more } else { extent.max(more) };
                }
            }
        }
        "Slice" => shape = slices(node)?.into_iter().map(|slice| slice.count).collect(),
        "Gather" => {
            let axis = node.axis(0.0, rank)?;
            shape.splice(axis..=axis, node.shape(1)?.to_vec());
        }
        "GatherElements" => shape = node.shape(1)?.to_vec(),
        "GatherND" => {
            let (depth, outer) = node.shape(1)?.split_last().filter(|(depth, _)| !depth.is_nan())?;
            shape = [outer, shape.get((node.number("batch_dims", 0.0) + depth) as usize..)?].concat();
        }
        "Tile" => zip(&mut shape, node.values(1)?).for_each(|(extent, times)| *extent *= times),
        "Pad" => {
            let (pads, axes) = (node.list("pads", 1)?, axes_or_all(&node.list("", 3)?, rank)?);
            for (index, &axis) in axes.iter().enumerate() {
                shape[axis] += pads.get(index)? + pads.get(index + axes.len())?;
            }
        }
        "DepthToSpace" | "SpaceToDepth" => {
            let (&[images, channels, rows, columns], block) = (&shape[..], node.number("blocksize", UNKNOWN)) else {
                return None;
            };
            shape = match node.operator {
                "DepthToSpace" => vec![images, channels / (block * block), rows * block, columns * block],
                _ => vec![images, channels * block * block, rows / block, columns / block],
            };
        }
        _ => return None,
    }
    Some(shape)
}

fn reshape(node: &Node) -> Option<Shape> {
    let (old, wanted) = (node.shape(0), node.list("shape", 1)?);
    let mut shape = wanted.clone();
    // An extent that is copied cancels out, even if it is not known.
    let mut left = old.map_or(vec![UNKNOWN], <[f64]>::to_vec);
    let mut taken = 1.0;
    for (axis, extent) in shape.iter_mut().enumerate() {
        if *extent == 0.0 && !node.is_set("allowzero") {
            *extent = old.map_or(Some(UNKNOWN), |old| old.get(axis).copied())?;
            if old.is_some() {
                left[axis] = 1.0;
            }
        } else if *extent != -1.0 {
            taken *= *extent;
        }
    }
    let rest = left.iter().product::<f64>() / taken;
    let open = shape.iter().position(|&extent| extent == -1.0);
    let fits = if open.is_some() { rest.fract() == 0.0 } else { rest == 1.0 || shape.contains(&0.0) };
    if !fits && !rest.is_nan() {
        return node.refuse(format!("it reshapes {} to {}", show(old?), show(&wanted)));
    }
    open.into_iter().for_each(|axis| shape[axis] = rest);
    Some(shape)
}

/// The extents that a `Shape` gives.
pub fn measured<'f>(node: &Node<'_, 'f>) -> Option<&'f [f64]> {
    let shape = node.shape(0)?;
    let rank = shape.len() as f64;
    let [start, end] = [node.number("start", 0.0), node.number("end", rank)]
        .map(|number| if number < 0.0 { number + rank } else { number }.min(rank) as usize);
    Some(shape.get(start..end).unwrap_or_default())
}

/// The input's axis for each of the output's.
pub fn permutation(node: &Node, rank: usize) -> Option<Vec<usize>> {
    let reversed = || Some((0..rank).rev().collect());
    node.numbers("perm").map_or_else(reversed, |numbers| axes(numbers, rank)).filter(|axes| axes.len() == rank)
}

/// What a `Slice` takes along one axis.
pub struct Slice {
    pub start: f64,
    pub step: f64,
    pub count: f64,
}

pub fn slices(node: &Node) -> Option<Vec<Slice>> {
    let shape = node.shape(0)?;
    let mut slices: Vec<_> = shape.iter().map(|&count| Slice { start: 0.0, step: 1.0, count }).collect();
    let (starts, ends, steps) = (node.list("starts", 1)?, node.list("ends", 2)?, node.list("", 4)?);
    let axes = axes_or_all(&node.list("axes", 3)?, shape.len())?;
    for (index, (axis, (start, end))) in zip(axes, zip(starts, ends)).enumerate() {
        let (extent, step) = (shape[axis], steps.get(index).copied().unwrap_or(1.0));
        let back = f64::from(step < 0.0);
        let place = |at: f64, least: f64| if at < 0.0 { at + extent } else { at }.max(least).min(extent - back);
        let count = ((place(end, -back) - place(start, 0.0)) / step).ceil().max(0.0);
        let count = if is_known(&[extent, start, end, step]) { count } else { UNKNOWN };
        slices[axis] = Slice { start: place(start, 0.0), step, count };
    }
    Some(slices)
}

pub fn split(node: &Node) -> Option<Vec<Shape>> {
    let shape = node.shape(0)?;
    let axis = node.axis(0.0, shape.len())?;
    let mut parts = node.list("split", 1)?;
    if parts.is_empty() {
        let count = node.outputs.len();
        parts = vec![(shape[axis] / count as f64).ceil(); count];
        *parts.last_mut()? = shape[axis] - parts.first()? * (count as f64 - 1.0);
    }
    Some(parts.into_iter().map(|part| [&shape[..axis], &[part], &shape[axis + 1..]].concat()).collect())
}
