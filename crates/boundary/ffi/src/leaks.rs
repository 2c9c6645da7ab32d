//! Reports what the program has not released: at exit, or at the end of a test.

use std::collections::BTreeSet;

use check::leaks::{self, Deadline, Leftover, LeftoverId, Release};
use parking_lot::Mutex;

use crate::entries::ADVISOR;
use crate::objects::{self, LiveObject};
use crate::process;

/// What a test has been blamed for.
static REPORTED: Mutex<BTreeSet<LeftoverId>> = Mutex::new(BTreeSet::new());

/// All that the program owes a release just now, and that was not reported yet. Memory comes first.
pub fn leftovers() -> Vec<Leftover> {
    let mut all = Vec::new();
    if let Some((checker, sim)) = process::checker() {
        all.extend(leaks::of_memory(sim.memory).chain(checker.pool_leftovers()));
    }
    all.extend(objects::alive().into_iter().filter_map(|LiveObject { kind, key, made_by, destroyer }| {
        let release = Release::With(destroyer?);
        Some(Leftover { id: LeftoverId::Handle(key.0), call: made_by, noun: kind, bytes: None, release })
    }));
    let reported = REPORTED.lock();
    all.retain(|leftover| !reported.contains(&leftover.id));
    all
}

pub fn report_at_exit() {
    leaks::findings(&leftovers(), Deadline::Exit, ADVISOR).iter().for_each(process::report);
}

/// Reports what a test has added to the leftovers from `before` it.
pub fn report_since(before: &[Leftover]) {
    let new = leaks::since(before, leftovers());
    REPORTED.lock().extend(new.iter().map(|leftover| leftover.id));
    leaks::findings(&new, Deadline::EndOfTest, ADVISOR).iter().for_each(process::report);
}
