//! What a program can learn of a model: its inputs, outputs and gears. Our `.om` files hold this as JSON.

use std::iter::zip;

use dtype::DType;
use input::{ensure, quote};
use serde::{Deserialize, Serialize};

use crate::abi::aclDataType;
use crate::aipp::Aipp;
use crate::elements;

/// `ACL_DYNAMIC_TENSOR_NAME`
pub const GEAR_INPUT: &str = "ascend_mbatch_shape_data";
/// `ACL_DYNAMIC_AIPP_NAME`
pub const AIPP_INPUT: &str = "ascend_dynamic_aipp_data";
/// The most that one tensor may take, far beyond any card's memory.
const MAX_BYTES: usize = 1 << 44;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The `--soc_version`. It is empty if the file does not say.
    pub soc: String,
    /// Those of the graph, and then those that `atc` adds.
    pub inputs: Vec<Tensor>,
    pub outputs: Vec<Tensor>,
    pub gears: Option<Gears>,
    /// Whether some shape is known only at the run. A model with gears is not dynamic.
    pub is_dynamic: bool,
    pub precision: Precision,
    pub work_size: usize,
    pub weight_size: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    #[default]
    Original,
    /// The card computes in fp16, so values of fp32 go in and come out rounded to that.
    Fp16,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tensor {
    pub name: String,
    /// An `aclDataType`.
    pub data_type: i32,
    /// An `aclFormat`.
    pub format: i32,
    /// -1 stands for a size that a gear or the run gives, and a lone -2 for any shape.
    pub dims: Vec<i64>,
    /// The least and the greatest size of each dimension, where -1 is no bound. Empty unless the tensor is dynamic.
    pub ranges: Vec<[i64; 2]>,
    /// The most bytes that it takes, or 0 if they have no bound.
    pub size: usize,
    pub role: Role,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Plain,
    Image(Box<Image>),
    /// It holds the values of the gear.
    Gear,
    /// It holds the settings of dynamic AIPP for an image.
    AippSettings,
}

/// An input that goes through AIPP.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// The shape that the graph takes, in the order NHWC.
    pub model_dims: [i64; 4],
    /// Whether the graph wants that order too, and not NCHW.
    pub channels_last: bool,
    /// Those of static AIPP. A source of 0 by 0 has the size of the gear, or of the run.
    pub settings: Aipp,
    /// For dynamic AIPP, the input that holds the settings.
    pub settings_input: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GearKind {
    Batch,
    ImageSize,
    Dims,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gears {
    pub kind: GearKind,
    /// For each gear: a batch, a height and a width, or a size for each -1 of the inputs in `order`.
    pub values: Vec<Vec<i64>>,
    /// The inputs, as `--input_shape` lists them.
    pub order: Vec<usize>,
    /// For each gear, the dimensions of each output.
    pub outputs: Vec<Vec<Vec<i64>>>,
}

/// The bytes of a tensor with no padding, unless a dimension is open or they are too many.
pub fn dense_size(element: DType, dims: &[i64]) -> Option<usize> {
    let count = dims.iter().try_fold(1usize, |count, &size| count.checked_mul(size.try_into().ok()?))?;
    element.size_of(count).filter(|&size| size <= MAX_BYTES)
}

/// `None` for a dimension that is open.
pub fn extents(dims: &[i64]) -> Vec<Option<usize>> {
    dims.iter().map(|&size| size.try_into().ok()).collect()
}

impl Image {
    /// For each of the graph's axes, which of `model_dims` it is.
    pub fn axes(&self) -> [usize; 4] {
        if self.channels_last { [0, 1, 2, 3] } else { [0, 3, 1, 2] }
    }
}

impl Tensor {
    pub fn element(&self) -> Result<DType, String> {
        elements::from_acl(aclDataType(self.data_type))
            .ok_or_else(|| format!("{} has a type that npushim cannot compute with", quote(&self.name)))
    }

    pub fn image(&self) -> Option<&Image> {
        if let Role::Image(image) = &self.role { Some(image) } else { None }
    }

    /// Whether the graph takes it, and not only the runtime.
    pub fn is_of_graph(&self) -> bool {
        matches!(self.role, Role::Plain | Role::Image(_))
    }

    /// Its dimensions, or for an image those that AIPP gives.
    pub fn model_dims(&self) -> &[i64] {
        self.image().map_or(&self.dims, |image| &image.model_dims)
    }

    /// Whether a run may give it the shape `dims`.
    pub fn admits(&self, dims: &[i64]) -> bool {
        let fixed_agree = || zip(&self.dims, dims).all(|(&own, &size)| own < 0 || own == size);
        let in_range =
            || zip(&self.ranges, dims).all(|(&[least, most], &size)| size >= least && (most < 0 || size <= most));
        dims.iter().all(|&size| size >= 0)
            && (self.dims == [-2] || self.dims.len() == dims.len() && fixed_agree() && in_range())
    }
}

impl Gears {
    /// `ACL_MAX_BATCH_NUM`
    pub const MAX: usize = 128;

    /// Puts the values of a gear in place of each -1 in `shapes`, which are those of the inputs.
    pub fn fill(&self, gear: usize, shapes: &mut [Vec<i64>]) {
        let from_start = || self.values[gear].iter().cycle();
        let mut values = from_start();
        for &input in &self.order {
            if self.kind != GearKind::Dims {
                values = from_start();
            }
            shapes[input]
                .iter_mut()
                .filter(|size| **size < 0)
                .zip(&mut values)
                .for_each(|(size, value)| *size = *value);
        }
    }
}

impl Description {
    /// Each gear, or `None` alone if there are none.
    pub fn gear_choices(&self) -> impl Iterator<Item = Option<usize>> {
        (0..self.gears.as_ref().map_or(1, |gears| gears.values.len())).map(|gear| self.gears.as_ref().and(Some(gear)))
    }

    /// The dimensions that the graph gets for each input in a gear, with images in the order NHWC.
    pub fn model_dims(&self, gear: Option<usize>) -> Vec<Vec<i64>> {
        let mut shapes: Vec<_> = self.inputs.iter().map(|input| input.model_dims().to_vec()).collect();
        if let Some((gears, gear)) = self.gears.as_ref().zip(gear) {
            gears.fill(gear, &mut shapes);
        }
        shapes
    }

    pub fn output_dims(&self, gear: Option<usize>, output: usize) -> &[i64] {
        self.gears.as_ref().zip(gear).map_or(&self.outputs[output].dims, |(gears, gear)| &gears.outputs[gear][output])
    }

    /// Checks all that the users of a description rely on.
    pub fn check(&self) -> Result<(), String> {
        for tensor in self.inputs.iter().chain(&self.outputs) {
            let name = quote(&tensor.name);
            ensure!(!tensor.name.contains('\0'), String::from, "the name {name} has a NUL");
            ensure!(tensor.size <= MAX_BYTES, String::from, "{name} takes {} bytes", tensor.size);
            let has_settings = |input: usize| self.inputs.get(input).is_some_and(|it| it.role == Role::AippSettings);
            let is_whole = |image: &Image| {
                tensor.dims.len() == 4 && image.settings_input.map_or(image.settings.images.len() == 1, has_settings)
            };
            ensure!(tensor.image().is_none_or(is_whole), String::from, "the AIPP of {name} is not whole");
        }
        let Some(Gears { kind, values, order, outputs }) = &self.gears else { return Ok(()) };
        let len = match kind {
            GearKind::Batch => 1,
            GearKind::ImageSize => 2,
            GearKind::Dims => values.first().map_or(0, Vec::len),
        };
        let is_valid =
            |gear: &Vec<i64>| gear.len() == len && gear.iter().all(|value| (1..=i32::MAX.into()).contains(value));
        let agree = (1..=Gears::MAX).contains(&values.len())
            && len > 0
            && values.iter().all(is_valid)
            && order.len() <= self.inputs.len()
            && order.iter().all(|&input| input < self.inputs.len())
            && outputs.len() == values.len()
            && outputs.iter().all(|gear| gear.len() == self.outputs.len())
            && self.inputs.iter().any(|input| input.role == Role::Gear);
        ensure!(agree, String::from, "its gears do not fit its inputs and outputs");
        Ok(())
    }
}
