//! What a communicator keeps for kernels: a context, windows, and a group of their own.

use std::time::Duration;

use ascend::Device;
use ascend::mc2::{CcBlob, InitBlob, Tiling};
use collective::{Caller, Group, GroupSettings, Operation, OperationError};
use ffi::{current_call, process};
use once_cell::sync::OnceCell;
use sim::memory::{AccessError, Exposed, Memory, Page, Region};
use sim::stream::Access;

use crate::failure;
use crate::memory::OwnedRegion;
use crate::prelude::*;
use crate::products::HcclRules;

pub struct KernelServer {
    /// Kernels run in stream order, and not in the order of the host's calls, so they cannot share its group.
    pub group: Arc<Group>,
    pub name: Vec<u8>,
    pub rules: &'static HcclRules,
    pub device: Device,
    pub memory: &'static Memory,
    /// Its address stands for this server. Its bytes are not the vendor's structure.
    context: OwnedRegion,
    staging: Arc<OwnedRegion>,
    _exposed: Exposed,
    /// Each other rank's staging buffer, at an address of this process.
    imported: Vec<OnceCell<OwnedRegion>>,
}

impl KernelServer {
    /// `group` and `staging` are the communicator's.
    pub fn start(
        group: &Group,
        name: &[u8],
        device: Device,
        rules: &'static HcclRules,
        staging: Arc<OwnedRegion>,
    ) -> Reply<Self> {
        let memory = runtime()?.sim.memory;
        let exposed = memory.expose(&staging.region).ok().flatten();
        let exposed = exposed.ok_or_else(|| refuse(HcclResult::HCCL_E_MEMORY, "the communicator's buffer is gone"))?;
        memory.note_export(staging.region);
        let context = OwnedRegion::allocate(device, 1, Page::Normal)?;

        let ranks: Vec<_> = (0..group.size()).collect();
        let settings = GroupSettings { call_prefix: "Hccl::", ..group.settings().clone() };
        let group = group.split("kernels", &ranks, group.rank(), settings).map_err(|error| failure::of_call(&error))?;
        group.open_window(&exposed);
        let imported = ranks.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { group, name: name.to_vec(), rules, device, memory, context, staging, _exposed: exposed, imported })
    }

    pub fn context(&self) -> Addr {
        self.context.region.addr()
    }

    pub fn close(&self) {
        self.group.close(Duration::ZERO);
    }

    /// A rank's input window, and after it its output window.
    pub fn windows(&self, rank: u32) -> Reply<Region> {
        let size = self.group.size();
        ensure!(rank < size, invalid, "there is no rank {rank}; the communicator has ranks 0 to {}", size - 1);
        if rank == self.group.rank() {
            return Ok(self.staging.region);
        }
        if self.group.is_remote(rank) {
            let reason = format!("rank {rank} is on another host, and windows do not cross hosts");
            return failure::fatal(Err(not_supported(reason)));
        }
        let import =
            || OwnedRegion::import(self.device, self.group.window(rank).map_err(|error| failure::of_call(&error))?);
        self.imported[rank as usize].get_or_try_init(import).map(|owned| owned.region)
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

    /// Tells the checks what the running kernel's task uses.
    fn declare(&self, accesses: impl IntoIterator<Item = Access>) {
        if let Some(task) = sim::observe::running() {
            for access in accesses {
                self.memory.touch(task, access);
            }
        }
    }

    pub fn copy(&self, to: Option<Region>, from: Option<Region>) -> Reply {
        let (Some(to), Some(from)) = (to, from) else { return Ok(()) };
        self.declare([Access::Read(from), Access::Write(to)]);
        self.memory.copy(&to, &from).map_err(|error| bad_access(&error))
    }

    pub fn run(&self, operation: Operation) -> Reply {
        let queued = self.group.enqueue(Arc::new(operation));
        self.declare(queued.accesses());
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
