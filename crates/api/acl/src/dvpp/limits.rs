//! What each product's DVPP takes, from the vendor's manuals.

use acldvppPixelFormat as Format;
use machine::Product;

use super::pixels::{Filter, Size};
use crate::prelude::*;

/// The least and the largest size of a picture.
pub type Range = [Size; 2];

pub const VPC_INPUT: Range = [[10, 6], [8192, 8192]];
pub const JPEG: Range = [[32, 32], [8192, 8192]];
pub const PNG: Range = [[32, 32], [4096, 4096]];
pub const MAX_STRIDE: usize = 16384;
/// In one call.
pub const MAX_AREAS: usize = 256;
/// The alignment of a decoded picture's width and height on the first products, which programs use on later ones too.
pub const FIRST_DECODED_ALIGNMENT: Size = [128, 16];
/// Ours. The largest picture needs about half of it when it is all noise.
pub const MAX_FILE_BYTES: usize = 512 << 20;

pub const NV12: Format = Format::PIXEL_FORMAT_YUV_SEMIPLANAR_420;
const NV21: Format = Format::PIXEL_FORMAT_YVU_SEMIPLANAR_420;

pub const JPEG_INPUTS: &[Format] = &[
    NV12,
    NV21,
    Format::PIXEL_FORMAT_YUYV_PACKED_422,
    Format::PIXEL_FORMAT_UYVY_PACKED_422,
    Format::PIXEL_FORMAT_YVYU_PACKED_422,
    Format::PIXEL_FORMAT_VYUY_PACKED_422,
];
pub const PNG_OUTPUTS: &[Format] =
    &[Format::PIXEL_FORMAT_RGB_888, Format::PIXEL_FORMAT_RGBA_8888, Format::PIXEL_FORMAT_UNKNOWN];

// The first product takes the first few of these two lists.
const JPEG_OUTPUTS: &[Format] = &[
    NV12,
    NV21,
    Format::PIXEL_FORMAT_YVU_SEMIPLANAR_422,
    Format::PIXEL_FORMAT_YVU_SEMIPLANAR_440,
    Format::PIXEL_FORMAT_YVU_SEMIPLANAR_444,
    Format::PIXEL_FORMAT_UNKNOWN,
    Format::PIXEL_FORMAT_YUV_400,
    Format::PIXEL_FORMAT_YUV_SEMIPLANAR_422,
    Format::PIXEL_FORMAT_YUV_SEMIPLANAR_440,
    Format::PIXEL_FORMAT_YUV_SEMIPLANAR_444,
];
const VPC_OUTPUTS: &[Format] = &[
    NV12,
    NV21,
    Format::PIXEL_FORMAT_YUV_400,
    Format::PIXEL_FORMAT_YUV_SEMIPLANAR_422,
    Format::PIXEL_FORMAT_YVU_SEMIPLANAR_422,
    Format::PIXEL_FORMAT_YUV_PACKED_444,
    Format::PIXEL_FORMAT_RGB_888,
    Format::PIXEL_FORMAT_BGR_888,
    Format::PIXEL_FORMAT_ARGB_8888,
    Format::PIXEL_FORMAT_ABGR_8888,
    Format::PIXEL_FORMAT_RGBA_8888,
    Format::PIXEL_FORMAT_BGRA_8888,
];

/// By the number that a resize configuration gives. The first is the vendor's own, which is not published.
const FILTERS: &[Filter] =
    &[Filter::Bilinear, Filter::Bilinear, Filter::Nearest, Filter::BilinearFromCorner, Filter::Nearest];

pub struct Limits {
    pub title: &'static str,
    /// It has colour conversion, borders, channel modes, 4:4:0 input and palettes, and reports even sizes for 4:2:0.
    pub is_second_generation: bool,
    /// It reaches only what `acldvppMalloc` allocated.
    pub needs_own_memory: bool,
    /// A channel serves only the units that its mode names.
    pub heeds_mode: bool,
    pub jpeg_outputs: &'static [Format],
    /// The alignments of a decoded JPEG's width stride: its own, and then any that a description may choose.
    pub jpeg_alignments: &'static [usize],
    pub vpc_outputs: &'static [Format],
    pub vpc_output: Range,
    pub filters: &'static [Filter],
    /// Of the width stride of VPC's pictures, and of a pasted area's left edge.
    pub alignment: usize,
    pub least_stride: usize,
    /// A crop starts at even coordinates and ends at odd ones.
    pub needs_even_crops: bool,
}

const ASCEND_910: Limits = Limits {
    title: Product::ASCEND_910.title,
    is_second_generation: false,
    needs_own_memory: true,
    heeds_mode: false,
    jpeg_outputs: JPEG_OUTPUTS.split_at(6).0,
    jpeg_alignments: &[128],
    vpc_outputs: VPC_OUTPUTS.split_at(2).0,
    vpc_output: [[10, 6], [4096, 4096]],
    filters: FILTERS,
    alignment: 16,
    least_stride: 32,
    needs_even_crops: true,
};

const ASCEND_310P: Limits = Limits {
    title: Product::ASCEND_310P.title,
    is_second_generation: true,
    heeds_mode: true,
    jpeg_outputs: JPEG_OUTPUTS,
    jpeg_alignments: &[64],
    vpc_outputs: VPC_OUTPUTS,
    filters: FILTERS.split_at(3).0,
    needs_even_crops: false,
    ..ASCEND_910
};

/// The 310B, the Atlas A2 and those after it.
const RECENT: Limits = Limits {
    title: "this product",
    needs_own_memory: false,
    heeds_mode: false,
    // The manual says 64, and the vendor's own ACLLite asks for 128.
    jpeg_alignments: &[64, 128],
    vpc_output: [[10, 6], [4096, 8192]],
    alignment: 1,
    least_stride: 10,
    ..ASCEND_310P
};

pub fn limits() -> Reply<&'static Limits> {
    let product = ascend::hardware()?.soc.product;
    Ok([&ASCEND_910, &ASCEND_310P].into_iter().find(|limits| limits.title == product.title).unwrap_or(&RECENT))
}

pub fn require_second_generation() -> Reply {
    let Limits { title, is_second_generation, .. } = *limits()?;
    ensure!(is_second_generation, Rejection::with_code(ACL_ERROR_FEATURE_UNSUPPORTED), "{title} lacks this call");
    Ok(())
}

pub fn wrong_format(message: String) -> Rejection {
    Rejection::new(ACL_ERROR_FORMAT_NOT_MATCH, message)
}

pub fn check_format(name: &str, format: Format, taken: &[Format]) -> Reply {
    let shown = || format!("{taken:?}").replace("PIXEL_FORMAT_", "");
    ensure!(taken.contains(&format), wrong_format, "{name} is {format:?}, and this call takes {}", shown());
    Ok(())
}

/// The reason why `size` is out of range, if it is.
pub fn check_size(name: &str, size: Size, [least, most]: Range) -> Result<(), String> {
    let shown = |[width, height]: Size| format!("{width}x{height}");
    let fits = (0..2).all(|axis| (least[axis]..=most[axis]).contains(&size[axis]));
    ensure!(fits, String::from, "{name} is {}, and DVPP takes {} to {}", shown(size), shown(least), shown(most));
    Ok(())
}

/// What only the device notices. The call succeeds, and its task fails.
pub fn on_device(message: String) -> Rejection {
    Rejection::new(ACL_ERROR_RT_AICPU_EXCEPTION, message)
}

/// For a rule of the device that the simulator could do without.
pub fn card_rule(holds: bool, message: impl FnOnce() -> String) -> Reply {
    if holds { Ok(()) } else { ffi::card_rule::broken(on_device(message())) }
}
