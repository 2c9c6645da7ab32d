//! Checks a single operator's call against its row of the table, and queues it.

use ascend::elements::from_acl;
use ascend::failure::TaskError;
use ffi::Code;
use ops::{Error, Job, Layout, TensorMut};
use sim::memory::{Memory, Region};
use sim::stream::{Access, ExecutionError, Nature, Op, Work};

use super::attributes::{self, Attributes};
use super::table::{OPERATORS, Operator};
use super::tensor::stored_form;
use crate::base::buffer_contents;
use crate::prelude::*;
use crate::transfer::device_region;

/// The descriptions and the buffers on one side of a call.
pub(crate) type Operands = (Vec<*const aclTensorDesc>, Vec<*const aclDataBuffer>);

pub(crate) fn constant<T>(pointers: Vec<*mut T>) -> Vec<*const T> {
    pointers.into_iter().map(<*mut T>::cast_const).collect()
}

struct OperatorTask {
    operator: &'static Operator,
    attributes: Attributes,
    /// The inputs, and then the outputs. One without elements has no memory.
    tensors: Vec<(TensorMut, Option<Region>)>,
    needs_all: bool,
}

fn refusal(error: Error) -> Rejection {
    match error {
        Error::Invalid(message) => invalid(message),
        Error::Unsupported(_) => Rejection::because(Code::Unsupported, error.to_string()),
        Error::NoMemory(_) => Rejection::new(ACL_ERROR_RT_MEMORY_ALLOCATION, error.to_string()),
    }
}

fn find(name: &str) -> Reply<&'static Operator> {
    OPERATORS.iter().find(|operator| operator.name == name).ok_or_else(|| {
        let message = format!(
            "{name} is an operator of the graph engine, which npushim does not simulate. PyTorch comes here when the \
             aclnn operator is missing, or with jit_compile on; `npushim coverage` lists the aclnn operators"
        );
        Rejection::because(Code::Unsupported, message)
    })
}

fn locate(
    name: &'static str,
    number: usize,
    description: *const aclTensorDesc,
    buffer: *const aclDataBuffer,
) -> Reply<(TensorMut, Option<Region>)> {
    use aclFormat as Format;
    const PLAIN: [Format; 6] = [
        Format::ACL_FORMAT_ND,
        Format::ACL_FORMAT_NCL,
        Format::ACL_FORMAT_NCHW,
        Format::ACL_FORMAT_NHWC,
        Format::ACL_FORMAT_NCDHW,
        Format::ACL_FORMAT_NDHWC,
    ];
    let (data_type, format, dims) = stored_form(description)?;
    let unsupported =
        |what| Rejection::because(Code::Unsupported, format!("{name} is {what}, which npushim does not simulate"));
    ensure!(PLAIN.contains(&format), unsupported, "in the format {format:?}");
    let dtype =
        from_acl(data_type).filter(|dtype| dtype.bits() >= 8).ok_or_else(|| unsupported(format!("{data_type:?}")))?;
    let shape: Option<Vec<usize>> = dims.iter().map(|&size| size.try_into().ok()).collect();
    let shape = shape.ok_or_else(|| invalid(format!("{name} has the shape {dims:?}, and each size must be known")))?;
    let tensor = TensorMut::placeholder(name, number, dtype, Layout::new(&shape, None).map_err(refusal)?);
    let needed = tensor.count().saturating_mul(dtype.size());
    let (address, size) = buffer_contents(buffer)?;
    ensure!(size >= needed, invalid, "the buffer of {name} has {size} bytes, and needs {needed}");
    Ok((tensor, (needed > 0).then(|| device_region(runtime()?, name, address, needed)).transpose()?))
}

/// Queues the operator `name`. `attr` may be null.
pub(crate) fn execute(
    name: Text,
    sides: impl FnOnce() -> Reply<[Operands; 2]>,
    attr: *const aclopAttr,
    stream: aclrtStream,
) -> Reply {
    let operator @ Operator { name, inputs, outputs, plan } = find(&name.lossy()?)?;
    let stream = runtime()?.stream(stream)?;
    let mut tensors = Vec::new();
    let wanted =
        [(inputs, "inputs", ACL_ERROR_OP_INPUT_NOT_MATCH), (outputs, "outputs", ACL_ERROR_OP_OUTPUT_NOT_MATCH)];
    for ((descriptions, buffers), (names, side, code)) in sides()?.into_iter().zip(wanted) {
        let count = descriptions.len();
        ensure!(count == names.len(), Rejection::with_code(code), "{name} has the {side} {names:?}, and got {count}");
        for ((name, description), buffer) in names.iter().zip(descriptions).zip(buffers) {
            tensors.push(locate(name, tensors.len(), description, buffer)?);
        }
    }
    let attributes = attributes::of(attr)?;
    let placeholders = Vec::from_iter(tensors.iter().map(|(tensor, _)| tensor.clone()));
    let needs_all = plan(&placeholders, &attributes).map_err(refusal)?.needs_all();
    stream.submit(Op::Work(Arc::new(OperatorTask { operator, attributes, tensors, needs_all })))
}

impl Work for OperatorTask {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        ops::parallel::use_threads(ops::parallel::Threads {
            spawn: |name, wake, body| sim::host::threads::spawn(name, wake, body),
            exiting: sim::host::threads::exiting,
        });
        let mut tensors = Vec::new();
        for (number, (tensor, region)) in self.tensors.iter().enumerate() {
            tensors.push(match region.as_ref().map(|region| memory.bytes(region)).transpose()? {
                // SAFETY: the tensor keeps `bytes`, which keep the range mapped.
                Some(bytes) => unsafe {
                    tensor.over(bytes.as_ptr(), bytes.size(), number >= self.operator.inputs.len(), Box::new(bytes))
                },
                None => tensor.clone(),
            });
        }
        let outcome = (self.operator.plan)(&tensors, &self.attributes).and_then(Job::run);
        outcome.map_err(|error| TaskError::new(ACL_ERROR_RT_AICORE_EXCEPTION, error.to_string()).into())
    }

    fn accesses(&self) -> Vec<Access> {
        let access = |(number, (_, region)): (usize, &(_, Option<Region>))| {
            region.map(if number < self.operator.inputs.len() { Access::Read } else { Access::Write })
        };
        self.tensors.iter().enumerate().filter_map(access).collect()
    }

    fn nature(&self) -> Nature {
        if self.needs_all { Nature::Reduces } else { Nature::Opaque }
    }
}
