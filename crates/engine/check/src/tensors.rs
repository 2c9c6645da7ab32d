//! The tensors that PyTorch's caching allocator cuts from its segments: their bounds and their lifetimes.
//!
//! That allocator reuses memory in a stream's order, so a tensor may be freed under queued work. Each access is judged
//! by the tensors as they are when it is queued.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use sim::Call;
use sim::memory::{Addr, Block, Region};
use sim::observe::{Label, TaskInfo};
use sim::stream::{Access, Op, Point, StreamId};

use crate::{Finding, FindingKind, stack};

/// The tensors of a stream's kernels are remembered for this many launches.
const KERNELS: usize = 4096;

struct Tensor {
    /// With the padding that the allocator adds.
    region: Region,
    allocated: Call,
    /// It was made during a capture, in memory that stays the graph's when it is freed.
    is_graphs: bool,
    freed: OnceLock<Call>,
}

/// A launch, and the tensors that its arguments point into, each with whether it was stale then.
struct Launch {
    task: u64,
    call: Call,
    stream: Label,
    tensors: Vec<(Arc<Tensor>, bool)>,
}

#[derive(Default)]
pub(crate) struct Tensors {
    /// By start. They do not overlap. A freed one stays until another takes its place.
    all: BTreeMap<usize, Arc<Tensor>>,
    launches: BTreeMap<StreamId, VecDeque<Launch>>,
}

/// The tensors that a graph uses and does not own, each with the call that first used it.
#[derive(Default)]
pub struct GraphTensors(BTreeMap<usize, (Arc<Tensor>, Call)>);

/// The current call, as a report names one from the allocator.
pub(crate) fn allocators_call() -> Call {
    Call { name: "PyTorch's allocator", ..Call::current() }
}

/// Whether PyTorch made a tensor to warm up a graph's backward pass, which it runs on gradients that nothing wrote.
pub(crate) fn is_for_warm_up(allocated: &Call) -> bool {
    let lines = stack::python_part(allocated).map(|stack| stack.lines()).unwrap_or_default();
    // The callable's own tensors are the user's.
    let mut pytorchs = lines.iter().take_while(|line| line.file.ends_with("/torch_npu/npu/graphs.py"));
    pytorchs.any(|line| line.function == "make_graphed_callables")
}

fn span(region: &Region) -> Range<usize> {
    region.addr().get()..region.addr().get() + region.size()
}

fn words(op: &Op) -> impl Iterator<Item = usize> {
    let arguments = if let Op::Work(work) = op { work.arguments() } else { &[] };
    arguments.as_chunks().0.iter().map(|word| usize::from_ne_bytes(*word))
}

impl Tensor {
    fn name(&self) -> String {
        format!("the tensor of {} bytes at {}", self.region.size(), self.region.addr())
    }

    /// An operator may free a temporary of its own, such as its workspace, just before it queues the work on it.
    fn is_stale_for(&self, user: &Call) -> bool {
        !self.is_graphs && self.freed.get().is_some_and(|free| stack::python_part(free) != stack::python_part(user))
    }

    fn finding(&self, kind: FindingKind, message: String, user: Call, stream: Option<Label>, fix: &str) -> Finding {
        let finding = Finding::error(kind, user.name, message).with("used", user, stream);
        let freed = self.freed.get().filter(|_| kind == FindingKind::UseAfterFree);
        let finding = freed.iter().fold(finding, |finding, &&call| finding.with("freed", call, None));
        finding.with(format!("{}, allocated", self.name()), self.allocated, None).fixed_by(fix.to_owned())
    }

    /// The mistake in an access that starts in it.
    fn judge(&self, region: &Region, is_stale: bool, user: Call, stream: Option<Label>) -> Option<Finding> {
        let bytes = || format!("{} bytes at {}", region.size(), region.addr());
        if is_stale {
            let message = format!("{} are in {}, which was freed", bytes(), self.name());
            let fix = "keep a reference to the tensor for as long as its data_ptr() is used";
            return Some(self.finding(FindingKind::UseAfterFree, message, user, stream, fix));
        }
        let past = span(region).end.checked_sub(span(&self.region).end).filter(|&past| past > 0)?;
        let message = format!("{} reach {past} bytes past the end of {}", bytes(), self.name());
        let fix = "pass a size and an offset that stay inside the tensor, or make it larger";
        Some(self.finding(FindingKind::OutOfBounds, message, user, stream, fix))
    }
}

impl Tensors {
    fn at(&self, address: usize) -> Option<&Arc<Tensor>> {
        let (_, tensor) = self.all.range(..=address).next_back()?;
        span(&tensor.region).contains(&address).then_some(tensor)
    }

    fn remove(&mut self, range: Range<usize>) {
        while let Some((&start, _)) =
            self.all.range(..range.end).next_back().filter(|(_, tensor)| span(&tensor.region).end > range.start)
        {
            self.all.remove(&start);
        }
    }

    pub fn allocated(&mut self, region: Region, is_graphs: bool) {
        self.remove(span(&region));
        let tensor = Tensor { region, allocated: allocators_call(), is_graphs, freed: OnceLock::new() };
        self.all.insert(region.addr().get(), tensor.into());
    }

    pub fn freed(&mut self, addr: Addr) {
        if let Some(tensor) = self.all.get(&addr.get()) {
            _ = tensor.freed.set(allocators_call());
        }
    }

    pub fn segment_freed(&mut self, segment: &Block) {
        self.remove(segment.addr.get()..segment.addr.get() + segment.len);
    }

    /// The mistakes in what `op` is known to use.
    pub fn check(&self, op: &Op, user: Call, stream: Option<Label>) -> Vec<Finding> {
        let mut findings = Vec::new();
        op.for_each_rows(|rows| {
            let region = rows.access.region();
            if let Some(tensor) = self.at(region.addr().get()).filter(|_| region.size() > 0) {
                findings.extend(tensor.judge(&region, tensor.is_stale_for(&user), user, stream));
            }
        });
        findings
    }

    /// Notes what a kernel was given, since it names its memory only when it runs.
    pub fn launched(&mut self, &TaskInfo { point, stream, call, op }: &TaskInfo) {
        let named = words(op).filter_map(|word| self.at(word));
        let tensors: Vec<_> = named.map(|tensor| (tensor.clone(), tensor.is_stale_for(&call))).collect();
        if !tensors.is_empty() {
            let launches = self.launches.entry(point.stream).or_default();
            launches.drain(..launches.len().saturating_sub(KERNELS));
            launches.push_back(Launch { task: point.task, call, stream, tensors });
        }
    }

    pub fn stream_closed(&mut self, stream: StreamId) {
        self.launches.remove(&stream);
    }

    /// The mistake in an access of the kernel `task`.
    pub fn touched(&self, task: Point, access: Access) -> Option<Finding> {
        let launches = self.launches.get(&task.stream)?;
        let launch = &launches[launches.binary_search_by_key(&task.task, |launch| launch.task).ok()?];
        let named = |address| launch.tensors.iter().find(|(tensor, _)| span(&tensor.region).contains(&address));
        let region = access.region();
        let (tensor, is_stale) = named(region.addr().get())?;
        // Working kernels read whole tiles past an end. Accesses to two tensors that adjoin come to us as one.
        let may_overrun = !access.writes() || named(span(&tensor.region).end).is_some();
        if may_overrun && !is_stale { None } else { tensor.judge(&region, *is_stale, launch.call, Some(launch.stream)) }
    }

    /// The current call adds `op` to a graph.
    pub fn captured(&self, op: &Op, graph: &mut GraphTensors) {
        let mut add = |address| {
            if let Some(tensor) = self.at(address).filter(|tensor| !tensor.is_graphs) {
                graph.0.entry(Arc::as_ptr(tensor).addr()).or_insert_with(|| (tensor.clone(), Call::current()));
            }
        };
        op.for_each_rows(|rows| add(rows.access.region().addr().get()));
        words(op).for_each(add);
    }
}

impl GraphTensors {
    /// The mistakes of a replay by the current call.
    pub fn replayed(&self) -> impl Iterator<Item = Finding> {
        self.0.values().filter(|(tensor, _)| tensor.freed.get().is_some()).map(|(tensor, user)| {
            let message = format!("a replayed graph uses {}, which was freed", tensor.name());
            let fix = "keep a reference to each tensor that the graph uses and that was made before its capture, for \
                       as long as the graph is replayed";
            tensor.finding(FindingKind::UseAfterFree, message, *user, None, fix).here("replayed")
        })
    }
}
