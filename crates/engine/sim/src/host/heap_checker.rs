//! Tells AddressSanitizer and Valgrind the bounds and lifetime of host memory that does not come from `malloc`.

use std::ffi::CStr;
use std::mem::transmute;
use std::ops::Range;
use std::sync::OnceLock;

use super::sanitizer::{symbol, under_valgrind};

/// How many bytes after a block should belong to no other.
pub const RED_ZONE: usize = 2048;

const VALGRIND_ALLOCATED: usize = 0x1301;
const VALGRIND_FREED: usize = 0x1302;
const VALGRIND_NO_ACCESS: usize = 0x4d43_0000;

type Mark = unsafe extern "C" fn(usize, usize);

enum Checker {
    AddressSanitizer { poison: Mark, unpoison: Mark },
    Valgrind,
}

static CHECKER: OnceLock<Checker> = OnceLock::new();

/// At load, since a later `dlsym` would wait for the loader's lock while we hold ours.
#[used]
#[unsafe(link_section = ".init_array")]
static FIND_AT_LOAD: extern "C" fn() = find;

extern "C" fn find() {
    // SAFETY: both functions have this documented signature.
    let mark = |name: &CStr| symbol(name).map(|address| unsafe { transmute::<*mut libc::c_void, Mark>(address) });
    if let Some((poison, unpoison)) = mark(c"__asan_poison_memory_region").zip(mark(c"__asan_unpoison_memory_region")) {
        _ = CHECKER.set(Checker::AddressSanitizer { poison, unpoison });
    } else if under_valgrind() {
        _ = CHECKER.set(Checker::Valgrind);
    }
}

#[inline]
pub fn is_present() -> bool {
    CHECKER.get().is_some()
}

/// The program gets `block`, and must not touch what follows it, up to `end`.
pub fn allocated(block: Range<usize>, end: usize, was_freed: bool) {
    match CHECKER.get() {
        // SAFETY: these change only the sanitizer's own records.
        Some(Checker::AddressSanitizer { poison, unpoison }) => unsafe {
            if was_freed {
                unpoison(block.start, block.len());
            }
            poison(block.end, end - block.end);
        },
        Some(Checker::Valgrind) => {
            ask_valgrind([VALGRIND_NO_ACCESS, block.end, end - block.end, 0, 0, 0]);
            ask_valgrind([VALGRIND_ALLOCATED, block.start, block.len(), 0, true.into(), 0]);
        }
        None => {}
    }
}

/// The block at `start` is freed. AddressSanitizer needs a byte for each 8, so it hears only of the first `len`.
pub fn freed(start: usize, len: usize) {
    match CHECKER.get() {
        // SAFETY: it changes only the sanitizer's own records.
        Some(Checker::AddressSanitizer { poison, .. }) => unsafe { poison(start, len) },
        Some(Checker::Valgrind) => ask_valgrind([VALGRIND_FREED, start, 0, 0, 0, 0]),
        None => {}
    }
}

/// `range` will be unmapped. AddressSanitizer would keep its marks for whatever is mapped there next.
pub fn forget(range: Range<usize>) {
    if let Some(Checker::AddressSanitizer { unpoison, .. }) = CHECKER.get() {
        // SAFETY: it changes only the sanitizer's own records.
        unsafe { unpoison(range.start, range.len()) };
    }
}

/// Valgrind recognizes these rotations, which add up to whole turns.
fn ask_valgrind(request: [usize; 6]) {
    // SAFETY: on a real CPU the instructions change nothing but the flags.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") request.as_ptr(), inout("rdx") 0usize => _, options(nostack),
        );
    }
    // SAFETY: on a real CPU the instructions change nothing.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61", "orr x10, x10, x10",
            in("x4") request.as_ptr(), inout("x3") 0usize => _, options(nostack),
        );
    }
}
