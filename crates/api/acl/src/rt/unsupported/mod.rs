//! Functions that the simulator refuses, and the vendor backend forwards.

mod device_code;
mod hardware;
mod memory;
mod model;
mod shared_buffer;
