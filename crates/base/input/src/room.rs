//! Asks for memory before a reader uses it. Rust aborts the program when an allocation fails, as under `ulimit -v`.

use std::hint::black_box;
use std::io::{self, ErrorKind};

use crate::Size;

const MIB: usize = 1 << 20;
/// For the small allocations around the one that was asked for, such as a message.
const MARGIN: usize = 2 * MIB;

/// Fails with [`ErrorKind::OutOfMemory`] unless a few large blocks of `bytes` in all can be allocated now.
pub fn for_blocks(bytes: usize) -> io::Result<()> {
    let wanted = bytes.saturating_add(MARGIN);
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(wanted);
    // The compiler may otherwise drop an allocation that nothing uses, and assume that it succeeded.
    black_box(&probe);
    reserved.map_err(|_| {
        let size = Size((wanted.div_ceil(MIB) as u64).saturating_mul(MIB as u64));
        let cause = format!("reading it takes up to {size} of memory, which this process cannot get; see `ulimit -v`");
        io::Error::new(ErrorKind::OutOfMemory, cause)
    })
}

/// As [`for_blocks`], for many small ones.
pub fn for_tree(bytes: usize) -> io::Result<()> {
    // glibc grows a thread's heap by 64 MiB. With less than that left, each allocation takes a whole page.
    let waste = bytes.saturating_mul(32).min(64 * MIB);
    for_blocks(bytes.saturating_add(waste))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_the_address_space_is_refused() {
        assert!(for_tree(1000).is_ok());
        assert_eq!(for_blocks(1 << 60).unwrap_err().kind(), ErrorKind::OutOfMemory);
        assert_eq!(for_tree(usize::MAX).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
}
