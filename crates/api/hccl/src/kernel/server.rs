//! What a communicator keeps for kernels: a context, windows, and a group of their own.

use std::sync::Weak;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ascend::Device;
use ascend::mc2::{CcBlob, InitBlob, Tiling};
use collective::{Caller, Cause, Group, GroupError, GroupSettings, Operation, OperationError};
use ffi::{current_call, process};
use sim::memory::{AccessError, Memory, Page, Region};
use sim::stream::Access;

use super::context::{self, ContextFields};
use crate::failure;
use crate::memory::{OwnedRegion, window_size};
use crate::prelude::*;
use crate::products::HcclRules;

/// Windows that cannot be mapped get addresses from here on, where no memory can be, so that their use can be named.
const UNMAPPED: usize = 0xf0 << 48;
const UNMAPPED_PITCH: usize = 1 << 36;

static SERVERS: Mutex<Vec<Weak<KernelServer>>> = Mutex::new(Vec::new());

/// Is told what a task reads and writes, before it does.
pub type Declare<'a> = &'a mut dyn FnMut(Access);

pub struct KernelServer {
    /// Kernels run in stream order, and not in the order of the host's calls, so they cannot share its group.
    pub group: Arc<Group>,
    pub name: Vec<u8>,
    pub rules: &'static HcclRules,
    pub device: Device,
    pub memory: &'static Memory,
    pub window_size: usize,
    context: OwnedRegion,
    /// Each rank's staging buffer, at an address of this process.
    windows: Vec<Result<Arc<OwnedRegion>, GroupError>>,
    /// The units so far in which all ranks had a part.
    pub rounds: AtomicU64,
}

impl KernelServer {
    /// `group` and `staging` are the communicator's.
    pub fn start(
        group: &Group,
        name: &[u8],
        device: Device,
        rules: &'static HcclRules,
        staging: Arc<OwnedRegion>,
    ) -> Reply<Arc<Self>> {
        let memory = runtime()?.sim.memory;
        memory.note_export(staging.region);
        let window_size = window_size(&staging.region);
        let context = OwnedRegion::allocate(device, context::size(rules.kernels.context, group.size()), Page::Normal)?;

        let unmapped = |reason: &str| GroupError::new(Cause::System, reason);
        let map = |rank| match rank {
            _ if rank == group.rank() => Ok(staging.clone()),
            _ if group.is_remote(rank) => {
                Err(unmapped(&format!("rank {rank} is on another host, and windows do not cross hosts")))
            }
            _ => OwnedRegion::import(device, group.window(rank)?).map(Arc::new).map_err(|it| unmapped(it.message())),
        };
        let ranks: Vec<_> = (0..group.size()).collect();
        let windows = ranks.iter().copied().map(map).collect();
        let settings = GroupSettings { call_prefix: "Hccl::", ..group.settings().clone() };
        let group = group.split("kernels", &ranks, group.rank(), settings).map_err(|error| failure::of_call(&error))?;
        let (name, rounds) = (name.to_vec(), AtomicU64::new(0));
        let server = Arc::new(Self { group, name, rules, device, memory, window_size, context, windows, rounds });
        server.fill_context().map_err(|error| refuse(HcclResult::HCCL_E_OOM, error.to_string()))?;
        SERVERS.lock().push(Arc::downgrade(&server));
        Ok(server)
    }

    fn fill_context(&self) -> Result<(), AccessError> {
        let windows = (0..self.group.size()).map(|rank| self.window_address(rank)).collect();
        let fields =
            ContextFields { rank: self.group.rank(), name: &self.name, window_size: self.window_size, windows };
        let bytes = self.memory.bytes(&self.context.region)?;
        for (offset, field) in fields.lay_out(self.rules.kernels.context, self.context().get()) {
            bytes.write(offset, &field);
        }
        Ok(())
    }

    /// Those of the communicators that have not been destroyed.
    pub fn all() -> Vec<Arc<Self>> {
        SERVERS.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// The server whose context a kernel was given.
    pub fn at(context: usize) -> Reply<Arc<Self>> {
        Self::all().into_iter().find(|server| server.context().get() == context).ok_or_else(|| {
            invalid(format!(
                "context is {context:#x}, which HcclAllocComResourceByTiling did not give for a live communicator"
            ))
        })
    }

    pub fn context(&self) -> Addr {
        self.context.region.addr()
    }

    pub fn is_in_context(&self, address: usize) -> bool {
        address.wrapping_sub(self.context().get()) < self.context.region.size()
    }

    pub fn close(&self) {
        SERVERS.lock().retain(|server| !std::ptr::eq(server.as_ptr(), self));
        self.group.close(Duration::ZERO);
    }

    /// Where kernels find a rank's input window, whether or not they can use it.
    pub fn window_address(&self, rank: u32) -> usize {
        let window = self.windows[rank as usize].as_ref();
        window.map_or(UNMAPPED + rank as usize * UNMAPPED_PITCH, |window| window.region.addr().get())
    }

    /// The rank whose windows hold `address`, and why they are not mapped if they are not.
    pub fn window_at(&self, address: usize) -> Option<(u32, Option<&GroupError>)> {
        (0..).zip(&self.windows).find_map(|(rank, window)| {
            let size = window.as_ref().map_or(UNMAPPED_PITCH, |window| window.region.size());
            (address.wrapping_sub(self.window_address(rank)) < size).then_some((rank, window.as_ref().err()))
        })
    }

    /// A rank's three windows.
    pub fn windows(&self, rank: u32) -> Reply<Region> {
        let size = self.group.size();
        ensure!(rank < size, invalid, "there is no rank {rank}; the communicator has ranks 0 to {}", size - 1);
        match &self.windows[rank as usize] {
            Ok(window) => Ok(window.region),
            Err(error) if self.group.is_remote(rank) => failure::fatal(Err(not_supported(error.to_string()))),
            Err(error) => Err(failure::of_call(error)),
        }
    }

    /// Tells the peers that this rank is ready for its next unit, and says whether they all are.
    pub fn offer_round(&self) -> bool {
        self.group.offer_round(self.rounds.load(Relaxed) + 1)
    }

    /// The `len` bytes at `offset` from a kernel's argument `name`.
    pub fn buffer(&self, name: &str, base: Addr, offset: usize, len: usize) -> Reply<Option<Region>> {
        if len == 0 {
            return Ok(None);
        }
        non_null([(name, base.is_null())])?;
        let whole = crate::memory::buffer(self.memory, name, base, offset.saturating_add(len));
        Ok(whole.map_err(|reason| refuse(HcclResult::HCCL_E_MEMORY, reason))?.part(offset, len))
    }

    /// Copies an array that may be in the kernel's own memory or on the device.
    pub fn read(&self, name: &str, addr: Addr, offset: usize, len: usize) -> Reply<Vec<u8>> {
        non_null([(name, addr.is_null())])?;
        read(self.memory, addr, offset, len).map_err(|error| bad_access(&error))
    }

    pub fn read_words(&self, name: &str, addr: Addr, count: usize) -> Reply<Vec<usize>> {
        let bytes = self.read(name, addr, 0, count * size_of::<u64>())?;
        Ok(bytes.as_chunks().0.iter().map(|word| usize::from_ne_bytes(*word)).collect())
    }

    pub fn copy(&self, to: Option<Region>, from: Option<Region>, declare: Declare) -> Reply {
        let (Some(to), Some(from)) = (to, from) else { return Ok(()) };
        [Access::Read(from), Access::Write(to)].into_iter().for_each(declare);
        let owner = self.window_at(to.addr().get()).map(|(rank, _)| rank);
        owner.into_iter().for_each(|rank| self.group.lock_window(rank));
        let copied = self.memory.copy(&to, &from);
        if let Some(rank) = owner {
            self.group.unlock_window(rank);
            self.group.wake_pollers();
        }
        copied.map_err(|error| bad_access(&error))
    }

    pub fn run(&self, operation: Operation, declare: Declare) -> Reply {
        let queued = self.group.enqueue(Arc::new(operation));
        queued.for_each_access(declare);
        queued.run(Caller::Kernel).map_err(|error| match error {
            OperationError::Group(error) => failure::of_call(&error),
            OperationError::Buffer(error) => bad_access(&error),
            OperationError::BadBuffer => refuse(HcclResult::HCCL_E_MEMORY, error.to_string()),
        })
    }
}

/// The blobs of the tiling struct at `addr`, which may be on the host or on a device.
pub fn read_tiling(name: &str, addr: Addr) -> Reply<Tiling> {
    non_null([(name, addr.is_null())])?;
    let memory = runtime()?.sim.memory;
    let head = read(memory, addr, 0, InitBlob::WRITTEN).map_err(|error| bad_access(&error))?;
    let head = head.first_chunk().expect("it has the size that was asked for");
    let task = |offset| read(memory, addr, offset, CcBlob::WRITTEN).ok()?.first_chunk().copied();
    Tiling::follow(head, task).map_err(|error| invalid(error.to_string()))
}

fn read(memory: &Memory, addr: Addr, offset: usize, len: usize) -> Result<Vec<u8>, AccessError> {
    // SAFETY: the program named this array for the call or the task that is running, and it is read at once.
    let whole = unsafe { memory.program_region(addr, offset.saturating_add(len)) }?;
    let part = whole.part(offset, len).ok_or(AccessError::Impossible { addr, len })?;
    part.check_exists()?;
    Ok(memory.bytes(&part)?.to_vec())
}

fn bad_access(error: &AccessError) -> Rejection {
    process::report_access(error, current_call());
    refuse(HcclResult::HCCL_E_MEMORY, error.to_string())
}
