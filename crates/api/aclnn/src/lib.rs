//! The aclnn API: descriptors, the two-phase protocol, and operators as work on streams.
//!
//! An operator is one function in `operators/`:
//!
//! ```text
//! /// This comment goes in aclnnop/aclnn_mul.h.
//! #[operator(mul)]
//! #[takes(self_, other, out: ORDINARY)]
//! fn aclnnMul(self_: Input, other: Input, out: Output) -> Plan {
//!     map(MULTIPLY, [&self_, &other], &out)
//! }
//! ```
//!
//! That yields `aclnnMulGetWorkspaceSize`, `aclnnMul` and their prototypes. Without a body, both are unsupported.
//! The parameters' types, which are in `parameters`, say what C passes and what the operator may write.
//! `#[takes]` gives the element types on each product; see `element_types`. `#[on_card]` names an `executor::OnCard`.
//!
//! The body is called in the first phase, on tensors without bytes. What its job reads and writes is noted, and the
//! job is dropped. The body is called again each time the work runs, and then its job is run. So it checks everything
//! outside the job, and touches elements only inside.
//!
//! | Module, each above those that it uses | Holds |
//! | --- | --- |
//! | `operators`, `base`, `init`, `weight_size`, `format_size` | the entry points |
//! | `custom` | the operators that users build |
//! | `exports` | the way from an operator's two exports to its phases, or to the vendor |
//! | `executor` | the two phases |
//! | `complex` | calls with complex numbers |
//! | `recent` | the plans of recent calls |
//! | `fused`, `task`, `workspace` | planned work, and its run on a stream |
//! | `parameters` | the types of a body's parameters |
//! | `arguments` | a call's arguments, copied out of their descriptors |
//! | `packing`, `labels` | where the elements of a described tensor lie, and which dimension is its channels |
//! | `checks`, `tiling_rules`, `element_types` | what arguments mean, and which of them a card refuses |
//! | `descriptors` | the objects behind handles |

mod abi;
mod api;
mod arguments;
mod base;
mod checks;
pub mod codes;
mod complex;
mod custom;
mod descriptors;
mod element_types;
mod errors;
mod executor;
mod exports;
mod format_size;
mod fused;
mod init;
mod inspect;
mod labels;
mod operators;
mod packing;
mod parameters;
pub mod prelude;
mod recent;
mod task;
mod tiling_rules;
#[cfg(test)]
mod type_table;
mod weight_size;
mod workspace;
