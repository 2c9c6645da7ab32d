//! Reads the TOML that users type, and says where it is wrong.

mod field;

pub use field::Field;
use toml::de::DeTable;
use toml_parser::lexer::TokenKind;

use crate::mistake::line_at;
use crate::{Mistake, quote, show};

/// Of brackets and dotted keys together. The parser bounds each alone, which leaves their product too deep for a
/// small stack.
const MAX_DEPTH: usize = 16;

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

/// Bounds the nesting, and makes wide spaces plain outside of strings.
fn tidy(source: &str) -> Result<String, Mistake> {
    let mut tidied = String::with_capacity(source.len());
    let mut brackets = 0usize;
    let mut dots = 0;
    for token in toml_parser::Source::new(source).lex() {
        let start = token.span().start();
        let text = &source[start..token.span().end()];
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => brackets += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => brackets = brackets.saturating_sub(1),
            TokenKind::Dot => dots += 1,
            TokenKind::Equals | TokenKind::Comma | TokenKind::Newline => dots = 0,
            _ => {}
        }
        if brackets + dots > MAX_DEPTH {
            let cause = format!("brackets and dotted keys nest deeper than {MAX_DEPTH}");
            return Err(Mistake::at(source, start, cause));
        }
        match token.kind() {
            TokenKind::Atom => tidied += &text.replace(WIDE_SPACES, " "),
            _ => tidied += text,
        }
    }
    Ok(tidied)
}
