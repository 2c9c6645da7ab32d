//! The rank count of each communication group, by name. Communicators fill it in, and tiling functions read it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use sim::host::fork;

#[derive(Default)]
struct Group {
    ranks: i64,
    /// Several ranks of a group may live in one process.
    communicators: usize,
}

type Groups = BTreeMap<Vec<u8>, Group>;

/// `None` in a child that was forked while the table was being changed.
fn table() -> Option<MutexGuard<'static, Groups>> {
    static GROUPS: Mutex<Groups> = Mutex::new(BTreeMap::new());
    if fork::in_child() { GROUPS.try_lock().ok() } else { GROUPS.lock().ok() }
}

fn store(name: &[u8], ranks: i64, communicators: usize) {
    if let Some(mut groups) = table() {
        let group = groups.entry(name.to_vec()).or_default();
        *group = Group { ranks, communicators: group.communicators + communicators };
    }
}

/// Records a new communicator. Pair it with [`remove`].
pub fn add(name: &[u8], ranks: u32) {
    store(name, ranks.into(), 1);
}

/// Records a rank count that no communicator stands behind.
pub fn set(name: &[u8], ranks: i64) {
    store(name, ranks, 0);
}

/// Forgets the group, unless another of its communicators is left.
pub fn remove(name: &[u8]) {
    let Some(mut groups) = table() else { return };
    match groups.get_mut(name) {
        Some(Group { communicators: count @ 2.., .. }) => *count -= 1,
        _ => _ = groups.remove(name),
    }
}

pub fn rank_count(name: &[u8]) -> Option<i64> {
    Some(table()?.get(name)?.ranks)
}

pub fn names() -> Vec<Vec<u8>> {
    table().map(|groups| groups.keys().cloned().collect()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_lasts_as_long_as_its_last_communicator() {
        add(b"tp", 4);
        add(b"tp", 4);
        remove(b"tp");
        assert_eq!(rank_count(b"tp"), Some(4));
        remove(b"tp");
        assert_eq!(rank_count(b"tp"), None);
    }
}
