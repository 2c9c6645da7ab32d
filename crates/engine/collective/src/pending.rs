//! The operations that one rank has asked for and not finished, in the order of its calls. Plain data.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::operation::{Operation, Sequence};

/// Shared by a rank's group and its process, which looks here when a peer suspects a deadlock.
pub struct PendingOperations {
    pub group: u64,
    pub rank: u32,
    pub queue: Mutex<PendingQueue>,
}

#[derive(Default)]
pub struct PendingQueue {
    last_number: u64,
    operations: VecDeque<(u64, Arc<Operation>)>,
}

impl PendingQueue {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    pub fn uses(&self, sequence: Sequence) -> bool {
        self.operations.iter().any(|(_, operation)| operation.uses(sequence))
    }

    /// Adds an operation at the end, and returns its number.
    #[inline]
    pub fn push(&mut self, operation: Arc<Operation>) -> u64 {
        self.last_number += 1;
        self.operations.push_back((self.last_number, operation));
        self.last_number
    }

    /// Says whether the operation was still there.
    #[inline]
    pub fn remove(&mut self, number: u64) -> bool {
        let Ok(index) = self.operations.binary_search_by_key(&number, |(number, _)| *number) else { return false };
        self.operations.remove(index);
        true
    }

    pub fn earlier_than(&self, number: u64) -> impl Iterator<Item = &Operation> {
        self.operations.iter().take_while(move |(other, _)| *other < number).map(|(_, operation)| &**operation)
    }
}
