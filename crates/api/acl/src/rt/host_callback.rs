//! Tasks that call the program: host functions on our thread, and callbacks on one that it subscribes.

use std::collections::BTreeMap;

use ascend::CallbackMode;
use sim::host::threads;
use sim::stream::{Mailbox, Op, WaitError};

use crate::callback::SimpleCallback;
use crate::prelude::*;

const MAX_SUBSCRIBERS: usize = 1024;

struct Subscriber {
    mailbox: Mailbox,
    device: Device,
    streams: Vec<Key>,
}

impl Subscriber {
    fn forget_destroyed(&mut self, runtime: &Runtime) {
        self.streams.retain(|key| runtime.stream_by_handle(key.handle()).is_ok());
    }
}

/// By `pthread_self` value.
static SUBSCRIBERS: Mutex<BTreeMap<u64, Subscriber>> = Mutex::new(BTreeMap::new());

/// Forgets destroyed streams, and the threads that then serve none.
fn prune(subscribers: &mut BTreeMap<u64, Subscriber>, runtime: &Runtime) {
    subscribers.retain(|_, subscriber| {
        subscriber.forget_destroyed(runtime);
        if subscriber.streams.is_empty() {
            runtime.sim.streams.close_mailbox(subscriber.mailbox);
        }
        !subscriber.streams.is_empty()
    });
}

fn post(stream: &Stream, mailbox: Mailbox, callback: SimpleCallback, blocks: bool) -> Reply {
    stream.submit(Op::Post { mailbox, callback: Arc::new(move || callback.run()), blocks })
}

fn mixed_use() -> Rejection {
    let message = "the stream is already subscribed, or has had a host function; a stream uses one way of calling back";
    Rejection::new(ACL_ERROR_RT_STREAM_SUBSCRIBE, message)
}

/// Queues a call of `fn` on a thread of the runtime. The stream waits for it to return.
#[entry(ascendcl)]
pub fn aclrtLaunchHostFunc(stream: aclrtStream, r#fn: aclrtHostFunc, args: *mut c_void) -> Reply {
    // SAFETY: the program gives us this function for this pointer.
    let callback = unsafe { SimpleCallback::new(r#fn, args) }.ok_or_else(|| bad_value("fn is null"))?;
    let stream = runtime()?.stream(stream)?;
    match &mut stream.settings.lock().callbacks {
        CallbackMode::Subscribed { .. } => return Err(mixed_use()),
        callbacks => *callbacks = CallbackMode::HostFunctions,
    }
    post(&stream, stream.context.host_functions, callback, true)
}

/// Names the thread, by its `pthread_self()`, that calls the stream's callbacks in `aclrtProcessReport`.
#[entry(ascendcl)]
pub fn aclrtSubscribeReport(threadId: u64, stream: aclrtStream) -> Reply {
    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    let mut subscribers = SUBSCRIBERS.lock();
    let mut settings = stream.settings.lock();
    if settings.callbacks != CallbackMode::Undecided {
        return Err(mixed_use());
    }
    // Pruning looks at every subscribed stream, so it waits until it could change the answer.
    let device = stream.context.device;
    let is_elsewhere = subscribers.get(&threadId).is_some_and(|subscriber| subscriber.device != device);
    if is_elsewhere || subscribers.len() >= MAX_SUBSCRIBERS {
        prune(&mut subscribers, runtime);
    }
    let has_room = subscribers.len() < MAX_SUBSCRIBERS || subscribers.contains_key(&threadId);
    ensure!(
        has_room,
        Rejection::with_code(ACL_ERROR_RT_THREAD_SUBSCRIBE),
        "{MAX_SUBSCRIBERS} threads are subscribed already"
    );
    let new = || Subscriber { mailbox: runtime.sim.streams.open_mailbox(), device, streams: Vec::new() };
    let subscriber = subscribers.entry(threadId).or_insert_with(new);
    let served = subscriber.device.user;
    ensure!(
        subscriber.device == device,
        Rejection::with_code(ACL_ERROR_RT_THREAD_SUBSCRIBE),
        "the thread serves device {served}, and cannot serve another"
    );
    if subscriber.streams.len() == subscriber.streams.capacity() {
        subscriber.forget_destroyed(runtime);
    }
    subscriber.streams.push(stream.key);
    settings.callbacks = CallbackMode::Subscribed { thread: threadId, mailbox: subscriber.mailbox };
    Ok(())
}

/// Undoes `aclrtSubscribeReport`.
#[entry(ascendcl)]
pub fn aclrtUnSubscribeReport(threadId: u64, stream: aclrtStream) -> Reply {
    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    let mut subscribers = SUBSCRIBERS.lock();
    let mut settings = stream.settings.lock();
    let CallbackMode::Subscribed { thread, .. } = settings.callbacks else {
        return Err(Rejection::new(ACL_ERROR_RT_STREAM_SUBSCRIBE, "the stream is not subscribed"));
    };
    ensure!(
        thread == threadId,
        Rejection::with_code(ACL_ERROR_RT_THREAD_SUBSCRIBE),
        "another thread is subscribed to the stream"
    );
    settings.callbacks = CallbackMode::Undecided;
    if let Some(subscriber) = subscribers.get_mut(&thread) {
        subscriber.streams.retain(|&key| key != stream.key);
        if !subscriber.streams.iter().any(|key| runtime.stream_by_handle(key.handle()).is_ok()) {
            runtime.sim.streams.close_mailbox(subscriber.mailbox);
            subscribers.remove(&thread);
        }
    }
    Ok(())
}

/// Queues a call of `fn` on the subscribed thread. With `ACL_CALLBACK_BLOCK` the stream waits for it to return.
#[entry(ascendcl)]
pub fn aclrtLaunchCallback(
    r#fn: aclrtCallback,
    userData: *mut c_void,
    blockType: aclrtCallbackBlockType,
    stream: aclrtStream,
) -> Reply {
    ensure!(matches!(blockType.0, 0 | 1), invalid, "blockType is {}, not 0 or 1", blockType.0);
    // SAFETY: the program gives us this function for this pointer.
    let callback = unsafe { SimpleCallback::new(r#fn, userData) }.ok_or_else(|| bad_value("fn is null"))?;
    let stream = runtime()?.stream(stream)?;
    let callbacks = stream.settings.lock().callbacks;
    match callbacks {
        CallbackMode::Subscribed { mailbox, .. } => {
            post(&stream, mailbox, callback, blockType == aclrtCallbackBlockType::ACL_CALLBACK_BLOCK)
        }
        CallbackMode::HostFunctions => Err(mixed_use()),
        CallbackMode::Undecided => Err(Rejection::new(
            ACL_ERROR_RT_STREAM_NO_CB_REG,
            "no thread serves the stream; call aclrtSubscribeReport first",
        )),
    }
}

/// Waits at most `timeout` milliseconds for callbacks, and calls them. -1 is for ever.
#[entry(ascendcl)]
pub fn aclrtProcessReport(timeout: i32) -> Reply {
    let timeout = milliseconds(timeout, invalid)?;
    // Programs start this loop before they subscribe, so both refusals are quiet.
    let unsubscribed = || Rejection::new(ACL_ERROR_RT_THREAD_SUBSCRIBE, "this thread serves no stream").quiet();
    let thread = threads::current_pthread();
    let mailbox = SUBSCRIBERS.lock().get(&thread).map(|subscriber| subscriber.mailbox).ok_or_else(unsubscribed)?;
    runtime()?.sim.streams.serve(mailbox, timeout).map_err(|error| match error {
        WaitError::TimedOut => Rejection::new(ACL_ERROR_RT_REPORT_TIMEOUT, "no callback came in time").quiet(),
        _ => unsubscribed(),
    })
}
