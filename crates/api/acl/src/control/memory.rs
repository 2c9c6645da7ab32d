//! Allocation by `aclrtMemAttr`.

use ffi::process;
use input::options::Backend;
use sim::memory::Page;

use crate::memory_kind::AllocationKind;
use crate::prelude::*;
use crate::rt::allocate::aclrtMalloc;

/// Allocates on this thread's device with any of the 18 attributes. Release the memory with `aclrtFree`.
/// Huge kinds round `size` up to 2 MiB, and HUGE1G kinds to 1 GiB.
/// On the vendor backend this calls `aclrtMalloc` with the matching policy.
#[entry]
pub fn npushim_malloc_attr(ptr: Out<Addr>, size: usize, attr: aclrtMemAttr) -> Reply {
    let out = ptr.required()?;
    let kind = AllocationKind::of_attribute(attr)?;
    if process::options()?.backend == Backend::Vendor {
        let vendor = aclrtMalloc::vendor()?;
        // SAFETY: our caller vouches for `ptr`.
        let code = unsafe { vendor(ptr.as_ptr(), size, kind.policy()) };
        ensure!(
            code == ACL_SUCCESS,
            Rejection::with_code(code),
            "the vendor's aclrtMalloc refused {size} bytes with {:?}",
            kind.policy()
        );
        return Ok(());
    }
    let product = runtime()?.product();
    ensure!(!kind.is_missing_on(product), not_supported, "{attr:?} asks for DDR, and {} has only HBM", product.title);
    if kind.page == Some(Page::Gigantic) {
        require(Feature::GiganticPages)
            .map_err(|rejection| not_supported(format!("{attr:?}: {}", rejection.message())))?;
    }
    out.set(kind.allocate(size, |_, page| {
        size.checked_next_multiple_of(if page == Page::Normal { 32 } else { page.bytes() })
    })?);
    Ok(())
}
