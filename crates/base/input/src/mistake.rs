//! What is wrong in a text, and where.

use std::path::Path;

use crate::show;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

impl Mistake {
    /// One line, in the form that editors and terminals recognize.
    pub fn in_file(&self, path: &Path) -> String {
        const MAX_CHARS: usize = 1000;
        let (cause, ellipsis) = show::cut(&self.cause, MAX_CHARS);
        format!("{}:{}: {}{ellipsis}", show::path(path), self.line, show::escape(cause))
    }
}

/// The line of the byte at `offset`, counted from 1.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
