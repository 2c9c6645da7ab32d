use ffi::process;
use sim::memory::Region;
use sim::stream::Access;

use crate::kernel::stand_in::{PARAMETERS, REGISTERED, RUNNING, StandIn};
use crate::prelude::*;

/// One block of a kernel's launch. It is valid until the stand-in returns. Later releases may add members.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct npushim_launch {
    /// The kernel's name.
    pub name: *const c_char,
    /// A host copy of the argument block. Pointers in it are device addresses: ask for views of them.
    pub args: *const c_void,
    pub args_size: usize,
    pub block_index: u32,
    pub block_count: u32,
    /// Blocks along x, y and z. `block_index` runs along x first.
    pub grid: [u32; 3],
    /// A SIMT block's threads along x, y and z, else 1, 1, 1.
    pub threads: [u32; 3],
    pub device: i32,
    /// For the view functions.
    pub views: *mut c_void,
}

/// Does the work of one block. Anything but 0 fails the launch: the next synchronize returns 507015, or the
/// value itself if it is a code from 507000 to 507999.
pub type npushim_kernel = Option<unsafe extern "C" fn(launch: *const npushim_launch, user_data: *mut c_void) -> i32>;

/// Makes `kernel` stand in for the device kernel `name` in later launches. NULL removes the stand-in.
#[entry]
pub fn npushim_register_kernel(name: Text, kernel: npushim_kernel, user_data: *mut c_void) -> Reply {
    let name = name.lossy()?;
    process::ready()?;
    match kernel {
        Some(kernel) => REGISTERED.lock().insert(name, StandIn::new(kernel, user_data)),
        None => REGISTERED.lock().remove(&name),
    };
    Ok(())
}

/// Gives the size of each of a kernel's parameters, which the launch calls that take an array of pointers need.
#[entry]
pub fn npushim_set_kernel_params(name: Text, sizes: In<usize>, count: usize) -> Reply {
    let (name, sizes) = (name.lossy()?, sizes.to_vec(count)?);
    ensure!(sizes.iter().all(|size| (1..=1 << 16).contains(size)), invalid, "each size must be 1 to 65536");
    process::ready()?;
    PARAMETERS.lock().insert(name, sizes);
    Ok(())
}

fn view(launch: In<npushim_launch>, addr: Addr, size: usize, access: fn(Region) -> Access) -> Reply<*mut c_void> {
    process::ready()?;
    RUNNING.with(launch.read()?.views, |views| views.open(addr, size, access))?
}

/// A host pointer through which a stand-in reads `size` bytes of device memory, until it returns.
/// A range that is not valid gives NULL, and fails the launch.
#[entry]
pub fn npushim_view_read(launch: In<npushim_launch>, address: ConstAddr, size: usize) -> Reply<*const c_void> {
    view(launch, address, size, Access::Read).map(<*mut c_void>::cast_const)
}

/// As `npushim_view_read`, for bytes that the stand-in writes, and may read.
#[entry]
pub fn npushim_view_write(launch: In<npushim_launch>, address: Addr, size: usize) -> Reply<*mut c_void> {
    view(launch, address, size, Access::Write)
}
