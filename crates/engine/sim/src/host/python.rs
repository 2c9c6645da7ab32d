//! Reads the calling thread's Python frames, if the process has a CPython.
//!
//! It must not take the GIL: a caller may hold a lock, such as that of PyTorch's allocator, for which the GIL's holder
//! waits. Nor need it, since a thread's frames and their code stay as they are while that thread is inside our call.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;

use super::{module, sanitizer};

/// Where one minor version keeps things, as offsets in its structures.
struct Layout {
    /// From the thread's state to its innermost frame, through a pointer at each.
    innermost: &'static [usize],
    caller: usize,
    code: usize,
    progress: Progress,
    /// A byte of the frame, which from [`NOT_PYTHONS`] on marks one that runs no Python code.
    owner: Option<usize>,
    file: usize,
    function: usize,
    /// The characters of an ASCII string, and of any other.
    characters: [usize; 2],
}

/// How a frame says which instruction it is at.
enum Progress {
    /// An `int` that counts in units of this many bytes.
    Index { at: usize, unit: usize },
    /// A pointer among the instructions, which begin at `first` in the code.
    Pointer { first: usize },
}

const NOT_PYTHONS: u8 = 3;
const INSTRUCTION: usize = 56;
const TYPE: usize = 8;
const LENGTH: usize = 16;
const STRING_STATE: usize = 32;

fn layout(minor: u32) -> Option<Layout> {
    let old = |at, unit| Layout {
        innermost: &[24],
        caller: 24,
        code: 32,
        progress: Progress::Index { at, unit },
        owner: None,
        file: 104,
        function: 112,
        characters: [48, 72],
    };
    let new = |innermost, owner, first| Layout {
        innermost,
        caller: 8,
        code: 0,
        progress: Progress::Pointer { first },
        owner,
        file: 112,
        function: 128,
        characters: [40, 56],
    };
    Some(match minor {
        8 | 9 => old(104, 1),
        10 => old(96, 2),
        11 => Layout { caller: 48, code: 32, characters: [48, 72], ..new(&[56, 8], None, 184) },
        12 => new(&[56, 0], Some(70), 192),
        13 => new(&[72], Some(70), 200),
        14 | 15 => new(&[72], Some(74), 208),
        _ => return None,
    })
}

struct Interpreter {
    layout: Layout,
    is_running: unsafe extern "C" fn() -> c_int,
    thread_state: unsafe extern "C" fn() -> usize,
    line_of: unsafe extern "C" fn(usize, c_int) -> c_int,
    code_type: usize,
    machine_code: Range<usize>,
}

static INTERPRETER: OnceLock<Interpreter> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static FIND_AT_LOAD: extern "C" fn() = find_at_load;

extern "C" fn find_at_load() {
    if let Some(interpreter) = find() {
        _ = INTERPRETER.set(interpreter);
    }
}

/// # Safety
/// There is a `T` at `address`.
unsafe fn read<T: Copy>(address: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::with_exposed_provenance::<T>(address).read() }
}

/// # Safety
/// `F` is the type of the function `name`.
unsafe fn function<F>(name: &CStr) -> Option<F> {
    // SAFETY: the caller's promise.
    sanitizer::symbol(name).map(|address| unsafe { std::mem::transmute_copy::<*mut c_void, F>(&address) })
}

fn find() -> Option<Interpreter> {
    // SAFETY: these are the signatures of CPython's functions, and its version may be asked for at any time.
    unsafe {
        let version = function::<unsafe extern "C" fn() -> *const c_char>(c"Py_GetVersion")?;
        let minor = CStr::from_ptr(version()).to_str().ok()?.strip_prefix("3.")?.split('.').next()?.parse().ok()?;
        let code_type = sanitizer::symbol(c"PyCode_Type")?.expose_provenance();
        // Builds without the GIL, or that trace references, have longer headers on their objects.
        if read::<usize>(code_type + TYPE) != sanitizer::symbol(c"PyType_Type")?.addr() {
            return None;
        }
        Some(Interpreter {
            layout: layout(minor)?,
            is_running: function(c"Py_IsInitialized")?,
            thread_state: function(c"PyGILState_GetThisThreadState")?,
            line_of: function(c"PyCode_Addr2Line")?,
            code_type,
            machine_code: module::segment(sanitizer::symbol(c"_PyEval_EvalFrameDefault")?.addr()),
        })
    }
}

#[inline]
pub fn is_present() -> bool {
    INTERPRETER.get().is_some()
}

/// Whether this thread runs Python, and no other does.
pub fn is_only_thread() -> bool {
    // SAFETY: the state is this thread's own, and in every version it begins with its two neighbours in a list.
    INTERPRETER.get().is_some_and(|interpreter| unsafe {
        let state = if (interpreter.is_running)() != 0 { (interpreter.thread_state)() } else { 0 };
        state != 0 && read::<[usize; 2]>(state) == [0; 2]
    })
}

/// Whether `address` is in the interpreter's own machine code.
pub fn is_interpreter(address: usize) -> bool {
    INTERPRETER.get().is_some_and(|interpreter| interpreter.machine_code.contains(&address))
}

/// An instruction of some code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    code: usize,
    offset: usize,
    file: usize,
    function: usize,
    /// Tells code from that which had the same addresses before it, as the cells of a notebook do.
    stamp: u64,
}

/// A call in progress on this thread.
pub struct Frame<'a> {
    interpreter: &'a Interpreter,
    position: Position,
}

/// Visits this thread's frames from the innermost outwards, for as long as `visit` says.
#[inline]
pub fn for_each_frame(mut visit: impl FnMut(Frame) -> bool) {
    let Some(interpreter @ Interpreter { layout, .. }) = INTERPRETER.get() else { return };
    // SAFETY: neither function needs the GIL. The state and the frames are this thread's, and laid out as `layout`
    // says. Each frame holds a reference to its code.
    unsafe {
        // An interpreter that is shutting down frees the states of its threads.
        let state = if (interpreter.is_running)() == 0 { 0 } else { (interpreter.thread_state)() };
        let follow = |from, offset: &usize| if from == 0 { 0 } else { read::<usize>(from + offset) };
        let mut next = layout.innermost.iter().fold(state, follow);
        while next != 0 {
            let frame = next;
            next = read(frame + layout.caller);
            if layout.owner.is_some_and(|owner| read::<u8>(frame + owner) >= NOT_PYTHONS) {
                continue;
            }
            // The low bits are tags, from 3.14 on.
            let code = read::<usize>(frame + layout.code) & !3;
            if code == 0 || read::<usize>(code + TYPE) != interpreter.code_type {
                return;
            }
            let offset = match layout.progress {
                Progress::Index { at, unit } => read::<c_int>(frame + at).max(0) as usize * unit,
                Progress::Pointer { first } => read::<usize>(frame + INSTRUCTION).saturating_sub(code + first),
            };
            let (file, function) = (read(code + layout.file), read(code + layout.function));
            // From 3.13 on, a frame of the interpreter's own lies under each `__init__`, with that as both names.
            if file == function {
                continue;
            }
            let mut frame = Frame { interpreter, position: Position { code, offset, file, function, stamp: 0 } };
            frame.position.stamp = frame.stamp();
            if !visit(frame) {
                return;
            }
        }
    }
}

impl Frame<'_> {
    #[inline]
    pub fn position(&self) -> Position {
        self.position
    }

    pub fn file(&self) -> String {
        self.text(self.position.file)
    }

    pub fn function(&self) -> String {
        self.text(self.position.function)
    }

    pub fn line(&self) -> u32 {
        // SAFETY: the code is alive, and the function only reads it, as it does for CPython's own fault handler.
        unsafe { (self.interpreter.line_of)(self.position.code, self.position.offset as c_int) }.max(0) as u32
    }

    /// The end of the file's name, or the line if that name is one like `<string>`.
    #[inline]
    fn stamp(&self) -> u64 {
        let (bytes, _) = self.characters(self.position.file);
        match (bytes.first(), bytes.last_chunk::<16>()) {
            (Some(b'<'), _) => self.line().into(),
            (_, Some(&end)) => {
                (u128::from_ne_bytes(end) >> 64) as u64 ^ (u128::from_ne_bytes(end) as u64).rotate_left(4)
            }
            _ => bytes.iter().fold(0, |stamp, &byte| stamp.rotate_left(7) ^ u64::from(byte)),
        }
    }

    /// The bytes of one of the code's strings, and how many each character has.
    #[inline]
    fn characters(&self, string: usize) -> (&[u8], usize) {
        const IS_COMPACT: u32 = 0x20;
        const IS_ASCII: u32 = 0x40;
        // SAFETY: the code holds the string, which never changes. A compact one has its characters after its header.
        unsafe {
            let state = read::<u32>(string + STRING_STATE);
            if state & IS_COMPACT == 0 {
                return (b"?", 1);
            }
            let start = string + self.interpreter.layout.characters[usize::from(state & IS_ASCII == 0)];
            let width = (state >> 2 & 7) as usize;
            let len = width * read::<usize>(string + LENGTH);
            (std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), len), width)
        }
    }

    fn text(&self, string: usize) -> String {
        let (bytes, width) = self.characters(string);
        if bytes.is_ascii() && width == 1 {
            return String::from_utf8_lossy(bytes).into_owned();
        }
        let number = |character: &[u8]| character.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
        bytes.chunks(width).map(|it| char::from_u32(number(it)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }
}
