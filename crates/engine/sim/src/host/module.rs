//! Asks the dynamic loader which program or library an address of code is in.

use std::ffi::CStr;
use std::mem::MaybeUninit;

/// The file's path, and the offset of `address` from where it was loaded.
pub fn locate(address: usize) -> Option<(String, usize)> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` only compares the address. On success it fills `info`, whose name is null or terminated.
    unsafe {
        let found = libc::dladdr(std::ptr::without_provenance(address), info.as_mut_ptr()) != 0;
        let info = info.assume_init();
        let name = (found && !info.dli_fname.is_null()).then(|| CStr::from_ptr(info.dli_fname))?;
        Some((name.to_string_lossy().into_owned(), address - info.dli_fbase.addr()))
    }
}
