//! Puts AIPP in front of inputs, as `--insert_op_conf` says.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ascend::abi::aclFormat;
use ascend::aipp::{self, Aipp, Block, MAX_SIDE, Planes};
use ascend::om::{AIPP_INPUT, Description, GearKind, Image, Role, Tensor};
use dtype::DType;
use input::{Mistake, quote};

use crate::inputs::{data_type, find};

pub fn insert(path: &Path, description: &mut Description) -> Result<()> {
    let kind = description.gears.as_ref().map(|gears| gears.kind);
    ensure!(kind != Some(GearKind::Dims), "AIPP does not go with --dynamic_dims");
    for (line, block) in aipp::read_file(path).map_err(|message| anyhow!(message))? {
        let placed = |error| anyhow!(Mistake { line, cause: format!("{error:#}") }.in_file(path));
        insert_one(&block, description).map_err(placed)?;
    }
    Ok(())
}

fn insert_one(block: &Block, description: &mut Description) -> Result<()> {
    let inputs = &mut description.inputs;
    let index = match &block.input_name {
        Some(name) => find(inputs.iter().map(|input| &*input.name), name)?,
        None => block.input_rank,
    };
    let (next, is_first) = (inputs.len(), inputs.iter().all(|input| input.role != Role::AippSettings));
    let input = inputs
        .get_mut(index)
        .filter(|input| input.is_of_graph())
        .with_context(|| format!("the model has no input {index}"))?;
    let name = quote(&input.name);
    ensure!(input.role == Role::Plain, "input {name} has AIPP already");
    let [count, channels, rows, columns] = input.dims[..] else {
        return Err(anyhow!("AIPP needs an input of four dimensions, and {name} is {:?}", input.dims));
    };
    ensure!(
        (1..=4).contains(&channels),
        "AIPP gives 1 to 4 channels in the order NCHW, and {name} is {:?}",
        input.dims
    );
    let model_dims = [count, rows, columns, channels];
    let mut image = Image { model_dims, channels_last: false, settings: Aipp::default(), settings_input: None };

    if block.is_dynamic.context("aipp_mode is not set")? {
        ensure!(block.max_source_bytes > 0, "dynamic AIPP needs max_src_image_size");
        image.settings_input = Some(next);
        (input.dims, input.size) = (vec![count, -1, -1, -1], block.max_source_bytes as usize);
    } else {
        image.settings = settings(block, model_dims).map_err(|message| anyhow!(message))?;
        let [width, height] = image.settings.source.map(|side| if side == 0 { -1 } else { side.into() });
        let format = image.settings.pixel_format().map_err(|message| anyhow!(message))?;
        input.dims = vec![count, height, width, format.channels() as i64];
    }
    if let [count, _, rows, columns] = input.ranges[..] {
        input.ranges = [count, rows, columns, [0, -1]].into();
        input
            .ranges
            .iter_mut()
            .zip(&input.dims)
            .filter(|(_, size)| **size >= 0)
            .for_each(|(range, &size)| *range = [size; 2]);
    }
    (input.data_type, input.format) = (data_type(DType::U8), aclFormat::ACL_FORMAT_NHWC.0);
    let has_settings = image.settings_input.is_some();
    input.role = Role::Image(image.into());
    if has_settings {
        inputs.push(Tensor {
            name: if is_first { AIPP_INPUT.to_owned() } else { format!("{AIPP_INPUT}_{index}") },
            data_type: data_type(DType::U8),
            format: aclFormat::ACL_FORMAT_ND.0,
            role: Role::AippSettings,
            ..Tensor::default()
        });
    }
    Ok(())
}

/// The settings of static AIPP, with the model's size in place of each 0.
fn settings(block: &Block, [_, rows, columns, channels]: [i64; 4]) -> Result<Aipp, String> {
    let mut aipp = block.settings();
    let image = &mut aipp.images[0];
    let is_whole = !image.crops && !image.pads;
    if rows < 0 || columns < 0 {
        let is_free = is_whole && aipp.source == [0; 2] && rows == columns;
        let reason =
            "with an open height or width, both must be open, src_image_size_w and _h 0, and crop and padding off";
        input::ensure!(is_free, String::from, "{reason}");
        return Aipp { source: [2; 2], ..aipp.clone() }.result().map(|_| aipp);
    }
    let model = [columns, rows].map(|side| side.min(i64::from(MAX_SIDE) + 1) as i32);
    input::ensure!(
        is_whole || !aipp.source.contains(&0),
        String::from,
        "crop and padding need src_image_size_w and _h"
    );
    let [top, bottom, left, right] = if image.pads { image.padding } else { [0; 4] };
    for (axis, margins) in [[left, right], [top, bottom]].into_iter().enumerate() {
        if aipp.source[axis] == 0 {
            aipp.source[axis] = model[axis];
        }
        if image.crops && image.crop_size[axis] == 0 {
            image.crop_size[axis] = margins.into_iter().fold(model[axis], i32::saturating_sub);
        }
    }
    aipp.source_bytes(Planes { size: [1, rows, columns, channels].map(|size| size as usize), channels_last: false })?;
    Ok(aipp)
}
