//! Ends the fiber of a kernel that traps or crashes, so that the process goes on. Other signals are passed on.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::{Once, OnceLock};

use corosensei::trap::{CoroutineTrapHandler, TrapHandlerRegs};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use sim::host::signals;

const SIGNALS: [Signal; 6] =
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGILL, Signal::SIGTRAP, Signal::SIGFPE, Signal::SIGABRT];
const HANDLER_STACK_BYTES: usize = 64 << 10;

static PREVIOUS: [OnceLock<SigAction>; SIGNALS.len()] = [const { OnceLock::new() }; SIGNALS.len()];

type Exit = CoroutineTrapHandler<Option<Crash>>;

thread_local! {
    /// Set while a kernel's own code runs.
    static RUNNING: Cell<Option<Exit>> = const { Cell::new(None) };
    static SURVIVES_ABORTS: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy)]
pub(crate) struct Crash {
    signal: c_int,
    pub instruction: usize,
}

impl Crash {
    pub fn describe(&self) -> &'static str {
        match self.signal {
            libc::SIGILL | libc::SIGTRAP => "it trapped",
            libc::SIGABRT => "it aborted",
            libc::SIGFPE => "it divided an integer by zero",
            _ => "it crashed on a bad pointer, or overflowed its stack",
        }
    }
}

#[inline]
pub(crate) fn guarded<T>(exit: Exit, resume: impl FnOnce() -> T) -> T {
    RUNNING.with(|running| {
        running.set(Some(exit));
        let result = resume();
        running.set(None);
        result
    })
}

/// Within `run`, a failed assert ends its fiber too. Elsewhere an abort ends the process, as its caller means it to.
pub(crate) fn surviving_aborts<T>(run: impl FnOnce() -> T) -> T {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| install(|signal| signal == Signal::SIGABRT));
    let before = SURVIVES_ABORTS.replace(true);
    let result = run();
    SURVIVES_ABORTS.set(before);
    result
}

fn install(is_wanted: fn(Signal) -> bool) {
    let ours = SigAction::new(SigHandler::SigAction(handle), SaFlags::SA_ONSTACK, SigSet::empty());
    for (signal, previous) in SIGNALS.into_iter().zip(&PREVIOUS).filter(|&(signal, _)| is_wanted(signal)) {
        // SAFETY: the handler passes on every signal that is not a kernel's, and this library is never unloaded.
        if let Ok(action) = unsafe { sigaction(signal, &ours) } {
            _ = previous.set(action);
        }
    }
}

/// While this lives, the thread's kernels may crash. It lends the thread a stack for the handler, if it has none.
pub(crate) struct Protection(Vec<u8>);

impl Protection {
    pub fn new() -> Self {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(|| install(|signal| signal != Signal::SIGABRT));
        let mut current = libc::stack_t { ss_sp: std::ptr::null_mut(), ss_flags: 0, ss_size: 0 };
        // SAFETY: this only reads.
        unsafe { libc::sigaltstack(std::ptr::null(), &mut current) };
        let mut stack = Vec::<u8>::new();
        if current.ss_flags & libc::SS_DISABLE != 0 {
            stack.reserve_exact(HANDLER_STACK_BYTES);
            let lent = libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: HANDLER_STACK_BYTES };
            // SAFETY: `drop` takes the stack back before it is freed.
            unsafe { libc::sigaltstack(&lent, std::ptr::null_mut()) };
        }
        Self(stack)
    }
}

impl Drop for Protection {
    fn drop(&mut self) {
        if self.0.capacity() > 0 {
            let none = libc::stack_t { ss_sp: std::ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
            // SAFETY: the thread had no such stack before.
            unsafe { libc::sigaltstack(&none, std::ptr::null_mut()) };
        }
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes one.
    let code = unsafe { (*info).si_code };
    // `abort` sends its signal to its own thread.
    let is_fault = code > 0 || (signal == libc::SIGABRT && code == libc::SI_TKILL && SURVIVES_ABORTS.get());
    if is_fault && let Some(exit) = RUNNING.take() {
        // SAFETY: the kernel passes one.
        let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext };
        let crash = Crash { signal, instruction: instruction_pointer(registers) };
        // SAFETY: the fiber was running. A kernel owns nothing but its stack, which this abandons.
        return jump(registers, unsafe { exit.setup_trap_handler(move || Some(crash)) });
    }
    let previous = SIGNALS.iter().position(|&known| known as c_int == signal).and_then(|index| PREVIOUS[index].get());
    // SAFETY: these are the handler's own arguments.
    unsafe { signals::pass_on(previous, signal, info, context) };
}

#[cfg(target_arch = "x86_64")]
fn instruction_pointer(registers: &libc::mcontext_t) -> usize {
    registers.gregs[libc::REG_RIP as usize] as usize
}

#[cfg(target_arch = "x86_64")]
fn jump(registers: &mut libc::mcontext_t, TrapHandlerRegs { rip, rsp, rbp, rdi, rsi }: TrapHandlerRegs) {
    use libc::{REG_RBP, REG_RDI, REG_RIP, REG_RSI, REG_RSP};
    for (register, value) in [(REG_RIP, rip), (REG_RSP, rsp), (REG_RBP, rbp), (REG_RDI, rdi), (REG_RSI, rsi)] {
        registers.gregs[register as usize] = value as i64;
    }
}

#[cfg(target_arch = "aarch64")]
fn instruction_pointer(registers: &libc::mcontext_t) -> usize {
    registers.pc as usize
}

#[cfg(target_arch = "aarch64")]
fn jump(registers: &mut libc::mcontext_t, TrapHandlerRegs { pc, sp, x0, x1, x29, lr }: TrapHandlerRegs) {
    (registers.pc, registers.sp) = (pc, sp);
    for (register, value) in [(0, x0), (1, x1), (29, x29), (30, lr)] {
        registers.regs[register] = value;
    }
}
