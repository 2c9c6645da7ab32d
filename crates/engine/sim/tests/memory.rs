//! Random allocations, writes and frees, beside a plain list of what should be there.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sim::memory::{AccessError, Addr, Memory, MemoryError, Page, Place};
use sim::{Sim, SimConfig};

const CAPACITY: u64 = 96 << 20;

#[derive(Clone, Debug)]
enum Action {
    Allocate { len: usize, page: Page },
    Free(prop::sample::Index),
}

fn action() -> impl Strategy<Value = Action> {
    let len = (0..26u32, any::<usize>()).prop_map(|(bits, noise)| (1 << bits) + noise % (1 << bits));
    let page = prop_oneof![Just(Page::Normal), Just(Page::Huge)];
    prop_oneof![3 => (len, page).prop_map(|(len, page)| Action::Allocate { len, page }), 2 => any::<prop::sample::Index>().prop_map(Action::Free)]
}

struct Live {
    addr: Addr,
    len: usize,
    charged: u64,
    mark: u8,
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn blocks_keep_their_bytes_and_are_counted_exactly(actions in prop::collection::vec(action(), 1..120)) {
        let memory = Sim::start(SimConfig { capacities: vec![CAPACITY], ..SimConfig::default() }).unwrap().memory;
        let mut live = Vec::<Live>::new();
        for (step, action) in actions.into_iter().enumerate() {
            let free = CAPACITY - live.iter().map(|block| block.charged).sum::<u64>();
            prop_assert_eq!(memory.ledger.usage(0).free(), free);
            match action {
                Action::Allocate { len, page } => {
                    let page_bytes = if page == Page::Normal { 4096 } else { 2 << 20 };
                    let charged = (len as u64).div_ceil(page_bytes) * page_bytes;
                    let allocated = memory.allocate(Place::Device(0), len, page);
                    prop_assert_eq!(matches!(allocated, Err(MemoryError::Full { .. })), charged > free);
                    if let Ok(addr) = allocated {
                        let bytes = memory.bytes(&memory.region(addr, len).unwrap()).unwrap();
                        [0, len - 1].into_iter().for_each(|offset| bytes.write(offset, &[step as u8]));
                        prop_assert!(matches!(memory.region(addr, len + 1), Err(AccessError::Overrun { .. })), "no overrun");
                        live.push(Live { addr, len, charged, mark: step as u8 });
                    }
                }
                Action::Free(index) if !live.is_empty() => {
                    let Live { addr, len, mark, .. } = live.swap_remove(index.index(live.len()));
                    let region = memory.region(addr, len).unwrap();
                    for offset in [0, len - 1] {
                        prop_assert_eq!(memory.bytes(&region.part(offset, 1).unwrap()).unwrap().to_vec(), [mark]);
                    }
                    prop_assert_eq!(memory.free(addr, |_| true).unwrap().len, len);
                    prop_assert!(matches!(memory.bytes(&region), Err(AccessError::Freed(_))));
                    prop_assert!(matches!(memory.free(addr, |_| true), Err(MemoryError::AlreadyFreed(_))));
                }
                Action::Free(_) => {}
            }
        }
    }
}

#[test]
fn a_region_does_not_follow_its_address_to_a_new_block() {
    let memory = Sim::start(SimConfig { capacities: vec![CAPACITY], ..SimConfig::default() }).unwrap().memory;
    let first = memory.allocate(Place::Device(0), 100, Page::Normal).unwrap();
    let region = memory.region(first, 100).unwrap();
    memory.free(first, |_| true).unwrap();
    assert_eq!(memory.allocate(Place::Device(0), 100, Page::Normal).unwrap(), first);
    assert!(matches!(memory.bytes(&region), Err(AccessError::Freed(_))));
}

/// An address of pinned memory whose range has gone back to the system.
fn forgotten_address(memory: &Memory) -> Addr {
    const LARGE: usize = 32 << 20;
    // More large blocks than the simulator keeps the addresses of.
    let blocks: Vec<_> = (0..300).map(|_| memory.allocate(Place::Pinned, LARGE, Page::Normal).unwrap()).collect();
    for &addr in &blocks {
        memory.free(addr, |_| true).unwrap();
    }
    blocks[0]
}

#[test]
fn an_address_that_was_kept_too_long_has_no_bytes() {
    let memory = Sim::start(SimConfig::default()).unwrap().memory;
    let region = memory.region(forgotten_address(memory), 8).unwrap();
    assert_eq!(region.place(), Place::Pageable);
    assert!(matches!(memory.bytes(&region), Err(AccessError::Impossible { .. })));
    assert!(matches!(memory.copy(&region, &region), Err(AccessError::Impossible { .. })));
    assert!(matches!(memory.register(&region, None), Err(MemoryError::Unknown(_))));
}

#[test]
fn the_programs_memory_has_bytes_only_by_a_promise() {
    let memory = Sim::start(SimConfig::default()).unwrap().memory;
    let mut own = [0u8; 4];
    // SAFETY: the array outlives the address.
    let addr = unsafe { Addr::from_ptr(own.as_mut_ptr().cast()) };
    assert!(memory.bytes(&memory.region(addr, 4).unwrap()).is_err());
    // SAFETY: the array outlives the region.
    let region = unsafe { memory.program_region(addr, 4) }.unwrap();
    assert_eq!((region.place(), region.block()), (Place::Pageable, 0));
    memory.bytes(&region.part(1, 2).unwrap()).unwrap().write(0, &[7, 8]);
    assert_eq!(own, [0, 7, 8, 0]);
}

#[test]
fn registered_memory_stays_mapped_when_it_is_freed_first() {
    let memory = Sim::start(SimConfig { capacities: vec![CAPACITY], ..SimConfig::default() }).unwrap().memory;
    let addr = memory.allocate(Place::Pinned, 32 << 20, Page::Normal).unwrap();
    let alias = memory.register(&memory.region(addr, 8).unwrap(), Some(0)).unwrap().unwrap();
    memory.free(addr, |_| true).unwrap();
    forgotten_address(memory);
    memory.bytes(&memory.region(alias, 8).unwrap()).unwrap().write(0, &[9; 8]);
    assert_eq!(memory.bytes(&memory.region(addr, 8).unwrap()).unwrap().to_vec(), [9; 8]);
}

#[test]
fn the_checksum_sees_each_bit_and_each_swap_of_two_rows() {
    const LEN: usize = 1027;
    const ROW: usize = 64;
    let memory = Sim::start(SimConfig::default()).unwrap().memory;
    let addr = memory.allocate(Place::Pinned, LEN, Page::Normal).unwrap();
    let bytes = memory.bytes(&memory.region(addr, LEN).unwrap()).unwrap();
    let checksum = |data: &[u8]| {
        bytes.write(0, data);
        bytes.checksum()
    };
    let data: Vec<u8> = (0..LEN).map(|index| (index % 251) as u8).collect();
    let original = checksum(&data);
    for index in 0..LEN {
        let mut changed = data.clone();
        changed[index] ^= 1 << (index % 8);
        assert_ne!(checksum(&changed), original, "byte {index}");
    }
    for start in (0..LEN - 2 * ROW).step_by(ROW) {
        let mut changed = data.clone();
        changed[start..start + 2 * ROW].rotate_left(ROW);
        assert_ne!(checksum(&changed), original, "rows at {start}");
    }
    assert_eq!(checksum(&data), original);
}
