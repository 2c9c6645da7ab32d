//! The wait-for graph. It is built by querying process after process, and keeps only the waits that can never end.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;

use crate::error::{Cause, GroupError, name_ranks};
use crate::process::service::PeerQuery;
use crate::process::{MissingCall, Process, ProcessId, Stall, Wait};

type WaitId = (ProcessId, u64);

/// Waits of which each needs a call that is stalled behind others of them.
pub struct WaitGraph {
    own: WaitId,
    waits: BTreeMap<WaitId, Wait>,
    stalls: BTreeMap<MissingCall, Stall>,
}

/// The waits that keep `need` from being made.
fn behind<'a>(need: &'a MissingCall, stall: &'a Stall) -> impl Iterator<Item = WaitId> {
    stall.waits.iter().map(|wait| (need.process, wait.id))
}

impl WaitGraph {
    /// The deadlock that `wait` seems to be in just now.
    pub(super) fn around(process: &Process, wait: &Wait) -> Option<Self> {
        let own = (process.id, wait.id);
        let mut graph = Self { own, waits: BTreeMap::from([(own, wait.clone())]), stalls: BTreeMap::new() };
        let mut open = wait.needs.clone();
        let mut asked = BTreeSet::new();
        while let Some(need) = open.pop() {
            if !asked.insert(need) {
                continue;
            }
            let stall = match process.ask::<Option<Stall>>(need.process, &PeerQuery::Stall(need)) {
                Ok(Some(stall)) => stall,
                // Asking more stopped processes would take this thread from its other duties.
                Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
                _ => continue,
            };
            for wait in &stall.waits {
                graph.waits.entry((need.process, wait.id)).or_insert_with(|| {
                    open.extend(&wait.needs);
                    wait.clone()
                });
            }
            graph.stalls.insert(need, stall);
        }
        graph.prune();
        graph.waits.contains_key(&own).then_some(graph)
    }

    /// Drops the waits that can end, and then those that they held up.
    fn prune(&mut self) {
        loop {
            let before = self.waits.len();
            self.stalls.retain(|need, stall| behind(need, stall).all(|id| self.waits.contains_key(&id)));
            self.waits.retain(|_, wait| {
                let stalled = wait.needs.iter().filter(|need| self.stalls.contains_key(need)).count();
                stalled > 0 && (stalled == wait.needs.len() || !wait.needs_any)
            });
            if self.waits.len() == before {
                return;
            }
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let outline = |graph: &Self| -> Vec<(MissingCall, u64, Vec<WaitId>)> {
            graph.stalls.iter().map(|(need, stall)| (*need, stall.activity, behind(need, stall).collect())).collect()
        };
        outline(self) == outline(other)
    }

    /// Whether every waiter has checked its condition since `earlier`. Two ticks apart, a whole check lies between.
    pub fn has_woken_since(&self, earlier: &Self) -> bool {
        self.waits.iter().all(|(id, wait)| earlier.waits.get(id).is_some_and(|then| wait.ticks >= then.ticks + 2))
    }

    /// Fails every wait, this thread's last.
    pub fn fail_all(&self, own: &Process) {
        let error = self.describe();
        for &(process, wait) in self.waits.keys().filter(|&&id| id != self.own) {
            _ = own.ask::<()>(process, &PeerQuery::FailWait { wait, error: error.clone() });
        }
        own.waits.fail(self.own.1, error);
    }

    /// The error that names one cycle of the graph.
    fn describe(&self) -> GroupError {
        let mut path = Vec::<(WaitId, &MissingCall)>::new();
        let mut id = self.own;
        while path.iter().all(|(seen, _)| *seen != id) {
            let wait = &self.waits[&id];
            let stalled = wait.needs.iter().filter_map(|need| self.stalls.get_key_value(need));
            // A stall behind few waits makes the clearest cycle.
            let (need, stall) =
                stalled.min_by_key(|(_, stall)| stall.waits.len()).expect("each wait has a stalled need");
            if stall.is_abandoned {
                let Wait { group, call, .. } = wait;
                let message = format!("the thread of rank {} of {group:?} ended before its part in {call}", need.rank);
                return GroupError::new(Cause::PeerLost, message);
            }
            path.push((id, need));
            let own_rank = stall.waits.iter().find(|other| other.rank == need.rank && other.group == wait.group);
            id = (need.process, own_rank.unwrap_or(&stall.waits[0]).id);
        }

        let mut cycle: Vec<_> = path.into_iter().skip_while(|(seen, _)| *seen != id).collect();
        let lowest = (0..cycle.len()).min_by_key(|&step| self.waits[&cycle[step].0].rank);
        cycle.rotate_left(lowest.unwrap_or_default());
        let mut message = "these ranks wait for each other, so none can go on:".to_owned();
        for (step, (id, need)) in cycle.iter().enumerate() {
            let Wait { rank, group, call, needs, needs_any, .. } = &self.waits[id];
            let next = &self.waits[&cycle[(step + 1) % cycle.len()].0];
            let awaited = if *needs_any { name_ranks(needs.iter().map(|it| it.rank)) } else { name_ranks([need.rank]) };
            message += &format!("\n  rank {rank} of {group:?} waits in {call} for {awaited}");
            if next.group == *group && next.rank != need.rank {
                message += &format!(", whose call cannot be made or run until that of rank {} ends", next.rank);
            }
        }
        GroupError::new(Cause::Deadlock, message)
    }
}
