//! What each `aclrtMemAttr` and each allocation policy asks for, and allocating it.

use std::collections::BTreeMap;

use aclrtMemAttr as Attr;
use aclrtMemMallocPolicy as Policy;
use machine::{MemoryKind, Product};
use sim::memory::{Block, MemoryError, Page, Place};

use crate::prelude::*;

/// Up to this size, a policy that prefers huge pages takes normal ones.
const SMALL: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AllocationKind {
    /// `None` lets the product choose.
    pub memory: Option<MemoryKind>,
    /// `None` is any size.
    pub page: Option<Page>,
    pub peer_visible: bool,
}

const fn kind(memory: Option<MemoryKind>, page: Option<Page>, peer_visible: bool) -> AllocationKind {
    AllocationKind { memory, page, peer_visible }
}

const DDR: Option<MemoryKind> = Some(MemoryKind::Ddr);
const HBM: Option<MemoryKind> = Some(MemoryKind::Hbm);
const NORMAL: Option<Page> = Some(Page::Normal);
const HUGE: Option<Page> = Some(Page::Huge);
const GIGANTIC: Option<Page> = Some(Page::Gigantic);

const ATTRIBUTES: [(Attr, AllocationKind); 18] = [
    (Attr::ACL_DDR_MEM, kind(DDR, None, false)),
    (Attr::ACL_HBM_MEM, kind(HBM, None, false)),
    (Attr::ACL_DDR_MEM_HUGE, kind(DDR, HUGE, false)),
    (Attr::ACL_DDR_MEM_NORMAL, kind(DDR, NORMAL, false)),
    (Attr::ACL_HBM_MEM_HUGE, kind(HBM, HUGE, false)),
    (Attr::ACL_HBM_MEM_NORMAL, kind(HBM, NORMAL, false)),
    (Attr::ACL_DDR_MEM_P2P_HUGE, kind(DDR, HUGE, true)),
    (Attr::ACL_DDR_MEM_P2P_NORMAL, kind(DDR, NORMAL, true)),
    (Attr::ACL_HBM_MEM_P2P_HUGE, kind(HBM, HUGE, true)),
    (Attr::ACL_HBM_MEM_P2P_NORMAL, kind(HBM, NORMAL, true)),
    (Attr::ACL_HBM_MEM_HUGE1G, kind(HBM, GIGANTIC, false)),
    (Attr::ACL_HBM_MEM_P2P_HUGE1G, kind(HBM, GIGANTIC, true)),
    (Attr::ACL_MEM_NORMAL, kind(None, NORMAL, false)),
    (Attr::ACL_MEM_HUGE, kind(None, HUGE, false)),
    (Attr::ACL_MEM_HUGE1G, kind(None, GIGANTIC, false)),
    (Attr::ACL_MEM_P2P_NORMAL, kind(None, NORMAL, true)),
    (Attr::ACL_MEM_P2P_HUGE, kind(None, HUGE, true)),
    (Attr::ACL_MEM_P2P_HUGE1G, kind(None, GIGANTIC, true)),
];

const POLICIES: [(Policy, AllocationKind); 8] = [
    (Policy::ACL_MEM_MALLOC_HUGE_FIRST, kind(None, None, false)),
    (Policy::ACL_MEM_MALLOC_HUGE_ONLY, kind(None, HUGE, false)),
    (Policy::ACL_MEM_MALLOC_NORMAL_ONLY, kind(None, NORMAL, false)),
    (Policy::ACL_MEM_MALLOC_HUGE_FIRST_P2P, kind(None, None, true)),
    (Policy::ACL_MEM_MALLOC_HUGE_ONLY_P2P, kind(None, HUGE, true)),
    (Policy::ACL_MEM_MALLOC_NORMAL_ONLY_P2P, kind(None, NORMAL, true)),
    (Policy::ACL_MEM_MALLOC_HUGE1G_ONLY, kind(None, GIGANTIC, false)),
    (Policy::ACL_MEM_MALLOC_HUGE1G_ONLY_P2P, kind(None, GIGANTIC, true)),
];

impl AllocationKind {
    pub fn of_attribute(attribute: Attr) -> Reply<Self> {
        let unknown = || {
            Rejection::new(
                ACL_ERROR_RT_INVALID_MEMORY_TYPE,
                format!("{} is no aclrtMemAttr; those are 0 to 17", attribute.0),
            )
        };
        ATTRIBUTES.iter().find(|(known, _)| *known == attribute).map(|&(_, kind)| kind).ok_or_else(unknown)
    }

    /// An unknown policy is not an error.
    #[inline]
    pub fn of_policy(policy: Policy) -> Self {
        POLICIES.iter().find(|(known, _)| *known == policy).unwrap_or(&POLICIES[0]).1
    }

    pub fn attribute(self) -> Option<Attr> {
        ATTRIBUTES.iter().find(|(_, kind)| *kind == self).map(|&(attribute, _)| attribute)
    }

    pub fn policy(self) -> Policy {
        POLICIES.iter().find(|(_, kind)| *kind == Self { memory: None, ..self }).unwrap_or(&POLICIES[0]).0
    }

    /// Products with DDR serve HBM requests from it, but not the other way round.
    pub fn is_missing_on(self, product: &Product) -> bool {
        self.memory == DDR && product.memory_kind == MemoryKind::Hbm
    }

    /// Allocates on this thread's device. `len` gives the block's size for a page size.
    #[inline]
    pub fn allocate(self, wanted: usize, len: impl Fn(&Product, Page) -> Option<usize>) -> Reply<Addr> {
        ensure!(wanted > 0, invalid, "size is 0; skip the allocation for an empty buffer");
        let runtime = runtime()?;
        let page = self.page.unwrap_or(if wanted <= SMALL { Page::Normal } else { Page::Huge });
        let len = |page| {
            len(runtime.product(), page).ok_or_else(|| invalid(format!("size {wanted} overflows when rounded up")))
        };
        let first_len = len(page)?;
        let place = runtime.device()?.place();
        if page == Page::Gigantic {
            require(Feature::GiganticPages)?;
        }
        match runtime.sim.memory.allocate_padded(place, wanted, first_len, page) {
            Err(MemoryError::Full { .. }) if self.page.is_none() => {
                runtime.sim.memory.allocate_padded(place, wanted, len(Page::Normal)?, Page::Normal)
            }
            allocated => allocated,
        }
        .map_err(failure::memory)
    }
}

/// Allocates pinned or managed memory, which has no kinds.
pub fn allocate_host_visible(place: Place, size: usize) -> Reply<Addr> {
    let len = size.checked_next_multiple_of(32).filter(|&len| len > 0);
    let len = len.ok_or_else(|| invalid(format!("size is {size}, which cannot be allocated")))?;
    let runtime = runtime()?;
    runtime.device()?;
    runtime.sim.memory.allocate_padded(place, size, len, Page::Normal).map_err(failure::memory)
}

/// The id of the last block that DVPP had at each address. Either function may free one, so none is taken out.
static DVPP_BLOCKS: Mutex<BTreeMap<usize, u64>> = Mutex::new(BTreeMap::new());

pub fn allocate_for_dvpp(size: usize) -> Reply<Addr> {
    let kind = AllocationKind::of_policy(Policy::ACL_MEM_MALLOC_HUGE_FIRST);
    let addr = kind.allocate(size, |_, _| size.checked_next_multiple_of(32)?.checked_add(32))?;
    if let Ok(Some(block)) = runtime()?.sim.memory.block(addr) {
        DVPP_BLOCKS.lock().insert(addr.get(), block.id);
    }
    Ok(addr)
}

pub fn is_for_dvpp(block: &Block) -> bool {
    DVPP_BLOCKS.lock().get(&block.addr.get()) == Some(&block.id)
}
