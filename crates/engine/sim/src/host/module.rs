//! Asks the dynamic loader which program or library an address is in. Unlike `dladdr`, it does not wait for a
//! `dlopen` whose constructors are running.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ops::Range;
use std::ptr::NonNull;

use super::limits::host_page;

struct Search {
    address: usize,
    found: Option<(String, usize)>,
    segment: Range<usize>,
}

fn search(address: usize) -> Search {
    let mut search = Search { address, found: None, segment: 0..0 };
    // SAFETY: `visit` takes a `Search`, which outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search
}

/// The addresses of the loaded segment that has `address`, or none.
pub fn segment(address: usize) -> Range<usize> {
    search(address).segment
}

/// The file's path, and the offset of `address` from where it was loaded.
pub fn locate(address: usize) -> Option<(String, usize)> {
    let (path, offset) = search(address).found?;
    // The loader has no name for the program itself.
    let path = if path.is_empty() { std::env::args_os().next()?.to_string_lossy().into_owned() } else { path };
    Some((path, offset))
}

/// The name of the exported function that has `address`. This one does wait for a `dlopen`.
pub fn export_around(address: usize) -> Option<String> {
    // SAFETY: the loader only looks the address up. It fills the structure, and a name that it gives is terminated.
    unsafe {
        let mut info = std::mem::zeroed::<libc::Dl_info>();
        let is_named = libc::dladdr(std::ptr::without_provenance(address), &mut info) != 0 && !info.dli_sname.is_null();
        is_named.then(|| CStr::from_ptr(info.dli_sname).to_string_lossy().into_owned())
    }
}

/// The address that `name` has for the library at `path`, which is loaded. This waits for a `dlopen` too.
pub fn export_seen_by(path: &str, name: &CStr) -> Option<usize> {
    let path = CString::new(path).ok()?;
    // SAFETY: both strings are terminated. `RTLD_NOLOAD` runs no code, and the handle is closed once.
    unsafe {
        let library = NonNull::new(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD))?.as_ptr();
        let address = libc::dlsym(library, name.as_ptr());
        libc::dlclose(library);
        (!address.is_null()).then(|| address.addr())
    }
}

unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _size: usize, search: *mut c_void) -> c_int {
    // SAFETY: the loader describes one file, with a terminated name and that many headers. Our caller gave `search`.
    let (bias, name, headers, search) = unsafe {
        let info = &*info;
        let headers = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
        (info.dlpi_addr as usize, CStr::from_ptr(info.dlpi_name), headers, &mut *search.cast::<Search>())
    };
    let mut segments = headers.iter().filter(|header| header.p_type == libc::PT_LOAD).map(|header| {
        let start = bias.wrapping_add(header.p_vaddr as usize);
        start..start + header.p_memsz as usize
    });
    let Some(first) = segments.clone().next() else { return 0 };
    if let Some(segment) = segments.find(|segment| segment.contains(&search.address)) {
        search.segment = segment;
        let base = first.start / host_page() * host_page();
        search.found = Some((name.to_string_lossy().into_owned(), search.address - base));
    }
    search.found.is_some().into()
}
