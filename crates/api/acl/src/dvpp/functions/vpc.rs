//! Resizing, cropping, pasting, borders and colour conversion.

use crate::dvpp::coding::aligned_strides;
use crate::dvpp::limits::{limits, require_second_generation};
use crate::dvpp::objects::{BORDERS, Described, area, filter, widened};
use crate::dvpp::picture::layout_of;
use crate::dvpp::task::Task;
use crate::dvpp::transform::Transform;
use crate::libraries::dvpp::Api;
use crate::prelude::*;

const WHOLE: Transform = Transform::WHOLE;

fn find_both([input, output]: [*const acldvppPicDesc; 2]) -> Reply<[Described; 2]> {
    Ok([Described::find(input, "inputDesc")?, Described::find(output, "outputDesc")?])
}

fn queue(
    channel: *const acldvppChannelDesc,
    pictures: [*const acldvppPicDesc; 2],
    transform: Transform,
    stream: aclrtStream,
) -> Reply {
    let (mut task, [input, output]) = (Task::new(channel, acldvppChannelMode::DVPP_CHNMODE_VPC)?, find_both(pictures)?);
    transform.add_to(&mut task, ("inputDesc", &input), ("outputDesc", &output))?;
    task.queue(stream)
}

/// Scales all of the input to all of the output.
#[entry(acl_dvpp)]
pub fn acldvppVpcResizeAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    resizeConfig: *mut acldvppResizeConfig,
    stream: aclrtStream,
) -> Reply {
    let filter = filter(resizeConfig)?;
    queue(channelDesc, [inputDesc, outputDesc], Transform { filter, ..WHOLE }, stream)
}

/// Scales an area of the input to all of the output.
#[entry(acl_dvpp)]
pub fn acldvppVpcCropAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    cropArea: *mut acldvppRoiConfig,
    stream: aclrtStream,
) -> Reply {
    let crop = area(cropArea, "cropArea")?;
    queue(channelDesc, [inputDesc, outputDesc], Transform { crop, ..WHOLE }, stream)
}

/// As `acldvppVpcCropAsync`, with a choice of interpolation.
#[entry(acl_dvpp)]
pub fn acldvppVpcCropResizeAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    cropArea: *mut acldvppRoiConfig,
    resizeConfig: *mut acldvppResizeConfig,
    stream: aclrtStream,
) -> Reply {
    let crop = area(cropArea, "cropArea")?;
    let filter = filter(resizeConfig)?;
    queue(channelDesc, [inputDesc, outputDesc], Transform { crop, filter, ..WHOLE }, stream)
}

/// Scales an area of the input to an area of the output, and leaves the rest of that alone.
#[entry(acl_dvpp)]
pub fn acldvppVpcCropAndPasteAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    cropArea: *mut acldvppRoiConfig,
    pasteArea: *mut acldvppRoiConfig,
    stream: aclrtStream,
) -> Reply {
    let crop = area(cropArea, "cropArea")?;
    let paste = area(pasteArea, "pasteArea")?;
    queue(channelDesc, [inputDesc, outputDesc], Transform { crop, paste, ..WHOLE }, stream)
}

/// As `acldvppVpcCropAndPasteAsync`, with a choice of interpolation.
#[entry(acl_dvpp)]
pub fn acldvppVpcCropResizePasteAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    cropArea: *mut acldvppRoiConfig,
    pasteArea: *mut acldvppRoiConfig,
    resizeConfig: *mut acldvppResizeConfig,
    stream: aclrtStream,
) -> Reply {
    let crop = area(cropArea, "cropArea")?;
    let paste = area(pasteArea, "pasteArea")?;
    let filter = filter(resizeConfig)?;
    queue(channelDesc, [inputDesc, outputDesc], Transform { crop, paste, filter, ..WHOLE }, stream)
}

/// Copies the input into a border. The output has the size of both.
#[entry(acl_dvpp)]
pub fn acldvppVpcMakeBorderAsync(
    channelDesc: *const acldvppChannelDesc,
    inputDesc: *const acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    borderConfig: *const acldvppBorderConfig,
    stream: aclrtStream,
) -> Reply {
    require_second_generation()?;
    let border = Some(BORDERS.get(borderConfig)?);
    queue(channelDesc, [inputDesc, outputDesc], Transform { border, scales: false, ..WHOLE }, stream)
}

/// Changes only the format. Where the output's width, height or strides are 0, it fills them in.
#[entry(acl_dvpp)]
pub fn acldvppVpcConvertColorAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    stream: aclrtStream,
) -> Reply {
    require_second_generation()?;
    let [input, output] = find_both([inputDesc, outputDesc])?;
    let (from, mut to) = (input.now(), output.now());
    ensure!(!from.size.contains(&0) && !from.strides.contains(&0), invalid, "a size or stride of inputDesc is 0");
    let agrees = (0..2).all(|axis| [0, from.size[axis]].contains(&to.size[axis]));
    ensure!(agrees, invalid, "the width and height of outputDesc are neither 0 nor those of inputDesc");
    let mut aligned = aligned_strides(layout_of("outputDesc", to.format)?, widened(from.size), [16, 2]);
    aligned[0] = aligned[0].max(limits()?.least_stride);
    to.size = from.size;
    to.strides = [0, 1].map(|axis| if to.strides[axis] == 0 { aligned[axis] as u32 } else { to.strides[axis] });
    *output.description.lock() = to;
    queue(channelDesc, [inputDesc, outputDesc], WHOLE, stream)
}
