//! Registering stand-ins for kernels, and the views through which they reach device memory.

use ffi::process;
use sim::memory::Region;
use sim::stream::Access;

use crate::kernel::stand_in::{KernelStandIn, PARAMETERS, RUNNING, STAND_INS};
use crate::prelude::*;

/// Makes `kernel` stand in for the device kernel `name` in later launches. NULL removes the stand-in.
#[entry]
pub fn npushim_register_kernel(name: Text, kernel: npushim_kernel, user_data: *mut c_void) -> Reply {
    let name = name.lossy()?;
    process::ready()?;
    STAND_INS.register(name, kernel.map(|function| KernelStandIn { function, user: Key::of(user_data) }));
    Ok(())
}

/// Gives the size of each of a kernel's parameters, which the launch calls that take an array of pointers need.
#[entry]
pub fn npushim_set_kernel_params(name: Text, #[count(count)] sizes: InArray<usize>, count: usize) -> Reply {
    let name = name.lossy()?;
    let sizes = sizes.to_vec()?;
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
