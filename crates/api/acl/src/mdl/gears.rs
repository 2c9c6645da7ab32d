//! Gears: the few shapes for which a model was compiled, of which each run takes one.

use std::iter::zip;

use ascend::om::{Description, GearKind, Gears};
use model::PortDirection::Output;

use super::dataset::settings_buffer;
use super::describe::{described, io_dims};
use super::loaded;
use crate::prelude::*;
use crate::transfer::write_bytes;

fn gears_of(description: &Description, kind: GearKind) -> &[Vec<i64>] {
    description.gears.as_ref().filter(|gears| gears.kind == kind).map_or(&[], |gears| &gears.values)
}

/// The dimensions of all the inputs that have gears, joined.
fn joined(description: &Description, gears: &Gears, gear: Option<usize>) -> Vec<i64> {
    let shapes = description.model_dims(gear);
    gears.order.iter().flat_map(|&input| shapes[input].clone()).collect()
}

/// The batch sizes of `--dynamic_batch_size`. There may be none.
#[entry(ascendcl)]
pub fn aclmdlGetDynamicBatch(modelDesc: *const aclmdlDesc, batch: Out<aclmdlBatch>) -> Reply {
    let described = described(modelDesc)?;
    let gears = gears_of(&described.description, GearKind::Batch);
    let sizes = std::array::from_fn(|gear| gears.get(gear).map_or(0, |values| values[0] as u64));
    batch.required()?.set(aclmdlBatch { batchCount: gears.len(), batch: sizes });
    Ok(())
}

/// The heights and widths of `--dynamic_image_size`. There may be none. `index` is reserved.
#[entry(ascendcl)]
pub fn aclmdlGetDynamicHW(modelDesc: *const aclmdlDesc, index: usize, hw: Out<aclmdlHW>) -> Reply {
    _ = index;
    let described = described(modelDesc)?;
    let gears = gears_of(&described.description, GearKind::ImageSize);
    let sizes =
        std::array::from_fn(|gear| gears.get(gear).map_or([0; 2], |values| [values[0] as u64, values[1] as u64]));
    hw.required()?.set(aclmdlHW { hwCount: gears.len(), hw: sizes });
    Ok(())
}

fn check_reserved(index: usize) -> Reply {
    ensure!(index == usize::MAX, invalid, "index is reserved, and must be (size_t)-1");
    Ok(())
}

/// The number of gears of `--dynamic_dims`. `index` must be -1.
#[entry(ascendcl)]
pub fn aclmdlGetInputDynamicGearCount(modelDesc: *const aclmdlDesc, index: usize, gearCount: Out<usize>) -> Reply {
    let described = described(modelDesc)?;
    check_reserved(index)?;
    gearCount.required()?.set(gears_of(&described.description, GearKind::Dims).len());
    Ok(())
}

/// For each gear of `--dynamic_dims`, the dimensions of all inputs, joined. `index` must be -1.
#[entry(ascendcl)]
pub fn aclmdlGetInputDynamicDims(
    modelDesc: *const aclmdlDesc,
    index: usize,
    #[count(gearCount)] dims: OutArray<aclmdlIODims>,
    gearCount: usize,
) -> Reply {
    let description = &described(modelDesc)?.description;
    non_null(dims.is_null(), "dims")?;
    check_reserved(index)?;
    let count = gears_of(description, GearKind::Dims).len();
    ensure!(gearCount >= count, invalid, "gearCount is {gearCount}, and the model has {count} gears");
    for (gear, gears) in zip(0..count, description.gears.iter().cycle()) {
        dims.required()?.set_at(gear, &[io_dims("", &joined(description, gears, Some(gear)))?]);
    }
    Ok(())
}

/// The output's dimensions in the gear that was set last on the model. A model with dynamic shapes is refused.
#[entry(ascendcl)]
pub fn aclmdlGetCurOutputDims(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply {
    let (described, out) = (described(modelDesc)?, dims.required()?);
    ensure!(
        !described.description.is_dynamic,
        Rejection::with_code(ACL_ERROR_API_NOT_SUPPORT),
        "the model has dynamic shapes; after a run, use aclmdlGetDatasetTensorDesc"
    );
    described.tensor(Output, index)?;
    let gear = loaded::get(described.id)?.state.lock().gear;
    out.set(described.io_dims(Output, index, described.description.output_dims(gear, index))?);
    Ok(())
}

/// Writes a gear's `values` to the buffer from which a run reads them.
fn choose(id: u32, dataset: *mut aclmdlDataset, index: usize, kind: GearKind, values: &[i64]) -> Reply {
    let (addr, size) = settings_buffer(dataset, index)?;
    ensure!(!values.contains(&0), invalid, "a size is 0");
    let bytes: Vec<_> = values.iter().flat_map(|&value| (value as i32).to_le_bytes()).collect();
    ensure!(
        size >= bytes.len(),
        Rejection::with_code(ACL_ERROR_GE_DYNAMIC_INPUT_LENGTH_INVALID as i32),
        "buffer {index} has {size} bytes, and the gear takes {}",
        bytes.len()
    );
    let model = loaded::get(id)?;
    let gears = gears_of(&model.program.description, kind);
    let unknown = || {
        let message = format!("{values:?} is not a gear of this kind; the model has {gears:?}");
        Rejection::new(ACL_ERROR_GE_DYNAMIC_BATCH_SIZE_INVALID as i32, message)
    };
    let gear = gears.iter().position(|gear| gear == values).ok_or_else(unknown)?;
    write_bytes("the gear's buffer", addr, &bytes)?;
    model.state.lock().gear = Some(gear);
    Ok(())
}

/// Chooses a batch size. `index` is that of the input `ACL_DYNAMIC_TENSOR_NAME`, whose buffer is written at once.
#[entry(ascendcl)]
pub fn aclmdlSetDynamicBatchSize(modelId: u32, dataset: *mut aclmdlDataset, index: usize, batchSize: u64) -> Reply {
    choose(modelId, dataset, index, GearKind::Batch, &[batchSize as i64])
}

/// As `aclmdlSetDynamicBatchSize`, for a height and a width.
#[entry(ascendcl)]
pub fn aclmdlSetDynamicHWSize(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    height: u64,
    width: u64,
) -> Reply {
    choose(modelId, dataset, index, GearKind::ImageSize, &[height as i64, width as i64])
}

/// As `aclmdlSetDynamicBatchSize`, for the dimensions of all inputs, joined.
#[entry(ascendcl)]
pub fn aclmdlSetInputDynamicDims(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    dims: In<aclmdlIODims>,
) -> Reply {
    let aclmdlIODims { dimCount: count, dims, .. } = dims.read()?;
    let given = dims.get(..count).filter(|_| count > 0);
    let given = given.ok_or_else(|| invalid(format!("dimCount is {count}, not 1 to {ACL_MAX_DIM_CNT}")))?;
    let model = loaded::get(modelId)?;
    let description = &model.program.description;
    let open = description.gears.as_ref().map(|gears| joined(description, gears, None)).unwrap_or_default();
    ensure!(
        open.len() == count && zip(&open, given).all(|(&own, &size)| own < 0 || own == size),
        Rejection::with_code(ACL_ERROR_GE_DYNAMIC_INPUT_LENGTH_INVALID as i32),
        "the dimensions are {given:?}, and those of all inputs with gears are {open:?}"
    );
    let values: Vec<_> = zip(open, given).filter(|(own, _)| *own < 0).map(|(_, &size)| size).collect();
    choose(modelId, dataset, index, GearKind::Dims, &values)
}
