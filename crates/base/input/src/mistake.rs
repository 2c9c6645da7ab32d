//! What is wrong in a text, and where.

use std::path::Path;

use crate::show;

/// What is wrong in a file, without the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

impl Mistake {
    /// One that no single line is to blame for.
    pub fn of_whole_file(cause: &str) -> Self {
        Self { line: 1, cause: cause.to_owned() }
    }

    /// One at the byte `offset` of `text`.
    pub(crate) fn at(text: &str, offset: usize, cause: String) -> Self {
        Self { line: line_at(text.as_bytes(), offset), cause }
    }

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
