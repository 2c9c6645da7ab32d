//! The test case that a process is in, and the findings that fail it.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::record::Record;
use crate::{FindingKind, SourceRoot};

/// A finding, as a test framework wants it.
#[derive(Clone)]
pub struct TestFailure {
    pub text: String,
    pub file: Option<String>,
    pub line: u32,
}

struct Found {
    kind: FindingKind,
    failure: TestFailure,
    /// The test has counted it, and it has not come again since.
    is_counted: bool,
}

pub(crate) struct TestCase {
    pub name: String,
    pub began: Instant,
    found: Vec<Found>,
    /// Positions in `found`, by identity.
    positions: BTreeMap<u64, usize>,
}

impl TestCase {
    pub fn new(name: String) -> Self {
        Self { name, began: Instant::now(), found: Vec::new(), positions: BTreeMap::new() }
    }

    pub fn add(&mut self, identity: u64, kind: FindingKind, record: &Record) {
        let place = record.place(&SourceRoot::find()).cloned().unwrap_or_default();
        let fix = record.fix.as_ref().map(|fix| format!("\nfix: {}", input::show::escape(fix))).unwrap_or_default();
        let text = format!("npushim: {}{fix}", record.headline());
        let failure = TestFailure { text, file: place.file, line: place.line.unwrap_or(0) };
        self.positions.insert(identity, self.found.len());
        self.found.push(Found { kind, failure, is_counted: false });
    }

    pub fn repeat(&mut self, identity: u64) {
        if let Some(&position) = self.positions.get(&identity) {
            self.found[position].is_counted = false;
        }
    }

    pub fn hand_over(&mut self, kind: FindingKind) {
        self.found.iter_mut().filter(|found| found.kind == kind).for_each(|found| found.is_counted = true);
    }

    pub fn failures(self) -> Vec<TestFailure> {
        self.found.into_iter().filter(|found| !found.is_counted).map(|found| found.failure).collect()
    }
}
