//! One rank's communicator, and the process's table of them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use ascend::Device;
use ascend::mc2::{Tiling, allocator};
use collective::Group;
use ffi::{Handles, Key};

use crate::kernel::KernelServer;
use crate::memory::OwnedRegion;
use crate::prelude::*;
use crate::products::HcclRules;

/// On hardware, work that was queued just before a destroy has usually run by then.
const GRACE_AT_DESTROY: Duration = Duration::from_secs(2);

static COMMUNICATORS: Objects<Arc<Communicator>> =
    Objects::new("comm", HcclResult::HCCL_E_PARA.0).destroyed_by("HcclCommDestroy").called("communicator");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InitMethod {
    RootInfo,
    RankTable,
    Split,
}

pub struct Communicator {
    pub group: Arc<Group>,
    pub name: Vec<u8>,
    pub device: Device,
    pub method: InitMethod,
    pub rules: &'static HcclRules,
    pub expansion: HcclOpExpansionMode,
    pub flags: CommFlags,
    pub resources: Mutex<CommResources>,
}

#[derive(Default)]
pub struct CommFlags {
    pub suspended: AtomicBool,
    /// A peer was lost, or disagreed.
    pub remote_error: AtomicBool,
}

/// Released by the destroy, though captured graphs may keep the communicator itself.
#[derive(Default)]
pub struct CommResources {
    pub staging: Option<Arc<OwnedRegion>>,
    pub server: Option<Arc<KernelServer>>,
    pub zero_copy_ranges: Vec<Range<usize>>,
    pub zero_copy_active: Vec<Range<usize>>,
}

impl Communicator {
    #[inline]
    pub fn get(handle: HcclComm) -> Reply<Arc<Self>> {
        non_null([("comm", handle.is_null())])?;
        let table = COMMUNICATORS.lock();
        let refusal = || invalid(format!("comm {handle:p} was destroyed, or is not a communicator"));
        table.get(handle).cloned().ok_or_else(|| table.blame(handle, "comm", refusal()))
    }

    pub fn all() -> Vec<(HcclComm, Arc<Self>)> {
        COMMUNICATORS.lock().iter().map(|(handle, communicator)| (handle, communicator.clone())).collect()
    }

    /// Ranks of one process share a name, so the one on this thread's device is preferred.
    pub fn named(name: Text) -> Reply<(HcclComm, Arc<Self>)> {
        let name = name.bytes()?;
        let device = current_device().ok();
        let named = Self::all().into_iter().filter(|(_, communicator)| communicator.name == name);
        let found = named.min_by_key(|(_, communicator)| Some(communicator.device) != device);
        found.ok_or_else(|| invalid(format!("no communicator is named {}", ascend::mc2::quoted(name))))
    }

    /// Refuses a name that the device has already, and a second communicator from a rank table.
    pub fn check_vacant(device: Device, method: InitMethod, name: &[u8]) -> Reply {
        check_vacant(&COMMUNICATORS.lock(), device, method, name)
    }

    pub fn register(self) -> Reply<Key> {
        let mut table = COMMUNICATORS.lock();
        if let Err(rejection) = check_vacant(&table, self.device, self.method, &self.name) {
            self.group.close(Duration::ZERO);
            return Err(rejection);
        }
        ascend::groups::add(&self.name, self.group.size());
        Ok(Key::of(table.insert(Arc::new(self))))
    }

    pub fn destroy(handle: HcclComm) -> Reply {
        let communicator = Self::get(handle)?;
        let is_busy = communicator.group.is_submitting();
        ensure!(
            !is_busy,
            Rejection::with_code(HcclResult::HCCL_E_AGAIN.0),
            "another thread is inside a call on the communicator; try again"
        );
        ensure!(COMMUNICATORS.remove(handle).is_ok(), invalid, "another thread has destroyed the communicator");
        ascend::groups::remove(&communicator.name);
        communicator.group.close(GRACE_AT_DESTROY);
        let resources = std::mem::take(&mut *communicator.resources.lock());
        if let Some(server) = resources.server {
            server.close();
        }
        Ok(())
    }

    #[inline]
    pub fn check_ready(&self) -> Reply {
        let is_suspended = self.flags.suspended.load(Relaxed);
        ensure!(
            !is_suspended,
            Rejection::with_code(HcclResult::HCCL_E_SUSPENDING.0),
            "the communicator is suspended; call HcclCommResume first"
        );
        Ok(())
    }

    #[inline]
    pub fn check_rank(&self, name: &str, rank: u32) -> Reply {
        let size = self.group.size();
        ensure!(rank < size, invalid, "{name} is {rank}, and the communicator has ranks 0 to {}", size - 1);
        Ok(())
    }

    /// The context for a kernel with these blobs, if the product accepts them.
    pub fn context_for(&self, tiling: &Tiling) -> Reply<Addr> {
        let asked = allocator::TargetCommunicator { name: Some(&self.name), spans_servers: self.spans_servers() };
        allocator::check(runtime()?.product(), &tiling.tasks, asked)
            .map_err(|refusal| refuse(refusal.code, refusal.message))?;
        self.group.note_caller();
        Ok(self.server()?.context())
    }

    /// The server for MC2 kernels, which starts at the first call.
    fn server(&self) -> Reply<Arc<KernelServer>> {
        let mut resources = self.resources.lock();
        if let Some(server) = &resources.server {
            return Ok(server.clone());
        }
        let staging = resources.staging.clone().ok_or_else(|| invalid("the communicator was destroyed"))?;
        let server = KernelServer::start(&self.group, &self.name, self.device, self.rules, staging)?;
        Ok(resources.server.insert(server).clone())
    }

    pub fn spans_servers(&self) -> bool {
        (1..self.group.size()).any(|rank| self.group.place(rank).server != self.group.place(0).server)
    }
}

fn check_vacant(table: &Handles<Arc<Communicator>>, device: Device, method: InitMethod, name: &[u8]) -> Reply {
    let neighbours = || table.iter().map(|(_, other)| other).filter(|other| other.device == device);
    let id = device.user;
    ensure!(
        method != InitMethod::RankTable || neighbours().all(|other| other.method != method),
        Rejection::with_code(HcclResult::HCCL_E_UNAVAIL.0),
        "device {id} already has a communicator from a rank table; destroy it first, or split it"
    );
    let is_new = neighbours().all(|other| other.name != name);
    ensure!(is_new, invalid, "device {id} already has a communicator named {}", ascend::mc2::quoted(name));
    Ok(())
}
