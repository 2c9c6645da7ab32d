//! Serves a generated function as an entry point of its own name, with the guard, the trace and the checks of any other.

use std::collections::BTreeMap;

use ffi::Code;
use ffi::call::argument::Argument;
use ffi::call::{Entry, Parts, Service, serve};
use input::operator::Function;
use parking_lot::Mutex;

use super::abi::npushim_operator;
use super::package::Operator;
use super::plan;
use crate::executor;
use crate::prelude::*;

/// By description. None is dropped, since executors and findings keep its names.
static OPENED: Mutex<BTreeMap<Vec<u8>, &'static Opened>> = Mutex::new(BTreeMap::new());

#[repr(C)]
struct Opened {
    phases: npushim_operator,
    operator: Operator,
    first: Entry,
    second: Entry,
}

struct Phase<'a>(&'a dyn Fn() -> Reply);

impl Parts<aclnnStatus> for Phase<'_> {
    fn show_arguments(&self, show: &mut dyn FnMut(&[Argument])) {
        show(&[]);
    }

    fn show_result<'a>(&self, result: &'a aclnnStatus) -> Argument<'a> {
        Argument::Shown(result)
    }

    fn forward(&self) -> Reply<aclnnStatus> {
        let reason = "this operator's package is for the simulator; for a card, build it with the vendor's SDK";
        Err(Rejection::because(Code::Unsupported, reason))
    }

    fn body(&self) -> Reply<aclnnStatus> {
        (self.0)().map(|()| OK)
    }
}

unsafe extern "C" fn first_phase(
    function: *const npushim_operator,
    arguments: *const u64,
    workspace_size: *mut u64,
    executor: *mut *mut aclOpExecutor,
    site: *const c_void,
) -> aclnnStatus {
    // SAFETY: the generated function passes what `npushim_open_operator` gave it.
    let Opened { operator, first, .. } = unsafe { &*function.cast::<Opened>() };
    // SAFETY: it has a word for each slot, of that slot's type, and passes its caller's pointers on.
    let body = || unsafe {
        let words = std::slice::from_raw_parts(arguments, operator.function.slots().len());
        plan::plan(operator, words, Out::new(workspace_size, "workspaceSize"), Out::new(executor, "executor"))
    };
    serve::<Api, _>(first, Service::Simulated, site.addr(), &Phase(&body))
}

unsafe extern "C" fn second_phase(
    function: *const npushim_operator,
    workspace: *mut c_void,
    workspace_size: u64,
    executor: *mut aclOpExecutor,
    stream: aclrtStream,
    site: *const c_void,
) -> aclnnStatus {
    // SAFETY: as above, and the workspace is refused unless it is memory of ours.
    let (Opened { operator, second, .. }, workspace) = unsafe { (&*function.cast(), Addr::from_ptr(workspace)) };
    let body = || executor::launch(&operator.function.name, workspace, workspace_size, executor, stream);
    serve::<Api, _>(second, Service::Simulated, site.addr(), &Phase(&body))
}

/// What a function that `npushim build-op` has generated calls first, with its description. Returns null on failure.
#[entry(internal, local)]
pub fn npushim_open_operator(description: Text) -> Reply<*const npushim_operator> {
    let text = description.bytes()?;
    let mut opened = OPENED.lock();
    if !opened.contains_key(text) {
        let unreadable =
            |reason| invalid(format!("cannot read a custom operator's description: {reason}; build it again"));
        let function = Function::parse(text).map_err(unreadable)?;
        let entry = |name: String| Entry::new(name.leak(), "", true, <Api as ffi::Api>::ADVICE);
        let (first, second) = (entry(function.first_phase()), entry(function.name.clone()));
        let phases = npushim_operator { plan: first_phase, launch: second_phase };
        let operator = Operator::new(function, description.as_ptr().addr());
        opened.insert(text.to_vec(), Box::leak(Box::new(Opened { phases, operator, first, second })));
    }
    Ok(std::ptr::from_ref::<Opened>(opened[text]).cast())
}
