//! Python's call stacks, each kept once as a path in a tree of source lines.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use sim::host::python::{self, Position};

use crate::timed_mutex::TimedMutex;

/// Frames beyond this many are not looked at.
const DEEPEST: usize = 256;

#[derive(PartialEq, Eq, Hash)]
pub struct Line {
    pub file: String,
    pub function: String,
    pub number: u32,
}

/// A line with all its callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PythonStack(u32);

#[derive(Default)]
struct Tree {
    lines: Vec<Arc<Line>>,
    line_numbers: HashMap<Arc<Line>, u32>,
    nodes: Vec<(Option<PythonStack>, u32)>,
    node_numbers: HashMap<(Option<PythonStack>, u32), PythonStack>,
}

static TREE: TimedMutex<Option<Tree>> = TimedMutex::new(None);
/// One more than the number of the stack that waits for a backward pass, or 0.
static BACKWARD: AtomicU32 = AtomicU32::new(0);

/// What spares a thread the reading of frames that it has seen.
#[derive(Default)]
struct Memo {
    /// The frames of the last call, from the outermost.
    last: Vec<(Position, PythonStack)>,
    /// Those of this call, from the innermost.
    now: Vec<Position>,
    /// What it has put in [`BACKWARD`].
    backward: Option<u32>,
    is_autograd: Option<bool>,
}

thread_local!(static MEMO: RefCell<Memo> = RefCell::default());

impl Tree {
    fn add(&mut self, caller: Option<PythonStack>, line: Line) -> PythonStack {
        let line = *self.line_numbers.entry(line.into()).or_insert_with_key(|line| {
            self.lines.push(line.clone());
            self.lines.len() as u32 - 1
        });
        *self.node_numbers.entry((caller, line)).or_insert_with(|| {
            self.nodes.push((caller, line));
            PythonStack(self.nodes.len() as u32 - 1)
        })
    }
}

impl Memo {
    fn stack(&mut self) -> Option<PythonStack> {
        self.now.clear();
        python::for_each_frame(|frame| {
            self.now.push(frame.position());
            self.now.len() < DEEPEST
        });
        let same = self.now.iter().rev().zip(&self.last).take_while(|(now, (last, _))| *now == last).count();
        self.last.truncate(same);
        if same < self.now.len() {
            self.read_new_frames()?;
        }
        self.last.last().map(|&(_, stack)| stack)
    }

    fn read_new_frames(&mut self) -> Option<()> {
        let mut new = Vec::new();
        python::for_each_frame(|frame| {
            new.push((frame.position(), Line { file: frame.file(), function: frame.function(), number: frame.line() }));
            self.last.len() + new.len() < self.now.len()
        });
        // The engine itself makes no call before it hands over, but `backward` has just made the first gradient.
        let starts_backward =
            new.iter().any(|(_, line)| ["_make_grads", "_engine_run_backward"].contains(&&*line.function));
        TREE.with(|tree| {
            let tree = tree?.get_or_insert_default();
            for (position, line) in new.into_iter().rev() {
                let caller = self.last.last().map(|&(_, stack)| stack);
                self.last.push((position, tree.add(caller, line)));
            }
            Some(())
        })?;
        if let Some(ours) = self.backward.take() {
            _ = BACKWARD.compare_exchange(ours, 0, Relaxed, Relaxed);
        }
        if starts_backward && !self.is_autograd() {
            self.backward = self.last.last().map(|&(_, PythonStack(number))| number + 1);
            BACKWARD.store(self.backward?, Relaxed);
        }
        Some(())
    }

    fn is_autograd(&mut self) -> bool {
        let name = || std::fs::read("/proc/thread-self/comm").unwrap_or_default();
        *self.is_autograd.get_or_insert_with(|| name().starts_with(b"pt_autograd"))
    }

    /// PyTorch runs a backward pass on a thread of its own, while the thread that asked for it waits.
    fn backward(&mut self) -> Option<PythonStack> {
        if !self.is_autograd() {
            return None;
        }
        let unknown = || Line { file: "<autograd>".to_owned(), function: "backward".to_owned(), number: 0 };
        let known = BACKWARD.load(Relaxed).checked_sub(1).map(PythonStack);
        known.or_else(|| TREE.with(|tree| Some(tree?.get_or_insert_default().add(None, unknown()))))
    }
}

impl PythonStack {
    /// Tells it from a return address, which never has this bit.
    const MARK: usize = 1 << 63;

    /// That of this thread, if it has one.
    #[inline]
    pub fn current() -> Option<Self> {
        if !python::is_present() {
            return None;
        }
        let with = |memo: &mut Memo| memo.stack().or_else(|| memo.backward());
        MEMO.try_with(|memo| with(&mut *memo.try_borrow_mut().ok()?)).ok()?
    }

    /// It as the last entry of a list of return addresses.
    pub fn as_word(self) -> usize {
        Self::MARK | self.0 as usize
    }

    /// The return addresses of such a list, and its Python stack.
    pub fn split(stack: &[usize]) -> (&[usize], Option<Self>) {
        match stack.split_last() {
            Some((&last, native)) if last >> 32 == Self::MARK >> 32 => (native, Some(Self(last as u32))),
            _ => (stack, None),
        }
    }

    /// From the innermost outwards.
    pub fn lines(self) -> Vec<Arc<Line>> {
        let read = |tree: &Tree| {
            let nodes = std::iter::successors(tree.nodes.get(self.0 as usize), |(caller, _)| {
                caller.map(|caller| &tree.nodes[caller.0 as usize])
            });
            nodes.map(|&(_, line)| tree.lines[line as usize].clone()).collect()
        };
        TREE.with(|tree| tree?.as_ref().map(read)).unwrap_or_default()
    }
}
