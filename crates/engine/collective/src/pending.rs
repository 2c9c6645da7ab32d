//! The operations that one rank has asked for and not finished, in the order of its calls. Plain data.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicU32;

use parking_lot::Mutex;

use crate::operation::Sequence;

/// Shared by a rank's group and its process, which looks here when a peer suspects a deadlock.
pub struct PendingOperations {
    pub group: u64,
    pub rank: u32,
    pub queue: Mutex<PendingQueue>,
    /// Threads that are putting an operation in a stream.
    pub submitters: AtomicU32,
}

impl PendingOperations {
    pub fn new(group: u64, rank: u32) -> Self {
        Self { group, rank, queue: Mutex::default(), submitters: AtomicU32::new(0) }
    }
}

/// An operation's place in one sequence.
struct Turn {
    number: u64,
    /// It will never run. The first turn of a sequence is never such a one.
    is_skipped: bool,
}

#[derive(Default)]
pub struct PendingQueue {
    last_number: u64,
    unfinished: usize,
    collectives: VecDeque<Turn>,
    pairs: BTreeMap<Sequence, VecDeque<Turn>>,
}

impl PendingQueue {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.unfinished == 0
    }

    /// The number of the operation whose turn it is.
    #[inline]
    pub fn first(&self, sequence: Sequence) -> Option<u64> {
        let turns = if sequence == Sequence::Collective { &self.collectives } else { self.pairs.get(&sequence)? };
        turns.front().map(|turn| turn.number)
    }

    #[inline]
    fn turns(&mut self, sequence: Sequence) -> &mut VecDeque<Turn> {
        if sequence == Sequence::Collective { &mut self.collectives } else { self.pairs.entry(sequence).or_default() }
    }

    /// Adds an operation at the end of each of `sequences`, and returns its number.
    #[inline]
    pub fn push(&mut self, sequences: &[Sequence]) -> u64 {
        self.last_number += 1;
        self.unfinished += 1;
        let number = self.last_number;
        for &sequence in sequences {
            self.turns(sequence).push_back(Turn { number, is_skipped: false });
        }
        number
    }

    /// Ends an operation. `on_gap` gets each sequence in which the turn has now come to one that did not run.
    #[inline]
    pub fn remove(&mut self, number: u64, sequences: &[Sequence], has_run: bool, on_gap: impl Fn(Sequence)) {
        self.unfinished -= 1;
        for &sequence in sequences {
            let turns = self.turns(sequence);
            if has_run {
                turns.pop_front();
            } else if let Ok(index) = turns.binary_search_by_key(&number, |turn| turn.number) {
                turns[index].is_skipped = true;
            }
            while turns.front().is_some_and(|turn| turn.is_skipped) {
                turns.pop_front();
                on_gap(sequence);
            }
        }
    }
}
