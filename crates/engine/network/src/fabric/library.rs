//! Opens libfabric at first use, and owns what it allocates.

use std::ffi::{CStr, CString, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::net::IpAddr;
use std::ptr::{null, null_mut};

use once_cell::sync::OnceCell;

use super::abi::{self, Fid};

const FILE: &str = "libfabric.so.1";

type GetInfo =
    unsafe extern "C" fn(u32, *const c_char, *const c_char, u64, *const abi::Info, *mut *mut abi::Info) -> c_int;
type OpenFabric = unsafe extern "C" fn(*mut abi::FabricAttr, *mut *mut abi::Object<abi::Fabric>, usize) -> c_int;

pub struct Library {
    getinfo: GetInfo,
    dupinfo: unsafe extern "C" fn(*const abi::Info) -> *mut abi::Info,
    freeinfo: unsafe extern "C" fn(*mut abi::Info),
    strerror: unsafe extern "C" fn(c_int) -> *const c_char,
    pub fabric: OpenFabric,
    _loaded: libloading::Library,
}

/// Some of the libraries that libfabric links to take signals as they load.
fn keeping_signal_handlers<T>(load: impl FnOnce() -> T) -> T {
    let current = |signal| {
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: it only fills `action`, which is valid when zero.
        unsafe { (libc::sigaction(signal, null(), action.as_mut_ptr()) == 0).then(|| action.assume_init()) }
    };
    let before: Vec<_> = (1..=libc::SIGRTMAX()).filter_map(|signal| Some((signal, current(signal)?))).collect();
    let loaded = load();
    for (signal, action) in before {
        if current(signal).is_some_and(|now| now.sa_sigaction != action.sa_sigaction) {
            // SAFETY: it was this signal's action a moment ago.
            unsafe { libc::sigaction(signal, &action, null_mut()) };
        }
    }
    loaded
}

impl Library {
    pub fn get() -> io::Result<&'static Self> {
        static LIBRARY: OnceCell<Library> = OnceCell::new();
        LIBRARY.get_or_try_init(|| keeping_signal_handlers(Self::load)).map_err(|error| {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            io::Error::other(format!("several hosts need libfabric; install it (on Debian, libfabric1): {cause}"))
        })
    }

    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: the types are those of libfabric's ABI, and the library stays loaded with them.
        unsafe {
            let loaded = libloading::Library::new(FILE)?;
            let library = Self {
                getinfo: *loaded.get("fi_getinfo")?,
                dupinfo: *loaded.get("fi_dupinfo")?,
                freeinfo: *loaded.get("fi_freeinfo")?,
                strerror: *loaded.get("fi_strerror")?,
                fabric: *loaded.get("fi_fabric")?,
                _loaded: loaded,
            };
            // The first question loads the providers that are libraries of their own. No provider has this name.
            let mut found = null_mut();
            let hints = library.hints(Some(c"none"));
            (library.getinfo)(abi::VERSION, null(), null(), 0, hints, &mut found);
            (library.freeinfo)(hints);
            (library.freeinfo)(found);
            Ok(library)
        }
    }

    pub fn describe(&self, code: c_int) -> String {
        // SAFETY: it gives a constant text for any number.
        unsafe { CStr::from_ptr((self.strerror)(code.saturating_abs())) }.to_string_lossy().into_owned()
    }

    pub fn check(&self, step: &str, code: c_int) -> io::Result<()> {
        let failure = |hint| io::Error::other(format!("libfabric cannot {step}: {}{hint}", self.describe(code)));
        match -code {
            0 => Ok(()),
            libc::EIO => Err(failure("; it also says that when `ulimit -n` is too low")),
            libc::EMFILE => Err(io::Error::from_raw_os_error(libc::EMFILE)),
            _ => Err(failure("")),
        }
    }

    /// Asks for connections that keep messages in order, and need no registered memory. Null if memory is short.
    fn hints(&self, provider: Option<&CStr>) -> *mut abi::Info {
        // SAFETY: a new `Info` has all its parts, and frees the provider's name with them.
        unsafe {
            let hints = (self.dupinfo)(null());
            if let Some(hints) = hints.as_mut() {
                hints.caps = abi::MSG;
                (*hints.ep_attr).kind = abi::EP_MSG;
                (*hints.tx_attr).msg_order = abi::ORDER_SAS;
                (*hints.rx_attr).msg_order = abi::ORDER_SAS;
                (*hints.domain_attr).resource_mgmt = abi::RM_ENABLED;
                (*hints.fabric_attr).prov_name = provider.map_or(null_mut(), |name| libc::strdup(name.as_ptr()));
            }
            hints
        }
    }

    /// The provider to use at `address`.
    pub fn choose(&'static self, address: IpAddr) -> io::Result<Info> {
        let is_chosen = std::env::var_os("FI_PROVIDER").is_some_and(|name| !name.is_empty());
        let hints = Info(self, self.hints((!is_chosen).then_some(c"tcp")));
        if hints.1.is_null() {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let node = CString::new(address.to_string())?;
        let mut found = Info(self, null_mut());
        // SAFETY: every pointer outlives the call.
        let code =
            unsafe { (self.getinfo)(abi::VERSION, node.as_ptr(), c"0".as_ptr(), abi::SOURCE, hints.1, &mut found.1) };
        let wanted =
            if is_chosen { "a provider in FI_PROVIDER that needs no registered memory" } else { "its tcp provider" };
        self.check(&format!("find {wanted} for {address}"), code).map(|()| found)
    }
}

/// An `fi_info` that is ours to free.
pub struct Info(pub &'static Library, pub *mut abi::Info);

impl Drop for Info {
    fn drop(&mut self) {
        // SAFETY: it is null or ours.
        unsafe { (self.0.freeinfo)(self.1) }
    }
}

/// An open object, which is closed with this.
pub struct Handle<Tables>(*mut abi::Object<Tables>);

impl<Tables: Copy> Handle<Tables> {
    /// # Safety
    /// If `open` gives 0, it has stored an object of this kind, whose parents outlive the handle.
    pub unsafe fn open(step: &str, open: impl FnOnce(*mut *mut abi::Object<Tables>) -> c_int) -> io::Result<Self> {
        let mut object = null_mut();
        Library::get()?.check(step, open(&mut object))?;
        Ok(Self(object))
    }

    pub fn tables(&self) -> Tables {
        // SAFETY: it is open.
        unsafe { (*self.0).tables }
    }
}

impl<Tables> Handle<Tables> {
    pub fn fid(&self) -> *mut Fid {
        self.0.cast()
    }

    pub fn ops(&self) -> &abi::FidOps {
        // SAFETY: it is open, and every object has this table.
        unsafe { &*(*self.fid()).ops }
    }
}

impl<Tables> Drop for Handle<Tables> {
    fn drop(&mut self) {
        // SAFETY: it is open, and is not used again.
        unsafe { (self.ops().close)(self.fid()) };
    }
}
