//! One core's thread of control: a stack on which the kernel's code runs until its next instruction.

use std::ffi::c_void;
use std::io;
use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use sim::host::limits::host_page;
use twox_hash::XxHash3_64;

use crate::crash::{self, Crash, Protection};

/// A card gives a kernel 32 KiB. Unoptimized code and the C library's `printf` need more.
const STACK_BYTES: usize = 1 << 20;
/// Below a local of [`Port::call`], this much holds the registers that a suspended fiber has saved.
const SAVED_REGISTERS: usize = 512;
/// Frames beyond this many are left out of reports.
const DEEPEST: usize = 32;

/// An instruction, and where its fiber stands.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub instruction: *mut c_void,
    frame: usize,
    stack_pointer: usize,
}

/// Through this, the code on a fiber has its instructions carried out.
pub struct Port<'a> {
    yielder: &'a Yielder<(), Request>,
    pub stack: Range<usize>,
}

impl Port<'_> {
    /// Returns when `instruction` is done. If the launch fails it never returns, and no destructor runs.
    /// `frame` starts the chain of frame pointers from which reports take the kernel's source lines.
    #[inline]
    pub fn call(&self, instruction: *mut c_void, frame: *const c_void) {
        let local = 0u8;
        self.yielder.suspend(Request { instruction, frame: frame.addr(), stack_pointer: (&raw const local).addr() });
    }
}

pub(crate) enum Pause {
    Requested(Request),
    Returned,
    Crashed(Crash),
}

pub(crate) struct Fiber {
    coroutine: Option<Coroutine<(), Request, Option<Crash>, DefaultStack>>,
    stack: Range<usize>,
}

impl Fiber {
    /// Runs `body` on the stack of a fiber that has ended, or on a new one.
    pub fn new(ended: Option<Self>, body: Box<dyn FnOnce(&Port)>) -> io::Result<Self> {
        let stack = match ended.and_then(|mut fiber| fiber.coroutine.take()) {
            Some(coroutine) => coroutine.into_stack(),
            None => DefaultStack::new(STACK_BYTES)?,
        };
        let range = stack.limit().get() + host_page()..stack.base().get();
        let usable = range.clone();
        let coroutine = Coroutine::with_stack(stack, move |yielder, ()| {
            body(&Port { yielder, stack: usable });
            None
        });
        Ok(Self { coroutine: Some(coroutine), stack: range })
    }

    #[inline]
    pub fn resume(&mut self) -> Pause {
        let Some(coroutine) = &mut self.coroutine else { return Pause::Returned };
        match crash::guarded(coroutine.trap_handler(), || coroutine.resume(())) {
            CoroutineResult::Yield(request) => Pause::Requested(request),
            CoroutineResult::Return(None) => Pause::Returned,
            CoroutineResult::Return(Some(crash)) => Pause::Crashed(crash),
        }
    }

    /// Where the fiber stands while `request` is its latest.
    pub fn position(&self, request: Request) -> Position<'_> {
        Position { stack: &self.stack, request }
    }
}

/// Runs host code of the user's that a card would not have run. If it crashes or aborts, this says how, and what it
/// held is lost.
pub fn survive(body: impl FnOnce() + 'static) -> Result<(), String> {
    let _protection = Protection::new();
    let mut fiber = Fiber::new(None, Box::new(|_| body())).map_err(|error| error.to_string())?;
    match crash::surviving_aborts(|| fiber.resume()) {
        Pause::Crashed(crash) => Err(crash.describe().to_owned()),
        _ => Ok(()),
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        if let Some(coroutine) = self.coroutine.as_mut().filter(|coroutine| coroutine.started()) {
            // SAFETY: a kernel owns nothing but its stack, and nothing outside points into that.
            unsafe { coroutine.force_reset() };
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Position<'a> {
    stack: &'a Range<usize>,
    request: Request,
}

impl Position<'_> {
    /// From the innermost call outwards.
    pub fn return_addresses(self) -> impl Iterator<Item = usize> {
        let Range { mut start, end } = self.stack.clone();
        let mut frame = self.request.frame;
        let next = move || {
            if !(start..end - size_of::<[usize; 2]>()).contains(&frame) {
                return None;
            }
            // SAFETY: both words are in the stack of a fiber that is suspended.
            let [outer, address] = unsafe { std::ptr::with_exposed_provenance::<[usize; 2]>(frame).read_unaligned() };
            (start, frame) = (frame + 1, outer);
            Some(address)
        };
        std::iter::from_fn(next).take(DEEPEST)
    }

    /// Equal when the kernel's variables and registers are.
    pub fn fingerprint(self) -> u64 {
        let start = (self.request.stack_pointer - SAVED_REGISTERS).max(self.stack.start);
        // SAFETY: the range is in the stack of a fiber that is suspended, which was zeroed when it was mapped.
        XxHash3_64::oneshot(unsafe {
            std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), self.stack.end - start)
        })
    }
}
