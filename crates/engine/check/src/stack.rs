//! The program's call stacks: kept cheaply as addresses, and turned into source lines only for a report.
//!
//! The stack of a call from Python has the return addresses inside the interpreter's call, and then a [`PythonStack`].

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sim::Call;
use sim::host::{fork, module, python};

pub use crate::frame::Frame;
use crate::frame::{is_pythons_plumbing, our_module, users_part};
use crate::python_stack::PythonStack;
use crate::torch;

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

/// This thread's stack, from `site` outwards.
pub fn unwind(site: usize) -> Vec<usize> {
    let outer = activations(site).into_iter().skip(1).map(|activation| activation.return_address);
    let native: Vec<_> = std::iter::once(site).chain(outer).collect();
    match PythonStack::current() {
        Some(python) => under_python(&native, python),
        None => native,
    }
}

/// The stack of a call that has the return addresses `native`, and that `python` led to.
pub fn under_python(native: &[usize], python: PythonStack) -> Vec<usize> {
    // PyTorch's own frames differ from call to call, and mean nothing to its users.
    let count = if torch::is_caller(native[0]) { 1 } else { native.len() };
    let inside = native[..count].iter().copied().take_while(|&address| !python::is_interpreter(address));
    inside.chain([python.as_word()]).collect()
}

/// The Python lines that led to `call`.
pub(crate) fn python_part(call: &Call) -> Option<PythonStack> {
    let index = call.stack.checked_sub(1).filter(|_| python::is_present() && !fork::in_child())?;
    PythonStack::split(&STACKS.lock().kept[index as usize]).1
}

/// As much as was kept of the stack of `call`.
pub fn of(call: &Call) -> Vec<usize> {
    match call.stack.checked_sub(1) {
        Some(index) if !fork::in_child() => STACKS.lock().kept[index as usize].to_vec(),
        _ => vec![call.site],
    }
}

/// Turns return addresses into frames, and remembers them: a look-up in a large library takes milliseconds.
#[derive(Default)]
pub struct Resolver(BTreeMap<usize, Vec<Frame>>);

impl Resolver {
    /// The frames of a stack, inlined ones too, down to `main` or to where we called the program.
    ///
    /// The libraries between Python and us take seconds to read, so their frames are named only if `is_thorough`.
    pub(crate) fn resolve(&mut self, stack: &[usize], is_thorough: bool) -> Vec<Frame> {
        let ours = our_module();
        let (native, python) = PythonStack::split(stack);
        let mut frames = Vec::new();
        for &address in native.iter().filter(|&&address| address != 0) {
            let bare = (python.is_some() && !is_thorough).then(|| bare_frame(address));
            if let Some(frame) = bare.filter(|frame| is_pythons_plumbing(&frame.module)) {
                frames.push(frame);
                continue;
            }
            let found = self.0.entry(address).or_insert_with(|| frames_at(address));
            if !frames.is_empty() && Some(&found[0].module) == ours.as_ref() {
                return frames;
            }
            frames.extend_from_slice(found);
            if frames.last().is_some_and(|frame| frame.function.as_deref() == Some("main")) {
                break;
            }
        }
        frames.extend(python.into_iter().flat_map(PythonStack::lines).map(|line| Frame::from(&*line)));
        frames
    }

    /// Only the user's frames.
    pub fn users(&mut self, stack: &[usize]) -> Vec<Frame> {
        users_part(&self.resolve(stack, false))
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

fn bare_frame(address: usize) -> Frame {
    let (module, offset) = module::locate(address - 1).unwrap_or(("unknown".to_owned(), address - 1));
    Frame { module, offset, ..Frame::default() }
}

/// At least one frame, and more where functions were inlined.
fn frames_at(address: usize) -> Vec<Frame> {
    let bare = bare_frame(address);
    let mut frames = Vec::new();
    if sim::memory::has_room_for(FOR_SYMBOLS) {
        backtrace::resolve(std::ptr::without_provenance_mut(address), |symbol| {
            let function = symbol.name().map(|name| name.to_string());
            let file = symbol.filename().map(|path| without_detours(path).display().to_string());
            frames.push(Frame { function, file, line: symbol.lineno(), ..bare.clone() });
        });
        let late = frames.is_empty().then(|| crate::late_symbols::places(&bare.module, bare.offset)).flatten();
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
