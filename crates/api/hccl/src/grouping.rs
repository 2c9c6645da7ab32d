//! Makes a call now, or records it if this thread is between `HcclGroupStart` and `HcclGroupEnd`. The records are
//! thread-local.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;

use collective::Operation;
use ffi::pointer::Slot;
use ffi::{Key, current_call};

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
    /// That of the first call with a bad argument.
    refusal: Option<Rejection>,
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

/// A call in a group succeeds, as the vendor's does, and leaves its error to the group's end.
fn unless_refused<T>(checked: Reply<T>) -> Option<T> {
    let keep = |rejection: Rejection| {
        let rejection = ending_the_group(current_call().name, &rejection);
        RECORDED.with_borrow_mut(|recorded| _ = recorded.refusal.get_or_insert(rejection));
    };
    checked.map_err(keep).ok()
}

/// The other calls would wait for the refused one, or be matched with the wrong calls of their peers.
fn ending_the_group(what: &str, rejection: &Rejection) -> Rejection {
    let message = format!("{what} was refused, so the group's other calls were dropped too: {}", rejection.message());
    rejection
        .finding()
        .cloned()
        .into_iter()
        .fold(Rejection::because(rejection.code(), message), Rejection::with_finding)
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

/// Gives the first error. Before the Atlas 350 a card's library hides them all, and leaves the outputs unwritten.
pub fn end() -> Reply {
    ensure!(is_open(), not_supported, "this thread has no group open; call HcclGroupStart first");
    group_depth::leave();
    if is_open() {
        return Ok(());
    }
    let Recorded { creations, requests, destructions, refusal, .. } = ManuallyDrop::into_inner(RECORDED.take());
    let unpaired = || requests.iter().find_map(|request| request.check_own_transfers().err());
    let outcome = match refusal.or_else(|| Some(ending_the_group("a transfer", &unpaired()?))) {
        Some(rejection) => Err(rejection),
        None => create_all(creations).and(issue_all(requests)),
    };
    destructions.into_iter().map(|key| Communicator::destroy(key.handle())).fold(outcome, Result::and)
}

fn create_all(creations: Vec<(Creation, Slot<'static, HcclComm>)>) -> Reply {
    if creations.is_empty() {
        return Ok(());
    }
    let (creations, outs): (Vec<_>, Vec<_>) = creations.into_iter().unzip();
    let keys = Creation::complete_all(creations)?.into_iter().zip(outs);
    keys.map(|(key, out)| key.map(|key| out.set(key.handle()))).fold(Ok(()), Result::and)
}

fn issue_all(requests: Vec<CommRequest>) -> Reply {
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
