//! Follows a stream's tasks in order, and spoils the results of each that does not succeed.
//!
//! A task cannot do that itself: an injected fault replaces it, and a lost device drops it, before it ever runs.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use sim::memory::Memory;
use sim::stream::{Access, Blocking, ExecutionError, Op, Work};

use crate::abi::tcim_status;
use crate::run_error::RunError;
use crate::spoilt;
use crate::view::View;

#[derive(Default)]
pub struct Outcomes(Mutex<VecDeque<Task>>);

/// A task that has not ended.
struct Task {
    number: u64,
    results: Vec<View>,
    /// The results of runs that were refused while this was the last task, which count as written after it.
    refused: Vec<(Vec<View>, RunError)>,
}

fn spoil(results: &[View], cause: RunError) {
    let cause = Arc::new(cause);
    results.iter().for_each(|result| spoilt::mark(result, &cause));
}

impl Task {
    fn end(self, failure: Option<RunError>) {
        match failure {
            Some(cause) => spoil(&self.results, cause),
            None => self.results.iter().for_each(spoilt::clear),
        }
        self.refused.into_iter().for_each(|(results, cause)| spoil(&results, cause));
    }
}

impl Outcomes {
    /// The operation to queue for `work`, which writes `results`. Tasks are numbered in the stream's order.
    pub fn follow(self: &Arc<Self>, number: u64, work: impl Work + 'static, results: Vec<View>) -> Op {
        self.0.lock().push_back(Task { number, results, refused: Vec::new() });
        Op::Work(Arc::new(Followed { work, number, outcomes: self.clone() }))
    }

    /// A run that was to write `results` was not queued at all.
    pub fn refused(&self, results: Vec<View>, cause: RunError) {
        match self.0.lock().back_mut() {
            Some(last) => last.refused.push((results, cause)),
            None => spoil(&results, cause),
        }
    }

    /// The oldest task has failed.
    pub fn failed(&self, cause: RunError) {
        let mut tasks = self.0.lock();
        if let Some(task) = tasks.pop_front() {
            task.end(Some(cause));
        }
    }

    /// The tasks up to `number` that have not ended never will.
    pub fn dropped(&self, number: u64, cause: Option<RunError>) {
        let skipped = || RunError { status: tcim_status::TCIM_ERR_FATAL, reason: "it was skipped".to_owned() };
        let mut tasks = self.0.lock();
        let count = tasks.partition_point(|task| task.number <= number);
        tasks.drain(..count).for_each(|task| task.end(Some(cause.clone().unwrap_or_else(skipped))));
    }

    fn succeeded(&self, number: u64) {
        self.dropped(number - 1, None);
        let mut tasks = self.0.lock();
        let count = tasks.partition_point(|task| task.number <= number);
        tasks.drain(..count).for_each(|task| task.end(None));
    }
}

struct Followed<W> {
    work: W,
    number: u64,
    outcomes: Arc<Outcomes>,
}

impl<W: Work> Work for Followed<W> {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        self.work.run(memory).inspect(|()| self.outcomes.succeeded(self.number))
    }

    fn accesses(&self) -> Vec<Access> {
        self.work.accesses()
    }

    fn blocking(&self) -> Blocking {
        self.work.blocking()
    }

    fn is_noticed(&self) -> bool {
        self.work.is_noticed()
    }

    fn tensors(&self) -> Vec<(String, String)> {
        self.work.tensors()
    }
}
