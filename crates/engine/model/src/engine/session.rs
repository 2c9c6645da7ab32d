//! One model inside ONNX Runtime.

use std::fs::File;
use std::mem::{self, ManuallyDrop};
use std::os::fd::AsRawFd;
use std::{ptr, slice, thread};

use dtype::DType;
use input::{quote, show};
use ort::logging::LogLevel;
use ort::memory::Allocator;
use ort::session::builder::SessionBuilder;
use ort::value::{DynTensor, DynTensorValueType, DynValue, TensorElementType, ValueType};

use super::lifetime;
use crate::error::ModelError;
use crate::tensor::Tensor;

const MAX_MESSAGE: usize = 1000;

const ELEMENTS: [(DType, TensorElementType); 17] = [
    (DType::Bool, TensorElementType::Bool),
    (DType::I8, TensorElementType::Int8),
    (DType::I16, TensorElementType::Int16),
    (DType::I32, TensorElementType::Int32),
    (DType::I64, TensorElementType::Int64),
    (DType::U8, TensorElementType::Uint8),
    (DType::U16, TensorElementType::Uint16),
    (DType::U32, TensorElementType::Uint32),
    (DType::U64, TensorElementType::Uint64),
    (DType::F16, TensorElementType::Float16),
    (DType::Bf16, TensorElementType::Bfloat16),
    (DType::F32, TensorElementType::Float32),
    (DType::F64, TensorElementType::Float64),
    (DType::F8E4M3, TensorElementType::Float8E4M3FN),
    (DType::F8E5M2, TensorElementType::Float8E5M2),
    (DType::Complex64, TensorElementType::Complex64),
    (DType::Complex128, TensorElementType::Complex128),
];

/// The engine must be open.
pub struct Session {
    inner: ManuallyDrop<ort::session::Session>,
    has_run: bool,
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Ok(_engine) = lifetime::enter() {
            // SAFETY: nothing uses it after this.
            unsafe { ManuallyDrop::drop(&mut self.inner) };
        }
    }
}

fn reason(error: impl ToString) -> String {
    let text = error.to_string();
    show::escape(&text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_MESSAGE).collect::<String>())
}

fn cannot_load(error: impl ToString) -> ModelError {
    ModelError::Unsupported(format!("ONNX Runtime cannot load the model: {}", reason(error)))
}

fn cannot_run(error: impl ToString) -> ModelError {
    ModelError::Invalid(format!("ONNX Runtime cannot run the model on these inputs: {}", reason(error)))
}

fn builder() -> ort::Result<SessionBuilder> {
    Ok(ort::session::Session::builder()?
        // Failures reach the user as errors.
        .with_log_level(LogLevel::Fatal)?
        // Its own count ignores the affinity and quota of the process, and pins the threads.
        .with_intra_threads(thread::available_parallelism().map_or(1, usize::from))?
        // The threads spin between the operators of a run, and sleep as soon as it ends.
        .with_config_entry("session.force_spinning_stop", "1")?)
}

impl Session {
    fn new(inner: ort::session::Session) -> Self {
        lifetime::guard_exit();
        Self { inner: ManuallyDrop::new(inner), has_run: false }
    }

    /// `weights` is the name and the contents of the one file that the model may name.
    pub fn of_bytes(model: &[u8], weights: Option<(&str, Vec<u8>)>) -> Result<Self, ModelError> {
        let _engine = lifetime::enter()?;
        let mut builder = builder().map_err(cannot_load)?;
        if let Some((name, bytes)) = weights {
            builder = builder.with_external_initializer_file_in_memory(name, bytes.into()).map_err(cannot_load)?;
        }
        builder.commit_from_memory(model).map(Self::new).map_err(cannot_load)
    }

    pub fn of_file(file: &File) -> Result<Self, ModelError> {
        let _engine = lifetime::enter()?;
        let path = format!("/proc/self/fd/{}", file.as_raw_fd());
        builder().and_then(|mut builder| builder.commit_from_file(path)).map(Self::new).map_err(cannot_load)
    }

    /// The type and shape that it inferred for each output.
    pub fn outputs(&self) -> Vec<(Option<DType>, Vec<Option<usize>>)> {
        self.inner.outputs().iter().map(|output| describe(output.dtype())).collect()
    }

    pub fn run(&mut self, inputs: &[(&str, Tensor)]) -> Result<Vec<Tensor<'static>>, ModelError> {
        let _engine = lifetime::enter()?;
        let values = inputs.iter().map(|(name, tensor)| Ok((*name, to_value(tensor)?)));
        let outputs = self.inner.run(values.collect::<Result<Vec<_>, ModelError>>()?).map_err(cannot_run)?;
        if !mem::replace(&mut self.has_run, true) {
            lifetime::guard_exit();
        }
        outputs.into_iter().map(|(name, value)| from_value(name, value)).collect()
    }
}

fn describe(kind: &ValueType) -> (Option<DType>, Vec<Option<usize>>) {
    let ValueType::Tensor { ty, shape, .. } = kind else { return (None, Vec::new()) };
    let element = ELEMENTS.iter().find(|row| row.1 == *ty).map(|row| row.0);
    (element, shape.iter().map(|&extent| extent.try_into().ok()).collect())
}

fn to_value(tensor: &Tensor) -> Result<DynTensor, ModelError> {
    tensor.check_size()?;
    let kind = ELEMENTS.iter().find(|row| row.0 == tensor.element).map(|row| row.1);
    let kind = kind.ok_or_else(|| ModelError::Unsupported(format!("ONNX has no type {}", tensor.element)))?;
    let shape: Vec<_> = tensor.shape.iter().map(|&extent| extent as i64).collect();
    let mut value = DynTensor::new(&Allocator::default(), kind, shape).map_err(cannot_run)?;
    if !tensor.data.is_empty() {
        // SAFETY: the value is new, and has the type and shape for which the data's size was just checked.
        unsafe { ptr::copy_nonoverlapping(tensor.data.as_ptr(), value.data_ptr_mut().cast(), tensor.data.len()) };
    }
    Ok(value)
}

fn from_value(name: &str, value: DynValue) -> Result<Tensor<'static>, ModelError> {
    let (element, shape) = describe(value.dtype());
    let not_numbers = || ModelError::Unsupported(format!("output {} is not a tensor of numbers", quote(name)));
    let element = element.ok_or_else(not_numbers)?;
    let value = value.downcast::<DynTensorValueType>().map_err(|_| not_numbers())?;
    let mut tensor = Tensor::zeros(element, shape.into_iter().flatten().collect())?;
    let size = tensor.data.len();
    if size > 0 {
        // SAFETY: the value is a dense tensor on the CPU, with this type and shape.
        tensor.data.to_mut().copy_from_slice(unsafe { slice::from_raw_parts(value.data_ptr().cast(), size) });
    }
    Ok(tensor)
}
