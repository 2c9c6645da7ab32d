//! The program's call stacks: kept cheaply as addresses, and turned into source lines only for a report.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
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

impl Frame {
    /// Whether it is in one of our C++ facades, in a header of the SDK or of the C++ library: code that only passes a
    /// call on.
    fn is_go_between(&self, headers: Option<&Path>) -> bool {
        const LIBRARIES: [&str; 2] = ["/libtcim_runtime_lite.so", "/libtcim_dev_ctrl.so"];
        let is_ours = |file: &str| {
            headers.is_some_and(|headers| Path::new(file).canonicalize().is_ok_and(|file| file.starts_with(headers)))
        };
        match &self.file {
            Some(file) => file.contains("/include/c++/") || is_ours(file),
            None => {
                LIBRARIES.iter().any(|name| self.module.ends_with(name))
                    || self.function.as_ref().is_some_and(|name| name.starts_with("AscendC::Mc2CcTilingConfig::"))
            }
        }
    }
}

/// The frames that are the user's: after those that only pass the call on, and before GoogleTest's own.
pub(crate) fn users_part(frames: &[Frame]) -> Range<usize> {
    /// A facade's own helpers may come before the method by which it is known.
    const HELPERS: usize = 3;
    let headers = our_module().and_then(|core| Path::new(&core).parent()?.join("../include").canonicalize().ok());
    let mut start = 0;
    for (index, frame) in frames.iter().enumerate() {
        if frame.is_go_between(headers.as_deref()) {
            start = index + 1;
        } else if frame.file.is_some() || index >= start + HELPERS {
            break;
        }
    }
    let start = if start < frames.len() { start } else { 0 };
    let is_runner = |frame: &Frame| {
        let name = frame.function.as_deref().unwrap_or_default();
        let runners = ["testing::Test::", "testing::TestSuite::", "testing::internal::TestFactoryImpl"];
        name.contains("ExceptionsInMethodIfSupported") || runners.iter().any(|runner| name.starts_with(runner))
    };
    start..frames.iter().skip(start + 1).position(is_runner).map_or(frames.len(), |count| start + 1 + count)
}

/// The path of the library that this code is in.
pub(crate) fn our_module() -> Option<String> {
    module::locate((&raw const STACKS).addr()).map(|(path, _)| path)
}

/// Turns return addresses into frames, and remembers them: a look-up in a large library takes milliseconds.
#[derive(Default)]
pub struct Resolver(BTreeMap<usize, Vec<Frame>>);

impl Resolver {
    /// The frames of return addresses, inlined ones too, down to `main` or to where we called the program.
    pub fn resolve(&mut self, stack: &[usize]) -> Vec<Frame> {
        let ours = our_module();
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

    /// As [`Self::resolve`], with only the user's frames.
    pub fn users(&mut self, stack: &[usize]) -> Vec<Frame> {
        let frames = self.resolve(stack);
        frames[users_part(&frames)].to_vec()
    }

    /// The few frames by which a person knows the site of `call`. One alone is often a wrapper's.
    pub(crate) fn site(&mut self, call: &Call) -> Vec<Frame> {
        let frames = self.users(&of(call)).into_iter().enumerate();
        frames
            .filter(|(depth, frame)| *depth == 0 || !frame.is_go_between(None))
            .take(3)
            .map(|(_, frame)| frame)
            .collect()
    }
}

/// As [`Resolver::users`], for one stack.
pub fn resolve(stack: &[usize]) -> Vec<Frame> {
    Resolver::default().users(stack)
}

/// A build in a folder of its own names the sources through that folder, and `..`.
fn without_detours(path: &Path) -> PathBuf {
    let has_detour = path.is_absolute() && path.components().any(|part| part == Component::ParentDir);
    has_detour.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.to_owned())
}

/// At least one frame, and more where functions were inlined.
fn frames_at(address: usize) -> Vec<Frame> {
    let (module, offset) = module::locate(address - 1).unwrap_or(("unknown".to_owned(), address - 1));
    let bare = Frame { module, offset, ..Frame::default() };
    let mut frames = Vec::new();
    if sim::memory::has_room_for(FOR_SYMBOLS) {
        backtrace::resolve(std::ptr::without_provenance_mut(address), |symbol| {
            let function = symbol.name().map(|name| name.to_string());
            let file = symbol.filename().map(|path| without_detours(path).display().to_string());
            frames.push(Frame { function, file, line: symbol.lineno(), ..bare.clone() });
        });
        let late = frames.is_empty().then(|| crate::late_symbols::places(&bare.module, offset)).flatten();
        for (function, file, line) in late.into_iter().flatten() {
            let file = file.map(|file| without_detours(Path::new(&file)).display().to_string());
            frames.push(Frame { function, file, line, ..bare.clone() });
        }
    }
    if frames.is_empty() {
        frames.push(bare);
    }
    frames
}
