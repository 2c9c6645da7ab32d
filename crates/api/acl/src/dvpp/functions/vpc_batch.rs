//! The calls of VPC that make several pictures from several.

use crate::dvpp::limits::{MAX_AREAS, require_second_generation};
use crate::dvpp::objects::{BATCHES, BORDERS, area, filter};
use crate::dvpp::task::Task;
use crate::dvpp::transform::Transform;
use crate::libraries::dvpp::Api;
use crate::prelude::*;

const WHOLE: Transform = Transform::WHOLE;

/// How many areas a batch call is given. A number that is refused anyway counts as none, so nothing is read.
fn area_count(counts: MutInArray<u32>) -> usize {
    let total = counts.take(MAX_AREAS).to_vec().unwrap_or_default().into_iter().map(|count| count as usize).sum();
    if total <= MAX_AREAS { total } else { 0 }
}

/// `transform` gives that of each output.
fn queue_batch(
    channel: *const acldvppChannelDesc,
    [inputs, outputs]: [*mut acldvppBatchPicDesc; 2],
    counts: MutInArray<u32>,
    stream: aclrtStream,
    transform: impl Fn(usize) -> Reply<Transform>,
) -> Reply {
    let mut task = Task::new(channel, acldvppChannelMode::DVPP_CHNMODE_VPC)?;
    let (inputs, outputs) =
        (BATCHES.get_named(inputs, "srcBatchPicDescs")?, BATCHES.get_named(outputs, "dstBatchPicDescs")?);
    let size = counts.count()?;
    ensure!(size == inputs.len(), invalid, "size is {size}, and srcBatchPicDescs has {} pictures", inputs.len());
    let counts: Vec<_> = counts.to_vec()?.into_iter().map(|count| count as usize).collect();
    let total: usize = counts.iter().sum();
    ensure!(
        !counts.contains(&0) && total <= MAX_AREAS,
        invalid,
        "roiNums must be above 0, and add up to at most {MAX_AREAS}"
    );
    ensure!(
        total == outputs.len(),
        invalid,
        "roiNums add up to {total}, and dstBatchPicDescs has {} pictures",
        outputs.len()
    );
    let sources = counts.iter().enumerate().flat_map(|(source, &count)| std::iter::repeat_n(source, count));
    for (index, source) in sources.enumerate() {
        let (input, output) = (format!("input {source}"), format!("output {index}"));
        transform(index)?.add_to(&mut task, (&input, &inputs[source].1), (&output, &outputs[index].1))?;
    }
    task.queue(stream)
}

/// As `acldvppVpcCropAsync` for each output. Input `i` gives the next `roiNums[i]` of them.
#[entry(acl_dvpp)]
pub fn acldvppVpcBatchCropAsync(
    channelDesc: *mut acldvppChannelDesc,
    srcBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(size)] roiNums: MutInArray<u32>,
    size: u32,
    dstBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(area_count(roiNums))] cropAreas: MutInArray<*mut acldvppRoiConfig>,
    stream: aclrtStream,
) -> Reply {
    let crops = cropAreas.to_vec()?;
    queue_batch(channelDesc, [srcBatchPicDescs, dstBatchPicDescs], roiNums, stream, |index| {
        Ok(Transform { crop: area(crops[index], "a crop area")?, ..WHOLE })
    })
}

/// As `acldvppVpcBatchCropAsync`, with a choice of interpolation.
#[entry(acl_dvpp)]
pub fn acldvppVpcBatchCropResizeAsync(
    channelDesc: *mut acldvppChannelDesc,
    srcBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(size)] roiNums: MutInArray<u32>,
    size: u32,
    dstBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(area_count(roiNums))] cropAreas: MutInArray<*mut acldvppRoiConfig>,
    resizeConfig: *mut acldvppResizeConfig,
    stream: aclrtStream,
) -> Reply {
    let (crops, filter) = (cropAreas.to_vec()?, filter(resizeConfig)?);
    queue_batch(channelDesc, [srcBatchPicDescs, dstBatchPicDescs], roiNums, stream, |index| {
        Ok(Transform { crop: area(crops[index], "a crop area")?, filter, ..WHOLE })
    })
}

/// As `acldvppVpcBatchCropAsync`, into an area of each output.
#[entry(acl_dvpp)]
pub fn acldvppVpcBatchCropAndPasteAsync(
    channelDesc: *mut acldvppChannelDesc,
    srcBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(size)] roiNums: MutInArray<u32>,
    size: u32,
    dstBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(area_count(roiNums))] cropAreas: MutInArray<*mut acldvppRoiConfig>,
    #[count(area_count(roiNums))] pasteAreas: MutInArray<*mut acldvppRoiConfig>,
    stream: aclrtStream,
) -> Reply {
    let (crops, pastes) = (cropAreas.to_vec()?, pasteAreas.to_vec()?);
    queue_batch(channelDesc, [srcBatchPicDescs, dstBatchPicDescs], roiNums, stream, |index| {
        Ok(Transform { crop: area(crops[index], "a crop area")?, paste: area(pastes[index], "a paste area")?, ..WHOLE })
    })
}

/// As `acldvppVpcBatchCropAndPasteAsync`, with a choice of interpolation.
#[entry(acl_dvpp)]
pub fn acldvppVpcBatchCropResizePasteAsync(
    channelDesc: *mut acldvppChannelDesc,
    srcBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(size)] roiNums: MutInArray<u32>,
    size: u32,
    dstBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(area_count(roiNums))] cropAreas: MutInArray<*mut acldvppRoiConfig>,
    #[count(area_count(roiNums))] pasteAreas: MutInArray<*mut acldvppRoiConfig>,
    resizeConfig: *mut acldvppResizeConfig,
    stream: aclrtStream,
) -> Reply {
    let (crops, pastes, filter) = (cropAreas.to_vec()?, pasteAreas.to_vec()?, filter(resizeConfig)?);
    queue_batch(channelDesc, [srcBatchPicDescs, dstBatchPicDescs], roiNums, stream, |index| {
        Ok(Transform {
            crop: area(crops[index], "a crop area")?,
            paste: area(pastes[index], "a paste area")?,
            filter,
            ..WHOLE
        })
    })
}

/// As `acldvppVpcBatchCropResizeAsync`, into what its border leaves of each output.
#[entry(acl_dvpp)]
pub fn acldvppVpcBatchCropResizeMakeBorderAsync(
    channelDesc: *mut acldvppChannelDesc,
    srcBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(size)] roiNums: MutInArray<u32>,
    size: u32,
    dstBatchPicDescs: *mut acldvppBatchPicDesc,
    #[count(area_count(roiNums))] cropAreas: MutInArray<*mut acldvppRoiConfig>,
    #[count(area_count(roiNums))] borderCfgs: MutInArray<*mut acldvppBorderConfig>,
    resizeConfig: *mut acldvppResizeConfig,
    stream: aclrtStream,
) -> Reply {
    require_second_generation()?;
    let (crops, borders, filter) = (cropAreas.to_vec()?, borderCfgs.to_vec()?, filter(resizeConfig)?);
    queue_batch(channelDesc, [srcBatchPicDescs, dstBatchPicDescs], roiNums, stream, |index| {
        Ok(Transform {
            crop: area(crops[index], "a crop area")?,
            border: Some(BORDERS.get(borders[index])?),
            filter,
            ..WHOLE
        })
    })
}
