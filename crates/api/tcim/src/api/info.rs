//! Tensor infos: a tensor's type, shape and layout.

use std::ffi::c_char;

use dtype::DType;
use ffi::pointer::{InArray, Out, OutArray};
use ffi::{Reply, entry};
use houmo::model::{Format, Info, element};

use super::base::tcim_object;
use crate::Api;
use crate::abi::{tcim_data_type, tcim_format};
use crate::status::{invalid, refusal};
use crate::{objects, text};

/// A tensor's type, shape and layout. It never changes.
pub type tcim_info = tcim_object;

/// Its pointers are valid while the handle is. Sizes and strides count bytes.
#[repr(C)]
pub struct tcim_info_description {
    pub data_type: tcim_data_type,
    pub format: tcim_format,
    pub rank: usize,
    pub shape: *const i64,
    /// 0 for a dense tensor that was given no strides.
    pub stride_count: usize,
    pub strides: *const i64,
    pub element_size: usize,
    /// With all padding.
    pub mem_size: usize,
    /// The padding after the last element.
    pub span_size: usize,
    pub contiguous: bool,
    /// 0 unless the tensor is quantised: real = (stored - zero point) x scale.
    pub scale_count: usize,
    pub scales: *const f32,
    pub zero_points: *const f32,
    /// 0 if all elements share one scale.
    pub block_rank: usize,
    pub block_shape: *const i64,
}

impl tcim_format {
    pub(super) fn image(self) -> Reply<Format> {
        let known = Format::ALL.into_iter().find(|&known| known != Format::Nd && self == known.into());
        known.ok_or_else(|| invalid(format!("{} is not a YUV format; they go from 0 to 2", self.0)))
    }
}

impl tcim_data_type {
    pub(super) fn known(self) -> Reply<DType> {
        let found = element::ALL.into_iter().find(|&element| self == element.into());
        found.ok_or_else(|| invalid(format!("{} is not a data type; they go from 0 to 7", self.0)))
    }
}

/// Extents, strides or indices, none of which may be negative.
pub(super) fn naturals(list: InArray<i64>, what: &str) -> Reply<Vec<usize>> {
    checked_naturals(&list.to_vec()?, what)
}

fn checked_naturals(numbers: &[i64], what: &str) -> Reply<Vec<usize>> {
    let converted: Result<_, _> = numbers.iter().map(|&number| usize::try_from(number)).collect();
    converted.map_err(|_| invalid(format!("{what} {numbers:?} has a negative number")))
}

/// With a `stride_count` of 0 the tensor is dense. `span_size` is padding after the last element.
#[entry]
pub fn tcim_info_create_nd(
    #[count(rank)] shape: InArray<i64>,
    rank: usize,
    data_type: tcim_data_type,
    #[count(stride_count)] strides: InArray<i64>,
    stride_count: usize,
    span_size: usize,
    info: Out<tcim_info>,
) -> Reply {
    objects::create(info, || {
        let shape = naturals(shape, "shape")?;
        let strides = naturals(strides, "stride")?;
        Info::new(Format::Nd, data_type.known()?, &shape, &strides, span_size).map_err(refusal)
    })
}

/// Semi-planar images, each with its Y plane before its UV plane.
#[entry]
pub fn tcim_info_create_yuv(count: i64, width: i64, height: i64, format: tcim_format, info: Out<tcim_info>) -> Reply {
    objects::create(info, || {
        let format = format.image()?;
        let shape = checked_naturals(&[count, 3, height, width], "shape")?;
        Ok(Info::new(format, DType::U8, &shape, &[], 0).map_err(refusal)?.explicit())
    })
}

/// The image whose planes these are.
#[entry]
pub fn tcim_info_merge_yuv(y: tcim_info, uv: tcim_info, image: Out<tcim_info>) -> Reply {
    objects::create(image, || Info::merge_image(&*objects::get(y)?, &*objects::get(uv)?).map_err(refusal))
}

#[entry]
pub fn tcim_info_as_contiguous(info: tcim_info, result: Out<tcim_info>) -> Reply {
    objects::create(result, || Ok(objects::get::<Info>(info)?.contiguous()))
}

/// The result is dense if the size of an element changes.
#[entry]
pub fn tcim_info_as_type(info: tcim_info, data_type: tcim_data_type, result: Out<tcim_info>) -> Reply {
    objects::create(result, || objects::get::<Info>(info)?.as_type(data_type.known()?).map_err(refusal))
}

/// With strides filled in, and rank 0 made [1].
#[entry]
pub fn tcim_info_as_formular(info: tcim_info, result: Out<tcim_info>) -> Reply {
    objects::create(result, || Ok(objects::get::<Info>(info)?.explicit()))
}

#[entry]
pub fn tcim_info_describe(info: tcim_info, description: Out<tcim_info_description>) -> Reply {
    let info = objects::get::<Info>(info)?;
    let (scales, zero_points, block_shape) = info
        .quant()
        .map_or((&[][..], &[][..], &[][..]), |quant| (&quant.scales, &quant.zero_points, &quant.block_shape));
    description.required()?.set(tcim_info_description {
        data_type: info.element().into(),
        format: info.format().into(),
        rank: info.shape().len(),
        shape: info.shape().as_ptr().cast(),
        stride_count: info.strides().len(),
        strides: info.strides().as_ptr().cast(),
        element_size: info.element().size(),
        mem_size: info.mem_size(),
        span_size: info.span(),
        contiguous: info.is_contiguous(),
        scale_count: scales.len(),
        scales: scales.as_ptr(),
        zero_points: zero_points.as_ptr(),
        block_rank: block_shape.len(),
        block_shape: block_shape.as_ptr().cast(),
    });
    Ok(())
}

/// `matching` says that data can be copied between the two; `equal`, that layout, size and scales agree as well.
/// Either may be NULL.
#[entry]
pub fn tcim_info_compare(left: tcim_info, right: tcim_info, matching: Out<bool>, equal: Out<bool>) -> Reply {
    let left = objects::get::<Info>(left)?;
    let right = objects::get::<Info>(right)?;
    matching.set_optional(left.matches(&right));
    equal.set_optional(left.lies_like(&right) && left.mem_size() == right.mem_size() && left.quant() == right.quant());
    Ok(())
}

/// As the vendor prints it.
#[entry]
pub fn tcim_info_text(
    info: tcim_info,
    #[count(capacity)] text: OutArray<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> Reply {
    text::deliver(objects::get::<Info>(info)?.to_string(), text, length)
}
