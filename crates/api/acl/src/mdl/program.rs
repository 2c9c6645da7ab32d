//! A compiled model, and what computes its outputs.

use std::iter::zip;

use ascend::om::{Description, Names, Om, Role, Source, Tensor, extents};
use input::quote;
use model::onnx::Onnx;
use model::{CompiledModel, Manifest, Model, ModelError, Port, PortDirection};

use crate::prelude::*;

pub(super) struct Program {
    /// The file, for messages.
    pub name: String,
    pub description: Arc<Description>,
    /// A file of the vendor's can be loaded and described without this.
    pub model: Reply<Model>,
    pub manifest: Option<Manifest>,
    /// For each input of the ONNX model, the compiled model's.
    pub onnx_inputs: Vec<usize>,
}

pub(super) fn refusal(error: ModelError) -> Rejection {
    if let ModelError::Unsupported(reason) = error { not_supported(reason) } else { invalid(error.to_string()) }
}

impl Program {
    pub fn read(source: &Source) -> Reply<Self> {
        let om = Om::read(source)?;
        let own = om.onnx(source)?;
        let (name, mut description) = (source.name(), om.description);
        let mut onnx_inputs: Vec<_> = graph_inputs(&description).collect();
        let (model, manifest) = match own {
            Some(onnx) => (Ok(Model::of_onnx(ports(&description).map_err(refusal)?, onnx)), None),
            None => match find_manifest(source) {
                Ok(manifest) => {
                    let onnx = manifest.onnx.as_deref().map(Onnx::open).transpose().map_err(refusal)?;
                    let fitted = onnx.map(|onnx| fit(onnx, &mut description, &mut onnx_inputs)).transpose();
                    let onnx = fitted.map_err(|error| refusal(error.about(&manifest.path)))?;
                    let model = ports(&description).and_then(|ports| Model::with_onnx(ports, &manifest, onnx));
                    (Ok(model.map_err(refusal)?), Some(manifest))
                }
                Err(ModelError::Unsupported(reason)) => (Err(not_supported(reason)), None),
                Err(error) => return Err(refusal(error)),
            },
        };
        Ok(Self { name, description: description.into(), model, manifest, onnx_inputs })
    }

    pub fn model(&self) -> Reply<&Model> {
        self.model.as_ref().map_err(Clone::clone)
    }

    /// The outputs' dimensions, if those of the inputs decide them all.
    pub fn predict(&self, inputs: &[Vec<i64>]) -> Option<Vec<Vec<i64>>> {
        let Description { inputs: tensors, outputs, .. } = &*self.description;
        let stated: Vec<_> = outputs.iter().map(|output| output.dims.clone()).collect();
        if stated.iter().flatten().all(|&size| size >= 0) {
            return Some(stated);
        }
        let shape = |&input: &usize| (tensors[input].role == Role::Plain).then(|| extents(&inputs[input]));
        let shapes: Vec<_> = self.onnx_inputs.iter().map(shape).collect::<Option<_>>()?;
        let ports = self.model().ok()?.onnx()?.output_ports(&shapes).ok()?;
        ports.iter().map(|port| Some(port.fixed_shape()?.iter().map(|&size| size as i64).collect())).collect()
    }
}

fn graph_inputs(description: &Description) -> impl Iterator<Item = usize> {
    (0..description.inputs.len()).filter(|&input| description.inputs[input].is_of_graph())
}

fn find_manifest(source: &Source) -> Result<Manifest, ModelError> {
    let options = ffi::process::options().map_err(|rejection| ModelError::Invalid(rejection.message().to_owned()))?;
    let compiled = match source {
        Source::File { path, .. } => CompiledModel::in_file(path, 0, 0),
        Source::Memory(bytes) => CompiledModel::in_memory(bytes, 0, 0),
    };
    compiled?.manifest(&options.models, Manifest::parse)
}

/// What a recording holds, and a function sees. The gear shows in the shapes, and an image is its bytes.
fn ports(description: &Description) -> Result<Vec<Port>, ModelError> {
    let port = |direction, tensor: &Tensor, shape| {
        let element = tensor.element().map_err(ModelError::Unsupported)?;
        Ok(Port {
            direction,
            name: tensor.name.clone(),
            element,
            shape,
            state: false,
            is_image: tensor.image().is_some(),
        })
    };
    let inputs = description.inputs.iter().filter(|input| input.role != Role::Gear).map(|input| {
        let is_fixed = input.dims.iter().all(|&size| size >= 0);
        let bytes = input.image().map(|_| vec![is_fixed.then_some(input.size)]);
        port(PortDirection::Input, input, bytes.unwrap_or_else(|| extents(&input.dims)))
    });
    let outputs = description.outputs.iter().enumerate().map(|(index, output)| {
        let mut shape = extents(&output.dims);
        for gear in description.gears.iter().flat_map(|gears| &gears.outputs) {
            zip(&mut shape, extents(&gear[index]))
                .filter(|(own, other)| *own != other)
                .for_each(|(own, _)| *own = None);
        }
        port(PortDirection::Output, output, shape)
    });
    inputs.chain(outputs).collect()
}

/// Gives the ONNX model of a manifest the compiled model's outputs and input shapes. Both go by name, or else by order.
fn fit(onnx: Onnx, description: &mut Description, inputs: &mut Vec<usize>) -> Result<Onnx, ModelError> {
    let counts = |what, ours: usize, theirs: usize| {
        ensure!(ours == theirs, "the compiled model has {ours} {what}, and the ONNX model has {theirs} of other names");
        Ok::<_, ModelError>(())
    };
    let named =
        onnx.inputs().iter().map(|value| inputs.iter().copied().find(|&at| description.inputs[at].name == value.name));
    match named.collect() {
        Some(named) => *inputs = named,
        None => counts("inputs", inputs.len(), onnx.inputs().len())?,
    }
    let mut shapes = Vec::new();
    for (value, &input) in zip(onnx.inputs(), &*inputs) {
        let tensor = &mut description.inputs[input];
        let declared: Vec<_> = value.shape.iter().flatten().map(model::onnx::Extent::fixed).collect();
        let Role::Image(image) = &mut tensor.role else {
            shapes.push(if tensor.dims == [-2] { vec![None; declared.len()] } else { extents(&tensor.dims) });
            continue;
        };
        let is_channels = |axis: usize| matches!(declared.get(axis), Some(Some(1..=4)));
        let name = quote(&value.name);
        ensure!(
            declared.len() == 4 && (is_channels(1) || is_channels(3)),
            "input {name} is not NCHW or NHWC, for AIPP"
        );
        image.channels_last = !is_channels(1);
        let axes = image.axes();
        // The compiled model states neither the channels, nor for dynamic AIPP the sizes.
        let is_open = image.settings_input.is_some() && tensor.ranges.is_empty();
        for (axis, &own) in axes.iter().enumerate() {
            if let Some(size) = declared[axis].filter(|_| own == 3 || own > 0 && is_open) {
                image.model_dims[own] = size as i64;
            }
        }
        shapes.push(extents(&axes.map(|own| image.model_dims[own])));
    }
    let names = Names::of(&onnx);
    let tensors = description.outputs.iter().map(|output| names.tensor_of_output(&output.name).map(str::to_owned));
    let onnx = match tensors.collect::<Option<Vec<_>>>() {
        Some(tensors) => onnx.with_outputs(&tensors)?,
        None => counts("outputs", description.outputs.len(), onnx.outputs().len()).map(|()| onnx)?,
    };
    onnx.with_input_shapes(&shapes)
}

/// What messages call one of a model's tensors.
pub(super) fn label(direction: PortDirection, index: usize, tensor: &Tensor) -> String {
    format!("{direction} {index} ({})", quote(&tensor.name))
}
