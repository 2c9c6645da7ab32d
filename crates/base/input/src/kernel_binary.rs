//! The last bytes of a binary of kernels, by which the runtime knows that our compiler wrote it, and that it is whole.

use twox_hash::XxHash3_64;

/// Every such binary exports this, so the name is among its first bytes.
pub const FINDER: &str = "npushim_find_kernel";
const FORMAT: &[u8] = b"npushim kernels 1\n";

/// What follows `library`, a shared object, in the file.
pub fn trailer(library: &[u8]) -> Vec<u8> {
    [&XxHash3_64::oneshot(library).to_le_bytes(), FORMAT].concat()
}

/// The shared object in `file`, unless that is damaged or of another format.
pub fn library(file: &[u8]) -> Option<&[u8]> {
    let (library, end) = file.split_at_checked(file.len().checked_sub(size_of::<u64>() + FORMAT.len())?)?;
    (end == trailer(library)).then_some(library)
}
