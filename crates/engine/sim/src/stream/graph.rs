//! Recorded tasks of one or more streams, which can be queued again and again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Milestone, Op, Point, Scheduler, StreamId, WaitError};
use crate::Call;
use crate::observe::Label;

pub enum Step {
    Fixed(Op),
    /// Asked anew at each launch, for a task that ties the graph to the world outside it.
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

    /// The tasks of one launch, which has milestones of its own.
    fn instantiate(&self) -> Vec<(usize, Op, Call)> {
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

impl Scheduler {
    /// Queues the graph's tasks, and returns the point at which all are done.
    pub fn launch(&'static self, stream: StreamId, graph: &Graph) -> Result<Point, WaitError> {
        let tasks = graph.instantiate();
        let mut state = self.state.lock();
        self.make_room(&mut state, stream)?;
        self.sabotage(&mut state, stream, None, &Call::current());
        let group = state.streams[stream].group.clone();
        let side_lanes: Vec<_> = (1..graph.lanes).map(|_| state.create(group.clone(), Some(stream))).collect();
        for (lane, &side) in (1..).zip(&side_lanes) {
            state.streams[side].label = Label { lane, ..state.streams[stream].label };
        }
        for (lane, op, call) in tasks {
            state.push(lane.checked_sub(1).map_or(stream, |side| side_lanes[side]), op, call);
        }
        let end = Point { stream, task: state.streams[stream].queued };
        self.after_queueing(&mut state);
        Ok(end)
    }
}
