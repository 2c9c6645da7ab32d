//! Lists all that the process holds, for leaks and for a device that is full. It walks the whole table under the lock.

use super::lifetime::{Holding, HoldingKind};
use super::state::Memory;
use super::table::{Area, Registration};

impl Memory {
    /// The oldest first.
    pub fn holdings(&self) -> Vec<Holding> {
        let state = self.state.lock();
        let mut holdings = Vec::new();
        for area in state.table.areas() {
            match area {
                Area::Slab(slab) => holdings.extend(slab.holdings()),
                Area::Reservation(reservation) => holdings.push(reservation.holding()),
            }
        }
        for &Registration { block, call, .. } in state.table.registered.values() {
            let kind = HoldingKind::Registered;
            holdings.push(Holding { kind, id: block.id, place: Some(block.place), asked: block.len, charged: 0, call });
        }
        let physical = state.physical.iter().filter(|(storage, _)| storage.strong_count() > 0);
        holdings.extend(physical.map(|&(_, holding)| holding));
        drop(state);
        holdings.sort_unstable_by_key(|holding| holding.id);
        holdings
    }
}
