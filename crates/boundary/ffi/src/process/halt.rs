//! Ends the process under `--halt`, in a function with a plain name that a debugger can break on.

// A name that Rust left unmangled would be exported too. This one is only in the table of symbols.
std::arch::global_asm!(
    ".pushsection .text",
    ".balign 4",
    ".globl npushim_halt",
    ".hidden npushim_halt",
    ".type npushim_halt, %function",
    "npushim_halt:",
    ".cfi_startproc",
    crate::arch::jump!(),
    ".cfi_endproc",
    ".size npushim_halt, . - npushim_halt",
    ".popsection",
    sym leave,
);

unsafe extern "C" {
    pub safe fn npushim_halt() -> !;
    static stdout: *mut libc::FILE;
}

/// No exit handler runs, since this thread may hold any of our locks.
extern "C" fn leave() -> ! {
    check::stderr::say("halting at the first error; in a debugger, break on npushim_halt");
    // SAFETY: the C library's own stream, and a call that takes only a number.
    unsafe {
        libc::fflush(stdout);
        libc::_exit(check::FAILED_STATUS.into())
    }
}
