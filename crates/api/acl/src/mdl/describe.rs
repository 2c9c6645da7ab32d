//! Descriptions of models: their inputs and outputs.

use std::ffi::CString;

use ascend::om::{Description, Om, Source, Tensor};
use input::quote;
use model::PortDirection::{self, Input, Output};

use super::load::in_memory;
use super::loaded;
use crate::prelude::*;

/// The room in an `aclmdlIODims`, for a name and for dimensions.
const ROOM: usize = ACL_MAX_DIM_CNT as usize;

#[derive(Default)]
pub(super) struct Described {
    /// 0 for a model that was described from its file.
    pub id: u32,
    pub description: Arc<Description>,
    /// By direction.
    names: [Vec<CString>; 2],
}

static DESCRIPTIONS: Objects<Arc<Described>, aclmdlDesc> =
    Objects::new("modelDesc", ACL_ERROR_INVALID_PARAM).destroyed_by("aclmdlDestroyDesc").called("model description");

pub(super) fn described(desc: *const aclmdlDesc) -> Reply<Arc<Described>> {
    DESCRIPTIONS.get(desc)
}

/// `name` has room for its terminator.
pub(super) fn io_dims(name: &str, dims: &[i64]) -> Reply<aclmdlIODims> {
    let count = dims.len();
    ensure!(
        count <= ROOM,
        Rejection::with_code(ACL_ERROR_STORAGE_OVER_LIMIT),
        "{count} dimensions do not fit in {ROOM}"
    );
    let mut all = aclmdlIODims { name: [0; ROOM], dimCount: count, dims: [0; ROOM] };
    all.name[..ROOM - 1].iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte as c_char);
    all.dims[..count].copy_from_slice(dims);
    Ok(all)
}

impl Described {
    fn tensors(&self, direction: PortDirection) -> &[Tensor] {
        if direction == Input { &self.description.inputs } else { &self.description.outputs }
    }

    pub fn tensor(&self, direction: PortDirection, index: usize) -> Reply<&Tensor> {
        let all = self.tensors(direction);
        all.get(index).ok_or_else(|| invalid(format!("index is {index}, and the model has {} {direction}s", all.len())))
    }

    /// What stands for a name that is too long.
    fn alias(&self, direction: PortDirection, index: usize) -> String {
        format!("acl_modelId_{}_{direction}_{index}", self.id)
    }

    /// A tensor's name, with `dims`.
    pub fn io_dims(&self, direction: PortDirection, index: usize, dims: &[i64]) -> Reply<aclmdlIODims> {
        match &self.tensor(direction, index)?.name {
            name if name.len() < ROOM => io_dims(name, dims),
            _ => io_dims(&self.alias(direction, index), dims),
        }
    }
}

fn fill(desc: *mut aclmdlDesc, id: u32, description: impl FnOnce() -> Reply<Arc<Description>>) -> Reply {
    DESCRIPTIONS.with(desc, |old| *old = Arc::default())?;
    let description = description()?;
    let names = |all: &Vec<Tensor>| all.iter().map(|tensor| CString::new(&*tensor.name).unwrap_or_default()).collect();
    let names = [&description.inputs, &description.outputs].map(names);
    DESCRIPTIONS.with(desc, |old| *old = Described { id, description, names }.into())
}

/// An empty description.
#[entry(ascendcl)]
pub fn aclmdlCreateDesc() -> *mut aclmdlDesc {
    DESCRIPTIONS.insert(Arc::default())
}

/// Destroys the description, and the names that it gave.
#[entry(ascendcl)]
pub fn aclmdlDestroyDesc(modelDesc: *mut aclmdlDesc) -> Reply {
    DESCRIPTIONS.remove(modelDesc).map(drop)
}

/// Makes it describe a loaded model.
#[entry(ascendcl)]
pub fn aclmdlGetDesc(modelDesc: *mut aclmdlDesc, modelId: u32) -> Reply {
    fill(modelDesc, modelId, || Ok(loaded::get(modelId)?.program.description.clone()))
}

/// Makes it describe a model's file. It needs no device.
#[entry(ascendcl)]
pub fn aclmdlGetDescFromFile(modelDesc: *mut aclmdlDesc, modelPath: Text) -> Reply {
    fill(modelDesc, 0, || Ok(Om::read(&Source::open(modelPath.path()?)?)?.description.into()))
}

/// As `aclmdlGetDescFromFile`, from a file's bytes.
#[entry(ascendcl)]
pub fn aclmdlGetDescFromMem(
    modelDesc: *mut aclmdlDesc,
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
) -> Reply {
    fill(modelDesc, 0, || Ok(Om::read(&in_memory(model)?)?.description.into()))
}

fn ask<T>(desc: *const aclmdlDesc, direction: PortDirection, index: usize, part: fn(&Tensor) -> T) -> Reply<T> {
    described(desc)?.tensor(direction, index).map(part)
}

fn name_of(desc: *const aclmdlDesc, direction: PortDirection, index: usize) -> *const c_char {
    let name = |it: Arc<Described>| it.tensor(direction, index).map(|_| it.names[direction as usize][index].as_ptr());
    described(desc).and_then(name).inspect_err(ffi::process::report_rejected).unwrap_or(c"".as_ptr())
}

fn index_of(desc: *const aclmdlDesc, direction: PortDirection, name: Text, index: Out<usize>) -> Reply {
    let (described, name, index) = (described(desc)?, name.lossy()?, index.required()?);
    let all = described.tensors(direction);
    let unknown = || {
        let names = input::name::list(all.iter().take(16).map(|tensor| quote(&tensor.name)));
        // Programs ask this to learn whether a model has gears.
        let is_probe = [ascend::om::GEAR_INPUT, ascend::om::AIPP_INPUT].contains(&&*name);
        let refusal = invalid(format!("the model has no {direction} {}; it has {names}", quote(&name)));
        if is_probe { refusal.quiet() } else { refusal }
    };
    index.set(all.iter().position(|tensor| tensor.name == name).ok_or_else(unknown)?);
    Ok(())
}

fn dims_of(
    desc: *const aclmdlDesc,
    direction: PortDirection,
    index: usize,
    out: Out<aclmdlIODims>,
    dims: fn(&Tensor) -> &[i64],
) -> Reply {
    let described = described(desc)?;
    out.required()?.set(described.io_dims(direction, index, dims(described.tensor(direction, index)?))?);
    Ok(())
}

/// The number of inputs, or 0. It counts those that atc adds for gears and for dynamic AIPP.
#[entry(ascendcl)]
pub fn aclmdlGetNumInputs(modelDesc: *mut aclmdlDesc) -> Reply<usize> {
    Ok(described(modelDesc)?.tensors(Input).len())
}

/// The most bytes that the input takes, or 0 if they have no bound.
#[entry(ascendcl)]
pub fn aclmdlGetInputSizeByIndex(modelDesc: *mut aclmdlDesc, index: usize) -> Reply<usize> {
    ask(modelDesc, Input, index, |tensor| tensor.size)
}

/// The input's name, or "". It lasts as long as the description.
#[entry(ascendcl)]
pub fn aclmdlGetInputNameByIndex(modelDesc: *const aclmdlDesc, index: usize) -> *const c_char {
    name_of(modelDesc, Input, index)
}

/// The index of the input whose whole name this is.
#[entry(ascendcl)]
pub fn aclmdlGetInputIndexByName(modelDesc: *const aclmdlDesc, name: Text, index: Out<usize>) -> Reply {
    index_of(modelDesc, Input, name, index)
}

/// The input's format, or `ACL_FORMAT_UNDEFINED`.
#[entry(ascendcl)]
pub fn aclmdlGetInputFormat(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclFormat> {
    ask(modelDesc, Input, index, |tensor| aclFormat(tensor.format))
}

/// The input's element type, or `ACL_DT_UNDEFINED`.
#[entry(ascendcl)]
pub fn aclmdlGetInputDataType(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclDataType> {
    ask(modelDesc, Input, index, |tensor| aclDataType(tensor.data_type))
}

/// The input's dimensions. Those of a gear, and dynamic ones, are -1. An image for AIPP is NHWC.
#[entry(ascendcl)]
pub fn aclmdlGetInputDims(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply {
    dims_of(modelDesc, Input, index, dims, |tensor| &tensor.dims)
}

/// The number of outputs, or 0.
#[entry(ascendcl)]
pub fn aclmdlGetNumOutputs(modelDesc: *mut aclmdlDesc) -> Reply<usize> {
    Ok(described(modelDesc)?.tensors(Output).len())
}

/// The most bytes that the output takes, or 0 if they have no bound.
#[entry(ascendcl)]
pub fn aclmdlGetOutputSizeByIndex(modelDesc: *mut aclmdlDesc, index: usize) -> Reply<usize> {
    ask(modelDesc, Output, index, |tensor| tensor.size)
}

/// The output's name, or "". It lasts as long as the description.
#[entry(ascendcl)]
pub fn aclmdlGetOutputNameByIndex(modelDesc: *const aclmdlDesc, index: usize) -> *const c_char {
    name_of(modelDesc, Output, index)
}

/// The index of the output whose whole name this is.
#[entry(ascendcl)]
pub fn aclmdlGetOutputIndexByName(modelDesc: *const aclmdlDesc, name: Text, index: Out<usize>) -> Reply {
    index_of(modelDesc, Output, name, index)
}

/// The output's format, or `ACL_FORMAT_UNDEFINED`.
#[entry(ascendcl)]
pub fn aclmdlGetOutputFormat(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclFormat> {
    ask(modelDesc, Output, index, |tensor| aclFormat(tensor.format))
}

/// The output's element type, or `ACL_DT_UNDEFINED`.
#[entry(ascendcl)]
pub fn aclmdlGetOutputDataType(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclDataType> {
    ask(modelDesc, Output, index, |tensor| aclDataType(tensor.data_type))
}

/// The output's dimensions. With gears they are those of the largest, and dynamic ones are -1.
#[entry(ascendcl)]
pub fn aclmdlGetOutputDims(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply {
    dims_of(modelDesc, Output, index, dims, |tensor| &tensor.dims)
}

/// As `aclmdlGetInputDims`, but for static AIPP the dimensions that it gives the model.
#[entry(ascendcl)]
pub fn aclmdlGetInputDimsV2(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply {
    dims_of(modelDesc, Input, index, dims, |tensor| match tensor.image() {
        Some(image) if image.settings_input.is_none() => &image.model_dims,
        _ => &tensor.dims,
    })
}

/// The least and the greatest size of each dimension, where -1 is no bound. A model with gears has no ranges.
#[entry(ascendcl)]
pub fn aclmdlGetInputDimsRange(modelDesc: *const aclmdlDesc, index: usize, dimsRange: Out<aclmdlIODimsRange>) -> Reply {
    let (described, out) = (described(modelDesc)?, dimsRange.required()?);
    let mut all = aclmdlIODimsRange { rangeCount: 0, range: [[0; 2]; ROOM] };
    if described.description.gears.is_none() {
        let Tensor { dims, ranges, .. } = described.tensor(Input, index)?;
        all.rangeCount = io_dims("", dims)?.dimCount;
        for (axis, &size) in dims.iter().enumerate() {
            all.range[axis] = ranges.get(axis).copied().unwrap_or([size; 2]);
        }
    }
    out.set(all);
    Ok(())
}

/// The name of a tensor, from that or from the short one in an `aclmdlIODims`. NULL if there is none.
#[entry(ascendcl)]
pub fn aclmdlGetTensorRealName(modelDesc: *const aclmdlDesc, name: Text) -> Reply<*const c_char> {
    let (described, name) = (described(modelDesc)?, name.c_str()?);
    let find = |direction: PortDirection| {
        let mut names = described.names[direction as usize].iter().enumerate();
        names.find(|&(index, real)| **real == *name || described.alias(direction, index).as_bytes() == name.to_bytes())
    };
    let found = PortDirection::BOTH.into_iter().find_map(find).map(|(_, real)| real.as_ptr());
    found.ok_or_else(|| invalid(format!("the model has no tensor {}", quote(&name.to_string_lossy()))))
}
