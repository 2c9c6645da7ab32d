//! Graphs whose tasks depend on data: a choice queues its branches when the stream gets to it.
//!
//! Branches run on new lanes of the stream that the graph was launched on, and a cell counts the open ones. So they
//! are ordinary tasks to the checks, the trace and the schedules.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::failure::ExecutionError;
use super::graph::{Branch, Choice};
use super::observe::{self, Label, Observation};
use super::scheduler::Scheduler;
use super::state::SchedulerState;
use super::task::{Milestone, Op, Work};
use super::word::{Cell, Word, WordTest, WordUpdate};
use crate::call::Call;
use crate::id::StreamId;
use crate::memory::{Access, Memory};

/// A graph may loop until the program stops it. So a call that runs work without waiting for it makes only so many choices.
const MOST_CHOICES: u64 = 10_000;

struct Decision {
    scheduler: &'static Scheduler,
    choice: Arc<dyn Choice>,
    /// How many branches have not ended.
    open: Arc<Cell>,
    /// Reached once this task is done. Its branches come after that.
    made: Arc<Milestone>,
}

impl Work for Decision {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        for branch in self.choice.clone().choose(memory)? {
            self.scheduler.queue_beside(self.tasks_of(branch), &self.open);
        }
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        self.choice.reads().into_iter().map(Access::Read).collect()
    }

    /// What its branches do is not known yet.
    fn is_noticed(&self) -> bool {
        true
    }
}

impl Decision {
    fn tasks_of(&self, Branch { graph, then, call }: Branch) -> Vec<(usize, Op, Call)> {
        let mut tasks = vec![(0, Op::After { milestone: self.made.clone(), timeout: None }, call)];
        tasks.extend(graph.instantiate(|choice| self.scheduler.decide_and_wait(choice)));
        let next = then.into_iter().flat_map(|choice| self.scheduler.decide(choice, self.open.clone()));
        let close = Op::Signal { word: Word::Cell(self.open.clone()), update: WordUpdate(u64::wrapping_sub, 1) };
        tasks.extend(next.chain([close]).map(|op| (0, op, call)));
        tasks
    }
}

impl Scheduler {
    fn decide(&'static self, choice: Arc<dyn Choice>, open: Arc<Cell>) -> [Op; 2] {
        let made = Arc::<Milestone>::default();
        [Op::Work(Arc::new(Decision { scheduler: self, choice, open, made: made.clone() })), Op::Reach(made)]
    }

    /// The tasks that stand for `choice` in one launch.
    pub(super) fn decide_and_wait(&'static self, choice: Arc<dyn Choice>) -> [Op; 3] {
        let open = Arc::<Cell>::default();
        let [decision, made] = self.decide(choice, open.clone());
        [decision, made, Op::Await { word: Word::Cell(open), until: WordTest::equals(0), then: None, timeout: None }]
    }

    /// Queues one branch for the task that this thread is running, unless that was aborted.
    fn queue_beside(&'static self, tasks: Vec<(usize, Op, Call)>, open: &Cell) {
        for (_, op, _) in &tasks {
            self.events.emit_detail(|| Observation::Submitting(op));
        }
        let state = &mut *self.state.lock();
        let Some(id) = observe::running().map(|task| task.stream) else { return };
        let live = state.streams.get(id).filter(|stream| stream.running.as_ref().is_some_and(|it| !it.was_aborted));
        let Some(launcher) = live.map(|stream| stream.launcher.unwrap_or(id)) else { return };

        state.choices += 1;
        open.apply(WordUpdate(u64::wrapping_add, 1));
        let lanes = state.add_lanes(launcher, tasks.iter().map(|(lane, ..)| lane + 1).max().unwrap_or(0));
        for (lane, op, call) in tasks {
            state.push(lanes[lane], op, call);
        }
        self.notify_change(state);
        self.ensure_watcher(state);
    }
}

impl SchedulerState {
    /// New lanes, with the lowest numbers that none of the launcher's has.
    fn add_lanes(&mut self, launcher: StreamId, count: usize) -> Vec<StreamId> {
        let taken: BTreeSet<_> = self.lanes_of(launcher).into_iter().map(|id| self.streams[id].label.lane).collect();
        let add = |lane| {
            let id = self.create(self.streams[launcher].domain.clone(), Some(launcher));
            self.streams[id].label = Label { lane, ..self.streams[launcher].label };
            id
        };
        (1..).filter(|lane| !taken.contains(lane)).take(count).map(add).collect()
    }

    /// Whether graphs seem to loop for ever, since `choices` had the value `start`.
    #[inline]
    pub(super) fn has_looped_since(&self, start: u64) -> bool {
        self.choices - start > MOST_CHOICES
    }
}
