//! One run of a model, as a stream's task.

use std::iter::zip;
use std::sync::OnceLock;

use ascend::aipp::{Aipp, Planes, packed_size};
use ascend::failure::TaskError;
use ascend::om::{Image, Precision, Role, dense_size};
use dtype::{DType, Overflow};
use model::{Answer, ModelError, Tensor};
use sim::memory::{Memory, Region};
use sim::stream::{Access, Blocking, ExecutionError, Work};

use super::buffer::Buffer;
use super::program::Program;
use crate::om_function::{self, OmStandIn};
use crate::prelude::*;

pub(super) struct Run {
    pub program: Arc<Program>,
    pub function: Option<OmStandIn>,
    pub inputs: Vec<Buffer>,
    pub outputs: Vec<Buffer>,
    /// For a dynamic model, the dimensions that the program gave each input.
    pub dims: Option<Vec<Vec<i64>>>,
    pub work: Option<Region>,
    pub weights: Option<Region>,
    pub overflow: Overflow,
    /// Its number in its stream, once it is queued.
    pub task: OnceLock<u32>,
    /// What the caller needs of each output afterwards: its shape, and its bytes if it has no buffer.
    pub results: Mutex<Vec<Tensor<'static>>>,
}

/// Why a run fails, with the code that the wait for it returns.
struct Failed(ExecutionError);

impl From<ExecutionError> for Failed {
    fn from(error: ExecutionError) -> Self {
        Self(error)
    }
}

impl From<String> for Failed {
    fn from(reason: String) -> Self {
        Self(TaskError::new(ACL_ERROR_RT_MODEL_EXECUTE, reason).into())
    }
}

impl From<ModelError> for Failed {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Unsupported(reason) => Self(TaskError::new(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, reason).into()),
            error => error.to_string().into(),
        }
    }
}

/// An input as it lies in its buffer, and what AIPP is to make of it.
struct Input {
    tensor: Tensor<'static>,
    aipp: Option<(Aipp, Planes)>,
}

fn sizes(dims: &[i64]) -> Vec<usize> {
    dims.iter().map(|&size| size as usize).collect()
}

impl Run {
    /// The card takes the gear from its input, when the run starts.
    fn gear(&self, memory: &Memory) -> Result<Option<usize>, Failed> {
        let description = &self.program.description;
        let buffer = zip(&description.inputs, &self.inputs).find(|(input, _)| input.role == Role::Gear);
        let Some((gears, (_, buffer))) = description.gears.as_ref().zip(buffer) else { return Ok(None) };
        let bytes = buffer.read(size_of::<i32>() * gears.values[0].len(), memory)?;
        let values: Vec<i64> = bytes.as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes).into()).collect();
        let gear = gears.values.iter().position(|gear| *gear == values).ok_or_else(|| {
            let calls = "aclmdlSetDynamicBatchSize, aclmdlSetDynamicHWSize or aclmdlSetInputDynamicDims";
            format!("{} holds {values:?}, which is no gear; choose one with {calls}", buffer.label)
        })?;
        Ok(Some(gear))
    }

    /// The settings for the image at `index`, and what they must give. `dims` are the model's.
    fn aipp(&self, index: usize, image: &Image, dims: &[i64], memory: &Memory) -> Result<(Aipp, Planes), Failed> {
        let given = self.dims.as_ref().map_or(dims, |all| &all[index]);
        let count = if dims[0] < 0 { given[0] } else { dims[0] } as usize;
        let mut aipp = image.settings.clone();
        if let Some(buffer) = image.settings_input.map(|input| &self.inputs[input]) {
            aipp = Aipp::unpack(&buffer.read(packed_size(count).unwrap_or(usize::MAX), memory)?).unwrap_or_default();
        } else {
            aipp = aipp.sized([given[2], given[1]]);
        }
        let hint = if image.settings_input.is_some() { "; call aclmdlSetInputAIPP before the run" } else { "" };
        let [width, height] =
            aipp.result().map_err(|cause| format!("the AIPP of {}: {cause}{hint}", self.inputs[index].label))?;
        let or = |own: i64, other: i32| if own < 0 { other as usize } else { own as usize };
        let size = [count, or(dims[1], height), or(dims[2], width), or(dims[3], 3)];
        Ok((aipp, Planes { size, channels_last: image.channels_last }))
    }

    /// `dims` are the model's.
    fn input(&self, index: usize, dims: &[i64], memory: &Memory) -> Result<Input, Failed> {
        let (input, buffer) = (&self.program.description.inputs[index], &self.inputs[index]);
        let element = input.element()?;
        let aipp = input.image().map(|image| self.aipp(index, image, dims, memory)).transpose()?;
        let dims = match &aipp {
            Some((aipp, planes)) => &[aipp.source_bytes(*planes)? as i64],
            None if input.role == Role::AippSettings => &[buffer.size.min(input.size) as i64],
            None => self.dims.as_ref().map_or(dims, |all| &all[index]),
        };
        let len = dense_size(element, dims).ok_or_else(|| format!("{} has the shape {dims:?}", buffer.label))?;
        Ok(Input { tensor: Tensor { element, shape: sizes(dims), data: buffer.read(len, memory)?.into() }, aipp })
    }

    /// What is left of fp32 values on a card that computes in fp16.
    fn rounded<'a>(&self, mut tensor: Tensor<'a>, buffer: &Buffer) -> Result<Tensor<'a>, ModelError> {
        const GREATEST: f32 = 65504.0;
        if self.program.description.precision != Precision::Fp16 || tensor.element != DType::F32 {
            return Ok(tensor);
        }
        // From here on, a value rounds to infinity.
        let overflows = |bytes: &[u8; 4]| (65520.0..f32::INFINITY).contains(&f32::from_le_bytes(*bytes).abs());
        if tensor.data.as_chunks().0.iter().fold(false, |any, bytes| any | overflows(bytes)) {
            let message = format!(
                "{}: {} has values beyond {GREATEST}, which overflow in fp16, the model's precision; \
                 atc --precision_mode=must_keep_origin_dtype keeps fp32",
                self.program.name, buffer.label
            );
            check::stderr::say_once(&message, &message);
            if self.overflow == Overflow::Saturate {
                let beyond = tensor.data.to_mut().as_chunks_mut().0.iter_mut().filter(|bytes| overflows(bytes));
                beyond.for_each(|bytes| *bytes = GREATEST.copysign(f32::from_le_bytes(*bytes)).to_le_bytes());
            }
        }
        tensor.cast(DType::F16)
    }

    fn for_onnx<'a>(&self, input: &'a Input, buffer: &Buffer) -> Result<Tensor<'a>, Failed> {
        let Some((aipp, planes)) = &input.aipp else { return Ok(self.rounded(input.tensor.borrowed(), buffer)?) };
        let [count, rows, columns, channels] = planes.size;
        let shape = if planes.channels_last { planes.size } else { [count, channels, rows, columns] };
        Ok(Tensor::from_f32(shape.into(), &aipp.apply(&input.tensor.data, *planes)?))
    }

    fn compute(&self, gear: Option<usize>, memory: &Memory) -> Result<Vec<Tensor<'_>>, Failed> {
        let Program { description, onnx_inputs, .. } = &*self.program;
        let model = self.program.model().map_err(|rejection| rejection.message().to_owned())?;
        let dims = description.model_dims(gear);
        let inputs =
            (0..dims.len()).map(|index| self.input(index, &dims[index], memory)).collect::<Result<Vec<_>, _>>()?;
        let ported = || {
            zip(&description.inputs, &inputs)
                .filter(|(it, _)| it.role != Role::Gear)
                .map(|(_, it)| it.tensor.borrowed())
        };
        let output_dims = (0..self.outputs.len()).map(|output| description.output_dims(gear, output));
        Ok(match model.answer(|| Ok::<_, Failed>(ported().collect()))? {
            Answer::Onnx(onnx) => {
                let inputs = onnx_inputs.iter().map(|&index| self.for_onnx(&inputs[index], &self.inputs[index]));
                let outputs = onnx.run(inputs.collect::<Result<_, _>>()?)?;
                zip(outputs, &self.outputs)
                    .map(|(tensor, buffer)| self.rounded(tensor, buffer))
                    .collect::<Result<_, _>>()?
            }
            Answer::Function => {
                let function = self.function.ok_or_else(|| "the model has no function".to_owned())?;
                let room = zip(output_dims, &self.outputs).map(|(dims, buffer)| (dims.to_vec(), buffer.size));
                om_function::call(function, model.ports(), ported().collect(), room.collect())?
            }
            // They are made up for the largest gear.
            Answer::Outputs(outputs) if gear.is_some() && model.notice().is_some() => zip(outputs, output_dims)
                .map(|(it, dims)| Tensor::zeros(it.element, sizes(dims)))
                .collect::<Result<_, _>>()?,
            Answer::Outputs(outputs) => outputs,
        })
    }

    fn perform(&self, memory: &Memory) -> Result<(), Failed> {
        // A view fails if the memory is gone. One of a single byte commits no more than a page.
        for region in self.work.iter().chain(&self.weights).filter_map(|region| region.part(0, 1)) {
            memory.bytes(&region).map_err(ExecutionError::from)?;
        }
        let description = &self.program.description;
        let gear = self.gear(memory)?;
        let outputs = self.compute(gear, memory)?;
        ensure!(outputs.len() == self.outputs.len(), Failed::from, "the model gave {} outputs", outputs.len());
        let mut results = Vec::new();
        for (index, (tensor, buffer)) in zip(outputs, &self.outputs).enumerate() {
            let Tensor { element, mut shape, data } = tensor.cast(description.outputs[index].element()?)?;
            let (label, dims, len) = (&buffer.label, description.output_dims(gear, index), data.len());
            let is_open = description.is_dynamic || dims.iter().any(|&size| size < 0);
            if dense_size(element, dims) == Some(len) {
                shape = sizes(dims);
            } else {
                ensure!(is_open, Failed::from, "{label} came out as {shape:?}, and is described as {dims:?}");
            }
            let mut kept = Vec::new();
            if buffer.addr.is_null() {
                kept = data.into_owned();
            } else if is_open && len > buffer.size {
                // Programs that are in use do this, so older releases may let it through.
                let reason =
                    format!("{label} is {shape:?} and takes {len} bytes, and its aclDataBuffer has {}", buffer.size);
                let failed = |it: Rejection| Failed(TaskError::new(ACL_ERROR_GE_FAILURE, it.message()).into());
                ffi::card_rule::broken(Rejection::new(ACL_ERROR_GE_FAILURE, reason)).map_err(failed)?;
                buffer.write(&data, len, memory)?;
            } else {
                buffer.write(&data, buffer.size, memory)?;
            }
            results.push(Tensor { element, shape, data: kept.into() });
        }
        *self.results.lock() = results;
        Ok(())
    }
}

impl Work for Run {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        self.perform(memory).map_err(|Failed(error)| error)
    }

    fn accesses(&self) -> Vec<Access> {
        let read = self.inputs.iter().filter_map(Buffer::region).chain(self.weights).map(Access::Read);
        read.chain(self.outputs.iter().filter_map(Buffer::region).chain(self.work).map(Access::Write)).collect()
    }

    fn blocking(&self) -> Blocking {
        if self.function.is_some() { Blocking::Program } else { Blocking::Never }
    }

    /// On a card, a model shows only in its outputs.
    fn is_noticed(&self) -> bool {
        false
    }

    fn tensors(&self) -> Vec<(String, String)> {
        let ports = self.program.model().map_or(&[][..], model::Model::ports);
        ports.iter().map(|port| (port.name.clone(), port.brief())).collect()
    }
}
