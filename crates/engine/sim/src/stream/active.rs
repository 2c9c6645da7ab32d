//! The streams that have unfinished work. Those known to be blocked are parked, so that a search for a ready stream
//! does not pass them again and again. Plain data.

use std::collections::BTreeSet;
use std::ops::Deref;

use slotmap::SecondaryMap;

use crate::id::{Point, StreamId};

/// What must happen before a parked stream is worth another look.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Awaited {
    Point(Point),
    /// A change of the cell with this key.
    Cell(usize),
    /// The end of a hold.
    Release,
}

#[derive(Clone, Copy)]
struct Place {
    index: usize,
    parked_for: Option<Awaited>,
}

#[derive(Default)]
pub(super) struct ActiveStreams {
    /// The first `awake` are not parked.
    ids: Vec<StreamId>,
    awake: usize,
    places: SecondaryMap<StreamId, Place>,
    parked: BTreeSet<(Awaited, StreamId)>,
}

impl Deref for ActiveStreams {
    type Target = [StreamId];

    #[inline]
    fn deref(&self) -> &[StreamId] {
        &self.ids
    }
}

impl ActiveStreams {
    pub fn awake(&self) -> &[StreamId] {
        &self.ids[..self.awake]
    }

    #[inline]
    pub fn insert(&mut self, id: StreamId) {
        if self.places.contains_key(id) {
            return;
        }
        let index = self.ids.len();
        self.places.insert(id, Place { index, parked_for: None });
        self.ids.push(id);
        self.swap(index, self.awake);
        self.awake += 1;
    }

    #[inline]
    pub fn remove(&mut self, id: StreamId) {
        self.wake(id);
        let Some(&Place { index, .. }) = self.places.get(id) else { return };
        self.awake -= 1;
        self.swap(index, self.awake);
        self.swap(self.awake, self.ids.len() - 1);
        self.ids.pop();
        self.places.remove(id);
    }

    /// The last stream that is awake takes its place.
    pub fn park(&mut self, id: StreamId, awaited: Awaited) {
        let place = &mut self.places[id];
        place.parked_for = Some(awaited);
        let index = place.index;
        self.parked.insert((awaited, id));
        self.awake -= 1;
        self.swap(index, self.awake);
    }

    #[inline]
    pub fn wake(&mut self, id: StreamId) {
        if !self.parked.is_empty()
            && let Some(place) = self.places.get_mut(id)
            && let Some(awaited) = place.parked_for.take()
        {
            let index = place.index;
            self.parked.remove(&(awaited, id));
            self.swap(index, self.awake);
            self.awake += 1;
        }
    }

    /// Wakes the streams that wait for `point`, or for an earlier one of its stream.
    #[inline]
    pub fn wake_up_to(&mut self, point: Point) {
        if !self.parked.is_empty() {
            self.wake_between(Awaited::Point(Point { task: 0, ..point }), Awaited::Point(point));
        }
    }

    #[inline]
    pub fn wake_for_word(&mut self, key: usize) {
        if !self.parked.is_empty() {
            self.wake_between(Awaited::Cell(key), Awaited::Cell(key));
        }
    }

    fn wake_between(&mut self, first: Awaited, last: Awaited) {
        while let Some(&(awaited, id)) = self.parked.range((first, StreamId::lowest())..).next()
            && awaited <= last
        {
            self.wake(id);
        }
    }

    #[inline]
    fn swap(&mut self, one: usize, other: usize) {
        if one != other {
            self.ids.swap(one, other);
            self.places[self.ids[one]].index = one;
            self.places[self.ids[other]].index = other;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use slotmap::SlotMap;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_table() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut slots = SlotMap::<StreamId, ()>::with_key();
        let ids: Vec<_> = (0..12).map(|_| slots.insert(())).collect();
        let mut active = ActiveStreams::default();
        // The task of stream 0 that each active stream is parked for.
        let mut table = BTreeMap::<StreamId, Option<u64>>::new();
        for _ in 0..20_000 {
            let id = ids[random.usize(..ids.len())];
            let point = Point { stream: ids[0], task: random.u64(1..8) };
            match random.u8(..5) {
                0 => {
                    active.remove(id);
                    table.remove(&id);
                }
                1 => {
                    active.wake_up_to(point);
                    table.values_mut().for_each(|parked| *parked = parked.filter(|&task| task > point.task));
                }
                2 | 3 if table.get(&id) == Some(&None) => {
                    active.park(id, Awaited::Point(point));
                    table.insert(id, Some(point.task));
                }
                _ => {
                    active.insert(id);
                    table.entry(id).or_default();
                }
            }
            let awake = table.iter().filter(|(_, parked)| parked.is_none()).map(|(id, _)| id);
            assert!(BTreeSet::from_iter(active.awake()).into_iter().eq(awake));
            assert!(BTreeSet::from_iter(active.iter()).into_iter().eq(table.keys()));
        }
    }
}
