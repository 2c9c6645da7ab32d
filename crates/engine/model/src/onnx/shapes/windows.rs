//! The shapes of the operators on images: convolutions, pools and resampling.

use std::iter::zip;

use super::fact::{Shape, UNKNOWN, is_known};
use super::node::{Node, axes_or_all};

pub fn shape(node: &Node) -> Option<Shape> {
    if matches!(node.operator, "Resize" | "Upsample") {
        return resize(node);
    }
    let (&[images, channels], sides) = node.shape(0)?.split_first_chunk()?;
    let filters = |input| node.shape(input)?.split_first_chunk::<2>();
    let (channels, sides) = match node.operator {
        "Conv" | "ConvInteger" | "QLinearConv" | "DeformConv" => {
            let (&[count, depth], kernel) = filters(if node.operator == "QLinearConv" { 3 } else { 1 })?;
            let wanted = depth * node.number("group", 1.0);
            if wanted != channels && is_known(&[wanted, channels]) {
                return node.refuse(format!("it takes {wanted} channels, and gets {channels}"));
            }
            (count, slide(node, sides, kernel, shrunk))
        }
        "ConvTranspose" => {
            let (&[_, count], kernel) = filters(1)?;
            let stated = node.numbers("output_shape").and_then(|all| all.get(all.len().checked_sub(sides.len())?..));
            (
                count * node.number("group", 1.0),
                stated.map_or_else(|| slide(node, sides, kernel, grown), <[f64]>::to_vec),
            )
        }
        "MaxPool" | "AveragePool" | "LpPool" => (channels, slide(node, sides, node.numbers("kernel_shape")?, shrunk)),
        "GlobalMaxPool" | "GlobalAveragePool" | "GlobalLpPool" => (channels, vec![1.0; sides.len()]),
        "GridSample" => (channels, node.shape(1)?.get(1..=sides.len())?.to_vec()),
        "RoiAlign" => {
            let [rows, columns] = ["output_height", "output_width"].map(|name| node.number(name, 1.0));
            return Some(vec![*node.shape(1)?.first()?, channels, rows, columns]);
        }
        _ => return None,
    };
    Some([vec![images, channels], sides].concat())
}

/// A window along one axis.
struct Window {
    axis: usize,
    side: f64,
    /// With its gaps.
    reach: f64,
    stride: f64,
    /// Before and after. `None` if it is chosen to keep the size.
    pads: Option<[f64; 2]>,
}

fn slide(node: &Node, sides: &[f64], kernel: &[f64], rule: fn(&Node, Window) -> f64) -> Shape {
    let window = |(axis, (&side, size)): (usize, (&f64, &f64))| {
        let reach = (size - 1.0) * node.nth("dilations", axis, 1.0) + 1.0;
        let pads = [axis, axis + sides.len()].map(|index| node.nth("pads", index, 0.0));
        let pads = (!node.bytes("auto_pad").starts_with(b"SAME")).then_some(pads);
        rule(node, Window { axis, side, reach, stride: node.nth("strides", axis, 1.0), pads })
    };
    zip(sides, kernel).enumerate().map(window).collect()
}

fn shrunk(node: &Node, Window { side, reach, stride, pads, .. }: Window) -> f64 {
    let Some([before, after]) = pads else { return (side / stride).ceil() };
    let steps = (before + side + after - reach) / stride;
    if !node.is_set("ceil_mode") {
        return steps.trunc() + 1.0;
    }
    // A last window that would start in the padding is left out.
    steps.ceil() + f64::from(steps.ceil() * stride < before + side)
}

fn grown(node: &Node, Window { axis, side, reach, stride, pads }: Window) -> f64 {
    let Some([before, after]) = pads else { return side * stride };
    stride * (side - 1.0) + node.nth("output_padding", axis, 0.0) + reach - before - after
}

fn resize(node: &Node) -> Option<Shape> {
    let mut shape = node.shape(0)?.to_vec();
    let axes = axes_or_all(node.numbers("axes").unwrap_or_default(), shape.len())?;
    let sizes = node.list("", 3)?;
    // In fp32, as engines do it.
    let scaled = |extent: f64, scale: f64| f64::from(extent as f32 * scale as f32);
    if sizes.is_empty() {
        let scales = node.list("scales", if node.opset < 11 { 1 } else { 2 })?;
        zip(axes, scales).for_each(|(axis, scale)| shape[axis] = scaled(shape[axis], scale).floor());
        return Some(shape);
    }
    let ratios: Vec<_> = zip(&axes, &sizes).map(|(&axis, size)| size / shape[axis]).collect();
    let common = match node.bytes("keep_aspect_ratio_policy") {
        b"" | b"stretch" => None,
        _ if !is_known(&ratios) => Some(UNKNOWN),
        b"not_larger" => ratios.into_iter().reduce(f64::min),
        _ => ratios.into_iter().reduce(f64::max),
    };
    zip(axes, sizes).for_each(|(axis, size)| shape[axis] = common.map_or(size, |it| scaled(shape[axis], it).round()));
    Some(shape)
}
