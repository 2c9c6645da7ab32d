//! Planned work, with the tensors that it reads and writes.

use dtype::cpu::DefaultFloatMode;

use crate::scratch::catch_exhaustion;
use crate::{DType, Result, Tensor, TensorMut};

/// What an operator returns.
pub type Plan = Result<Job>;

/// Visits views of a tensor that hold all that is used of it. It may read what the job's steps do not write.
pub(crate) type PartFinder = Box<dyn Fn(&mut dyn FnMut(Tensor)) -> Result>;

/// Why a device refuses what can be computed all the same.
#[derive(Clone, Debug)]
pub enum Objection {
    /// The operator's own checks find it.
    Argument(String),
    /// Only its kernel's planner does.
    Kernel(String),
    /// So too, in an operator that has no checks of its own.
    Tiling(String),
}

/// A step that can run any number of times.
pub struct Repeatable(Box<dyn Fn() -> Result + Send>);

impl Repeatable {
    pub fn run(&self) -> Result {
        let _mode = DefaultFloatMode::enter();
        catch_exhaustion(&self.0)
    }
}

enum Step {
    Once(Box<dyn FnOnce() -> Result>),
    Repeatable(Repeatable),
}

/// Steps that have been checked, and run in order.
///
/// A job declares the tensors that its steps touch. Its caller gives bytes to no others, and lets it write only those
/// declared as written, so a step that strays panics.
#[derive(Default)]
#[must_use]
pub struct Job {
    steps: Vec<Step>,
    reads: Vec<usize>,
    writes: Vec<usize>,
    may_ignore: bool,
    moves_bytes: bool,
    objection: Option<Box<Objection>>,
    temporary_bytes: usize,
    pub(crate) parts: Vec<(Tensor, PartFinder)>,
}

impl Job {
    /// A job with no [`step`](Self::step) yet.
    pub fn new(reads: &[&Tensor], writes: &[&TensorMut]) -> Self {
        let mut job = Self::default();
        for tensor in reads {
            job.note_read(tensor);
        }
        for tensor in writes {
            job.note_write(tensor);
        }
        job
    }

    /// Declares more that it reads, such as a list or an `Option`.
    pub fn reading<'a>(mut self, tensors: impl IntoIterator<Item = &'a Tensor>) -> Self {
        for tensor in tensors {
            self.note_read(tensor);
        }
        self
    }

    /// Declares more that it writes.
    pub fn writing<'a>(mut self, tensors: impl IntoIterator<Item = &'a TensorMut>) -> Self {
        for tensor in tensors {
            self.note_write(tensor);
        }
        self
    }

    /// Declares all that `other` does, for a step that will run it.
    pub(crate) fn covering(mut self, other: &Self) -> Self {
        self.reads.extend_from_slice(&other.reads);
        self.writes.extend_from_slice(&other.writes);
        self.objection = self.objection.or_else(|| other.objection.clone());
        self.temporary_bytes = self.temporary_bytes.saturating_add(other.temporary_bytes);
        self
    }

    fn note_read(&mut self, tensor: &Tensor) {
        self.reads.extend(tensor.storage().number);
    }

    fn note_write(&mut self, tensor: &TensorMut) {
        self.writes.extend(tensor.storage().number);
    }

    pub fn step(self, step: impl FnOnce() -> Result + 'static) -> Self {
        self.boxed_step(Step::Once(Box::new(step)))
    }

    /// A step that keeps nothing from one run to the next.
    pub(crate) fn repeatable_step(self, step: impl Fn() -> Result + Send + 'static) -> Self {
        self.boxed_step(Step::Repeatable(Repeatable(Box::new(step))))
    }

    /// The job, if it is one such step. Planning is most of what a tiny one costs, and it then needs no more.
    pub fn into_repeatable(mut self) -> Option<Repeatable> {
        match self.steps.pop() {
            Some(Step::Repeatable(step)) if self.steps.is_empty() && self.parts.is_empty() => Some(step),
            _ => None,
        }
    }

    #[inline(never)]
    fn boxed_step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self.may_ignore = true;
        self
    }

    /// Says whether every element of the inputs goes into the result. A new step may ignore some, or only move them.
    pub fn needing_all(self, needs_all: bool) -> Self {
        Self { may_ignore: !needs_all, ..self }
    }

    /// Says whether its one step copies one run of bytes, as they are.
    pub(crate) fn moving_bytes(self, moves_bytes: bool) -> Self {
        Self { moves_bytes, ..self }
    }

    pub fn only_moves_bytes(&self) -> bool {
        self.moves_bytes && self.steps.len() == 1 && self.reads.len() == 1 && self.writes.len() == 1
    }

    /// The first objection stays.
    #[cold]
    pub fn objecting(mut self, objection: Objection) -> Self {
        self.objection.get_or_insert(Box::new(objection));
        self
    }

    /// Objects unless `tensor` has exactly `shape`, with no dimension of size 1 added or left out. A single element
    /// may have any shape.
    #[inline(never)]
    pub fn insisting_on(self, tensor: &Tensor, shape: &[usize]) -> Self {
        match tensor.expect_shape(shape) {
            Err(error) if tensor.count() != 1 => self.objecting(Objection::Argument(error.to_string())),
            _ => self,
        }
    }

    pub fn objection(&self) -> Option<&Objection> {
        self.objection.as_deref()
    }

    /// Notes that a device keeps `count` intermediate values of `dtype`.
    pub fn with_temporary(mut self, count: usize, dtype: DType) -> Self {
        self.temporary_bytes = self.temporary_bytes.saturating_add(count.saturating_mul(dtype.size()));
        self
    }

    /// Notes that a device works on a copy of `tensor` as `dtype`, unless it is that already.
    pub(crate) fn with_conversion(self, tensor: &Tensor, dtype: DType) -> Self {
        if tensor.dtype() == dtype || tensor.is_scalar() { self } else { self.with_temporary(tensor.count(), dtype) }
    }

    /// What a device needs for conversions and partial results. The steps here keep theirs on the host.
    pub fn temporary_bytes(&self) -> usize {
        self.temporary_bytes
    }

    pub fn needs_all(&self) -> bool {
        !self.may_ignore
    }

    /// The numbers of the [placeholders](TensorMut::placeholder) that it reads. One may come several times.
    pub fn reads(&self) -> &[usize] {
        &self.reads
    }

    /// As [`reads`](Self::reads), of those that it writes.
    pub fn writes(&self) -> &[usize] {
        &self.writes
    }

    #[inline(never)]
    pub fn then(self, next: Self) -> Self {
        let mut job = self.covering(&next);
        job.steps.extend(next.steps);
        job.parts.extend(next.parts);
        job.may_ignore |= next.may_ignore;
        job
    }

    #[inline(never)]
    pub fn run(self) -> Result {
        let _mode = DefaultFloatMode::enter();
        catch_exhaustion(|| {
            self.steps.into_iter().try_for_each(|step| match step {
                Step::Once(step) => step(),
                Step::Repeatable(step) => step.0(),
            })
        })
    }
}

impl FromIterator<Self> for Job {
    fn from_iter<I: IntoIterator<Item = Self>>(jobs: I) -> Self {
        jobs.into_iter().fold(Self::default(), Self::then)
    }
}
