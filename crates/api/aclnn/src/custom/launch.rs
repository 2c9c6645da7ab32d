//! The second phase: the kernel's arguments, and the tasks before and after it.

use std::sync::Arc;

use acl::Scratch;
use ascend::{Runtime, Stream};
use ascendc::Kernel;
use check::{FindingKind, Severity};
use ffi::{Addr, Rejection, Reply};
use input::operator::package::Index;
use input::operator::{Config, Definition, InitValue, Parameter, Presence};
use ops::copy::copy;
use ops::{Layout, Scalar, TensorMut};
use sim::memory::Region;
use sim::stream::Op;

use super::arguments::{Data, Member, Values};
use super::checks::finding;
use super::host::Tiling;
use super::package::Package;
use super::task::{KernelTask, Output};
use crate::arguments::{Operand, Role};
use crate::codes::ACLNN_ERR_RUNTIME_ERROR;
use crate::errors::refusal;
use crate::packing::MAX_RANK;
use crate::task::{self, TaskPlan};
use crate::workspace;

/// For each output whose shape the kernel gives: its rank, and its extents.
const SHAPE_WORDS: usize = 1 + MAX_RANK;

/// What the first phase has decided.
pub struct CustomPlan {
    pub(super) definition: &'static Definition,
    pub(super) config: &'static Config,
    /// Which of the combinations.
    pub(super) column: usize,
    pub(super) package: &'static Package,
    pub(super) index: &'static Index,
    pub(super) tiling: Tiling,
    pub(super) members: Vec<Vec<Member>>,
    pub(super) attributes: Vec<Values>,
    /// The operands that the kernel gets a dense copy of, each with its place in the workspace.
    pub(super) packed: Vec<(usize, usize)>,
}

/// Data that a launch copies to the device.
struct Uploads<'a> {
    runtime: &'a Runtime,
    stream: &'a Stream,
    held: Vec<Arc<Scratch>>,
}

impl Uploads<'_> {
    /// Padded to whole words, as on a card.
    fn add(&mut self, mut bytes: Vec<u8>) -> Reply<u64> {
        bytes.resize(bytes.len().max(1).next_multiple_of(8), 0);
        let scratch = Scratch::new(self.runtime, self.stream.context.device.place(), bytes.len())?;
        scratch.write(&bytes)?;
        let address = scratch.region.addr().get() as u64;
        self.held.push(Arc::new(scratch));
        Ok(address)
    }
}

fn to_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

fn runtime_error(message: impl Into<String>) -> Rejection {
    Rejection::new(ACLNN_ERR_RUNTIME_ERROR, message)
}

/// The operand as the tensor `number` of a task of its own.
fn alone(operand: &Operand, number: usize, role: Role) -> Operand {
    let tensor = &operand.placeholder;
    let placeholder = TensorMut::placeholder(tensor.name(), number, tensor.dtype(), tensor.layout().clone());
    Operand { role, placeholder, ..operand.clone() }
}

fn copying(runtime: &Runtime, from: &Operand, to: &Operand) -> Reply<Op> {
    let operands = vec![alone(from, 0, Role::Read), alone(to, 1, Role::Write)];
    let plan = TaskPlan::new(Box::new(|tensors| copy(&tensors[0], &tensors[1])), &operands).map_err(refusal)?;
    plan.locate(runtime.sim.memory, operands, None, None)
}

fn filling(runtime: &Runtime, value: InitValue, to: &Operand) -> Reply<Op> {
    let scalar = move || value.float().map_or_else(|| Scalar::from(value.bits as i64), Scalar::from);
    let operands = vec![alone(to, 0, Role::Write)];
    let plan = TaskPlan::new(Box::new(move |tensors| copy(&scalar(), &tensors[0])), &operands).map_err(refusal)?;
    plan.locate(runtime.sim.memory, operands, None, None)
}

fn address(member: &Member, operands: &[Operand], uploads: &mut Uploads) -> Reply<u64> {
    match &member.data {
        Data::Device(number) => {
            let operand = &operands[*number];
            let first = operand.placeholder.layout().offset() * operand.placeholder.dtype().size() as isize;
            Ok(operand.lowest().wrapping_byte_offset(first).addr() as u64)
        }
        Data::Host(bytes) => uploads.add(bytes.clone()),
        Data::Given(_) => unreachable!("the first phase has settled the types"),
    }
}

/// What `ListTensorDesc` reads: where the addresses start, each tensor's rank and extents, and the addresses.
fn list(members: &[Member], operands: &[Operand], uploads: &mut Uploads) -> Reply<u64> {
    let mut words = vec![0];
    for Member { dims, .. } in members {
        words.push(dims.len() as u64 | 1 << 32);
        words.extend(dims.iter().map(|&size| size as u64).chain(dims.is_empty().then_some(1)));
    }
    words[0] = 8 * words.len() as u64;
    for member in members {
        words.push(address(member, operands, uploads)?);
    }
    words.resize(words.len().max(2), 0);
    uploads.add(to_bytes(&words))
}

impl CustomPlan {
    fn kernel(&self) -> Reply<Kernel> {
        let (name, Tiling { key, blocks, .. }) = (&self.definition.name, &self.tiling);
        let mistake = |message: String, fix| {
            runtime_error(&message).with_finding(finding(FindingKind::Tiling, Severity::Error, message, fix))
        };
        if *blocks == 0 {
            return Err(mistake(format!("the tiling of {name} has set no blocks"), "call SetBlockDim in tiling"));
        }
        let entry = self.index.kernels.iter().find(|entry| entry.key == *key).ok_or_else(|| {
            let keys: Vec<_> = self.index.kernels.iter().map(|entry| entry.key).collect();
            let fix = "set a key that the kernel has, or add this one with TILING_KEY_IS or ASCENDC_TPL_SEL";
            mistake(format!("the tiling of {name} has set the key {key}, and there are kernels only for {keys:?}"), fix)
        })?;
        let mut kernel = self.package.kernel(entry)?;
        kernel.name = self.definition.kernel_function(self.config);
        Ok(kernel)
    }

    /// Each operand of each output.
    fn outputs(&self) -> impl Iterator<Item = (&'static Parameter, usize)> {
        let outputs = self.config.outputs.iter().zip(&self.members[self.config.inputs.len()..]);
        outputs.flat_map(|(output, members)| {
            members
                .iter()
                .filter_map(move |it| if let Data::Device(number) = it.data { Some((output, number)) } else { None })
        })
    }

    /// The hidden arguments: a context for each communicator.
    fn contexts(&self, stream: &Stream) -> Reply<Vec<u64>> {
        let context = |group: &String| {
            let mut attributes = self.definition.attributes.iter().zip(&self.attributes);
            match attributes.find(|(attribute, _)| attribute.name == *group) {
                Some((_, Values::Text(name))) if !name.is_empty() => {
                    hccl::fused::context(name, stream, &self.tiling.data)
                        .map(|context| context.get() as u64)
                        .map_err(|rejection| runtime_error(format!("{group}: {}", rejection.message())))
                }
                _ => Ok(0),
            }
        };
        self.definition.hccl_groups.iter().map(context).collect()
    }

    /// The operands as the kernel gets them.
    fn with_copies(&self, operands: &[Operand], workspace: Addr) -> Reply<Vec<Operand>> {
        let mut seen = operands.to_vec();
        for &(number, offset) in &self.packed {
            let tensor = &operands[number].placeholder;
            let layout = Layout::new(tensor.shape(), None).map_err(refusal)?;
            // SAFETY: the address lies in the workspace, which has been found to be memory of ours.
            let data = unsafe { Addr::from_ptr(workspace.as_ptr().wrapping_byte_add(offset)) };
            seen[number] = Operand { data, ..Operand::workspace(number, Role::Update, tensor.dtype(), layout) };
        }
        Ok(seen)
    }

    pub fn launch(&self, given: &[Operand], region: Option<Region>, runtime: &Runtime, stream: &Stream) -> Reply {
        let (kernel, memory) = (self.kernel()?, runtime.sim.memory);
        let mut regions = vec![None; given.len()];
        for (operand, place) in given.iter().zip(&mut regions).filter(|(it, _)| !it.placeholder.is_empty()) {
            let own = place.insert(task::region(memory, operand)?);
            region.iter().try_for_each(|region| workspace::expect_apart(region, operand.placeholder.name(), own))?;
        }
        let workspace = region.map(|region| region.addr()).unwrap_or_default();
        let operands = self.with_copies(given, workspace)?;

        let (mut uploads, mut words) = (Uploads { runtime, stream, held: Vec::new() }, Vec::new());
        for (parameter, members) in self.config.parameters().zip(&self.members) {
            words.push(match members.first() {
                Some(first @ Member { data: Data::Host(_), .. }) => address(first, &operands, &mut uploads)?,
                _ if parameter.kind == Presence::Dynamic => list(members, &operands, &mut uploads)?,
                Some(only) => address(only, &operands, &mut uploads)?,
                None => 0,
            });
        }
        let shaped: Vec<_> = self.config.outputs.iter().filter(|output| output.shape_depends_on_compute).collect();
        if !shaped.is_empty() {
            words.push(uploads.add(vec![0; 8 * SHAPE_WORDS * shaped.len()])?);
        }
        let shapes = uploads.held.last().filter(|_| !shaped.is_empty()).cloned();
        words.push(if self.tiling.workspace == 0 { 0 } else { workspace.get() as u64 });
        words.push(uploads.add(self.tiling.data.clone())?);
        words.extend(self.contexts(stream)?);

        let (mut before, mut after, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for &(number, _) in &self.packed {
            before.push(copying(runtime, &given[number], &operands[number])?);
        }
        for (output, number) in self.outputs() {
            let (operand, values) = (&operands[number], &output.init_values);
            if let Some(&value) = values.get(self.column).or(values.first()).filter(|_| self.tiling.needs_atomic) {
                before.push(filling(runtime, value, operand)?);
            }
            if self.packed.iter().any(|&(packed, _)| packed == number) {
                after.push(copying(runtime, operand, &given[number])?);
            }
            let is_updated = self.config.inputs.iter().any(|input| input.name == output.name);
            let is_whole = !is_updated && !output.shape_depends_on_compute && operand.placeholder.layout().is_dense();
            outputs.extend(regions[number].filter(|_| is_whole).map(|region| Output { name: &output.name, region }));
        }
        let kernel = acl::kernel_work(kernel, self.tiling.blocks, stream, to_bytes(&words))?;
        let task = KernelTask::new(kernel, uploads.held, outputs, self.tiling.workspace);
        for op in before.into_iter().chain([Op::Work(Arc::new(task))]).chain(after) {
            stream.submit(op)?;
        }

        let Some(shapes) = shapes else { return Ok(()) };
        stream.synchronize(None)?;
        let bytes = memory.bytes(&shapes.region).map_err(|error| runtime_error(error.to_string()))?.to_vec();
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word)).collect();
        for (output, shape) in shaped.iter().zip(words.chunks(SHAPE_WORDS)) {
            let rank = (shape[0] & 0x7f).min(MAX_RANK);
            let own = self.outputs().filter(|(known, _)| known.name == output.name);
            own.for_each(|(_, number)| task::reshape(given[number].descriptor, &shape[1..=rank]));
        }
        Ok(())
    }
}
