//! From a checked call to a task on a stream: it checks the buffers, links with the peers, and queues the task.

use std::sync::atomic::Ordering::Relaxed;

use ascend::Stream;
use ascend::abi::ACL_ERROR_RT_SYS_DMA;
use ascend::failure::TaskError;
use collective::{
    Caller, Cause, Collective, CollectiveCall, GroupError, Operation, OperationError, QueuedOperation, Transfer,
    TransferDirection,
};
use dtype::DType;
use ffi::current_call;
use sim::memory::Memory;
use sim::stream::{Access, Blocking, ExecutionError, Nature, Op, Step, Work};

use crate::communicator::Communicator;
use crate::prelude::*;
use crate::{failure, group_depth, memory};

/// Where a call is to run.
#[derive(Clone)]
pub struct CallTarget {
    pub communicator: Arc<Communicator>,
    pub stream: Arc<Stream>,
}

pub struct CommRequest {
    pub target: CallTarget,
    pub operation: Operation,
    /// Why a buffer cannot be used. The call succeeds, as on a card, and its task fails.
    pub buffer_error: Option<String>,
    pub call: sim::Call,
}

impl CallTarget {
    #[inline]
    pub fn new(comm: HcclComm, stream: aclrtStream) -> Reply<Self> {
        non_null([("comm", comm.is_null())])?;
        ensure!(
            !stream.is_null(),
            Rejection::with_code(HcclResult::HCCL_E_PTR.0),
            "stream is null, and HCCL does not take the default stream; create one"
        );
        let communicator = Communicator::get(comm)?;
        let runtime = runtime()?;
        // A group lets one thread drive every device.
        let stream = if group_depth::is_open() { runtime.stream_by_handle(stream) } else { runtime.stream(stream) };
        let stream = from_runtime(stream)?;
        let own = communicator.device.user;
        let other = stream.context.device.user;
        ensure!(own == other, invalid, "the communicator is on device {own}, and the stream on device {other}");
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
    pub fn collective(self, call: CollectiveCall, [send, receive]: [(&str, Addr); 2]) -> Reply<CommRequest> {
        let runtime = runtime()?;
        let mut buffer_error = None;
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
            checked.map_err(|reason| _ = buffer_error.get_or_insert(reason)).ok()
        };
        let input = region(send, input);
        let output = region(receive, output);
        let overflow = runtime.overflow(self.communicator.device);
        let collective = Collective {
            call,
            input,
            output,
            overflow,
            has_bad_buffer: buffer_error.is_some(),
            skips_own_block: false,
        };
        Ok(CommRequest {
            target: self,
            operation: Operation::Collective(collective),
            buffer_error,
            call: current_call(),
        })
    }

    pub fn transfers(self, items: impl IntoIterator<Item = TransferItem>) -> Reply<CommRequest> {
        let memory = runtime()?.sim.memory;
        let mut buffer_error = None;
        let transfer = |TransferItem { direction, peer, count, element, buffer: (name, addr) }| {
            let checked = memory::buffer(memory, name, addr, count.saturating_mul(element.size()));
            let buffer = checked.map_err(|reason| _ = buffer_error.get_or_insert(reason)).ok();
            Transfer { direction, peer, count, element, buffer }
        };
        let operation = Operation::Transfers(items.into_iter().map(transfer).collect());
        Ok(CommRequest { target: self, operation, buffer_error, call: current_call() })
    }
}

/// A send or a receive, with its parameter's name.
pub struct TransferItem {
    pub direction: TransferDirection,
    pub peer: u32,
    pub count: usize,
    pub element: DType,
    pub buffer: (&'static str, Addr),
}

impl CommRequest {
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
        let [sends, receives] = [TransferDirection::Send, TransferDirection::Receive].map(|direction| {
            transfers
                .iter()
                .filter(|transfer| transfer.direction == direction && transfer.peer == self.target.rank())
                .count()
        });
        ensure!(sends == receives, invalid, "this rank sends to itself {sends} times, and receives {receives} times");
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
            note_remote_error(communicator, &error);
            failure::of_call_on(&error, Some(self.target.rank()))
        })
    }

    #[inline]
    pub fn queue(self) -> Reply {
        let Self { target: CallTarget { communicator, stream }, operation, buffer_error, call } = self;
        let owner = communicator.clone();
        let operation = Arc::new(operation);
        let task = move |communicator: Arc<Communicator>, operation, buffer_error| {
            communicator.group.note_caller();
            Op::Work(Arc::new(CollectiveTask {
                queued: communicator.group.enqueue(operation),
                communicator,
                buffer_error,
                call,
            }))
        };
        let queued = communicator.group.submitting(|| match stream.lane() {
            // Each launch of a graph takes a new place in the order of calls.
            Some(lane) => lane.record(Step::PerLaunch(Box::new(move || {
                task(owner.clone(), operation.clone(), buffer_error.clone())
            }))),
            None => stream.submit(task(owner, operation, buffer_error)),
        });
        from_runtime(queued)
    }
}

fn note_remote_error(communicator: &Communicator, error: &GroupError) {
    if matches!(error.cause, Cause::Mismatch | Cause::PeerLost | Cause::PeerFailed) {
        communicator.flags.remote_error.store(true, Relaxed);
    }
}

struct CollectiveTask {
    queued: QueuedOperation,
    communicator: Arc<Communicator>,
    buffer_error: Option<String>,
    call: sim::Call,
}

impl CollectiveTask {
    #[cold]
    fn explain(&self, error: OperationError) -> ExecutionError {
        match error {
            OperationError::Buffer(error) => error.into(),
            OperationError::BadBuffer => {
                TaskError::new(ACL_ERROR_RT_SYS_DMA, self.buffer_error.clone().unwrap_or_default()).into()
            }
            OperationError::Group(error) => {
                note_remote_error(&self.communicator, &error);
                failure::of_task(&error, self.call, self.communicator.group.rank()).into()
            }
        }
    }
}

impl Work for CollectiveTask {
    fn run(&self, _: &Memory) -> Result<(), ExecutionError> {
        let missed = sim::observe::running().and_then(|task| self.queued.missed_before(task));
        let Some(missed) = missed else { return self.queued.run(Caller::Task).map_err(|error| self.explain(error)) };
        self.queued.withdraw(Caller::Task).map_err(|error| self.explain(error))?;
        Err(failure::after(&missed).into())
    }

    fn withdraw(&self) {
        // The task's own failure is the one that its stream reports.
        _ = self.queued.withdraw(Caller::Task);
    }

    fn accesses(&self) -> Vec<Access> {
        self.queued.accesses()
    }

    fn for_each_access(&self, visit: &mut dyn FnMut(Access)) {
        self.queued.for_each_access(visit);
    }

    fn blocking(&self) -> Blocking {
        Blocking::Peers
    }

    fn nature(&self) -> Nature {
        if self.queued.reduces() { Nature::Reduces } else { Nature::Opaque }
    }
}
