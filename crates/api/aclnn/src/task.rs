//! An operator as work on a stream.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ascend::abi::{ACL_ERROR_RT_MEMORY_ALLOCATION, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION};
use ascend::failure::{self, TaskError};
use ascend::inspection::Inspection;
use ffi::{Addr, Key, Rejection, Reply};
use ops::{Error, Job, Objection, Plan, Repeatable, TensorMut};
use parking_lot::Mutex;
use sim::memory::{Memory, Place, Region};
use sim::stream::{Access, Blocking, ExecutionError, Nature, Op, Rows, Work};
use smallvec::SmallVec;

use crate::arguments::{Operand, Role, placeholders};
use crate::descriptors::{TENSORS, row_major_strides};
use crate::errors::invalid;
use crate::{inspect, workspace};

/// An operator's body, with all its arguments but the operands' tensors.
type Planner = Box<dyn Fn(&[TensorMut]) -> Plan + Send + Sync>;

/// How much of its workspace a task overwrites. More would only cost time and host memory.
const SPOILED: [u8; 4096] = [0xff; 4096];

/// What a job does with an operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Usage {
    is_read: bool,
    is_written: bool,
    /// Which parts it uses is known only when it runs, as with a kernel.
    is_partial: bool,
}

/// What the first phase found out about a job. It holds for every launch.
pub struct TaskPlan {
    planner: Planner,
    /// The first phase's job, if that can serve each run. It is on the operands' placeholders, so runs take turns.
    step: Option<Mutex<Repeatable>>,
    /// For each operand.
    usages: Vec<Usage>,
    nature: Nature,
    temporary_bytes: usize,
    pub objection: Option<Objection>,
}

impl TaskPlan {
    /// Plans on placeholders, which checks the arguments.
    pub fn new(planner: Planner, operands: &[Operand]) -> ops::Result<Arc<Self>> {
        let job = planner(&placeholders(operands))?;
        let mut usages = vec![Usage::default(); operands.len()];
        for &number in job.reads() {
            usages[number].is_read = true;
        }
        for &number in job.writes() {
            usages[number].is_written = true;
        }
        for (usage, operand) in usages.iter_mut().zip(operands) {
            usage.is_partial = job.uses_parts_of(&operand.placeholder);
        }
        let nature = match (job.needs_all(), job.only_moves_bytes()) {
            (true, _) => Nature::Reduces,
            (false, true) => Nature::Copies,
            (false, false) => Nature::Opaque,
        };
        let objection = job.objection().cloned();
        let temporary_bytes = job.temporary_bytes();
        let step = job.into_repeatable().map(Mutex::new);
        Ok(Arc::new(Self { planner, step, usages, nature, temporary_bytes, objection }))
    }

    /// Room for the job's temporaries, and unless `reads_views`, for a dense copy of each strided tensor that it uses.
    pub fn workspace_size(&self, operands: &[Operand], reads_views: bool) -> usize {
        let mut size = workspace::room(self.temporary_bytes);
        for (Operand { placeholder, .. }, usage) in operands.iter().zip(&self.usages) {
            if !reads_views && (usage.is_read || usage.is_written) && !placeholder.layout().is_dense() {
                size = size.saturating_add(workspace::room(placeholder.count() * placeholder.dtype().size()));
            }
        }
        size
    }

    /// The work for one launch. It finds the memory of each operand that the job touches.
    pub fn locate(
        self: Arc<Self>,
        memory: &Memory,
        operands: Vec<Operand>,
        mut workspace: Option<Region>,
        inspection: Option<Inspection>,
    ) -> Reply<Op> {
        let mut located = Vec::with_capacity(operands.len());
        let mut addresses = Vec::new();
        for (operand, &usage) in operands.into_iter().zip(&self.usages) {
            let is_touched = (usage.is_read || usage.is_written) && !operand.placeholder.is_empty();
            let region = if is_touched { Some(region(memory, &operand)?) } else { None };
            if let Some(region) = &region {
                workspace = workspace.filter(|it| workspace::is_apart(it, operand.placeholder.name(), region));
            }
            if let Some(region) = region.filter(|_| usage.is_partial) {
                addresses.extend(region.addr().get().to_ne_bytes());
            }
            located.push(LocatedOperand { operand, usage, region });
        }
        Ok(Op::Work(Arc::new(OperatorTask { plan: self, operands: located, addresses, workspace, inspection })))
    }
}

struct LocatedOperand {
    operand: Operand,
    usage: Usage,
    /// From the lowest element to the highest, if the job touches any.
    region: Option<Region>,
}

struct OperatorTask {
    plan: Arc<TaskPlan>,
    operands: Vec<LocatedOperand>,
    /// Of the operands that are used in part.
    addresses: Vec<u8>,
    workspace: Option<Region>,
    inspection: Option<Inspection>,
}

impl OperatorTask {
    /// Visits each tensor that the job reads, and then each that it writes, with the kind of access and its whole span.
    /// One that is used in part comes with no bytes, which still ties its allocation to the task.
    fn for_each_use(&self, visit: &mut dyn FnMut(&TensorMut, AccessKind, Region)) {
        let declared = |usage: &Usage, region: &Option<Region>| {
            if usage.is_partial { region.as_ref()?.part(0, 0) } else { *region }
        };
        for LocatedOperand { operand, usage, region } in &self.operands {
            // What a job reads of an output, it writes too, and that access stands for both.
            if let Some(region) = declared(usage, region).filter(|_| usage.is_read && operand.role != Role::Write) {
                visit(&operand.placeholder, Access::Read, region);
            }
        }
        for LocatedOperand { operand, usage, region } in &self.operands {
            if let Some(region) = declared(usage, region).filter(|_| usage.is_written) {
                visit(&operand.placeholder, Access::Write, region);
            }
        }
    }

    /// Prepares the parts that `job` uses, and shows them to the checks.
    fn open_parts(&self, job: &Job, tensors: &[TensorMut], memory: &Memory) -> ops::Result {
        for (LocatedOperand { usage, region, .. }, tensor) in self.operands.iter().zip(tensors) {
            let Some(span) = region.filter(|_| usage.is_partial) else { continue };
            job.for_each_part(tensor, &mut |bytes| {
                let part = span.part(bytes.start, bytes.len()).expect("a part lies in its span");
                if let (Ok(_), Some(task)) = (memory.bytes(&part), sim::observe::running()) {
                    memory.touch(task, if usage.is_written { Access::Write(part) } else { Access::Read(part) });
                }
            })?;
        }
        Ok(())
    }
}

type AccessKind = fn(Region) -> Access;

/// Visits the runs of bytes that hold a tensor's elements, as offsets in its span.
fn for_each_row(tensor: &TensorMut, visit: &mut dyn FnMut(Range<usize>)) {
    let size = tensor.dtype().size();
    tensor.layout().for_each_stripe(&mut |stripe| {
        for row in 0..stripe.count {
            let start = stripe.start + row * stripe.pitch;
            visit(start * size..(start + stripe.width) * size);
        }
    });
}

pub fn region(memory: &Memory, operand: &Operand) -> Reply<Region> {
    let tensor = &operand.placeholder;
    let name = tensor.name();
    if operand.data.is_null() {
        return Err(Rejection::null(&format!("the data of {name}")));
    }
    // SAFETY: the address is refused below unless it is one of ours.
    let lowest = unsafe { Addr::from_ptr(operand.lowest()) };
    let region = memory.region(lowest, tensor.layout().span().len() * tensor.dtype().size());
    let region = region.map_err(|error| invalid(failure::access(name, error).message()))?;
    if region.place() == Place::Pageable {
        return Err(invalid(format!("{name} is at {lowest}, in ordinary host memory; copy it to the device")));
    }
    Ok(region)
}

/// Tells the caller's descriptor, if that still exists, what shape a result turned out to have.
pub fn reshape(descriptor: Key, shape: &[usize]) {
    _ = TENSORS.with(descriptor.handle().cast(), |descriptor| {
        descriptor.shape = shape.iter().map(|&size| size as i64).collect();
        descriptor.strides = row_major_strides(&descriptor.shape);
    });
}

fn task_error(error: Error) -> TaskError {
    let code = match error {
        Error::NoMemory(_) => ACL_ERROR_RT_MEMORY_ALLOCATION,
        // The arguments were checked, so this is in the data, such as an index out of range. A kernel traps on that.
        Error::Invalid(_) | Error::Unsupported(_) => ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
    };
    TaskError::new(code, error.to_string())
}

impl Work for OperatorTask {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let step = self.plan.step.as_ref().and_then(Mutex::try_lock);
        let mut loans = SmallVec::<[_; 4]>::new();
        let mut tensors = SmallVec::<[_; 4]>::new();
        for LocatedOperand { operand, usage, region } in &self.operands {
            tensors.push(match region {
                Some(region) => {
                    let bytes = match usage.is_partial {
                        true => memory.unprepared_bytes(region)?,
                        false => memory.scattered_bytes(region, |visit| for_each_row(&operand.placeholder, visit))?,
                    };
                    let (start, len) = (bytes.as_ptr(), bytes.size());
                    if step.is_some() {
                        // SAFETY: the range stays mapped while `bytes` lives, and the lock outlives the loan.
                        loans.push(unsafe { operand.placeholder.lend(start, len, usage.is_written, bytes) });
                        operand.placeholder.clone()
                    } else {
                        // SAFETY: the range stays mapped while `bytes` lives.
                        unsafe { operand.placeholder.over(start, len, usage.is_written, Box::new(bytes)) }
                    }
                }
                None => operand.placeholder.clone(),
            });
        }
        // The temporaries are on the host. What the program kept in the workspace is lost all the same, as on a card.
        if let Some(workspace) = self.workspace {
            let start = workspace.part(0, SPOILED.len()).unwrap_or(workspace);
            memory.bytes(&start)?.write(0, &SPOILED[..start.size()]);
        }
        let run = || {
            if let Some(step) = &step {
                return step.run();
            }
            let job = (self.plan.planner)(&tensors)?;
            self.open_parts(&job, &tensors, memory)?;
            job.run()
        };
        let those = |is_used: fn(&Usage) -> bool| {
            let used = self.plan.usages.iter().zip(&tensors).filter(|(usage, _)| is_used(usage));
            used.map(|(_, tensor)| tensor).collect::<Vec<_>>()
        };
        match &self.inspection {
            None => run(),
            Some(inspection) => inspect::around(inspection, &those(|it| it.is_read), &those(|it| it.is_written), run),
        }
        .map_err(task_error)?;
        for (located, tensor) in self.operands.iter().zip(&tensors) {
            if let Some(shape) = tensor.final_shape() {
                reshape(located.operand.descriptor, shape);
            }
        }
        Ok(())
    }

    fn arguments(&self) -> &[u8] {
        &self.addresses
    }

    fn nature(&self) -> Nature {
        self.plan.nature
    }

    /// A dump may go to a callback.
    fn blocking(&self) -> Blocking {
        if self.inspection.as_ref().is_some_and(Inspection::is_dumped) { Blocking::Program } else { Blocking::Never }
    }

    fn tensors(&self) -> Vec<(String, String)> {
        // The members of a list share its name.
        let mut tensors = BTreeMap::<&str, Vec<String>>::new();
        for tensor in self.operands.iter().map(|located| &located.operand.placeholder) {
            tensors.entry(tensor.name()).or_default().push(format!("{} {:?}", tensor.dtype(), tensor.shape()));
        }
        tensors.into_iter().map(|(name, members)| (name.to_owned(), members.join(", "))).collect()
    }

    /// With the gaps of strided views, which `for_each_rows` leaves out.
    fn accesses(&self) -> Vec<Access> {
        let mut accesses = Vec::new();
        self.for_each_use(&mut |_, access, span| accesses.push(access(span)));
        accesses.extend(self.workspace.map(Access::Write));
        accesses
    }

    fn for_each_rows(&self, visit: &mut dyn FnMut(Rows)) {
        self.for_each_use(&mut |tensor, access, span| {
            if span.size() == 0 {
                return visit(access(span).into());
            }
            let size = tensor.dtype().size();
            tensor.layout().for_each_stripe(&mut |stripe| {
                let part = span.part(stripe.start * size, stripe.reach() * size).expect("a stripe lies in its span");
                visit(Rows { access: access(part), len: stripe.width * size, pitch: stripe.pitch * size });
            });
        });
        if let Some(workspace) = self.workspace {
            visit(Access::Write(workspace).into());
        }
    }
}

#[cfg(test)]
mod tests {
    use ops::{DType, Layout};

    use super::*;

    #[test]
    fn an_output_that_a_step_only_holds_is_no_write() {
        let operand = |number| Operand::workspace(number, Role::Write, DType::F32, Layout::new(&[2], None).unwrap());
        let planner = |tensors: &[TensorMut]| {
            let held = tensors[2].clone();
            let holding = Job::default().step(move || held.expect_rank(1));
            Ok(ops::copy::copy(&tensors[0], &tensors[1])?.then(holding))
        };
        let plan = TaskPlan::new(Box::new(planner), &[0, 1, 2].map(operand)).unwrap();
        let usages = [(true, false), (false, true), (false, false)];
        assert_eq!(plan.usages, usages.map(|(is_read, is_written)| Usage { is_read, is_written, is_partial: false }));
        assert_eq!(plan.nature, Nature::Opaque);
    }
}
