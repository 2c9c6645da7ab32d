//! Recorded tasks of one or more streams, which can be queued again and again. `submit` launches them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::failure::ExecutionError;
use super::task::{Milestone, Op};
use crate::call::Call;
use crate::memory::{Memory, Region};

pub enum Step {
    Fixed(Op),
    /// Makes the task at each launch, for one that depends on state outside the graph.
    PerLaunch(Box<dyn Fn() -> Op + Send + Sync>),
    /// The lane goes on when the chosen branches have ended, with all that follow them.
    Choose(Arc<dyn Choice>),
}

/// Decides from memory which tasks come next, each time that a stream gets to it.
pub trait Choice: Send + Sync {
    fn reads(&self) -> Vec<Region>;

    /// The branches run side by side.
    fn choose(self: Arc<Self>, memory: &Memory) -> Result<Vec<Branch>, ExecutionError>;
}

pub struct Branch {
    pub graph: Arc<Graph>,
    /// What follows the graph. A loop names its own choice again.
    pub then: Option<Arc<dyn Choice>>,
    /// The call that the branch's own tasks are shown under.
    pub call: Call,
}

/// Lane 0 runs on the launching stream. Each other lane begins by waiting for a milestone of the graph,
/// and lane 0 waits for its end.
#[derive(Default)]
pub struct Graph {
    steps: Vec<(usize, Step, Call)>,
    lanes: usize,
}

impl Graph {
    pub fn push(&mut self, lane: usize, step: Step, call: Call) {
        self.lanes = self.lanes.max(lane + 1);
        self.steps.push((lane, step, call));
    }

    pub(super) fn lanes(&self) -> usize {
        self.lanes
    }

    /// The tasks of one launch, which has milestones of its own. `expand` gives those that stand for a choice.
    pub(super) fn instantiate(&self, expand: impl Fn(Arc<dyn Choice>) -> [Op; 3]) -> Vec<(usize, Op, Call)> {
        let mut fresh = BTreeMap::<*const Milestone, Arc<Milestone>>::new();
        let mut renew = |recorded: &Arc<Milestone>| fresh.entry(Arc::as_ptr(recorded)).or_default().clone();
        let mut tasks = Vec::with_capacity(self.steps.len());
        for (lane, step, call) in &self.steps {
            let mut add = |op| tasks.push((*lane, op, *call));
            match step {
                Step::Fixed(Op::Reach(milestone)) => add(Op::Reach(renew(milestone))),
                Step::Fixed(Op::After { milestone, timeout }) => {
                    add(Op::After { milestone: renew(milestone), timeout: *timeout });
                }
                Step::Fixed(other) => add(other.clone()),
                Step::PerLaunch(make) => add(make()),
                Step::Choose(choice) => expand(choice.clone()).into_iter().for_each(add),
            }
        }
        tasks
    }

    /// Each task's lane and the call that recorded it, in order.
    pub fn steps(&self) -> impl Iterator<Item = (usize, Call)> {
        self.steps.iter().map(|&(lane, _, call)| (lane, call))
    }
}
