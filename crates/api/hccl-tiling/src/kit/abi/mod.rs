//! `npushim/kit/core_abi.h`. Operators carry their own copy of the caller, so these functions must stay as they are.

mod checks;
mod matmul;
mod scopes;
mod tables;
