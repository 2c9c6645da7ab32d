//! Random allocations, writes and frees, beside a plain list of what should be there.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sim::memory::{AccessError, Addr, MemoryError, Page, Place};
use sim::{Config, Sim};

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
        let memory = Sim::start(Config { capacities: vec![CAPACITY], ..Config::default() }).unwrap().memory;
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
    let memory = Sim::start(Config { capacities: vec![CAPACITY], ..Config::default() }).unwrap().memory;
    let first = memory.allocate(Place::Device(0), 100, Page::Normal).unwrap();
    let region = memory.region(first, 100).unwrap();
    memory.free(first, |_| true).unwrap();
    assert_eq!(memory.allocate(Place::Device(0), 100, Page::Normal).unwrap(), first);
    assert!(matches!(memory.bytes(&region), Err(AccessError::Freed(_))));
}
