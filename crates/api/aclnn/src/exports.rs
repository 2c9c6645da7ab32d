//! The way from an operator's two exports to its phases, or to the vendor. All operators share this code.

use std::ffi::{c_char, c_void};
use std::mem::transmute;

use ascend::abi::{aclDataType, aclrtStream};
use ffi::call::argument::{Argument, Preferred, Target};
use ffi::call::{Entry, Parts, Service, serve, vendor_address};
use ffi::pointer::{Out, Text};
use ffi::{Addr, Key, Rejection, Reply};
use smallvec::SmallVec;

use crate::abi::{aclOpExecutor, aclnnStatus};
use crate::api::Api;
use crate::arguments::RawArgument;
use crate::codes::ACLNN_SUCCESS;
use crate::executor::{self, Operator};

/// The most parameters of a first phase.
const MOST_WORDS: usize = 64;

/// An argument of a first phase, as C passed it.
#[derive(Clone, Copy)]
pub enum CArgument {
    Handle(*mut c_void),
    Text(*const c_char),
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Type(aclDataType),
    Single(f32),
    Double(f64),
}

/// `parameters` are names with spaces between them.
pub const fn entry(name: &'static str, parameters: &'static str) -> Entry {
    let mut rest = parameters.as_bytes();
    let mut count = 1;
    while let [letter, later @ ..] = rest {
        count += (*letter == b' ') as usize;
        rest = later;
    }
    assert!(count <= MOST_WORDS, "the operator has too many parameters to be forwarded");
    Entry::new(name, parameters, true, <Api as ffi::Api>::ADVICE)
}

/// One phase of an operator.
pub struct Export {
    pub entry: &'static Entry,
    /// `None` if it is not simulated.
    pub operator: Option<&'static Operator>,
}

impl Export {
    fn serve(&self, site: f64, parts: &dyn Parts<aclnnStatus>) -> aclnnStatus {
        let service = if self.operator.is_some() { Service::Simulated } else { Service::Unsupported };
        serve::<Api, aclnnStatus>(self.entry, service, site.to_bits() as usize, parts)
    }

    /// # Safety
    /// The arguments are as the operator's prototype demands.
    #[inline(never)]
    pub unsafe fn first_phase(
        &'static self,
        arguments: &[CArgument],
        size: *mut u64,
        executor: *mut *mut aclOpExecutor,
        site: f64,
    ) -> aclnnStatus {
        self.serve(site, &FirstPhase { export: self, arguments, size, executor })
    }

    /// # Safety
    /// As for the first.
    #[inline(never)]
    pub unsafe fn second_phase(
        &'static self,
        workspace: Addr,
        size: u64,
        executor: *mut aclOpExecutor,
        stream: aclrtStream,
        site: f64,
    ) -> aclnnStatus {
        self.serve(site, &SecondPhase { export: self, workspace, size, executor, stream })
    }
}

/// Only [`Export::first_phase`] makes one, of what the C caller vouches for.
struct FirstPhase<'a> {
    export: &'static Export,
    arguments: &'a [CArgument],
    size: *mut u64,
    executor: *mut *mut aclOpExecutor,
}

impl Parts<aclnnStatus> for FirstPhase<'_> {
    fn show_arguments(&self, show: &mut dyn FnMut(&[Argument])) {
        let shown = self.arguments.iter().map(|argument| match argument {
            CArgument::Handle(handle) => Argument::Shown(handle),
            CArgument::Text(text) => Argument::Text(text.addr()),
            CArgument::Bool(flag) => Argument::Shown(flag),
            CArgument::Signed(number) => Argument::Shown(number),
            CArgument::Unsigned(number) => Argument::Shown(number),
            CArgument::Type(dtype) => Argument::Shown(dtype),
            CArgument::Single(number) => Argument::Shown(number),
            CArgument::Double(number) => Argument::Shown(number),
        });
        show(&Vec::from_iter(shown.chain([Target(&self.size).argument(), Target(&self.executor).argument()])));
    }

    fn show_result<'a>(&self, result: &'a aclnnStatus) -> Argument<'a> {
        Argument::Shown(result)
    }

    fn forward(&self) -> Reply<aclnnStatus> {
        let function = vendor_address::<Api>(self.export.entry)?;
        let mut words = Vec::with_capacity(MOST_WORDS);
        let mut floats = Vec::new();
        for &argument in self.arguments {
            match argument {
                CArgument::Handle(handle) => words.push(handle.expose_provenance()),
                CArgument::Text(text) => words.push(text.expose_provenance()),
                CArgument::Bool(flag) => words.push(flag.into()),
                CArgument::Signed(number) => words.push(number as usize),
                CArgument::Unsigned(number) => words.push(number as usize),
                CArgument::Type(dtype) => words.push(dtype.0 as usize),
                CArgument::Single(number) => floats.push(f64::from_bits(number.to_bits().into())),
                CArgument::Double(number) => floats.push(number),
            }
        }
        words.extend([self.size.expose_provenance(), self.executor.expose_provenance()]);
        words.resize(MOST_WORDS, 0);
        floats.resize(7, 0.0);
        // SAFETY: it is the vendor's function of this name, and gets the caller's arguments.
        Ok(unsafe { call_with(function, &words, &floats) })
    }

    fn body(&self) -> Reply<aclnnStatus> {
        // SAFETY: the contract of `first_phase`.
        let (size, executor) = unsafe { (Out::new(self.size, "workspaceSize"), Out::new(self.executor, "executor")) };
        let Some(operator) = self.export.operator else {
            size.set_optional(0);
            return Err(Rejection::not_simulated());
        };
        let raw = self.arguments.iter().zip(operator.parameters).map(|(&argument, parameter)| match argument {
            CArgument::Handle(handle) => RawArgument::Handle(Key::of(handle)),
            // SAFETY: as above.
            CArgument::Text(text) => RawArgument::Text(unsafe { Text::new(text, parameter.name) }),
            CArgument::Bool(flag) => RawArgument::Integer(flag.into()),
            CArgument::Signed(number) => RawArgument::Integer(number),
            CArgument::Unsigned(number) => RawArgument::Integer(number as i64),
            CArgument::Type(dtype) => RawArgument::Integer(dtype.0.into()),
            CArgument::Single(number) => RawArgument::Float(number.into()),
            CArgument::Double(number) => RawArgument::Float(number),
        });
        executor::plan(operator, &SmallVec::<[_; 8]>::from_iter(raw), size, executor).map(|()| ACLNN_SUCCESS)
    }
}

/// Calls a C function of any such parameters. On x86-64 and AArch64, floats have registers of their own, the others
/// take a whole register or stack slot each in their order, and a function ignores those that it does not have.
///
/// # Safety
/// The first of the `words` and of the `floats` are the function's arguments.
unsafe fn call_with(function: *mut c_void, words: &[usize], floats: &[f64]) -> aclnnStatus {
    macro_rules! call {
        ($($word:literal)*; $($float:literal)*) => {{
            type Function = unsafe extern "C" fn($(call!(@ $word usize),)* $(call!(@ $float f64)),*) -> aclnnStatus;
            // SAFETY: the contract above.
            unsafe { transmute::<*mut c_void, Function>(function)($(words[$word],)* $(floats[$float]),*) }
        }};
        (@ $position:literal $type:ty) => { $type };
    }
    call!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
        40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63; 0 1 2 3 4 5 6
    )
}

/// Only [`Export::second_phase`] makes one.
struct SecondPhase {
    export: &'static Export,
    workspace: Addr,
    size: u64,
    executor: *mut aclOpExecutor,
    stream: aclrtStream,
}

impl Parts<aclnnStatus> for SecondPhase {
    fn show_arguments(&self, show: &mut dyn FnMut(&[Argument])) {
        let Self { workspace, size, executor, stream, .. } = self;
        show(&[Argument::Shown(workspace), Argument::Shown(size), Argument::Shown(executor), Argument::Shown(stream)]);
    }

    fn show_result<'a>(&self, result: &'a aclnnStatus) -> Argument<'a> {
        Argument::Shown(result)
    }

    fn forward(&self) -> Reply<aclnnStatus> {
        type Function = unsafe extern "C" fn(Addr, u64, *mut aclOpExecutor, aclrtStream) -> aclnnStatus;
        let Self { export, workspace, size, executor, stream } = *self;
        let function = vendor_address::<Api>(export.entry)?;
        // SAFETY: every second phase has this signature, and the arguments are the caller's.
        Ok(unsafe { transmute::<*mut c_void, Function>(function)(workspace, size, executor, stream) })
    }

    fn body(&self) -> Reply<aclnnStatus> {
        let operator = self.export.operator.ok_or_else(Rejection::not_simulated)?;
        executor::launch(operator.name, self.workspace, self.size, self.executor, self.stream).map(|()| ACLNN_SUCCESS)
    }
}
