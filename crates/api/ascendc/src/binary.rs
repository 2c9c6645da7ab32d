//! A fat binary: a shared object of kernels, which the program loads from a file or from memory.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{CString, c_char};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;

use input::kernel_binary;
use libloading::Library;
use nix::sys::memfd::{MFdFlags, memfd_create};
use parking_lot::Mutex;

use crate::abi::npushim_device_kernel;
use crate::compiled::Kernel;

type Finder = unsafe extern "C" fn(*const c_char, *mut *const npushim_device_kernel) -> *const npushim_device_kernel;

/// By trailer. None is unloaded, since a queued launch or a finding may yet need its code, or its file's lines.
static LOADED: Mutex<BTreeMap<Vec<u8>, (Binary, Library, File)>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Binary(Finder);

impl Binary {
    /// A binary that has this among its bytes is `bisheng`'s.
    pub const MARK: &[u8] = kernel_binary::FINDER.as_bytes();

    pub fn load(bytes: &[u8]) -> Result<Self, Box<dyn Error>> {
        let library =
            kernel_binary::library(bytes).ok_or("it is cut short, damaged, or not a fat binary; build it again")?;
        let trailer = &bytes[library.len()..];
        if let Some((binary, ..)) = LOADED.lock().get(trailer) {
            return Ok(*binary);
        }
        let mut file = File::from(memfd_create("npushim-kernels", MFdFlags::MFD_CLOEXEC)?);
        file.write_all(library)?;
        // SAFETY: the compiler has left out the source's constructors, and exports the finder with this type.
        let (library, finder) = unsafe {
            let library = Library::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
            let finder = *library.get::<Finder>(kernel_binary::FINDER)?;
            (library, finder)
        };
        Ok(LOADED.lock().entry(trailer.to_vec()).or_insert((Self(finder), library, file)).0)
    }

    pub fn find(&self, name: &str) -> Result<Option<Kernel>, String> {
        let Ok(name) = CString::new(name) else { return Ok(None) };
        let mut cube_half = std::ptr::null();
        // SAFETY: the finder gives null or the compiler's descriptions, and the library stays loaded.
        unsafe {
            let whole = (self.0)(name.as_ptr(), &mut cube_half).as_ref();
            whole.map(|&whole| Kernel::new(whole, cube_half.as_ref().copied())).transpose()
        }
    }
}
