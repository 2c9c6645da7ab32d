//! The program's call stacks: kept cheaply as addresses, and turned into source lines only for a report.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use sim::Call;
use sim::host::{fork, module};

/// Unwinding takes microseconds, so later calls from one site keep only that site.
const UNWINDS_PER_SITE: u32 = 500;
const DEEPEST: usize = 32;
/// What reading debug information may take. With less, frames show only their module.
const FOR_SYMBOLS: usize = 128 << 20;

struct Stacks {
    unwinds: BTreeMap<usize, u32>,
    numbers: BTreeMap<Arc<[usize]>, u32>,
    kept: Vec<Arc<[usize]>>,
}

static STACKS: Mutex<Stacks> =
    Mutex::new(Stacks { unwinds: BTreeMap::new(), numbers: BTreeMap::new(), kept: Vec::new() });

/// Keeps this thread's stack from the return address `site` on, and gives its number for [`Call::stack`].
pub fn keep(site: usize) -> u32 {
    let may_unwind = || {
        let unwinds = &mut STACKS.lock().unwinds;
        let count = unwinds.entry(site).or_default();
        *count = count.saturating_add(1);
        *count <= UNWINDS_PER_SITE
    };
    // In a forked child the lock's holder may no longer exist.
    if fork::in_child() || !may_unwind() {
        return 0;
    }
    let stack: Arc<[usize]> = unwind(site).into();
    let Stacks { numbers, kept, .. } = &mut *STACKS.lock();
    *numbers.entry(stack.clone()).or_insert_with(|| {
        kept.push(stack);
        kept.len() as u32
    })
}

/// This thread's return addresses, from `site` outwards.
pub fn unwind(site: usize) -> Vec<usize> {
    let mut stack = vec![site];
    let mut outside = false;
    backtrace::trace(|frame| {
        let address = frame.ip().addr();
        if outside && address != 0 {
            stack.push(address);
        }
        outside |= address == site;
        stack.len() < DEEPEST
    });
    stack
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

/// The frames of return addresses, inlined ones too, down to `main` or to where we called the program.
pub fn resolve(stack: &[usize]) -> Vec<Frame> {
    let ours = module::locate((&raw const STACKS).addr()).map(|(path, _)| path);
    let mut frames = Vec::new();
    for &address in stack.iter().filter(|&&address| address != 0) {
        let (module, offset) = module::locate(address - 1).unwrap_or(("unknown".to_owned(), address - 1));
        if !frames.is_empty() && Some(&module) == ours.as_ref() {
            break;
        }
        let bare = Frame { module, offset, ..Frame::default() };
        let before = frames.len();
        let add = |symbol: &backtrace::Symbol| {
            let function = symbol.name().map(|name| name.to_string());
            let file = symbol.filename().map(|path| path.display().to_string());
            frames.push(Frame { function, file, line: symbol.lineno(), ..bare.clone() });
        };
        if sim::memory::has_room_for(FOR_SYMBOLS) {
            backtrace::resolve(std::ptr::without_provenance_mut(address), add);
        }
        if frames.len() == before {
            frames.push(bare);
        }
        if frames.last().is_some_and(|frame| frame.function.as_deref() == Some("main")) {
            break;
        }
    }
    frames
}
