//! The resizer of `tcim::ImageOps`.

use std::ffi::c_int;

use ffi::pointer::{AnyBits, CBool, In};
use ffi::{Reply, entry};
use houmo::model::image::{Interpolation, Window};
use input::ensure;

use super::tensor::tcim_tensor;
use crate::Api;
use crate::abi::tcim_format;
use crate::backend::BackendName;
use crate::objects;
use crate::resize::resize;
use crate::status::{invalid, out_of_range};
use crate::tensor::TcimTensor;

const MAX_WIDTH: i64 = 3840;
const MAX_HEIGHT: i64 = 2160;

/// What a resizer takes and gives: images of one format, of at most 3840 by 2160 pixels.
#[repr(C)]
#[derive(AnyBits, Clone, Copy)]
pub struct tcim_resizer {
    pub format: tcim_format,
    pub device_id: c_int,
    pub max_width: i64,
    pub max_height: i64,
}

/// The part of an image to scale.
#[repr(C)]
#[derive(AnyBits, Clone, Copy)]
pub struct tcim_resize_options {
    pub left: i64,
    pub top: i64,
    pub width: i64,
    pub height: i64,
    /// Otherwise it is bilinear.
    pub nearest: CBool,
}

impl tcim_resizer {
    fn check(&self) -> Reply {
        BackendName::default().device(self.device_id)?;
        self.format.image()?;
        let Self { max_width, max_height, .. } = *self;
        let fits = (1..=MAX_WIDTH).contains(&max_width) && (1..=MAX_HEIGHT).contains(&max_height);
        ensure!(
            fits,
            out_of_range,
            "a resizer's size is from 1 by 1 to {MAX_WIDTH} by {MAX_HEIGHT}, not {max_width} by {max_height}"
        );
        Ok(())
    }

    fn check_image(&self, tensor: &TcimTensor) -> Reply {
        let Self { device_id, max_width, max_height, .. } = *self;
        let (format, info) = (self.format.image()?, &tensor.info);
        ensure!(info.format() == format, invalid, "the resizer takes {format}, and a tensor is {}", info.brief());
        let fits = info.shape()[2] as i64 <= max_height && info.shape()[3] as i64 <= max_width;
        ensure!(fits, out_of_range, "{} is beyond the resizer's {max_width} by {max_height}", info.brief());
        let is_near =
            tensor.parts().iter().filter_map(|part| part.buffer.device).all(|device| device.id as c_int == device_id);
        ensure!(is_near, invalid, "a tensor is on another device than the resizer's, {device_id}");
        Ok(())
    }
}

/// Succeeds if there can be such a resizer.
#[entry]
pub fn tcim_resizer_check(resizer: In<tcim_resizer>) -> Reply {
    resizer.read()?.check()
}

/// Scales a part of each image of `source` to the whole of one of `target`. Either may be on the host.
#[entry]
pub fn tcim_resizer_run(
    resizer: In<tcim_resizer>,
    source: tcim_tensor,
    target: tcim_tensor,
    options: In<tcim_resize_options>,
) -> Reply {
    let resizer = resizer.read()?;
    resizer.check()?;
    let (source, target) = (objects::get::<TcimTensor>(source)?, objects::get::<TcimTensor>(target)?);
    resizer.check_image(&source).and_then(|()| resizer.check_image(&target))?;
    let tcim_resize_options { left, top, width, height, nearest } = options.read()?;
    let numbers = [top, left, height, width];
    ensure!(numbers.iter().all(|&number| number >= 0), invalid, "the region has a negative start or size");
    let [top, left, height, width] = numbers.map(|number| number as usize);
    let interpolation = if nearest.into() { Interpolation::Nearest } else { Interpolation::Bilinear };
    resize(&source, Window { top, left, height, width }, interpolation, &target)
}
