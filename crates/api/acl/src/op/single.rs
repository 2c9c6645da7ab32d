//! Checks a single operator's call against its declaration, and queues it.

use ascend::failure::TaskError;
use ffi::Code;
use ops::{Job, Plan, TensorMut};
use sim::memory::Memory;
use sim::stream::{Access, ExecutionError, Nature, Op, Work};

use super::attributes::{self, Attributes};
use super::call::{Call, Given, Operator};
use super::operands::{Operand, refusal};
use super::operators::OPERATORS;
use crate::prelude::*;

/// The descriptions and the buffers on one side of a call.
pub(crate) type Operands = (Vec<*const aclTensorDesc>, Vec<*const aclDataBuffer>);

pub(crate) fn constant<T>(pointers: Vec<*mut T>) -> Vec<*const T> {
    pointers.into_iter().map(<*mut T>::cast_const).collect()
}

struct OperatorTask {
    operator: &'static Operator,
    attributes: Attributes,
    operands: Vec<Operand>,
    needs_all: bool,
}

fn find(name: &str) -> Reply<&'static Operator> {
    OPERATORS.iter().find(|operator| operator.name == name).ok_or_else(|| {
        let message = format!(
            "{name} is an operator of the graph engine, which npushim does not simulate. PyTorch comes here when the \
             aclnn operator is missing, for a tensor in a tiled format, or with jit_compile on; `npushim coverage` \
             lists the aclnn operators"
        );
        Rejection::because(Code::Unsupported, message)
    })
}

/// Queues the operator `name`. `attr` may be null.
pub(crate) fn execute(
    name: Text,
    sides: impl FnOnce() -> Reply<[Operands; 2]>,
    attr: *const aclopAttr,
    stream: aclrtStream,
) -> Reply {
    let operator = find(&name.lossy()?)?;
    let stream = runtime()?.stream(stream)?;
    let [inputs, outputs] = sides()?;
    let mut operands = locate(operator, false, inputs)?;
    operands.extend(locate(operator, true, outputs)?);
    let mut task = OperatorTask { operator, attributes: attributes::of(attr)?, operands, needs_all: false };
    task.needs_all = task.plan(task.operands.iter().map(Operand::placeholder).collect()).map_err(refusal)?.needs_all();
    stream.submit(Op::Work(Arc::new(task)))
}

fn locate(operator: &Operator, are_outputs: bool, (descriptions, buffers): Operands) -> Reply<Vec<Operand>> {
    let (names, side, code) = match are_outputs {
        false => (operator.inputs, "inputs", ACL_ERROR_OP_INPUT_NOT_MATCH),
        true => (operator.outputs, "outputs", ACL_ERROR_OP_OUTPUT_NOT_MATCH),
    };
    let count = descriptions.len();
    let mismatch = |what| Rejection::new(code, format!("{} has the {side} `{names}`, and {what}", operator.name));
    let mut given = descriptions.into_iter().zip(buffers);
    let mut operands = Vec::new();
    for declared in names.split(' ') {
        let name = declared.trim_end_matches('?');
        match given.next().map(|(description, buffer)| Operand::locate(name, are_outputs, description, buffer)) {
            None | Some(Ok(None)) if name == declared => return Err(mismatch(format!("got no {name}"))),
            operand => operands.extend(operand.transpose()?.flatten()),
        }
    }
    if given.next().is_some() { Err(mismatch(format!("got {count}"))) } else { Ok(operands) }
}

impl OperatorTask {
    /// The operator's job on the operands' `stored` tensors, between those that convert tiled ones.
    fn plan(&self, stored: Vec<TensorMut>) -> Plan {
        let (mut tensors, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for (operand, stored) in self.operands.iter().zip(stored) {
            let (plain, conversion) = operand.plain(stored);
            tensors.push(Given { name: operand.name, tensor: plain, is_on_device: operand.region.is_some() });
            if operand.is_output { &mut after } else { &mut before }.extend(conversion.transpose()?);
        }
        before.push((self.operator.plan)(&Call { tensors: &tensors, attributes: &self.attributes })?);
        Ok(before.into_iter().chain(after).collect())
    }
}

impl Work for OperatorTask {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let stored = self.operands.iter().map(|operand| operand.bound(memory)).collect::<Result<_, _>>()?;
        let outcome = self.plan(stored).and_then(Job::run);
        outcome.map_err(|error| TaskError::new(ACL_ERROR_RT_AICORE_EXCEPTION, error.to_string()).into())
    }

    fn accesses(&self) -> Vec<Access> {
        let access = |it: &Operand| it.region.map(if it.is_output { Access::Write } else { Access::Read });
        self.operands.iter().filter_map(access).collect()
    }

    fn nature(&self) -> Nature {
        if self.needs_all { Nature::Reduces } else { Nature::Opaque }
    }
}
