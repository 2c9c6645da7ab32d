//! Operators with a collective in the middle. Each is three tasks, which hand their data on in the workspace.

use std::sync::Arc;

use ascend::Stream;
use collective::{CollectiveCall, CollectivePattern};
use dtype::ReduceOp;
use ffi::{Addr, Rejection, Reply};
use ops::{DType, Error, Layout, Plan, Result, Tensor, TensorMut};
use sim::memory::Memory;

use crate::arguments::{Operand, Role, placeholders};
use crate::codes::ACLNN_ERR_RUNTIME_ERROR;
use crate::errors::refusal;
use crate::task::TaskPlan;

/// The work on one side of the collective.
pub struct FusedStage {
    /// Of the collective's buffer.
    shape: Vec<usize>,
    role: Role,
    plan: Box<dyn FnOnce(&TensorMut) -> Plan>,
}

impl FusedStage {
    /// Fills what this rank sends.
    pub fn sending(shape: &[usize], plan: impl FnOnce(&TensorMut) -> Plan + 'static) -> Self {
        Self { shape: shape.to_vec(), role: Role::Write, plan: Box::new(plan) }
    }

    /// Uses what it has received.
    pub fn receiving(shape: &[usize], plan: impl FnOnce(&Tensor) -> Plan + 'static) -> Self {
        Self { shape: shape.to_vec(), role: Role::Read, plan: Box::new(|received| plan(received)) }
    }
}

/// What the body of a fused operator returns.
pub struct Fused {
    pub group: String,
    pub pattern: CollectivePattern,
    /// fp16 or bf16.
    pub dtype: DType,
    pub before: FusedStage,
    pub after: FusedStage,
}

pub fn rank_count(group: &str) -> Result<usize> {
    let ranks = ascend::groups::rank_count(group.as_bytes()).and_then(|ranks| usize::try_from(ranks).ok());
    ranks.ok_or_else(|| Error::Invalid(format!("no communicator is named {group:?}; HcclGetCommName gives the name")))
}

/// An operator's body, with all its arguments but the operands' tensors.
type FusedPlanner = Arc<dyn Fn(&[TensorMut]) -> Result<Fused> + Send + Sync>;

/// A stage's task, whose last operand is its part of the workspace.
struct StagePlan {
    task: Arc<TaskPlan>,
    buffer: Operand,
}

impl StagePlan {
    fn with_buffer_at(&self, data: Addr, operands: &[Operand]) -> Vec<Operand> {
        [operands, &[Operand { data, ..self.buffer.clone() }]].concat()
    }

    fn count(&self) -> usize {
        self.buffer.placeholder.count()
    }
}

/// What the first phase found out about a fused operator.
pub struct FusedPlan {
    group: String,
    pattern: CollectivePattern,
    dtype: DType,
    before: StagePlan,
    after: StagePlan,
}

impl FusedPlan {
    /// Plans both stages on placeholders, which checks the arguments.
    pub fn new(planner: FusedPlanner, operands: &[Operand]) -> Result<Arc<Self>> {
        let Fused { group, pattern, dtype, before, after } = planner(&placeholders(operands))?;
        let plan_stage = |stage: FusedStage, pick: fn(Fused) -> FusedStage| -> Result<StagePlan> {
            let last = operands.len();
            let buffer = Operand::workspace(last, stage.role, dtype, Layout::new(&stage.shape, None)?);
            let planner = planner.clone();
            let planner = move |tensors: &[TensorMut]| (pick(planner(&tensors[..last])?).plan)(&tensors[last]);
            let task = TaskPlan::new(Box::new(planner), &[operands, std::slice::from_ref(&buffer)].concat())?;
            Ok(StagePlan { task, buffer })
        };
        let before = plan_stage(before, |fused| fused.before)?;
        let after = plan_stage(after, |fused| fused.after)?;
        Ok(Arc::new(Self { group, pattern, dtype, before, after }))
    }

    pub fn workspace_size(&self) -> usize {
        (self.before.count() + self.after.count()) * self.dtype.size()
    }

    pub fn launch(&self, operands: &[Operand], workspace: Addr, stream: Arc<Stream>, memory: &Memory) -> Reply {
        // The communicator may have been destroyed since the first phase.
        rank_count(&self.group).map_err(refusal)?;
        let sent = self.before.count();
        // SAFETY: `locate` refuses the address unless it is one of ours.
        let second = unsafe { Addr::from_ptr(workspace.as_ptr().wrapping_byte_add(sent * self.dtype.size())) };
        let before =
            self.before.task.clone().locate(memory, self.before.with_buffer_at(workspace, operands), None, None)?;
        let after = self.after.task.clone().locate(memory, self.after.with_buffer_at(second, operands), None, None)?;

        stream.submit(before)?;
        if sent > 0 {
            let op = (self.pattern != CollectivePattern::AllGather).then_some(ReduceOp::Sum);
            let call =
                CollectiveCall { op, ..CollectiveCall::new(self.pattern, sent.min(self.after.count()), self.dtype) };
            let queued = hccl::fused::queue(&self.group, stream.clone(), call, [workspace, second]);
            queued.map_err(|rejection| Rejection::new(ACLNN_ERR_RUNTIME_ERROR, rejection.message()))?;
        }
        stream.submit(after)
    }
}
