//! The control API, `npushim.h`.

mod faults;
mod findings;
mod machine;
