//! One rank's communicator, and the process's table of them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use ascend::Device;
use collective::Group;
use ffi::{Handles, Key};

use crate::kernel::Server;
use crate::memory::Owned;
use crate::prelude::*;
use crate::products::Rules;

/// On hardware, work that was queued just before a destroy has usually run by then.
const PATIENCE_AT_DESTROY: Duration = Duration::from_secs(2);

static TABLE: Mutex<Handles<Arc<Communicator>>> = Mutex::new(Handles::new());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    RootInfo,
    RankTable,
    Split,
}

pub struct Communicator {
    pub group: Arc<Group>,
    pub name: Vec<u8>,
    pub device: Device,
    pub origin: Origin,
    pub rules: &'static Rules,
    pub expansion: HcclOpExpansionMode,
    pub state: State,
    pub resources: Mutex<Resources>,
}

#[derive(Default)]
pub struct State {
    pub suspended: AtomicBool,
    /// A peer was lost, or disagreed.
    pub remote_error: AtomicBool,
    /// Threads that are queueing work.
    pub callers: AtomicU32,
}

/// Released by the destroy, though captured graphs may keep the communicator itself.
#[derive(Default)]
pub struct Resources {
    pub staging: Option<Arc<Owned>>,
    pub server: Option<Arc<Server>>,
    pub zero_copy_ranges: Vec<Range<usize>>,
    pub zero_copy_active: Vec<Range<usize>>,
}

impl Communicator {
    #[inline]
    pub fn get(handle: HcclComm) -> Reply<Arc<Self>> {
        non_null([("comm", handle.is_null())])?;
        let found = TABLE.lock().get(handle).cloned();
        found.ok_or_else(|| invalid(format!("comm {handle:p} was destroyed, or is not a communicator")))
    }

    pub fn all() -> Vec<(HcclComm, Arc<Self>)> {
        TABLE.lock().iter().map(|(handle, communicator)| (handle, communicator.clone())).collect()
    }

    /// Ranks of one process share a name, so this thread's device has the first say.
    pub fn named(name: Text) -> Reply<(HcclComm, Arc<Self>)> {
        let (name, device) = (name.bytes()?, current_device().ok());
        let named = Self::all().into_iter().filter(|(_, communicator)| communicator.name == name);
        let found = named.min_by_key(|(_, communicator)| Some(communicator.device) != device);
        found.ok_or_else(|| invalid(format!("no communicator is named {}", ascend::mc2::quoted(name))))
    }

    /// Refuses a communicator that the device's others leave no room for.
    pub fn check_vacant(device: Device, origin: Origin, name: &[u8]) -> Reply {
        check_vacant(&TABLE.lock(), device, origin, name)
    }

    pub fn register(self) -> Reply<Key> {
        let mut table = TABLE.lock();
        if let Err(rejection) = check_vacant(&table, self.device, self.origin, &self.name) {
            self.group.close(Duration::ZERO);
            return Err(rejection);
        }
        ascend::groups::add(&self.name, self.group.size());
        Ok(Key::of(table.insert(Arc::new(self))))
    }

    pub fn destroy(handle: HcclComm) -> Reply {
        let communicator = Self::get(handle)?;
        let is_busy = communicator.state.callers.load(Relaxed) > 0;
        ensure!(!is_busy, HCCL_E_AGAIN, "another thread is inside a call on the communicator; try again");
        ensure!(TABLE.lock().remove(handle).is_some(), HCCL_E_PARA, "another thread has destroyed the communicator");
        ascend::groups::remove(&communicator.name);
        communicator.group.close(PATIENCE_AT_DESTROY);
        let resources = std::mem::take(&mut *communicator.resources.lock());
        resources.server.inspect(|server| server.close());
        Ok(())
    }

    #[inline]
    pub fn check_ready(&self) -> Reply {
        let is_suspended = self.state.suspended.load(Relaxed);
        ensure!(!is_suspended, HCCL_E_SUSPENDING, "the communicator is suspended; call HcclCommResume first");
        Ok(())
    }

    #[inline]
    pub fn check_rank(&self, name: &str, rank: u32) -> Reply {
        let size = self.group.size();
        ensure!(rank < size, HCCL_E_PARA, "{name} is {rank}, and the communicator has ranks 0 to {}", size - 1);
        Ok(())
    }

    pub fn spans_servers(&self) -> bool {
        (1..self.group.size()).any(|rank| self.group.place(rank).server != self.group.place(0).server)
    }
}

fn check_vacant(table: &Handles<Arc<Communicator>>, device: Device, origin: Origin, name: &[u8]) -> Reply {
    let neighbours = || table.iter().map(|(_, other)| other).filter(|other| other.device == device);
    let id = device.user;
    ensure!(
        origin != Origin::RankTable || neighbours().all(|other| other.origin != origin),
        HCCL_E_UNAVAIL,
        "device {id} already has a communicator from a rank table; destroy it first, or split it"
    );
    let is_new = neighbours().all(|other| other.name != name);
    ensure!(is_new, HCCL_E_PARA, "device {id} already has a communicator named {}", ascend::mc2::quoted(name));
    Ok(())
}
