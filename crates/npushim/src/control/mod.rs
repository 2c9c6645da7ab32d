//! The control API, `npushim.h`.

mod faults;
mod findings;
mod machine;
mod memory;
mod pools;
mod ranges;
mod test_cases;
