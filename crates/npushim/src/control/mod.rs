//! The control API, `npushim.h`.

mod findings;
mod machine;
