//! Joins the records of one mistake: those of ranks that each made it, and those of the ranks of one collective.

use std::collections::{BTreeMap, BTreeSet};

use check::Severity;
use check::record::{Operation, Record};
use input::name;

use super::results::{Results, Verdict, name_of};

/// The kinds whose message is about all ranks, and is the same on each.
const COLLECTIVE: [&str; 3] = ["collective-mismatch", "deadlock", "peer-lost"];

pub struct Group {
    /// The first record. For a collective it has the calls of every rank.
    pub record: Record,
    pub verdict: Verdict,
    pub count: usize,
    pub ranks: BTreeSet<u32>,
    /// For a collective: each different call, with the ranks that made it.
    calls: Vec<(Operation, BTreeSet<u32>)>,
}

/// `rank 3`, or `ranks 0-7`.
pub fn name_ranks(ranks: &BTreeSet<u32>) -> String {
    format!("rank{} {}", if ranks.len() == 1 { "" } else { "s" }, name::ranges(ranks.iter().copied()))
}

/// Those that fail the run come first. What a program has counted is left out.
pub fn of(results: &Results) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    let mut positions = BTreeMap::new();
    for (run, results) in results.runs().into_iter().enumerate() {
        for (record, verdict) in results.findings.iter().filter(|(_, verdict)| *verdict != Verdict::Counted) {
            let is_collective = COLLECTIVE.contains(&record.kind.as_str());
            let mark = if is_collective || record.signature.is_empty() { &record.message } else { &record.signature };
            let repeat = record.fault.as_ref().map(|fault| &fault.repeat);
            let position =
                *positions.entry((run, &record.kind, mark, &record.origin.test, repeat)).or_insert(groups.len());
            if position == groups.len() {
                let record = record.clone();
                groups.push(Group { record, verdict: *verdict, count: 0, ranks: BTreeSet::new(), calls: Vec::new() });
            }
            let group = &mut groups[position];
            group.verdict = group.verdict.min(*verdict);
            group.count += 1;
            group.ranks.extend(record.origin.rank);
            if is_collective {
                group.add_calls(record);
            }
        }
    }
    groups.iter_mut().filter(|group| group.is_joint()).for_each(Group::show_all_calls);
    groups.sort_by_key(|group| group.verdict);
    groups
}

impl Group {
    fn add_calls(&mut self, record: &Record) {
        for operation in &record.operations {
            let call = Operation { thread: 0, rank: None, ..operation.clone() };
            let position = self.calls.iter().position(|(known, _)| *known == call).unwrap_or(self.calls.len());
            if position == self.calls.len() {
                self.calls.push((call, BTreeSet::new()));
            }
            self.calls[position].1.extend(operation.rank.or(record.origin.rank));
        }
    }

    /// Whether it has the calls of several ranks, which no one record shows.
    pub fn is_joint(&self) -> bool {
        self.count > 1 && !self.calls.is_empty()
    }

    fn show_all_calls(&mut self) {
        self.calls.sort_by_key(|(_, ranks)| ranks.first().copied());
        let shown = self.calls.iter().map(|(call, ranks)| match ranks.len() {
            0 => call.clone(),
            _ => Operation { what: format!("{} on {}", call.what, name_ranks(ranks)), ..call.clone() },
        });
        self.record.operations = shown.collect();
    }

    /// A warning that fails the run shows as an error.
    pub fn level(&self) -> Severity {
        if self.verdict == Verdict::Fails { Severity::Error } else { Severity::Warning }
    }

    /// The test or the command, with the ranks.
    pub fn who(&self) -> String {
        let name = name_of(&self.record.origin);
        if self.ranks.is_empty() { name } else { format!("{name}, {}", name_ranks(&self.ranks)) }
    }
}
