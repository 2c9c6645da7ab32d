//! The process's queues, and the routes along which their messages move by themselves.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use parking_lot::Condvar;

use crate::prelude::*;

pub const MAX_NAME: usize = 127;
const DEPTHS: std::ops::RangeInclusive<usize> = 2..=8192;
const MAX_QUEUES: usize = 4096;

/// What an item of a dataset is, without its data.
#[derive(Clone)]
pub struct Description {
    pub kind: acltdtTensorType,
    pub dims: Vec<i64>,
    pub data_type: aclDataType,
}

#[derive(Clone, Default)]
pub struct Message {
    pub tensors: Vec<(Description, Vec<u8>)>,
    pub data: Vec<u8>,
    pub user_data: Vec<u8>,
}

pub struct Queue {
    name: Vec<u8>,
    device: Device,
    depth: usize,
    pub messages: VecDeque<Message>,
}

pub struct Broker {
    queues: BTreeMap<u32, Queue>,
    /// From the first queue to the second. They form no circle.
    pub routes: BTreeSet<(u32, u32)>,
    next_id: u32,
}

static BROKER: Mutex<Broker> = Mutex::new(Broker { queues: BTreeMap::new(), routes: BTreeSet::new(), next_id: 0 });
static CHANGED: Condvar = Condvar::new();

impl Queue {
    fn has_room(&self) -> bool {
        self.messages.len() < self.depth
    }
}

impl Broker {
    /// An empty name is any queue's.
    pub fn create(&mut self, device: Device, name: &[u8], depth: usize) -> Reply<u32> {
        ensure!(name.len() <= MAX_NAME, invalid, "the name has {} bytes, and the most is {MAX_NAME}", name.len());
        ensure!(DEPTHS.contains(&depth), bad_value, "the depth is {depth}, not {} to {}", DEPTHS.start(), DEPTHS.end());
        let is_free = name.is_empty() || self.queues.values().all(|other| other.name != name || other.device != device);
        ensure!(is_free, bad_value, "the device has a queue named {}", input::quote(&String::from_utf8_lossy(name)));
        let code = Rejection::with_code(ACL_ERROR_RT_OVER_LIMIT);
        ensure!(self.queues.len() < MAX_QUEUES, code, "a process has at most {MAX_QUEUES} queues");
        let id = self.next_id;
        self.next_id = id.wrapping_add(1);
        self.queues.insert(id, Queue { name: name.to_vec(), device, depth, messages: VecDeque::new() });
        Ok(id)
    }

    pub fn destroy(&mut self, id: u32) -> Reply {
        self.queue(id)?;
        let is_routed = self.routes.iter().any(|&(from, to)| from == id || to == id);
        ensure!(!is_routed, Rejection::with_code(ACL_ERROR_FAILURE), "queue {id} has a route; unbind that first");
        self.queues.remove(&id);
        Ok(())
    }

    pub fn queue(&mut self, id: u32) -> Reply<&mut Queue> {
        self.queues.get_mut(&id).ok_or_else(|| bad_value(format!("there is no queue {id}")))
    }

    fn targets(&self, from: u32) -> impl Iterator<Item = u32> {
        self.routes.range((from, 0)..=(from, u32::MAX)).map(|&(_, to)| to)
    }

    pub fn bind(&mut self, from: u32, to: u32) -> Reply {
        self.queue(from)?;
        self.queue(to)?;
        let (mut reached, mut fresh) = (BTreeSet::from([to]), vec![to]);
        while let Some(queue) = fresh.pop() {
            fresh.extend(self.targets(queue).filter(|&next| reached.insert(next)));
        }
        ensure!(!reached.contains(&from), bad_value, "a route from queue {from} to queue {to} would close a circle");
        self.routes.insert((from, to));
        Ok(())
    }

    /// Moves each message on once all of its queue's targets have room for it.
    fn forward(&mut self) {
        let can_move = |broker: &Self, from: &u32| {
            !broker.queues[from].messages.is_empty() && broker.targets(*from).all(|to| broker.queues[&to].has_room())
        };
        while let Some(from) = self.routes.iter().map(|&(from, _)| from).find(|from| can_move(self, from)) {
            let message = self.queues.get_mut(&from).and_then(|queue| queue.messages.pop_front());
            for to in self.targets(from).collect::<Vec<_>>() {
                self.queues.entry(to).and_modify(|queue| queue.messages.extend(message.clone()));
            }
        }
    }
}

pub fn with_broker<T>(access: impl FnOnce(&mut Broker) -> Reply<T>) -> Reply<T> {
    let mut broker = BROKER.lock();
    let outcome = access(&mut broker);
    broker.forward();
    CHANGED.notify_all();
    outcome
}

/// Tries `attempt` until it gives something, for at most `timeout` milliseconds. -1 is for ever.
fn wait_for<T>(id: u32, timeout: i32, mut attempt: impl FnMut(&mut Queue) -> Reply<Option<T>>) -> Reply<Option<T>> {
    ensure!(timeout >= -1, invalid, "timeout is {timeout}; give milliseconds, or -1 to wait for ever");
    let deadline = u64::try_from(timeout).ok().map(|timeout| Instant::now() + Duration::from_millis(timeout));
    let mut broker = BROKER.lock();
    loop {
        if let Some(outcome) = attempt(broker.queue(id)?)? {
            broker.forward();
            CHANGED.notify_all();
            return Ok(Some(outcome));
        }
        match deadline {
            Some(deadline) if Instant::now() >= deadline => return Ok(None),
            Some(deadline) => _ = CHANGED.wait_until(&mut broker, deadline),
            None => CHANGED.wait(&mut broker),
        }
    }
}

pub fn send(id: u32, message: Message, timeout: i32) -> Reply {
    let mut message = Some(message);
    let sent = wait_for(id, timeout, |queue| Ok(queue.has_room().then(|| queue.messages.extend(message.take()))))?;
    sent.ok_or_else(|| Rejection::new(ACL_ERROR_RT_QUEUE_FULL, format!("queue {id} is full")).quiet())
}

/// A message that `deliver` refuses stays in the queue.
pub fn receive(id: u32, timeout: i32, deliver: impl Fn(&Message) -> Reply) -> Reply<Message> {
    let take = |queue: &mut Queue| queue.messages.front().map(&deliver).transpose().map(|_| queue.messages.pop_front());
    let message = wait_for(id, timeout, take)?;
    message.ok_or_else(|| Rejection::new(ACL_ERROR_RT_QUEUE_EMPTY, format!("queue {id} is empty")).quiet())
}
