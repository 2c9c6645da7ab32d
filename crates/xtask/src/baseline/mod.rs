//! What a released tree promises its programs, one fact to a line: headers, symbols, macros, types and signatures.

mod check;
mod declarations;
mod dwarf;
mod symbols;

pub use check::check;

type Facts = std::collections::BTreeSet<String>;
