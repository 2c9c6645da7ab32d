//! Makes one graph of a hand-built model's streams: runs of plain tasks, with a choice wherever a stream is steered.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ffi::{Key, Rejection, Reply, current_call};
use sim::Call;
use sim::memory::{Memory, Region};
use sim::stream::{
    Access, Branch, Cell, Choice, ExecutionError, Graph, Milestone, Op, Step, Word, WordTest, WordUpdate, Work,
};

use super::built::{Comparison, Control, Kept, KeptTasks};
use crate::abi::*;
use crate::failure::TaskError;

/// The signed number of four or eight bytes that `region` holds.
pub fn read_number(memory: &Memory, region: &Region) -> Result<i64, ExecutionError> {
    let mut bytes = [0; 8];
    memory.bytes(region)?.read(0, &mut bytes[..region.size()]);
    let unused = 64 - 8 * region.size();
    Ok(i64::from_le_bytes(bytes) << unused >> unused)
}

/// Which runs follow one, by their numbers.
enum Exit {
    All(Vec<usize>),
    Either(Comparison, [usize; 2]),
    Table(Region, Vec<usize>),
}

struct Run {
    graph: Arc<Graph>,
    exit: Option<Exit>,
    call: Call,
}

/// The exit of one run.
struct Fork {
    runs: Arc<[Run]>,
    from: usize,
}

impl Choice for Fork {
    fn reads(&self) -> Vec<Region> {
        match &self.runs[self.from].exit {
            Some(Exit::Either(comparison, _)) => vec![comparison.left, comparison.right],
            Some(Exit::Table(index, _)) => vec![*index],
            _ => Vec::new(),
        }
    }

    fn choose(self: Arc<Self>, memory: &Memory) -> Result<Vec<Branch>, ExecutionError> {
        let next = match &self.runs[self.from].exit {
            None => Vec::new(),
            Some(Exit::All(all)) => all.clone(),
            Some(Exit::Either(Comparison { left, right, holds }, [taken, other])) => {
                vec![if holds(read_number(memory, left)?.cmp(&read_number(memory, right)?)) { *taken } else { *other }]
            }
            // An index past the end picks the last label.
            Some(Exit::Table(index, table)) => {
                vec![table[(read_number(memory, index)? as u32 as usize).min(table.len() - 1)]]
            }
        };
        let branch = |from: usize| {
            let Run { graph, exit, call } = &self.runs[from];
            let then = exit.as_ref().map(|_| Arc::new(Self { runs: self.runs.clone(), from }) as Arc<dyn Choice>);
            Branch { graph: graph.clone(), then, call: *call }
        };
        Ok(next.into_iter().map(branch).collect())
    }
}

/// Notes that a stream has reached the model's end, or when all have stopped, checks that one has.
struct EndMark {
    reached: Arc<AtomicBool>,
    is_check: bool,
}

impl Work for EndMark {
    fn run(&self, _: &Memory) -> Result<(), ExecutionError> {
        if !self.reached.swap(!self.is_check, Ordering::SeqCst) && self.is_check {
            let message =
                "the model's streams all stopped and none reached aclmdlRIEndTask; a card would wait for ever";
            return Err(TaskError::new(ACL_ERROR_RT_MODEL_EXECUTE, message).into());
        }
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }
}

fn mistake(message: impl Into<String>) -> Rejection {
    Rejection::new(ACL_ERROR_RT_INTERNAL_ERROR, message)
}

/// What must be known of all the streams before the first run is made.
#[derive(Default)]
struct Layout {
    /// The run that each stream and each label begins.
    starts: BTreeMap<Key, usize>,
    /// A record may lie in another run than its waits, so it signals a cell for each, which the wait takes.
    waits: BTreeMap<*const Milestone, Vec<Arc<Cell>>>,
    has_end: bool,
}

impl Layout {
    fn of(streams: &[(Key, Vec<(Kept, Call)>)]) -> Self {
        let mut layout = Self::default();
        let all = || streams.iter().flat_map(|(_, tasks)| tasks).map(|(task, _)| task);
        for task in all() {
            if let Kept::Task(Op::Reach(milestone)) = task {
                layout.waits.insert(Arc::as_ptr(milestone), Vec::new());
            }
        }
        let mut run = 0;
        for (stream, tasks) in streams {
            layout.starts.insert(*stream, run);
            for (task, _) in tasks {
                match task {
                    Kept::Task(Op::After { milestone, .. }) => {
                        layout.waits.entry(Arc::as_ptr(milestone)).and_modify(|cells| cells.push(Arc::default()));
                    }
                    Kept::Task(_) => {}
                    Kept::Control(Control::End) => layout.has_end = true,
                    Kept::Control(control) => {
                        run += 1;
                        if let Control::Label(label) = control {
                            layout.starts.insert(*label, run);
                        }
                    }
                }
            }
            run += 1;
        }
        layout
    }

    fn start(&self, key: Key, call: Call) -> Reply<usize> {
        let absent = || mistake(format!("{} leads to a stream or a label that is not in the model", call.name));
        self.starts.get(&key).copied().ok_or_else(absent)
    }

    /// `None` for the end mark, after which the stream goes on. `next` is the run that follows on the same stream.
    fn exit(&self, control: &Control, next: usize, call: Call) -> Reply<Option<Exit>> {
        Ok(Some(match control {
            Control::End => return Ok(None),
            Control::Label(_) => Exit::All(vec![next]),
            Control::Activate(stream) => Exit::All(vec![self.start(*stream, call)?, next]),
            Control::Switch(comparison, stream) => Exit::Either(*comparison, [self.start(*stream, call)?, next]),
            Control::Jump(index, labels) => {
                Exit::Table(*index, labels.iter().map(|&label| self.start(label, call)).collect::<Reply<_>>()?)
            }
        }))
    }

    /// `taken` counts the waits for each record that have their cell.
    fn steps(&self, op: Op, taken: &mut BTreeMap<*const Milestone, usize>) -> Vec<Step> {
        match &op {
            Op::Reach(milestone) => self.waits[&Arc::as_ptr(milestone)].iter().map(|cell| store(cell, 1)).collect(),
            Op::After { milestone, timeout } => {
                let Some(cells) = self.waits.get(&Arc::as_ptr(milestone)) else {
                    // The record is outside the model.
                    return vec![Step::PerLaunch(Box::new(move || op.clone()))];
                };
                let count = taken.entry(Arc::as_ptr(milestone)).or_default();
                let word = Word::Cell(cells[*count].clone());
                *count += 1;
                let then = Some(WordUpdate::set(0));
                vec![Step::Fixed(Op::Await { word, until: WordTest::equals(1), then, timeout: *timeout })]
            }
            _ => vec![Step::Fixed(op)],
        }
    }
}

fn store(cell: &Arc<Cell>, value: u64) -> Step {
    Step::Fixed(Op::Signal { word: Word::Cell(cell.clone()), update: WordUpdate::set(value) })
}

/// The graph of a model with these streams.
pub fn build(streams: &[Arc<KeptTasks>]) -> Reply<Graph> {
    let all: Vec<_> = streams.iter().map(|kept| (kept.stream, kept.tasks.lock().clone())).collect();
    let layout = Layout::of(&all);
    if !layout.has_end {
        return Err(mistake("the model has no end; call aclmdlRIEndTask on one of its streams"));
    }
    let reached = Arc::<AtomicBool>::default();
    let end_mark = |is_check| Step::Fixed(Op::Work(Arc::new(EndMark { reached: reached.clone(), is_check })));

    let mut runs = Vec::new();
    let mut taken = BTreeMap::new();
    for (_, tasks) in all {
        let mut graph = Graph::default();
        for (task, call) in tasks {
            match task {
                Kept::Task(op) => layout.steps(op, &mut taken).into_iter().for_each(|step| graph.push(0, step, call)),
                Kept::Control(control) => match layout.exit(&control, runs.len() + 1, call)? {
                    None => graph.push(0, end_mark(false), call),
                    exit => runs.push(Run { graph: Arc::new(std::mem::take(&mut graph)), exit, call }),
                },
            }
        }
        runs.push(Run { graph: Arc::new(graph), exit: None, call: current_call() });
    }

    let heads = streams.iter().filter(|kept| kept.binding.lock().is_some_and(|binding| binding.is_head));
    let exit = Some(Exit::All(heads.map(|kept| layout.starts[&kept.stream]).collect()));
    let from = runs.len();
    runs.push(Run { graph: Arc::default(), exit, call: current_call() });

    let mut graph = Graph::default();
    let clear = layout.waits.values().flatten().map(|cell| store(cell, 0));
    for step in clear.chain([Step::Choose(Arc::new(Fork { runs: runs.into(), from })), end_mark(true)]) {
        graph.push(0, step, current_call());
    }
    Ok(graph)
}
