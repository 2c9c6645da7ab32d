//! The program's call stacks: kept cheaply as addresses, and turned into source lines only for a report.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use sim::Call;
use sim::host::{fork, module};

/// Frames beyond this many are not looked at.
const DEEPEST: usize = 256;
/// What reading debug information may take. With less, frames show only their module.
const FOR_SYMBOLS: usize = 128 << 20;

struct Stacks {
    numbers: BTreeMap<Arc<[usize]>, u32>,
    kept: Vec<Arc<[usize]>>,
}

static STACKS: Mutex<Stacks> = Mutex::new(Stacks { numbers: BTreeMap::new(), kept: Vec::new() });

/// Keeps a stack of return addresses, and gives its number for [`Call::stack`]. Equal stacks get equal numbers.
/// It is not for a forked child, where the lock's holder may no longer exist.
pub fn keep(stack: Arc<[usize]>) -> u32 {
    let Stacks { numbers, kept } = &mut *STACKS.lock();
    *numbers.entry(stack.clone()).or_insert_with(|| {
        kept.push(stack);
        kept.len() as u32
    })
}

/// A call in progress on this thread.
#[derive(Clone, Copy)]
pub struct Activation {
    pub return_address: usize,
    /// The caller's, at the call.
    pub stack_pointer: usize,
    /// That of the function which it called.
    pub inner_stack_pointer: usize,
}

/// This thread's calls, from the one that returns to `site` outwards.
pub fn activations(site: usize) -> Vec<Activation> {
    let mut found = Vec::new();
    let mut inner_stack_pointer = 0;
    backtrace::trace(|frame| {
        let return_address = frame.ip().addr();
        let stack_pointer = frame.sp().addr();
        if return_address != 0 && (return_address == site || !found.is_empty()) {
            found.push(Activation { return_address, stack_pointer, inner_stack_pointer });
        }
        inner_stack_pointer = stack_pointer;
        found.len() < DEEPEST
    });
    found
}

/// This thread's return addresses, from `site` outwards.
pub fn unwind(site: usize) -> Vec<usize> {
    let outer = activations(site).into_iter().skip(1).map(|activation| activation.return_address);
    std::iter::once(site).chain(outer).collect()
}

/// As much as was kept of the stack of `call`.
pub(crate) fn of(call: &Call) -> Vec<usize> {
    match call.stack.checked_sub(1) {
        Some(index) if !fork::in_child() => STACKS.lock().kept[index as usize].to_vec(),
        _ => vec![call.site],
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Frame {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub module: String,
    pub offset: usize,
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(out, "{function} ")?;
        }
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}"),
            _ => write!(out, "({}+{:#x})", self.module, self.offset),
        }
    }
}

/// Turns return addresses into frames, and remembers them: a look-up in a large library takes milliseconds.
#[derive(Default)]
pub struct Resolver(BTreeMap<usize, Vec<Frame>>);

impl Resolver {
    /// The frames of return addresses, inlined ones too, down to `main` or to where we called the program.
    pub fn resolve(&mut self, stack: &[usize]) -> Vec<Frame> {
        let ours = module::locate((&raw const STACKS).addr()).map(|(path, _)| path);
        let mut frames = Vec::new();
        for &address in stack.iter().filter(|&&address| address != 0) {
            let found = self.0.entry(address).or_insert_with(|| frames_at(address));
            if !frames.is_empty() && Some(&found[0].module) == ours.as_ref() {
                break;
            }
            frames.extend_from_slice(found);
            if frames.last().is_some_and(|frame| frame.function.as_deref() == Some("main")) {
                break;
            }
        }
        frames
    }
}

/// As [`Resolver::resolve`], for one stack.
pub fn resolve(stack: &[usize]) -> Vec<Frame> {
    Resolver::default().resolve(stack)
}

/// At least one frame, and more where functions were inlined.
fn frames_at(address: usize) -> Vec<Frame> {
    let (module, offset) = module::locate(address - 1).unwrap_or(("unknown".to_owned(), address - 1));
    let bare = Frame { module, offset, ..Frame::default() };
    let mut frames = Vec::new();
    if sim::memory::has_room_for(FOR_SYMBOLS) {
        backtrace::resolve(std::ptr::without_provenance_mut(address), |symbol| {
            let function = symbol.name().map(|name| name.to_string());
            let file = symbol.filename().map(|path| path.display().to_string());
            frames.push(Frame { function, file, line: symbol.lineno(), ..bare.clone() });
        });
    }
    if frames.is_empty() {
        frames.push(bare);
    }
    frames
}
