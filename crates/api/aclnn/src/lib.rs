//! The aclnn API: descriptors, the two-phase protocol, and operators as work on streams.
//!
//! An operator is one function in `operators/`:
//!
//! ```text
//! /// This comment goes in aclnnop/aclnn_mul.h.
//! #[operator(mul)]
//! fn aclnnMul(self_: Input, other: Input, out: Output) -> Plan {
//!     map(formula!(|x, y| x.times(y)), [&self_, &other], &out)
//! }
//! ```
//!
//! That yields `aclnnMulGetWorkspaceSize`, `aclnnMul` and their prototypes. Without a body, both are unsupported.
//! The parameters' types, which are in `parameters`, say what C passes and what the operator reads and writes.
//!
//! The body is called in the first phase, on tensors without bytes, and its job is dropped. It is called again each
//! time the work runs, and then its job is run. So it checks everything outside the job, and touches elements only
//! inside.

mod abi;
mod api;
mod arguments;
mod base;
pub mod codes;
mod descriptors;
mod executor;
mod fused;
mod init;
mod operators;
mod parameters;
pub mod prelude;
mod task;
mod weight_size;

use api::Api;
