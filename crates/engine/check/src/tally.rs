//! Counts a process's findings, and decides whether they fail it. It takes no lock and allocates nothing, since the
//! process may exit from a signal handler.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

use strum::VariantArray;

use crate::{FindingKind, Severity};

/// The exit status of a process that would have succeeded but for its findings, as under ThreadSanitizer.
pub const FAILED_STATUS: u8 = 66;

#[derive(Default)]
struct Counts {
    all: AtomicU64,
    /// By severity, those that came since the program last asked for the count.
    uncounted: [AtomicU64; Severity::VARIANTS.len()],
}

#[derive(Default)]
pub(crate) struct Tally {
    /// Whose findings these are. A forked child starts with none.
    process: AtomicU32,
    kinds: [Counts; FindingKind::ALL.len()],
}

impl Tally {
    fn of(&self, kind: FindingKind) -> &Counts {
        let process = std::process::id();
        if ![0, process].contains(&self.process.swap(process, SeqCst)) {
            for counts in &self.kinds {
                counts.uncounted.iter().chain([&counts.all]).for_each(|count| count.store(0, SeqCst));
            }
        }
        &self.kinds[kind as usize]
    }

    /// Adds a finding, and says whether it is the first of its sort that the program has not counted.
    pub fn add(&self, kind: FindingKind, severity: Severity) -> bool {
        let counts = self.of(kind);
        counts.all.fetch_add(1, SeqCst);
        counts.uncounted[severity as usize].fetch_add(1, SeqCst) == 0
    }

    /// Leaves the findings of `kind` so far to the program, and says whether any were not yet.
    pub fn hand_over(&self, kind: FindingKind) -> bool {
        self.of(kind).uncounted.iter().map(|count| count.swap(0, SeqCst)).sum::<u64>() > 0
    }

    pub fn count(&self, kind: FindingKind) -> u64 {
        self.of(kind).all.load(SeqCst)
    }

    pub fn has_uncounted(&self, severity: Severity) -> bool {
        FindingKind::ALL.iter().any(|&kind| self.of(kind).uncounted[severity as usize].load(SeqCst) > 0)
    }
}
