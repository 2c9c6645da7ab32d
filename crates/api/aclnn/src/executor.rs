//! The two phases: one checks the arguments and makes an executor, and the other queues its work.

use std::sync::Arc;

use ascend::abi::aclrtStream;
use ascend::inspection::Inspection;
use check::FindingKind;
use ffi::pointer::Out;
use ffi::{Addr, Key, Objects, Rejection, Reply, card_rule, process};
use input::options::CardRules;
use ops::{Plan, Result, TensorMut};

use crate::abi::aclOpExecutor;
use crate::arguments::{Operand, OperatorArguments, OperatorParameter, RawArgument};
use crate::codes::{ACLNN_ERR_INNER, ACLNN_ERR_PARAM_INVALID};
use crate::complex::{ComplexCall, lacks_complex_form};
use crate::custom::CustomPlan;
use crate::descriptors::TENSORS;
use crate::element_types::{Card, TypeCheck, TypeRule};
use crate::errors::{invalid, objected, refusal};
use crate::fused::{Fused, FusedPlan};
use crate::parameters::BoundArguments;
use crate::recent::{Recent, Signature};
use crate::task::TaskPlan;
use crate::workspace;

pub static EXECUTORS: Objects<Executor, aclOpExecutor> =
    Objects::new("executor", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyAclOpExecutor");

static RECENT: Recent<Executor> = Recent::new();

/// An operator's declaration as data, which `#[operator]` writes. All operators share the code that reads it.
pub struct Operator {
    pub name: &'static str,
    pub parameters: &'static [OperatorParameter],
    pub types: &'static [TypeRule],
    pub on_card: OnCard,
    pub body: OperatorBody,
}

/// What a card's plan of the operator does with the caller's tensors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnCard {
    /// Its kernels work on dense tensors, so each strided one has a copy in the workspace.
    MakesDense,
    /// It has kernels for strided views, at least on some products.
    ReadsViews,
    /// As `MakesDense`, and a copy of a dense tensor onto itself is left out of the plan.
    Copies,
    /// As `MakesDense`. It prepares a weight while a model loads, and programs get away with never waiting for it. So
    /// it runs when it is queued, under any schedule. The checks still name the missing wait.
    SetsUp,
}

pub enum OperatorBody {
    Single(fn(&BoundArguments) -> Plan),
    Fused(fn(&BoundArguments) -> Result<Fused>),
}

#[derive(Clone)]
enum ExecutorPlan {
    Single(Arc<TaskPlan>),
    Fused(Arc<FusedPlan>),
    /// `None` if its outputs are empty.
    Custom(Option<Arc<CustomPlan>>),
}

/// A planned call, between its two phases.
#[derive(Clone)]
pub struct Executor {
    operator: &'static str,
    operands: Vec<Operand>,
    plan: ExecutorPlan,
    workspace_size: usize,
    /// Whether a card has left a copy out of the plan, which is then wrong for any other addresses.
    lacks_its_copy: bool,
    runs_at_once: bool,
    is_repeatable: bool,
}

impl Executor {
    pub fn custom(operator: &'static str, operands: Vec<Operand>, plan: Option<Arc<CustomPlan>>, size: usize) -> Self {
        Self::new(operator, operands, ExecutorPlan::Custom(plan), size)
    }

    fn new(operator: &'static str, operands: Vec<Operand>, plan: ExecutorPlan, size: usize) -> Self {
        Self {
            operator,
            operands,
            plan,
            workspace_size: size,
            lacks_its_copy: false,
            runs_at_once: false,
            is_repeatable: false,
        }
    }

    /// A descriptor that was passed twice moves in both places.
    pub fn repoint(&mut self, descriptor: Key, data: Addr) {
        for moved in self.operands.iter_mut().filter(|operand| operand.descriptor == descriptor) {
            moved.data = data;
        }
    }

    /// A card's executor holds the caller's descriptors, and not copies of them.
    fn read_descriptors(&mut self) {
        for operand in &mut self.operands {
            match TENSORS.with_named(operand.descriptor.handle().cast(), operand.placeholder.name(), |it| it.data) {
                Ok(data) if self.is_repeatable => operand.data = data,
                Ok(_) => {}
                Err(rejection) => report_destroyed(self.operator, operand.placeholder.name(), &rejection),
            }
        }
    }

    fn launch(mut self, workspace: Addr, workspace_size: u64, stream: aclrtStream) -> Reply {
        self.read_descriptors();
        let runtime = ascend::runtime()?;
        let stream = runtime.stream(stream)?;
        let memory = runtime.sim.memory;
        let region = workspace::locate(memory, workspace, workspace_size, self.workspace_size)?;
        match self.plan {
            ExecutorPlan::Single(task) => {
                let inspection = Inspection::of(runtime, &stream);
                stream.submit(task.locate(memory, self.operands, region, inspection)?)?;
                if self.runs_at_once {
                    stream.run_unblocked();
                }
                Ok(())
            }
            ExecutorPlan::Fused(fused) => fused.launch(&self.operands, workspace, stream, memory),
            ExecutorPlan::Custom(plan) => {
                plan.map_or(Ok(()), |plan| plan.launch(&self.operands, region, runtime, &stream))
            }
        }
    }
}

/// A card reads the freed descriptor, and most often gets away with it. So the work goes on.
#[cold]
fn report_destroyed(operator: &str, name: &str, rejection: &Rejection) {
    // This one shows the calls that made and destroyed it.
    let Some(mut finding) = rejection.finding().cloned() else { return };
    finding.kind = FindingKind::UseAfterFree;
    finding.message =
        format!("the descriptor of {name} was destroyed after {operator}GetWorkspaceSize, and the executor uses it");
    let fix =
        format!("destroy tensors and tensor lists only after the last {operator} with this executor has returned");
    process::report(&finding.fixed_by(fix));
}

pub fn make_repeatable(handle: *mut aclOpExecutor) -> Reply {
    if EXECUTORS.with(handle, |executor| executor.lacks_its_copy)? {
        let reason = "the copy was planned with one address for its source and its target, so a card leaves it out \
                      and cannot repeat the executor; plan it with the real addresses";
        card_rule::broken(Rejection::new(ACLNN_ERR_INNER, reason))?;
    }
    EXECUTORS.with(handle, |executor| executor.is_repeatable = true)
}

fn copies_onto_itself(operands: &[Operand]) -> bool {
    let [a, b] = operands else { return false };
    let tensor = &a.placeholder;
    let are_alike = tensor.dtype() == b.placeholder.dtype() && tensor.shape() == b.placeholder.shape();
    let are_dense = tensor.layout().is_dense() && b.placeholder.layout().is_dense();
    are_alike && are_dense && !tensor.is_empty() && a.lowest() == b.lowest()
}

/// The first phase.
pub fn plan(
    operator: &Operator,
    raw: &[RawArgument],
    workspace_size: Out<u64>,
    executor: Out<*mut aclOpExecutor>,
) -> Reply {
    workspace_size.required()?.set(0);
    let executor = executor.required()?;
    let read = |signature: &mut Signature| signature.read(operator.name, operator.parameters, raw).is_some();
    let mut signature = Signature::default();
    // A plan that is recalled would not repeat its warnings.
    let may_recall = process::options()?.card_rules == CardRules::Refuse && read(&mut signature);
    let mut planned = match may_recall.then(|| RECENT.get(&signature)).flatten() {
        Some(mut recalled) => {
            signature.repoint(&mut recalled.operands);
            recalled
        }
        None => {
            let planned = plan_anew(operator, raw)?;
            // A stream may have reshaped one of the tensors meanwhile.
            let mut again = Signature::default();
            if may_recall && read(&mut again) && again == signature {
                RECENT.insert(&signature, planned.clone());
            }
            planned
        }
    };
    planned.lacks_its_copy = operator.on_card == OnCard::Copies && copies_onto_itself(&planned.operands);
    workspace_size.set_optional(planned.workspace_size as u64);
    executor.set(EXECUTORS.insert(planned));
    Ok(())
}

fn plan_anew(operator: &Operator, raw: &[RawArgument]) -> Reply<Executor> {
    let card = Card::current()?;
    let reads_views = operator.on_card == OnCard::ReadsViews;
    let OperatorArguments { values, operands, outside_storage, complex, .. } =
        OperatorArguments::copy(operator.parameters, raw, &mut TypeCheck::new(operator.types, card), reads_views)?;
    let (plan, needed) = match operator.body {
        OperatorBody::Single(body) => {
            let complex = complex.map(|paired| ComplexCall::new(operator.name, operator.parameters, body, paired));
            let complex = complex.transpose().map_err(refusal)?;
            let planner = move |tensors: &[TensorMut]| {
                let arguments = BoundArguments { values: &values, tensors };
                complex.as_ref().map_or_else(|| body(&arguments), |call| call.plan(&arguments))
            };
            let task = TaskPlan::new(Box::new(planner), &operands).map_err(refusal)?;
            if let Some(objection) = &task.objection {
                card_rule::broken(objected(objection, card.title))?;
            }
            let needed = task.workspace_size(&operands, reads_views);
            (ExecutorPlan::Single(task), needed)
        }
        OperatorBody::Fused(_) if complex.is_some() => return Err(refusal(lacks_complex_form(operator.name))),
        OperatorBody::Fused(body) => {
            let planner = move |tensors: &[TensorMut]| body(&BoundArguments { values: &values, tensors });
            let fused = FusedPlan::new(Arc::new(planner), &operands).map_err(refusal)?;
            let needed = fused.workspace_size();
            (ExecutorPlan::Fused(fused), needed)
        }
    };
    outside_storage.map_or(Ok(()), card_rule::broken)?;
    let runs_at_once = operator.on_card == OnCard::SetsUp;
    Ok(Executor { runs_at_once, ..Executor::new(operator.name, operands, plan, needed) })
}

/// The second phase. Refused or not, it releases the executor unless that is repeatable.
pub fn launch(
    operator: &'static str,
    workspace: Addr,
    workspace_size: u64,
    handle: *mut aclOpExecutor,
    stream: aclrtStream,
) -> Reply {
    // For this mistake a card releases even a repeatable one.
    let lacks_workspace = workspace.is_null() && workspace_size > 0;
    let repeated = EXECUTORS.with(handle, |it| (it.is_repeatable && !lacks_workspace).then(|| it.clone()))?;
    let executor = repeated.map_or_else(|| EXECUTORS.remove(handle), Ok)?;
    if lacks_workspace {
        return Err(workspace::refuse_null(executor.workspace_size));
    }
    if executor.operator != operator {
        return Err(invalid(format!("the executor is from {}GetWorkspaceSize", executor.operator)));
    }
    executor.launch(workspace, workspace_size, stream)
}
