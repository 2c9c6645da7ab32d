//! Tells the ranks of one job from those of others that have the same key, by the processes that started them.

use std::collections::{BTreeMap, BTreeSet};

use nix::unistd::{getpid, gettid};
use serde::{Deserialize, Serialize};

use crate::fingerprint::fingerprint;

/// The ancestor of every process.
const HOST: u64 = 0;
const MOST_ANCESTORS: usize = 64;

/// Where a rank comes from. The default is for a key that only one job has.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lineage {
    /// Its own process, and then that one's ancestors.
    processes: Vec<u64>,
    /// The process that would have started the other ranks too.
    pub(crate) starter: u64,
}

impl Default for Lineage {
    fn default() -> Self {
        Self { processes: vec![HOST], starter: HOST }
    }
}

struct ProcessStatus {
    /// Unlike the pid, it is not used again.
    id: u64,
    parent: u64,
    group: u64,
    session: u64,
}

impl ProcessStatus {
    fn read(pid: &str) -> Option<Self> {
        Self::parse(&String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/stat")).ok()?))
    }

    fn parse(text: &str) -> Option<Self> {
        // The name, which comes second, may hold any character.
        let (start, rest) = text.rsplit_once(')')?;
        let field = |index| rest.split_whitespace().nth(index)?.parse::<u64>().ok();
        let started = field(19)?;
        let id = fingerprint((start.split(' ').next()?, started));
        Some(Self { id, parent: field(1)?, group: field(2)?, session: field(3)? })
    }
}

impl Lineage {
    /// `drives_several` says that this thread makes other ranks too. Without `/proc`, all ranks look alike.
    pub fn of_this_thread(drives_several: bool) -> Self {
        let parent = |child: &ProcessStatus| ProcessStatus::read(&child.parent.to_string());
        let line: Vec<_> = std::iter::successors(ProcessStatus::read("self"), parent).take(MOST_ANCESTORS).collect();
        let Some(own) = line.first() else { return Self::default() };
        let mut processes: Vec<_> = line.iter().map(|process| process.id).chain([HOST]).collect();
        // The parent of an orphan has started nothing. Those of one script are still in its process group.
        if own.parent == 1 || line.get(1).is_none_or(|parent| parent.session != own.session) {
            processes.insert(1, fingerprint(own.group));
        }
        let is_whole_process = gettid() == getpid() && !drives_several;
        Self { starter: processes[usize::from(is_whole_process)], processes }
    }
}

/// Processes below one ancestor, among which each rank is claimed exactly once.
#[derive(Debug, PartialEq, Eq)]
pub struct Job {
    /// Indexes of the claims.
    pub members: BTreeSet<usize>,
    pub ancestor: u64,
    /// The ancestor itself started them. Otherwise they may be parts of several jobs, whose other ranks are late.
    pub is_certain: bool,
}

/// A job of `size` ranks among `claims`, and a certain one if there is any.
pub fn find_job(claims: &[(u32, &Lineage)], size: u32) -> Option<Job> {
    let mut descendants = BTreeMap::<u64, BTreeSet<usize>>::new();
    for (index, (_, lineage)) in claims.iter().enumerate() {
        lineage.processes.iter().for_each(|&process| _ = descendants.entry(process).or_default().insert(index));
    }
    let job = |ancestor: u64| {
        let members = descendants.remove(&ancestor).filter(|members| members.len() == size as usize)?;
        let ranks: BTreeSet<_> = members.iter().map(|&index| claims[index].0).collect();
        let mut lineages = members.iter().map(|&index| claims[index].1);
        let is_certain = lineages.all(|lineage| [lineage.starter, lineage.processes[0]].contains(&ancestor));
        (ranks.len() == members.len()).then_some(Job { members, ancestor, is_certain })
    };
    // Of equals, the first is the nearest ancestor.
    let ancestors = claims.iter().flat_map(|(_, lineage)| lineage.processes.iter().copied());
    ancestors.filter_map(job).min_by_key(|job| !job.is_certain)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each claim is a rank, its starter and its processes. Gives the members and whether they are certain.
    fn pair(claims: &[(u32, u64, &[u64])]) -> Option<(Vec<usize>, bool)> {
        let lineage = |&(_, starter, processes): &(u32, u64, &[u64])| Lineage { processes: processes.into(), starter };
        let lineages: Vec<_> = claims.iter().map(lineage).collect();
        let claims: Vec<_> = claims.iter().map(|claim| claim.0).zip(&lineages).collect();
        find_job(&claims, 2).map(|job| (job.members.into_iter().collect(), job.is_certain))
    }

    #[test]
    fn the_children_of_one_process_are_a_job() {
        let (a0, a1) = ((0, 2, &[20, 2, 1][..]), (1, 2, &[21, 2, 1][..]));
        let (b0, b1) = ((0, 3, &[30, 3, 1][..]), (1, 3, &[31, 3, 1][..]));
        assert_eq!(pair(&[b0, a0, a1]), Some((vec![1, 2], true)));
        assert_eq!(pair(&[a0, b1]), Some((vec![0, 1], false)));
        assert_eq!(pair(&[a0, b0]), None);
        assert_eq!(pair(&[a0, b0, (1, 4, &[41, 4, 1])]), None);
        // The parent may be a rank itself.
        assert_eq!(pair(&[a0, b1, (0, 1, &[3, 1])]), Some((vec![1, 2], true)));
    }

    #[test]
    fn threads_belong_to_their_own_process_first() {
        let (main_of_a, thread_of_a, thread_of_b) = ((0, 1, &[2, 1][..]), (1, 2, &[2, 1][..]), (1, 3, &[3, 1][..]));
        assert_eq!(pair(&[main_of_a, thread_of_b]), Some((vec![0, 1], false)));
        assert_eq!(pair(&[main_of_a, thread_of_b, thread_of_a]), Some((vec![0, 2], true)));
    }

    #[test]
    fn a_name_cannot_pass_for_fields() {
        let status = ProcessStatus::parse("7 (a) S 1 (b) R 4 5 6 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 99 0").unwrap();
        assert_eq!((status.id, status.parent, status.group, status.session), (fingerprint(("7", 99)), 4, 5, 6));
        assert!(ProcessStatus::parse("7 (a) S 1").is_none());
    }
}
