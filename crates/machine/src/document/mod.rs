//! Reads the TOML files that users type, however they were saved, and says where they are wrong.

mod field;
mod text;

pub use field::{Fault, Field, fields};
pub use text::read_text;
use toml::de::DeTable;

use crate::name::escape;
pub use crate::name::{quote, same as same_name};

/// The top-level table.
pub fn parse(source: &str) -> Result<DeTable<'_>, Fault> {
    DeTable::parse(source).map(toml::Spanned::into_inner).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = source.lines().nth(line_index(source, offset)).unwrap_or_default();
        Fault { offset, cause: format!("{} is not valid TOML: {}", quote(line.trim()), escape(error.message())) }
    })
}

impl Fault {
    /// Counted from 1.
    pub fn line(&self, source: &str) -> usize {
        line_index(source, self.offset) + 1
    }
}

fn line_index(source: &str, offset: usize) -> usize {
    source.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
