//! Copies that are far larger than the caches.
//!
//! `memcpy` writes past the caches only above a size that it derives from the last level's, which is hundreds of MiB on
//! a server. Below that it reads each line of the target before it writes it, and so is slower into the small pages of
//! a memory file than into the huge ones that a heap may get.

use crate::host::heap_checker;

pub const SHORTEST: usize = 32 << 20;

/// As `memmove`, for a copy of at least [`SHORTEST`] bytes, or a part of one.
///
/// # Safety
/// Both ranges are accessible, and have at least 128 bytes.
#[cold]
pub unsafe fn copy(to: *mut u8, from: *const u8, len: usize) {
    // AddressSanitizer checks the program's buffers only in `memmove`.
    if to.addr().abs_diff(from.addr()) < len || heap_checker::is_present() {
        // SAFETY: the caller's promise.
        return unsafe { to.copy_from(from, len) };
    }
    let head = to.addr().next_multiple_of(LINE) - to.addr();
    let tail = head + (len - head) / LINE * LINE;
    // SAFETY: the three parts make up the ranges, which are apart.
    unsafe {
        to.copy_from(from, head);
        copy_lines(to.add(head), from.add(head), tail - head);
        to.add(tail).copy_from(from.add(tail), len - tail);
    }
}

const LINE: usize = 64;

/// # Safety
/// The ranges are accessible and apart. `to` and `len` are multiples of [`LINE`], and `len` is not 0.
#[cfg(target_arch = "x86_64")]
unsafe fn copy_lines(to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: it stays in the ranges but for the prefetch, which cannot fault. The fence orders the stores.
    unsafe {
        std::arch::asm!(
            "2:",
            "prefetcht1 [{from} + 4096]",
            "movups {a}, [{from}]",
            "movups {b}, [{from} + 16]",
            "movups {c}, [{from} + 32]",
            "movups {d}, [{from} + 48]",
            "movntps [{to}], {a}",
            "movntps [{to} + 16], {b}",
            "movntps [{to} + 32], {c}",
            "movntps [{to} + 48], {d}",
            "add {from}, 64",
            "add {to}, 64",
            "sub {len}, 64",
            "jnz 2b",
            "sfence",
            to = inout(reg) to => _,
            from = inout(reg) from => _,
            len = inout(reg) len => _,
            a = out(xmm_reg) _,
            b = out(xmm_reg) _,
            c = out(xmm_reg) _,
            d = out(xmm_reg) _,
            options(nostack),
        );
    }
}

/// # Safety
/// The ranges are accessible. Arm's cores notice a stream of stores by themselves.
#[cfg(not(target_arch = "x86_64"))]
unsafe fn copy_lines(to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: the caller's promise.
    unsafe { to.copy_from(from, len) }
}
