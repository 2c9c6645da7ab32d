//! Recorded tasks of one or more streams, which can be queued again and again. `submit` launches them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::task::{Milestone, Op};
use crate::call::Call;

pub enum Step {
    Fixed(Op),
    /// Makes the task at each launch, for one that depends on state outside the graph.
    PerLaunch(Box<dyn Fn() -> Op + Send + Sync>),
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

    /// The tasks of one launch, which has milestones of its own.
    pub(super) fn instantiate(&self) -> Vec<(usize, Op, Call)> {
        let mut fresh = BTreeMap::<*const Milestone, Arc<Milestone>>::new();
        let mut renew = |recorded: &Arc<Milestone>| fresh.entry(Arc::as_ptr(recorded)).or_default().clone();
        let mut op = |step: &Step| match step {
            Step::Fixed(Op::Reach(milestone)) => Op::Reach(renew(milestone)),
            Step::Fixed(Op::After { milestone, timeout }) => {
                Op::After { milestone: renew(milestone), timeout: *timeout }
            }
            Step::Fixed(other) => other.clone(),
            Step::PerLaunch(make) => make(),
        };
        self.steps.iter().map(|(lane, step, call)| (*lane, op(step), *call)).collect()
    }

    /// Each task's lane and the call that recorded it, in order.
    pub fn steps(&self) -> impl Iterator<Item = (usize, Call)> {
        self.steps.iter().map(|&(lane, _, call)| (lane, call))
    }
}
