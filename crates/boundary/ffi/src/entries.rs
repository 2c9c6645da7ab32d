//! The list of all entry points, which the linker gathers, and what their calls may skip.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering};

use check::{Advice, Advisor};

/// Every entry lies in one section. It is our own and not `linkme`'s, since the symbols around it are in the ABI baseline.
pub(crate) fn all() -> &'static [Entry] {
    /// Makes the section exist in programs without entry points.
    #[used]
    #[unsafe(link_section = "npushim_entries")]
    static mut NONE: [Entry; 0] = [];
    unsafe extern "C" {
        static __start_npushim_entries: u8;
        static __stop_npushim_entries: u8;
    }
    let start = &raw const __start_npushim_entries;
    let stop = &raw const __stop_npushim_entries;
    // SAFETY: the linker puts these symbols around the section, which holds only entries.
    unsafe { std::slice::from_raw_parts(start.cast(), (stop.addr() - start.addr()) / size_of::<Entry>()) }
}

/// It searches the list, which is done only for a finding.
pub(crate) const ADVISOR: Advisor = Advisor(|name| Some(all().iter().find(|entry| entry.name == name)?.advice));

/// The static side of an entry point.
pub struct Entry {
    pub(crate) name: &'static str,
    /// Their names, separated by spaces.
    pub(crate) parameters: &'static str,
    /// Whether its result can say that it failed.
    pub(crate) can_fail: bool,
    advice: &'static Advice,
    /// Filled by whoever gets there. A lock would deadlock when a vendor's constructor calls the API.
    pub(crate) vendor: AtomicPtr<c_void>,
}

impl Entry {
    pub const fn new(name: &'static str, parameters: &'static str, can_fail: bool, advice: &'static Advice) -> Self {
        Self { name, parameters, can_fail, advice, vendor: AtomicPtr::new(std::ptr::null_mut()) }
    }
}

/// It starts as `None`, so that the first call reads the options.
static SHORTCUT: AtomicU8 = AtomicU8::new(Shortcut::None as u8);

/// Where calls go straight to, when nothing watches them.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    None,
    ToSimulator,
    /// To the simulator, with the whole stack kept: for `--check all`, or for Python.
    ToChecker,
    ToVendor,
}

impl Shortcut {
    #[inline(always)]
    pub(crate) fn is_open(self) -> bool {
        SHORTCUT.load(Ordering::Relaxed) == self as u8
    }

    pub(crate) fn open(self) {
        SHORTCUT.store(self as u8, Ordering::SeqCst);
    }
}
