//! Reads the TOML that users type, and says where it is wrong.

mod census;
mod field;

use census::Census;
pub use field::Field;
use toml::de::DeTable;
use toml_parser::lexer::TokenKind;

use crate::mistake::line_at;
use crate::{Mistake, quote, room, show};

/// Spaces that come with text copied from a web page, or typed with a Chinese input method.
const WIDE_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{3000}'];

/// Gives `build` the values of `keys`, which are all that the top level may hold. A key that heads a table is given
/// as it is typed, in brackets.
pub fn read<T, const N: usize>(
    source: &str,
    keys: [&str; N],
    build: impl FnOnce([Option<Field>; N]) -> Result<T, Mistake>,
) -> Result<T, Mistake> {
    let source = tidy(source)?;
    let root = DeTable::parse(&source).map_err(|error| {
        let line = line_at(source.as_bytes(), error.span().map_or(0, |span| span.start));
        let text = source.lines().nth(line - 1).unwrap_or_default().trim();
        let cause = format!("{} is not valid TOML: {}{}", quote(text), error.message(), show::lookalike(text));
        Mistake { line, cause }
    })?;
    build(field::fields(root.get_ref(), "", keys, &source)?)
}

/// Bounds the tree, and makes wide spaces plain outside of strings.
fn tidy(source: &str) -> Result<String, Mistake> {
    let no_room = |error: std::io::Error| Mistake::of_whole_file(&error.to_string());
    room::for_blocks(3 * source.len()).map_err(no_room)?;
    let mut tidied = String::with_capacity(source.len());
    let mut census = Census::default();
    for token in toml_parser::Source::new(source).lex() {
        let start = token.span().start();
        let text = &source[start..token.span().end()];
        census.count(token.kind()).map_err(|cause| Mistake::at(source, start, cause))?;
        match token.kind() {
            TokenKind::Atom => tidied += &text.replace(WIDE_SPACES, " "),
            _ => tidied += text,
        }
    }
    // The parser sizes its first list by the text's length, and strings are copied.
    room::for_tree(census.tree_bytes() + 12 * source.len()).map_err(no_room)?;
    Ok(tidied)
}
