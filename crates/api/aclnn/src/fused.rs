//! Operators with a collective in the middle. Each is three tasks, which hand their data on in the workspace.

use std::sync::Arc;

use ascend::Stream;
use collective::{Call, Pattern};
use dtype::ReduceOp;
use ops::Layout;
use sim::memory::Memory;
use sim::stream::Op;

use crate::arguments::{Operand, Role};
use crate::codes::ACLNN_ERR_RUNTIME_ERROR;
use crate::executor::{Planner, mark_used, placeholders};
use crate::prelude::*;
use crate::task::Task;

/// The work on one side of the collective.
pub struct Stage {
    /// Of the collective's buffer.
    shape: Vec<usize>,
    plan: Box<dyn FnOnce(&Tensor) -> Plan>,
}

impl Stage {
    pub fn new(shape: &[usize], plan: impl FnOnce(&Tensor) -> Plan + 'static) -> Self {
        Self { shape: shape.to_vec(), plan: Box::new(plan) }
    }
}

pub struct Fused {
    pub group: String,
    pub pattern: Pattern,
    /// fp16 or bf16.
    pub dtype: DType,
    /// Fills what this rank sends.
    pub before: Stage,
    /// Uses what it has received.
    pub after: Stage,
}

impl Fused {
    /// Checks both stages, and returns the size of the workspace.
    pub fn check(self) -> Result<u64> {
        let mut elements = 0;
        for Stage { shape, plan } in [self.before, self.after] {
            let buffer = buffer(self.dtype, &shape)?;
            drop(plan(&buffer)?);
            elements += buffer.count();
        }
        Ok((elements * self.dtype.size()) as u64)
    }
}

fn buffer(dtype: DType, shape: &[usize]) -> Result<Tensor> {
    Ok(Tensor::placeholder("workspace", dtype, Layout::new(shape, None)?))
}

pub fn launch(
    planner: &Planner<Fused>,
    operands: &[Operand],
    workspace: Addr,
    stream: Arc<Stream>,
    memory: &Memory,
) -> Reply {
    let fused = planner(&placeholders(operands)).map_err(refusal)?;
    let count = |stage: &Stage| buffer(fused.dtype, &stage.shape).map(|buffer| buffer.count()).map_err(refusal);
    let (sent, received) = (count(&fused.before)?, count(&fused.after)?);
    // SAFETY: `Task::new` refuses the address unless it is one of ours.
    let second = unsafe { Addr::from_ptr(workspace.as_ptr().wrapping_byte_add(sent * fused.dtype.size())) };
    let task = |role, data, stage: &Stage, pick: fn(Fused) -> Stage| {
        let placeholder = buffer(fused.dtype, &stage.shape).map_err(refusal)?;
        let own = Operand { descriptor: Key::default(), role, is_used: true, placeholder, data, displacement: 0 };
        let (mut operands, planner) = ([&[own], operands].concat(), planner.clone());
        let planner: Planner = Arc::new(move |tensors| (pick(planner(&tensors[1..])?).plan)(&tensors[0]));
        mark_used(&mut operands, &planner)?;
        Task::new(memory, operands, planner).map(|task| Op::Work(Arc::new(task)))
    };
    let before = task(Role::Write, workspace, &fused.before, |fused| fused.before)?;
    let after = task(Role::Read, second, &fused.after, |fused| fused.after)?;

    stream.submit(before)?;
    if sent > 0 {
        let element = if fused.dtype == DType::F16 { dtype::DType::F16 } else { dtype::DType::Bf16 };
        let op = (fused.pattern != Pattern::AllGather).then_some(ReduceOp::Sum);
        let call = Call { op, ..Call::new(fused.pattern, sent.min(received), element) };
        let queued = hccl::fused::queue(&fused.group, stream.clone(), call, [workspace, second]);
        queued.map_err(|rejection| Rejection::new(ACLNN_ERR_RUNTIME_ERROR, rejection.message()))?;
    }
    stream.submit(after)
}
