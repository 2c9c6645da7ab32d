//! What operators on images make of a format that does not put the channels first. The others ignore the label.

use ascend::abi::aclFormat;

use crate::element_types::{Card, OLDER, P310B, P350, Products, RECENT};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// The last dimension is the channels, also in an array among the parameters, which has a value for each dimension.
    ChannelsLast,
    Refused,
    /// The vendor's sources do not show it, or it also changes indices, masks or weights.
    NotSimulated,
}
use Reading::{ChannelsLast, NotSimulated, Refused};

const NHWC: &[aclFormat] = &[aclFormat::ACL_FORMAT_NHWC];
const NDHWC: &[aclFormat] = &[aclFormat::ACL_FORMAT_NDHWC];
const LAST: &[aclFormat] = &[NHWC[0], NDHWC[0]];
pub const LABELS: &[aclFormat] = &[NHWC[0], NDHWC[0], aclFormat::ACL_FORMAT_HWCN];

const ALL: Products = RECENT | OLDER;

const IMAGES: &str = "self input x out output outputOut gradOut gradOutput gradInput inputGrad";
const AND_SIZE: &str = "gradOut out gradInput inputSize";
const AND_WEIGHTS: &str = "input weight output gradOutput gradInput gradWeight";

/// Operators, parameters, labels, products and reading, from the vendor's op_api/aclnn_*.cpp. The first row that fits counts.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &[aclFormat], Products, Reading)] = &[
    ("UpsampleNearest2d UpsampleNearest2dV2 UpsampleNearestExact2d UpsampleBilinear2d", IMAGES, NHWC, ALL, ChannelsLast),
    ("UpsampleNearest2dBackward UpsampleBilinear2dBackward UpsampleBilinear2dBackwardV2", AND_SIZE, NHWC, ALL, ChannelsLast),
    // In three dimensions, `inputSize` has the channels first under any label.
    ("UpsampleNearest3d UpsampleNearestExact3d UpsampleTrilinear3d GridSampler3D UpsampleNearest3dBackward \
      UpsampleNearestExact3dBackward UpsampleTrilinear3dBackward GridSampler3DBackward", IMAGES, NDHWC, ALL, ChannelsLast),
    ("UpsampleBicubic2d", IMAGES, NHWC, P350, ChannelsLast),
    ("UpsampleBicubic2dBackward", AND_SIZE, NHWC, P350, ChannelsLast),
    ("BatchNorm BatchNormBackward", IMAGES, LAST, P350, ChannelsLast),
    ("Resize", "self out scales", NHWC, !P310B, ChannelsLast),

    ("BatchNorm BatchNormBackward", IMAGES, NDHWC, ALL, Refused),
    ("Resize UpsampleBicubic2dBackward UpsampleBilinear2dAA UpsampleBilinear2dAABackward UpsampleBicubic2dAA \
      UpsampleBicubic2dAAGrad AdaptiveAvgPool2d AdaptiveMaxPool3d", IMAGES, LABELS, ALL, Refused),
    ("UpsampleNearestExact2dBackward", IMAGES, NHWC, ALL, Refused),
    ("AdaptiveAvgPool3d", IMAGES, LABELS, P350, Refused),
    ("GroupNorm", "self", LABELS, ALL, Refused),
    ("Convolution", AND_WEIGHTS, NDHWC, !P350, NotSimulated),
    ("Convolution", AND_WEIGHTS, LABELS, ALL, Refused),

    ("ConvolutionBackward", AND_WEIGHTS, LABELS, ALL, NotSimulated),
];

/// An operator with one of these in its name works on images. What no row says of it is not simulated.
const FAMILIES: [&str; 5] = ["Upsample", "GridSampler", "Pool", "BatchNorm", "GroupNorm"];

pub fn is_listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// How `operator` reads one of [`LABELS`] on `parameter`, and all the parameters that go with that one.
pub fn reading(operator: &str, parameter: &str, label: aclFormat, card: Card) -> Option<(Reading, &'static str)> {
    let operator = operator.trim_start_matches("aclnn");
    for &(operators, parameters, labels, products, reading) in ROWS {
        let is_named = is_listed(operators, operator) && is_listed(parameters, parameter);
        if is_named && labels.contains(&label) && card.is_among(products) {
            return Some((reading, parameters));
        }
    }
    let is_image = is_listed(IMAGES, parameter) && FAMILIES.iter().any(|family| operator.contains(family));
    is_image.then_some((NotSimulated, IMAGES))
}

/// Moves the value for the channels from the last place to the second.
pub fn channels_first<T>(values: &mut [T]) {
    if values.len() > 1 {
        values[1..].rotate_right(1);
    }
}
