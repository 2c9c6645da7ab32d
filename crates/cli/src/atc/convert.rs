//! From an ONNX model and the flags to what the `.om` file holds.

use std::iter::zip;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ascend::abi::aclFormat;
use ascend::aipp::{Planes, packed_size};
use ascend::om::{Description, GEAR_INPUT, Role, Tensor, dense_size};
use dtype::DType;
use input::quote;
use model::Port;
use model::onnx::Onnx;

use crate::flags::Flags;
use crate::inputs::data_type;
use crate::outputs::Output;
use crate::{images, inputs, outputs};

/// The unit of a model's device memory.
const GRAIN: usize = 512;

/// The dimensions of each input, with images in the order NHWC.
type Shapes = Vec<Vec<i64>>;

pub fn convert(flags: &Flags, onnx: Onnx) -> Result<(Description, Onnx)> {
    let chosen = outputs::choose(flags, &onnx)?;
    let (inputs, gears) = inputs::read(flags, &onnx)?;
    let (soc, (precision, _)) = (flags.soc_version.clone(), flags.precision()?);
    let mut description = Description { soc, inputs, gears, precision, ..Description::default() };
    if let Some(gears) = &description.gears {
        let (dims, format) = (vec![gears.values[0].len() as i64], aclFormat::ACL_FORMAT_ND.0);
        let name = GEAR_INPUT.to_owned();
        description.inputs.push(Tensor {
            name,
            data_type: data_type(DType::I32),
            format,
            dims,
            role: Role::Gear,
            ..Tensor::default()
        });
    }
    if !flags.insert_op_conf.is_empty() {
        images::insert(Path::new(&flags.insert_op_conf), &mut description)?;
    }

    let tensors: Vec<_> = chosen.iter().map(|output| output.tensor.clone()).collect();
    let onnx =
        onnx.with_outputs(&tensors)?.with_input_shapes(&for_graph(&description, &description.model_dims(None)))?;
    let cases: Vec<Shapes> = match description.gears {
        Some(_) => description.gear_choices().map(|gear| description.model_dims(gear)).collect(),
        None => vec![largest(&description)],
    };
    size_inputs(&mut description, &cases)?;
    describe_outputs(&mut description, &onnx, &chosen, &cases)?;

    let all = || description.inputs.iter().chain(&description.outputs);
    let (is_dynamic, io_size) = (all().any(|it| !it.ranges.is_empty()), all().map(|it| it.size).sum::<usize>());
    description.is_dynamic = is_dynamic;
    description.work_size = if is_dynamic { 0 } else { io_size.max(1).next_multiple_of(GRAIN) };
    description.weight_size = (onnx.weights_size() as usize).max(1).next_multiple_of(GRAIN);
    description.check().map_err(|message| anyhow!(message))?;
    Ok((description, onnx))
}

/// The shapes as the ONNX model takes them.
fn for_graph(description: &Description, shapes: &Shapes) -> Vec<Vec<Option<usize>>> {
    let shape = |(input, dims): (&Tensor, &Vec<i64>)| match input.image() {
        Some(image) => ascend::om::extents(&image.axes().map(|axis| dims[axis])),
        None => ascend::om::extents(dims),
    };
    zip(&description.inputs, shapes).filter(|(input, _)| input.is_of_graph()).map(shape).collect()
}

/// Each dynamic dimension at its greatest, or -1 if it has no bound.
fn largest(description: &Description) -> Shapes {
    let mut shapes = description.model_dims(None);
    for (dims, input) in zip(&mut shapes, &description.inputs) {
        zip(dims, &input.ranges).filter(|(size, _)| **size < 0).for_each(|(size, &[_, most])| *size = most);
    }
    shapes
}

/// The bytes of a tensor, or 0 if a dimension is open.
fn size_of(tensor: &Tensor, dims: &[i64]) -> Result<usize> {
    let element = tensor.element().map_err(|message| anyhow!(message))?;
    let size = dense_size(element, dims).or(dims.iter().any(|&size| size < 0).then_some(0));
    size.with_context(|| format!("{} would be {dims:?}, which no card holds", quote(&tensor.name)))
}

fn size_inputs(description: &mut Description, cases: &[Shapes]) -> Result<()> {
    for (index, dims) in cases.iter().flat_map(|shapes| shapes.iter().enumerate()) {
        let input = &description.inputs[index];
        let (owner, size) = match input.image() {
            None if input.role == Role::AippSettings => continue,
            None => (index, size_of(input, dims)?),
            Some(image) => match image.settings_input {
                Some(settings) => (settings, dims[0].try_into().ok().and_then(packed_size).unwrap_or(0)),
                None if dims.contains(&-1) => (index, 0),
                None => {
                    let size = std::array::from_fn(|axis| dims[axis] as usize);
                    let bytes = image
                        .settings
                        .clone()
                        .sized([dims[2], dims[1]])
                        .source_bytes(Planes { size, channels_last: false });
                    (index, bytes.map_err(|cause| anyhow!("the AIPP of input {}: {cause}", quote(&input.name)))?)
                }
            },
        };
        description.inputs[owner].size = description.inputs[owner].size.max(size);
    }
    for settings in description.inputs.iter_mut().filter(|input| input.role == Role::AippSettings) {
        settings.dims = vec![if settings.size == 0 { -1 } else { settings.size as i64 }];
    }
    Ok(())
}

fn describe_outputs(description: &mut Description, onnx: &Onnx, chosen: &[Output], cases: &[Shapes]) -> Result<()> {
    let infer = |shapes: &Shapes| onnx.output_ports(&for_graph(description, shapes));
    let dims = |port: &Port| port.shape.iter().map(|extent| extent.map_or(-1, |size| size as i64)).collect::<Vec<_>>();
    let (general, at_most) = match &description.gears {
        Some(_) => {
            let gears = cases.iter().map(infer).collect::<Result<Vec<_>, _>>()?;
            (gears[0].clone(), gears)
        }
        // The greatest sizes may not go together, and then the outputs have no known bound.
        None => (infer(&description.model_dims(None))?, infer(&cases[0]).into_iter().collect()),
    };
    let mut outputs = Vec::new();
    for (index, (output, port)) in zip(chosen, &general).enumerate() {
        let (name, data_type) = (output.name.clone(), data_type(output.element.unwrap_or(port.element)));
        let mut tensor =
            Tensor { name, data_type, format: aclFormat::ACL_FORMAT_ND.0, dims: dims(port), ..Tensor::default() };
        let mut greatest = tensor.dims.clone();
        for case in at_most.iter().map(|ports| dims(&ports[index])) {
            let is_fixed = description.gears.is_none() || !case.contains(&-1);
            ensure!(
                is_fixed,
                "the shape of output {} depends on the data, so use a dynamic shape and no gears",
                quote(&tensor.name)
            );
            let size = size_of(&tensor, &case)?;
            if size > tensor.size {
                (tensor.size, greatest) = (size, case);
            }
        }
        if description.gears.is_some() {
            tensor.dims = greatest;
        } else if tensor.dims.contains(&-1) {
            tensor.ranges = zip(&tensor.dims, greatest).map(|(&size, most)| [size.max(0), most]).collect();
        }
        outputs.push(tensor);
    }
    description.outputs = outputs;
    if let Some(gears) = &mut description.gears {
        gears.outputs = at_most.iter().map(|ports| ports.iter().map(dims).collect()).collect();
    }
    Ok(())
}
