//! Asks the system how much memory and address space this process may have. It keeps nothing.

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

pub fn host_page() -> usize {
    // SAFETY: always safe.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn host_memory() -> usize {
    // SAFETY: always safe.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    (pages as usize).saturating_mul(host_page())
}

pub fn address_space_limit() -> Option<u64> {
    getrlimit(Resource::RLIMIT_AS).ok().map(|(soft, _)| soft).filter(|&soft| soft != RLIM_INFINITY)
}

/// Whether `ulimit -v` allows `len` more bytes, and still leaves the heap some room. Rust aborts when it has none.
pub fn has_room_for(len: usize) -> bool {
    const FOR_THE_HEAP: usize = 16 << 20;
    if address_space_limit().is_none() {
        return true;
    }
    let len = len.saturating_add(FOR_THE_HEAP);
    // SAFETY: the mapping is not fixed, so it replaces nothing, and only it is unmapped.
    unsafe {
        let probe =
            libc::mmap(std::ptr::null_mut(), len, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        probe != MAP_FAILED && libc::munmap(probe, len) == 0
    }
}
