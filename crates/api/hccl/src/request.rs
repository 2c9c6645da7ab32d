//! From a checked call to a task on a stream.

use std::sync::atomic::Ordering::Relaxed;

use ascend::Stream;
use ascend::abi::ACL_ERROR_RT_SYS_DMA;
use ascend::failure::TaskError;
use collective::{Call, Caller, Cause, Collective, Direction, Error, Operation, RunError, Transfer, Turn};
use dtype::DType;
use ffi::current_call;
use sim::memory::Memory;
use sim::stream::{Access, Blocking, Fault, Nature, Op, Step, Work};

use crate::prelude::*;
use crate::{failure, grouping, memory};

/// Where a call is to run.
#[derive(Clone)]
pub struct Target {
    pub communicator: Arc<Communicator>,
    pub stream: Arc<Stream>,
}

pub struct Request {
    pub target: Target,
    pub operation: Operation,
    /// Why the device will fault on a buffer.
    pub fault: Option<String>,
    pub call: sim::Call,
}

impl Target {
    #[inline]
    pub fn new(comm: HcclComm, stream: aclrtStream) -> Reply<Self> {
        non_null([("comm", comm.is_null())])?;
        ensure!(!stream.is_null(), HCCL_E_PTR, "stream is null, and HCCL does not take the default stream; create one");
        let (communicator, runtime) = (Communicator::get(comm)?, runtime()?);
        // A group lets one thread drive every device.
        let stream = if grouping::is_open() { runtime.stream_by_handle(stream) } else { runtime.stream(stream) };
        let stream = from_runtime(stream)?;
        let (own, other) = (communicator.device.user, stream.context.device.user);
        ensure!(own == other, HCCL_E_PARA, "the communicator is on device {own}, and the stream on device {other}");
        communicator.check_ready()?;
        Ok(Self { communicator, stream })
    }

    #[inline]
    pub fn rank(&self) -> u32 {
        self.communicator.group.rank()
    }

    #[inline]
    pub fn size(&self) -> u32 {
        self.communicator.group.size()
    }

    /// A buffer that carries no data may be null.
    #[inline]
    pub fn collective(self, call: Call, [send, receive]: [(&str, Addr); 2]) -> Reply<Request> {
        let (runtime, mut fault) = (runtime()?, None);
        let [input, output] = call.sizes(self.rank(), self.size());
        non_null([(send.0, input > 0 && send.1.is_null()), (receive.0, output > 0 && receive.1.is_null())])?;
        let alignment = if call.op.is_some() { call.input.size() } else { 1 };
        let mut region = |(name, addr): (&str, Addr), len| {
            let checked = match len {
                0 => return None,
                _ if addr.get() & (alignment - 1) == 0 => memory::buffer(runtime.sim.memory, name, addr, len),
                _ => {
                    Err(format!("{name} is {addr}, and a reduction of {} needs a multiple of {alignment}", call.input))
                }
            };
            checked.map_err(|reason| _ = fault.get_or_insert(reason)).ok()
        };
        let (input, output) = (region(send, input), region(receive, output));
        let overflow = runtime.overflow(self.communicator.device);
        let collective =
            Collective { call, input, output, overflow, is_faulty: fault.is_some(), skips_own_block: false };
        Ok(Request { target: self, operation: Operation::Collective(collective), fault, call: current_call() })
    }

    pub fn transfers(self, items: impl IntoIterator<Item = Item>) -> Reply<Request> {
        let (memory, mut fault) = (runtime()?.sim.memory, None);
        let transfer = |Item { direction, peer, count, element, buffer: (name, addr) }| {
            let checked = memory::buffer(memory, name, addr, count.saturating_mul(element.size()));
            let buffer = checked.map_err(|reason| _ = fault.get_or_insert(reason)).ok();
            Transfer { direction, peer, count, element, buffer }
        };
        let operation = Operation::Transfers(items.into_iter().map(transfer).collect());
        Ok(Request { target: self, operation, fault, call: current_call() })
    }
}

/// A send or a receive, with its parameter's name.
pub struct Item {
    pub direction: Direction,
    pub peer: u32,
    pub count: usize,
    pub element: DType,
    pub buffer: (&'static str, Addr),
}

impl Request {
    /// Queues the request, or records it if this thread has a group open.
    #[inline]
    pub fn issue(check: impl FnOnce() -> Reply<Self>) -> Reply {
        if grouping::is_open() { grouping::record(check()) } else { check()?.issue_now() }
    }

    #[inline]
    pub fn issue_now(self) -> Reply {
        if self.offer_links() {
            self.await_links()?;
        }
        self.queue()
    }

    /// Refuses transfers to this rank itself that do not pair up.
    pub fn check_own_transfers(&self) -> Reply {
        let Operation::Transfers(transfers) = &self.operation else { return Ok(()) };
        let [sends, receives] = [Direction::Send, Direction::Receive].map(|direction| {
            transfers.iter().filter(|it| (it.direction, it.peer) == (direction, self.target.rank())).count()
        });
        ensure!(
            sends == receives,
            HCCL_E_PARA,
            "this rank sends to itself {sends} times, and receives {receives} times"
        );
        Ok(())
    }

    /// Says whether the host must now wait for its peers.
    #[inline]
    pub fn offer_links(&self) -> bool {
        let group = &self.target.communicator.group;
        if group.is_linked(&self.operation) {
            return false;
        }
        group.offer_links(&self.operation);
        // An AlltoAllV that moves nothing on this rank links nothing on hardware.
        let is_idle = |Collective { call, .. }: &Collective| {
            call.pattern.is_listed() && call.sizes(group.rank(), group.size()) == [0, 0]
        };
        !matches!(&self.operation, Operation::Collective(collective) if is_idle(collective))
    }

    pub fn await_links(&self) -> Reply {
        let communicator = &self.target.communicator;
        communicator.group.await_links(&self.operation).map_err(|error| {
            note(communicator, &error);
            failure::of_call(&error)
        })
    }

    #[inline]
    pub fn queue(self) -> Reply {
        let Self { target: Target { communicator, stream }, operation, fault, call } = self;
        let (owner, operation) = (communicator.clone(), Arc::new(operation));
        let task = move |communicator: Arc<Communicator>, operation, fault| {
            communicator.group.note_caller();
            Op::Work(Arc::new(Task { turn: communicator.group.take_turn(operation), communicator, fault, call }))
        };
        communicator.state.callers.fetch_add(1, Relaxed);
        let queued = match stream.lane() {
            // A graph takes a new turn at each launch.
            Some(lane) => {
                lane.record(Step::PerLaunch(Box::new(move || task(owner.clone(), operation.clone(), fault.clone()))))
            }
            None => stream.submit(task(owner, operation, fault)),
        };
        communicator.state.callers.fetch_sub(1, Relaxed);
        from_runtime(queued)
    }
}

fn note(communicator: &Communicator, error: &Error) {
    if matches!(error.cause, Cause::Mismatch | Cause::PeerLost | Cause::PeerFailed) {
        communicator.state.remote_error.store(true, Relaxed);
    }
}

struct Task {
    turn: Turn,
    communicator: Arc<Communicator>,
    fault: Option<String>,
    call: sim::Call,
}

impl Work for Task {
    fn run(&self, _: &Memory) -> Result<(), Fault> {
        self.turn.run(Caller::Task).map_err(|error| match error {
            RunError::Buffer(error) => error.into(),
            RunError::Faulty => TaskError::new(ACL_ERROR_RT_SYS_DMA, self.fault.clone().unwrap_or_default()).into(),
            RunError::Group(error) => {
                note(&self.communicator, &error);
                failure::of_task(&error, self.call).into()
            }
        })
    }

    fn accesses(&self) -> Vec<Access> {
        self.turn.accesses()
    }

    fn for_each_access(&self, visit: &mut dyn FnMut(Access)) {
        self.turn.for_each_access(visit);
    }

    fn blocking(&self) -> Blocking {
        Blocking::Peers
    }

    fn nature(&self) -> Nature {
        if self.turn.reduces() { Nature::Reduces } else { Nature::Opaque }
    }
}
