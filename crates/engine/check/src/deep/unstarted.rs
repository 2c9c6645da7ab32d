//! Puts the tasks that the process leaves behind at exit in an order in which they could have run. It runs none.

use std::collections::{BTreeMap, VecDeque};

use sim::memory::Memory;
use sim::observe::TaskInfo;
use sim::stream::{Blocking, Op, StreamId, Word, WordUpdate};

fn value_of(word: &Word, memory: &Memory) -> Option<u64> {
    match word {
        Word::Cell(cell) => Some(cell.get()),
        Word::Memory(region) => {
            let mut value = [0; 8];
            region.check_exists().and_then(|()| memory.bytes(region)).ok()?.read(0, &mut value);
            Some(u64::from_ne_bytes(value))
        }
    }
}

/// Leaves out what waits for a signal that never comes, and what follows a collective, whose peers we cannot see.
/// `tasks` has each stream's in order, and the streams that are `halted` are inside a collective now.
pub fn in_order<'a>(tasks: &[TaskInfo<'a>], halted: impl Fn(StreamId) -> bool, memory: &Memory) -> Vec<TaskInfo<'a>> {
    let mut queues = BTreeMap::<StreamId, VecDeque<TaskInfo>>::new();
    for task in tasks {
        queues.entry(task.point.stream).or_default().push_back(*task);
    }
    let mut live: Vec<_> = queues.keys().copied().filter(|&stream| !halted(stream)).collect();
    let mut words = BTreeMap::new();
    // Applies the task's change to a word, and says whether the task could run.
    let mut step = |op: &Op, queues: &BTreeMap<StreamId, VecDeque<TaskInfo>>| {
        let (word, until, update) = match op {
            Op::After { milestone, .. } => {
                let Some(point) = milestone.point() else { return true };
                let next = queues.get(&point.stream).and_then(VecDeque::front);
                return next.is_none_or(|next| next.point.task > point.task);
            }
            Op::Signal { word, update } => (word, None, Some(*update)),
            Op::Await { word, until, then, .. } => (word, Some(*until), *then),
            _ => return true,
        };
        let Some(value) = words.entry(word.key()).or_insert_with(|| value_of(word, memory)) else { return false };
        let passes = until.is_none_or(|until| until.passes(*value));
        if let Some(WordUpdate(change, operand)) = update.filter(|_| passes) {
            *value = change(*value, operand);
        }
        passes
    };

    let mut ordered = Vec::new();
    loop {
        let before = ordered.len();
        live.retain(|stream| {
            while let Some(task) = queues[stream].front().copied() {
                if !step(task.op, &queues) {
                    return true;
                }
                ordered.push(task);
                queues.entry(*stream).or_default().pop_front();
                if task.op.blocking() == Blocking::Peers {
                    break;
                }
            }
            false
        });
        if ordered.len() == before {
            return ordered;
        }
    }
}
