//! Makes a call now, or records it if this thread is between `HcclGroupStart` and `HcclGroupEnd`. The records are
//! thread-local.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;

use collective::Operation;
use ffi::pointer::Slot;
use ffi::{Api as _, Key, current_call};

use crate::communicator::Communicator;
use crate::creation::Creation;
use crate::group_depth::{self, is_open};
use crate::prelude::*;
use crate::request::CommRequest;

#[derive(Default)]
struct Recorded {
    creations: Vec<(Creation, Slot<'static, HcclComm>)>,
    requests: Vec<CommRequest>,
    /// For each communicator, by its address, the index of the request that holds its transfers.
    batches: BTreeMap<usize, usize>,
    destructions: Vec<Key>,
}

thread_local! {
    /// It has no destructor, so that exit handlers can still make groups. Between groups it holds no memory.
    static RECORDED: RefCell<ManuallyDrop<Recorded>> = RefCell::default();
}

/// Queues the request that `check` gives, or records it if this thread has a group open.
#[inline]
pub fn issue(check: impl FnOnce() -> Reply<CommRequest>) -> Reply {
    if is_open() { record(check()) } else { check()?.issue_now() }
}

/// The vendor returns success for a bad call in a group, and drops it. All that we can do is say so.
fn unless_refused<T>(checked: Reply<T>) -> Option<T> {
    let rejection = match checked {
        Ok(value) => return Some(value),
        Err(rejection) => rejection,
    };
    let call = current_call().name;
    let number = Api::number(rejection.code());
    let message = format!("a call in a group is dropped, with no error code: {}", rejection.message());
    Api::remember(call, number, &rejection);
    check::stderr::say_once((call, "group", number), &format!("{call}: {message}"));
    None
}

fn record(request: Reply<CommRequest>) -> Reply {
    let Some(request) = unless_refused(request) else { return Ok(()) };
    let rules = request.target.communicator.rules;
    let is_transfer = matches!(request.operation, Operation::Transfers(_));
    if !is_transfer && !rules.groups_collectives {
        card_rule::broken(not_supported(format!("on {} a group cannot hold collectives", rules.product.title)))?;
    }
    RECORDED.with_borrow_mut(|recorded| {
        let Recorded { requests, batches, .. } = &mut **recorded;
        // The transfers of one communicator become one batch, on the stream of the first.
        let communicator = Arc::as_ptr(&request.target.communicator).addr();
        let index = if is_transfer { *batches.entry(communicator).or_insert(requests.len()) } else { requests.len() };
        match (requests.get_mut(index), &request.operation) {
            (
                Some(CommRequest { operation: Operation::Transfers(batch), buffer_error, .. }),
                Operation::Transfers(new),
            ) => {
                batch.extend(new);
                *buffer_error = buffer_error.take().or(request.buffer_error);
            }
            _ => requests.push(request),
        }
    });
    Ok(())
}

/// Makes the communicator now, or at the end of this thread's group.
pub fn create(checked: Reply<(Creation, Slot<HcclComm>)>) -> Reply {
    if is_open() {
        if let Some((creation, out)) = unless_refused(checked) {
            // SAFETY: in a group, the API has the program keep `comm` until `HcclGroupEnd`, which stores the handle.
            let out = unsafe { out.keep() };
            RECORDED.with_borrow_mut(|recorded| recorded.creations.push((creation, out)));
        }
        return Ok(());
    }
    let (creation, out) = checked?;
    creation.complete().map(|key| out.set(key.handle()))
}

pub fn destroy(handle: HcclComm) -> Reply {
    if is_open() {
        RECORDED.with_borrow_mut(|recorded| recorded.destructions.push(Key::of(handle)));
        return Ok(());
    }
    Communicator::destroy(handle)
}

/// Gives the first error that comes from the peers or from the runtime.
pub fn end() -> Reply {
    ensure!(is_open(), not_supported, "this thread has no group open; call HcclGroupStart first");
    group_depth::leave();
    if is_open() {
        return Ok(());
    }
    let Recorded { creations, requests, destructions, .. } = ManuallyDrop::into_inner(RECORDED.take());
    let outcome = create_all(creations).and(issue_all(requests));
    for key in destructions {
        unless_refused(Communicator::destroy(key.handle()));
    }
    outcome
}

fn create_all(creations: Vec<(Creation, Slot<'static, HcclComm>)>) -> Reply {
    if creations.is_empty() {
        return Ok(());
    }
    let (creations, outs): (Vec<_>, Vec<_>) = creations.into_iter().unzip();
    let keys = Creation::complete_all(creations)?.into_iter().zip(outs);
    keys.map(|(key, out)| key.map(|key| out.set(key.handle()))).fold(Ok(()), Result::and)
}

fn issue_all(mut requests: Vec<CommRequest>) -> Reply {
    requests.retain(|request| unless_refused(request.check_own_transfers()).is_some());
    // Every offer comes before any wait, since the ranks that wait for each other may all be in this group.
    let offered: Vec<_> = requests.into_iter().map(|request| (request.offer_links(), request)).collect();
    let mut outcome = Ok(());
    let mut streams = Vec::new();
    for (must_wait, request) in offered {
        if matches!(request.operation, Operation::Collective(_)) && request.target.stream.lane().is_none() {
            streams.push(request.target.stream.clone());
        }
        let linked = if must_wait { request.await_links() } else { Ok(()) };
        outcome = outcome.and(linked.and_then(|()| request.queue()));
    }
    streams.iter().map(|stream| from_runtime(stream.synchronize(None))).fold(outcome, Result::and)
}
