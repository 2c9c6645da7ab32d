//! What a loaded model says of its AIPP.

use aclmdlInputAippType as Kind;
use ascend::aipp::{Aipp, PerImage};
use ascend::om::{Description, Role, Tensor, dense_size};
use dtype::DType;

use super::describe::io_dims;
use super::loaded;
use crate::prelude::*;

fn input(description: &Description, index: usize) -> Reply<&Tensor> {
    let count = description.inputs.len();
    description.inputs.get(index).ok_or_else(|| invalid(format!("index is {index}, and the model has {count} inputs")))
}

/// The input's kind of AIPP, and the index of its settings or `ACL_INVALID_NODE_INDEX`.
#[entry(ascendcl)]
pub fn aclmdlGetAippType(
    modelId: u32,
    index: usize,
    r#type: Out<aclmdlInputAippType>,
    dynamicAttachedDataIndex: Out<usize>,
) -> Reply {
    let (kind, attached) = (r#type.required()?, dynamicAttachedDataIndex.required()?);
    let model = loaded::get(modelId)?;
    let input = input(&model.program.description, index)?;
    let settings = input.image().and_then(|image| image.settings_input);
    kind.set(match input.role {
        Role::Image(_) if settings.is_some() => Kind::ACL_DATA_WITH_DYNAMIC_AIPP,
        Role::Image(_) => Kind::ACL_DATA_WITH_STATIC_AIPP,
        Role::AippSettings => Kind::ACL_DYNAMIC_AIPP_NODE,
        Role::Plain | Role::Gear => Kind::ACL_DATA_WITHOUT_AIPP,
    });
    attached.set(settings.unwrap_or(ACL_INVALID_NODE_INDEX as usize));
    Ok(())
}

fn put_settings(info: &mut aclAippInfo, aipp: &Aipp, image: &PerImage) {
    info.inputFormat = aclAippInputFormat(aipp.format.into());
    [info.srcImageSizeW, info.srcImageSizeH] = aipp.source;
    [info.cscSwitch, info.rbuvSwapSwitch, info.axSwapSwitch] =
        [aipp.converts_colour, aipp.swaps_rb_or_uv, aipp.moves_alpha].map(i8::from);
    [info.matrixR0C0, info.matrixR0C1, info.matrixR0C2, ..] = aipp.matrix;
    [_, _, _, info.matrixR1C0, info.matrixR1C1, info.matrixR1C2, ..] = aipp.matrix;
    [.., info.matrixR2C0, info.matrixR2C1, info.matrixR2C2] = aipp.matrix;
    [info.inputBias0, info.inputBias1, info.inputBias2] = aipp.input_bias;
    [info.outputBias0, info.outputBias1, info.outputBias2] = aipp.output_bias;
    if image.crops {
        info.cropSwitch = 1;
        [[info.loadStartPosW, info.loadStartPosH], [info.cropSizeW, info.cropSizeH]] =
            [image.crop_start, image.crop_size];
    }
    if image.pads {
        info.paddingSwitch = 1;
        [info.topPaddingSize, info.bottomPaddingSize, info.leftPaddingSize, info.rightPaddingSize] = image.padding;
    }
    [info.meanChn0, info.meanChn1, info.meanChn2, info.meanChn3] = image.mean;
    [info.minChn0, info.minChn1, info.minChn2, info.minChn3] = image.min;
    [info.varReciChn0, info.varReciChn1, info.varReciChn2, info.varReciChn3] = image.scale;
}

/// The settings of the input's static AIPP, and for each gear the shape that the model takes.
#[entry(ascendcl)]
pub fn aclmdlGetFirstAippInfo(modelId: u32, index: usize, aippInfo: Out<aclAippInfo>) -> Reply {
    aippInfo.required()?;
    let model = loaded::get(modelId)?;
    let description = &model.program.description;
    let input = input(description, index)?;
    // Programs ask this to learn whether there is any.
    let none = || Rejection::new(ACL_ERROR_GE_AIPP_NOT_EXIST as i32, format!("input {index} has no AIPP")).quiet();
    let image = input.image().ok_or_else(none)?;

    // It has 300 kB, which a small stack cannot hold.
    let mut words = vec![0u64; size_of::<aclAippInfo>() / size_of::<u64>()];
    // SAFETY: the vector has the struct's size and alignment, and zeros are a value of it.
    let info = unsafe { &mut *words.as_mut_ptr().cast::<aclAippInfo>() };
    image.settings.images.iter().for_each(|each| put_settings(info, &image.settings, each));
    info.srcFormat = if image.channels_last { aclFormat::ACL_FORMAT_NHWC } else { aclFormat::ACL_FORMAT_NCHW };
    (info.srcDatatype, info.srcDimNum) = (aclDataType::ACL_FLOAT, image.model_dims.len());
    for (gear, out) in description.gear_choices().zip(&mut info.outDims) {
        let nhwc = description.model_dims(gear).swap_remove(index);
        let dims = io_dims(&input.name, &image.axes().map(|axis| nhwc[axis]))?;
        let [source, result] = [DType::F32, DType::F16].map(|element| dense_size(element, &nhwc).unwrap_or(0));
        *out = aclAippDims { srcDims: dims, srcSize: source, aippOutdims: dims, aippOutSize: result };
        info.shapeCount += 1;
    }
    // SAFETY: the caller's struct is not null, and is no part of the vector.
    unsafe { aippInfo.as_ptr().cast::<u8>().copy_from_nonoverlapping(words.as_ptr().cast(), size_of::<aclAippInfo>()) };
    Ok(())
}
