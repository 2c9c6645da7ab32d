//! What `acl_rt.h` declares besides functions.

mod builtin_task;
mod device;
mod event;
mod fault;
mod graph;
mod init;
mod kernel;
mod memory;
mod stream;
mod virtual_memory;

pub use builtin_task::*;
pub use device::*;
pub use event::*;
pub use fault::*;
pub use graph::*;
pub use init::*;
pub use kernel::*;
pub use memory::*;
pub use stream::*;
pub use virtual_memory::*;
