//! The two phases: one checks the arguments and makes an executor, and the other queues its work.

use std::sync::Arc;

use sim::stream::Op;

use crate::arguments::{Arguments, Operand, Role};
use crate::descriptors::EXECUTORS;
use crate::prelude::*;
use crate::task::Task;

/// An operator's body, with all its arguments but the operands' tensors.
pub type Planner = Arc<dyn Fn(&[Tensor]) -> Plan + Send + Sync>;

#[derive(Clone)]
pub struct Executor {
    operator: &'static str,
    operands: Vec<Operand>,
    planner: Planner,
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

/// The first phase. Intermediate results live in host memory, so no operator asks for a workspace.
pub fn plan(
    operator: &'static str,
    Arguments(mut operands): Arguments,
    planner: Planner,
    workspace_size: Out<u64>,
    executor: Out<*mut aclOpExecutor>,
) -> Reply {
    let (workspace_size, executor) = (workspace_size.required()?, executor.required()?);
    let job = planner(&operands.iter().map(|operand| operand.placeholder.clone()).collect::<Vec<_>>());
    let job = job.map_err(refusal)?;
    for operand in &mut operands {
        operand.is_used = operand.placeholder.is_shared() && !operand.placeholder.is_empty();
    }
    drop(job);
    workspace_size.set(0);
    executor.set(EXECUTORS.insert(Executor { operator, operands, planner, is_repeatable: false }));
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
    stream.submit(Op::Work(Arc::new(Task::new(runtime.sim.memory, executor.operands, executor.planner)?)))?;
    if !executor.is_repeatable {
        EXECUTORS.remove(handle, "executor")?;
    }
    Ok(())
}
