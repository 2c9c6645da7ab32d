//! The two phases: one checks the arguments and makes an executor, and the other queues its work.

use std::sync::Arc;

use sim::stream::Op;

use crate::arguments::{Arguments, Operand, Role};
use crate::descriptors::EXECUTORS;
use crate::fused::{self, Fused};
use crate::prelude::*;
use crate::task::Task;

/// An operator's body, with all its arguments but the operands' tensors.
pub type Planner<T = Job> = Arc<dyn Fn(&[Tensor]) -> Result<T> + Send + Sync>;

#[derive(Clone)]
pub enum Body {
    Single(Planner),
    Fused(Planner<Fused>),
}

impl From<Planner> for Body {
    fn from(planner: Planner) -> Self {
        Self::Single(planner)
    }
}

impl From<Planner<Fused>> for Body {
    fn from(planner: Planner<Fused>) -> Self {
        Self::Fused(planner)
    }
}

#[derive(Clone)]
pub struct Executor {
    operator: &'static str,
    operands: Vec<Operand>,
    body: Body,
    pub is_repeatable: bool,
}

/// The tensors that an index counts.
#[derive(Clone, Copy)]
pub enum Side {
    Inputs,
    Outputs,
    Both,
}

impl Executor {
    /// The descriptor says which operand is meant, so one that was passed twice moves in both places.
    pub fn repoint(&mut self, side: Side, index: usize, descriptor: Key, data: Addr) -> Reply {
        let count_except = |role| self.operands.iter().filter(|operand| operand.role != role).count();
        let (inputs, outputs) = (count_except(Role::Write), count_except(Role::Read));
        let count = match side {
            Side::Inputs => inputs,
            Side::Outputs => outputs,
            Side::Both => inputs + outputs,
        };
        if index >= count {
            return Err(invalid(format!("the index is {index}, and {} has {count} such tensors", self.operator)));
        }
        if !self.operands.iter().any(|operand| operand.descriptor == descriptor) {
            return Err(invalid(format!("the tensor is not one that {}GetWorkspaceSize was given", self.operator)));
        }
        self.operands.iter_mut().filter(|operand| operand.descriptor == descriptor).for_each(|moved| moved.data = data);
        Ok(())
    }
}

/// New ones, so that nothing but a job can share them.
pub fn placeholders(operands: &[Operand]) -> Vec<Tensor> {
    let tensors = operands.iter().map(|operand| &operand.placeholder);
    tensors.map(|tensor| Tensor::placeholder(tensor.name(), tensor.dtype(), tensor.layout().clone())).collect()
}

/// Plans, which checks the arguments, and notes which operands the job holds.
pub fn mark_used(operands: &mut [Operand], planner: &Planner) -> Reply {
    let tensors = placeholders(operands);
    let _job = planner(&tensors).map_err(refusal)?;
    for (operand, tensor) in operands.iter_mut().zip(&tensors) {
        operand.is_used = tensor.is_shared() && !tensor.is_empty();
    }
    Ok(())
}

/// The first phase. Intermediate results live in host memory, so only what goes to other ranks needs a workspace.
pub fn plan<T>(
    operator: &'static str,
    Arguments(mut operands): Arguments,
    planner: Planner<T>,
    workspace_size: Out<u64>,
    executor: Out<*mut aclOpExecutor>,
) -> Reply
where
    Body: From<Planner<T>>,
{
    let (workspace_size, executor, body) = (workspace_size.required()?, executor.required()?, Body::from(planner));
    workspace_size.set(match &body {
        Body::Single(planner) => mark_used(&mut operands, planner).map(|()| 0)?,
        Body::Fused(planner) => planner(&placeholders(&operands)).and_then(Fused::check).map_err(refusal)?,
    });
    executor.set(EXECUTORS.insert(Executor { operator, operands, body, is_repeatable: false }));
    Ok(())
}

/// The second phase. It releases the executor unless that is repeatable, or the call is refused.
pub fn launch(
    operator: &'static str,
    workspace: Addr,
    workspace_size: u64,
    handle: *mut aclOpExecutor,
    stream: aclrtStream,
) -> Reply {
    let executor = EXECUTORS.get(handle, "executor")?;
    if workspace.is_null() && workspace_size > 0 {
        return Err(Rejection::null("workspace"));
    }
    if executor.operator != operator {
        return Err(invalid(format!("the executor is from {}GetWorkspaceSize", executor.operator)));
    }
    let runtime = ascend::runtime()?;
    let stream = runtime.stream(stream)?;
    let (operands, memory) = (executor.operands, runtime.sim.memory);
    match executor.body {
        Body::Single(planner) => stream.submit(Op::Work(Arc::new(Task::new(memory, operands, planner)?)))?,
        Body::Fused(planner) => fused::launch(&planner, &operands, workspace, stream, memory)?,
    }
    if !executor.is_repeatable {
        EXECUTORS.remove(handle, "executor")?;
    }
    Ok(())
}
