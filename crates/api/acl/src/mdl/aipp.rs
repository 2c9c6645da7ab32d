//! Dynamic AIPP: settings that the program makes, and gives to a run.

use ascend::aipp::{Aipp, MAX_SIDE, PerImage, packed_size, within};
use ascend::om::Role;

use super::dataset::settings_buffer;
use super::loaded;
use crate::prelude::*;
use crate::transfer::write_bytes;

/// Far beyond any model's batch.
const MAX_BATCH: u64 = 1 << 16;

static SETTINGS: Objects<Aipp, aclmdlAIPP> =
    Objects::new("aippParmsSet", ACL_ERROR_INVALID_PARAM).destroyed_by("aclmdlDestroyAIPP").called("AIPP setting");

fn switch(name: &str, value: i8) -> Reply<bool> {
    within(name, &[value], 0..=1).map_err(invalid).map(|()| value == 1)
}

/// Changes the settings of one image, unless that takes one out of its range.
fn change_image(set: *mut aclmdlAIPP, index: u64, change: impl FnOnce(&mut PerImage)) -> Reply {
    SETTINGS.with(set, |aipp| {
        let count = aipp.images.len();
        let image = aipp.images.get_mut(index as usize);
        let image = image.ok_or_else(|| invalid(format!("batchIndex is {index}, and the batch has {count} images")))?;
        let mut changed = image.clone();
        change(&mut changed);
        changed.check_ranges().map(|()| *image = changed).map_err(invalid)
    })?
}

/// Settings for a batch of images, or NULL.
#[entry(ascendcl)]
pub fn aclmdlCreateAIPP(batchSize: u64) -> Reply<*mut aclmdlAIPP> {
    within("batchSize", &[batchSize], 1..=MAX_BATCH).map_err(invalid)?;
    Ok(SETTINGS.insert(Aipp { images: vec![PerImage::default(); batchSize as usize], ..Aipp::default() }))
}

/// Destroys the settings.
#[entry(ascendcl)]
pub fn aclmdlDestroyAIPP(aippParmsSet: *const aclmdlAIPP) -> Reply {
    SETTINGS.remove(aippParmsSet).map(drop)
}

/// The bytes that the settings take in a buffer.
#[entry(ascendcl)]
pub fn aclmdlGetAippDataSize(batchSize: u64, size: Out<usize>) -> Reply {
    let bytes = packed_size(batchSize as usize).filter(|_| batchSize > 0);
    size.required()?.set(bytes.ok_or_else(|| invalid(format!("batchSize is {batchSize}")))?);
    Ok(())
}

/// The format of the images. `aclmdlSetInputAIPP` takes only the first four.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPInputFormat(aippParmsSet: *mut aclmdlAIPP, inputFormat: aclAippInputFormat) -> Reply {
    within("inputFormat", &[inputFormat.0], 1..=aclAippInputFormat::ACL_RAW24.0).map_err(invalid)?;
    SETTINGS.with(aippParmsSet, |aipp| aipp.format = inputFormat.0 as u8)
}

/// The colour conversion. The matrix is in 256ths. YUV uses the input's biases, and RGB the output's.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPCscParams(
    aippParmsSet: *mut aclmdlAIPP,
    cscSwitch: i8,
    cscMatrixR0C0: i16,
    cscMatrixR0C1: i16,
    cscMatrixR0C2: i16,
    cscMatrixR1C0: i16,
    cscMatrixR1C1: i16,
    cscMatrixR1C2: i16,
    cscMatrixR2C0: i16,
    cscMatrixR2C1: i16,
    cscMatrixR2C2: i16,
    cscOutputBiasR0: u8,
    cscOutputBiasR1: u8,
    cscOutputBiasR2: u8,
    cscInputBiasR0: u8,
    cscInputBiasR1: u8,
    cscInputBiasR2: u8,
) -> Reply {
    let converts_colour = switch("cscSwitch", cscSwitch)?;
    let rows = [
        [cscMatrixR0C0, cscMatrixR0C1, cscMatrixR0C2],
        [cscMatrixR1C0, cscMatrixR1C1, cscMatrixR1C2],
        [cscMatrixR2C0, cscMatrixR2C1, cscMatrixR2C2],
    ];
    let matrix = std::array::from_fn(|at| if converts_colour { rows[at / 3][at % 3].into() } else { 0 });
    let output_bias = [cscOutputBiasR0, cscOutputBiasR1, cscOutputBiasR2].map(i32::from);
    let input_bias = [cscInputBiasR0, cscInputBiasR1, cscInputBiasR2].map(i32::from);
    SETTINGS.with(aippParmsSet, |aipp| {
        let changed = Aipp { converts_colour, matrix, output_bias, input_bias, ..aipp.clone() };
        changed.check_ranges().map(|()| *aipp = changed).map_err(invalid)
    })?
}

/// Whether to exchange R and B, or U and V, before the colour conversion.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPRbuvSwapSwitch(aippParmsSet: *mut aclmdlAIPP, rbuvSwapSwitch: i8) -> Reply {
    let is_on = switch("rbuvSwapSwitch", rbuvSwapSwitch)?;
    SETTINGS.with(aippParmsSet, |aipp| aipp.swaps_rb_or_uv = is_on)
}

/// Whether to move the first of four channels to the end.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPAxSwapSwitch(aippParmsSet: *mut aclmdlAIPP, axSwapSwitch: i8) -> Reply {
    let is_on = switch("axSwapSwitch", axSwapSwitch)?;
    SETTINGS.with(aippParmsSet, |aipp| aipp.moves_alpha = is_on)
}

/// The size of the images in the input's buffer.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPSrcImageSize(aippParmsSet: *mut aclmdlAIPP, srcImageSizeW: i32, srcImageSizeH: i32) -> Reply {
    within("srcImageSizeW", &[srcImageSizeW], 2..=MAX_SIDE).map_err(invalid)?;
    within("srcImageSizeH", &[srcImageSizeH], 1..=MAX_SIDE).map_err(invalid)?;
    SETTINGS.with(aippParmsSet, |aipp| aipp.source = [srcImageSizeW, srcImageSizeH])
}

/// Scaling. As on the cards, `aclmdlSetInputAIPP` refuses settings that switch it on.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPScfParams(
    aippParmsSet: *mut aclmdlAIPP,
    scfSwitch: i8,
    scfInputSizeW: i32,
    scfInputSizeH: i32,
    scfOutputSizeW: i32,
    scfOutputSizeH: i32,
    batchIndex: u64,
) -> Reply {
    let is_on = switch("scfSwitch", scfSwitch)?;
    if is_on {
        within("a size", &[scfInputSizeW, scfInputSizeH, scfOutputSizeH], 16..=MAX_SIDE).map_err(invalid)?;
        within("scfOutputSizeW", &[scfOutputSizeW], 16..=1920).map_err(invalid)?;
    }
    change_image(aippParmsSet, batchIndex, |image| image.resizes = is_on)
}

/// The part of an image that is used.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPCropParams(
    aippParmsSet: *mut aclmdlAIPP,
    cropSwitch: i8,
    cropStartPosW: i32,
    cropStartPosH: i32,
    cropSizeW: i32,
    cropSizeH: i32,
    batchIndex: u64,
) -> Reply {
    let crop = (switch("cropSwitch", cropSwitch)?, [cropStartPosW, cropStartPosH], [cropSizeW, cropSizeH]);
    change_image(aippParmsSet, batchIndex, |image| (image.crops, image.crop_start, image.crop_size) = crop)
}

/// The margins of zeros that an image gets after the crop.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPPaddingParams(
    aippParmsSet: *mut aclmdlAIPP,
    paddingSwitch: i8,
    paddingSizeTop: i32,
    paddingSizeBottom: i32,
    paddingSizeLeft: i32,
    paddingSizeRight: i32,
    batchIndex: u64,
) -> Reply {
    let pads = switch("paddingSwitch", paddingSwitch)?;
    let padding = [paddingSizeTop, paddingSizeBottom, paddingSizeLeft, paddingSizeRight];
    change_image(aippParmsSet, batchIndex, |image| (image.pads, image.padding) = (pads, padding))
}

/// Each channel's mean, in `(value - mean - min) * varReci`.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPDtcPixelMean(
    aippParmsSet: *mut aclmdlAIPP,
    dtcPixelMeanChn0: i16,
    dtcPixelMeanChn1: i16,
    dtcPixelMeanChn2: i16,
    dtcPixelMeanChn3: i16,
    batchIndex: u64,
) -> Reply {
    let mean = [dtcPixelMeanChn0, dtcPixelMeanChn1, dtcPixelMeanChn2, dtcPixelMeanChn3].map(i32::from);
    change_image(aippParmsSet, batchIndex, |image| image.mean = mean)
}

/// Each channel's min, in `(value - mean - min) * varReci`.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPDtcPixelMin(
    aippParmsSet: *mut aclmdlAIPP,
    dtcPixelMinChn0: f32,
    dtcPixelMinChn1: f32,
    dtcPixelMinChn2: f32,
    dtcPixelMinChn3: f32,
    batchIndex: u64,
) -> Reply {
    let min = [dtcPixelMinChn0, dtcPixelMinChn1, dtcPixelMinChn2, dtcPixelMinChn3];
    change_image(aippParmsSet, batchIndex, |image| image.min = min)
}

/// Each channel's varReci, in `(value - mean - min) * varReci`.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPPixelVarReci(
    aippParmsSet: *mut aclmdlAIPP,
    dtcPixelVarReciChn0: f32,
    dtcPixelVarReciChn1: f32,
    dtcPixelVarReciChn2: f32,
    dtcPixelVarReciChn3: f32,
    batchIndex: u64,
) -> Reply {
    let scale = [dtcPixelVarReciChn0, dtcPixelVarReciChn1, dtcPixelVarReciChn2, dtcPixelVarReciChn3];
    change_image(aippParmsSet, batchIndex, |image| image.scale = scale)
}

/// Checks the settings, and writes them at once to the buffer of `ACL_DYNAMIC_AIPP_NAME`, the input at `index`.
#[entry(ascendcl)]
pub fn aclmdlSetInputAIPP(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    aippParmsSet: *const aclmdlAIPP,
) -> Reply {
    non_null(dataset.is_null(), "dataset")?;
    let aipp = SETTINGS.get(aippParmsSet)?;
    let model = loaded::get(modelId)?;
    let description = &model.program.description;
    let is_linked = |role: &Role| matches!(role, Role::Image(image) if image.settings_input == Some(index));
    let input = description.inputs.iter().position(|input| is_linked(&input.role));
    let input = input.ok_or_else(|| invalid(format!("input {index} does not hold the settings of dynamic AIPP")))?;

    let [width, height] = aipp.result().map_err(invalid)?;
    let count = aipp.images.len();
    let (bytes, most) =
        (aipp.pixel_format().map_err(invalid)?.bytes(aipp.source) * count, description.inputs[input].size);
    ensure!(bytes <= most, invalid, "the images take {bytes} bytes, and max_src_image_size is {most}");
    // The batch is that of the largest gear, whichever is run.
    let shapes: Vec<_> =
        description.gear_choices().map(|gear| description.model_dims(gear).swap_remove(input)).collect();
    let batch = shapes.iter().map(|shape| shape[0]).max().unwrap_or(-1);
    let fits = |own: i64, given: i64| own < 0 || own == given;
    ensure!(
        fits(batch, count as i64)
            && shapes.iter().any(|shape| fits(shape[1], height.into()) && fits(shape[2], width.into())),
        invalid,
        "the settings give {count} images of {width}x{height}, and the model takes {batch} of {}x{}",
        shapes[0][2],
        shapes[0][1]
    );

    let ((addr, size), packed) = (settings_buffer(dataset, index)?, aipp.pack());
    let too_short = Rejection::with_code(ACL_ERROR_GE_DYNAMIC_INPUT_LENGTH_INVALID as i32);
    ensure!(size >= packed.len(), too_short, "buffer {index} has {size} bytes, and the settings take {}", packed.len());
    write_bytes("the settings' buffer", addr, &packed)
}

/// As `aclmdlSetInputAIPP`, where `index` is that of the image.
#[entry(ascendcl)]
pub fn aclmdlSetAIPPByInputIndex(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    aippParmsSet: *const aclmdlAIPP,
) -> Reply {
    super::dataset::aclmdlGetDatasetBuffer(dataset, index)?;
    let settings =
        loaded::get(modelId)?.program.description.inputs.get(index).and_then(|input| input.image()?.settings_input);
    let settings =
        settings.ok_or_else(|| Rejection::new(ACL_ERROR_FAILURE, format!("input {index} has no dynamic AIPP")))?;
    aclmdlSetInputAIPP(modelId, dataset, settings, aippParmsSet)
}
