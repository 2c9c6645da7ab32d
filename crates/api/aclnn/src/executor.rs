//! The two phases: one checks the arguments and makes an executor, and the other queues its work.

use std::sync::Arc;

use ascend::abi::aclrtStream;
use ffi::pointer::Out;
use ffi::{Addr, Key, Objects, Rejection, Reply};
use ops::{Plan, Result, TensorMut};

use crate::abi::aclOpExecutor;
use crate::arguments::{Operand, OperatorArguments, OperatorParameter, RawArgument, Role};
use crate::codes::ACLNN_ERR_PARAM_INVALID;
use crate::errors::{invalid, refusal};
use crate::fused::{Fused, FusedPlan};
use crate::parameters::BoundArguments;
use crate::task::TaskPlan;

pub static EXECUTORS: Objects<Executor, aclOpExecutor> =
    Objects::new("executor", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyAclOpExecutor");

/// An operator's declaration as data, which `#[operator]` writes. All operators share the code that reads it.
pub struct Operator {
    pub name: &'static str,
    pub parameters: &'static [OperatorParameter],
    pub body: OperatorBody,
}

pub enum OperatorBody {
    Single(fn(&BoundArguments) -> Plan),
    Fused(fn(&BoundArguments) -> Result<Fused>),
}

#[derive(Clone)]
enum ExecutorPlan {
    Single(Arc<TaskPlan>),
    Fused(Arc<FusedPlan>),
}

/// A planned call, between its two phases.
#[derive(Clone)]
pub struct Executor {
    operator: &'static str,
    operands: Vec<Operand>,
    plan: ExecutorPlan,
    pub is_repeatable: bool,
}

/// The tensors that an index counts.
#[derive(Clone, Copy)]
pub enum Counted {
    Inputs,
    Outputs,
    Both,
}

impl Executor {
    /// The descriptor says which operand is meant, so one that was passed twice moves in both places.
    pub fn repoint(&mut self, counted: Counted, index: usize, descriptor: Key, data: Addr) -> Reply {
        let count_except = |role| self.operands.iter().filter(|operand| operand.role != role).count();
        let inputs = count_except(Role::Write);
        let outputs = count_except(Role::Read);
        let count = match counted {
            Counted::Inputs => inputs,
            Counted::Outputs => outputs,
            Counted::Both => inputs + outputs,
        };
        if index >= count {
            return Err(invalid(format!("the index is {index}, and {} has {count} such tensors", self.operator)));
        }
        if !self.operands.iter().any(|operand| operand.descriptor == descriptor) {
            return Err(invalid(format!("the tensor is not one that {}GetWorkspaceSize was given", self.operator)));
        }
        for moved in self.operands.iter_mut().filter(|operand| operand.descriptor == descriptor) {
            moved.data = data;
        }
        Ok(())
    }
}

/// The first phase. Intermediate results live in host memory, so only what goes to other ranks needs a workspace.
#[inline(never)]
pub fn plan(
    operator: &Operator,
    raw: &[RawArgument],
    workspace_size: Out<u64>,
    executor: Out<*mut aclOpExecutor>,
) -> Reply {
    let OperatorArguments { values, operands } = OperatorArguments::copy(operator.parameters, raw)?;
    let workspace_size = workspace_size.required()?;
    let executor = executor.required()?;
    let plan = match operator.body {
        OperatorBody::Single(body) => {
            let planner = move |tensors: &[TensorMut]| body(&BoundArguments { values: &values, tensors });
            ExecutorPlan::Single(TaskPlan::new(Box::new(planner), &operands).map_err(refusal)?)
        }
        OperatorBody::Fused(body) => {
            let planner = move |tensors: &[TensorMut]| body(&BoundArguments { values: &values, tensors });
            ExecutorPlan::Fused(FusedPlan::new(Arc::new(planner), &operands).map_err(refusal)?)
        }
    };
    workspace_size.set(match &plan {
        ExecutorPlan::Single(_) => 0,
        ExecutorPlan::Fused(fused) => fused.workspace_size(),
    });
    executor.set(EXECUTORS.insert(Executor { operator: operator.name, operands, plan, is_repeatable: false }));
    Ok(())
}

/// The second phase. It releases the executor unless that is repeatable, or the call is refused.
#[inline(never)]
pub fn launch(
    operator: &'static str,
    workspace: Addr,
    workspace_size: u64,
    handle: *mut aclOpExecutor,
    stream: aclrtStream,
) -> Reply {
    let executor = EXECUTORS.get(handle)?;
    if workspace.is_null() && workspace_size > 0 {
        return Err(Rejection::null("workspace"));
    }
    if executor.operator != operator {
        return Err(invalid(format!("the executor is from {}GetWorkspaceSize", executor.operator)));
    }
    let runtime = ascend::runtime()?;
    let stream = runtime.stream(stream)?;
    let memory = runtime.sim.memory;
    match executor.plan {
        ExecutorPlan::Single(task) => stream.submit(task.locate(memory, executor.operands)?)?,
        ExecutorPlan::Fused(fused) => fused.launch(&executor.operands, workspace, stream, memory)?,
    }
    if !executor.is_repeatable {
        EXECUTORS.remove(handle)?;
    }
    Ok(())
}
