//! The file of `--insert_op_conf`, which is in the text format of Protocol Buffers.

use std::collections::BTreeSet;
use std::path::Path;

use input::{Mistake, quote, show};

use super::block::Block;

const MAX_BYTES: u64 = 1 << 20;
const MARKS: [char; 9] = ['{', '}', '<', '>', '[', ']', ':', ',', ';'];

/// The file's `aipp_op` blocks, each with its line.
pub fn read_file(path: &Path) -> Result<Vec<(usize, Block)>, String> {
    let text = input::file::read_text(path, "an AIPP file", MAX_BYTES)
        .map_err(|cause| format!("cannot read {}: {cause}", show::path(path)))?;
    let mut tokens = Tokens { rest: &text, line: 1 };
    blocks(&mut tokens).map_err(|cause| Mistake { line: tokens.line, cause }.in_file(path))
}

#[derive(Clone, Copy)]
struct Tokens<'a> {
    rest: &'a str,
    /// That of the last token.
    line: usize,
}

impl<'a> Tokens<'a> {
    /// A mark, a word, or text in its quotes. It is empty at the end.
    fn next(&mut self) -> &'a str {
        let mut in_comment = false;
        let mut lines = 0;
        let start = self.rest.find(|c: char| {
            in_comment = c == '#' || in_comment && c != '\n';
            lines += usize::from(c == '\n');
            !in_comment && !c.is_whitespace()
        });
        let Some(rest) = start.map(|start| &self.rest[start..]) else { return "" };
        let len = if rest.starts_with(MARKS) {
            1
        } else if rest.starts_with(['"', '\'']) {
            rest[1..].find([char::from(rest.as_bytes()[0]), '\n']).map_or(rest.len(), |end| end + 2)
        } else {
            rest.find(|c: char| c.is_whitespace() || c == '#' || MARKS.contains(&c)).unwrap_or(rest.len())
        };
        self.line += lines;
        self.rest = &rest[len..];
        &rest[..len]
    }

    /// Takes the next token if it is `mark`.
    fn skip(&mut self, mark: &str) -> bool {
        let mut ahead = *self;
        let is_there = ahead.next() == mark;
        if is_there {
            *self = ahead;
        }
        is_there
    }

    fn skip_separator(&mut self) {
        _ = self.skip(",") || self.skip(";");
    }
}

fn unexpected(token: &str, wanted: &str) -> String {
    let found = if token.is_empty() { "the end of the file".to_owned() } else { quote(token) };
    format!("expected {wanted}, and found {found}{}", show::lookalike(token))
}

fn blocks(tokens: &mut Tokens) -> Result<Vec<(usize, Block)>, String> {
    let mut blocks = Vec::new();
    loop {
        match tokens.next() {
            "" if !blocks.is_empty() => return Ok(blocks),
            "aipp_op" => blocks.push((tokens.line, block(tokens)?)),
            other => return Err(unexpected(other, "aipp_op")),
        }
        tokens.skip_separator();
    }
}

fn block(tokens: &mut Tokens) -> Result<Block, String> {
    tokens.skip(":");
    let end = match tokens.next() {
        "{" => "}",
        "<" => ">",
        other => return Err(unexpected(other, "{")),
    };
    let mut block = Block::default();
    let mut keys = BTreeSet::new();
    while !tokens.skip(end) {
        let key = tokens.next();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(unexpected(key, &format!("a key or {end}")));
        }
        if !tokens.skip(":") {
            return Err(unexpected(tokens.next(), &format!("a colon after {}", quote(key))));
        }
        let is_list = tokens.skip("[");
        let value = tokens.next();
        let unquoted = ['"', '\''].iter().find_map(|&mark| value.strip_prefix(mark)?.strip_suffix(mark));
        if unquoted.is_some() != (key == "related_input_name") || value.is_empty() {
            return Err(unexpected(value, "a value, which is in quotes only if it is a name"));
        }
        let refusal = |cause| format!("{}: {cause}{}", quote(key), show::lookalike(value));
        block.set(key, unquoted.unwrap_or(value)).map_err(refusal)?;
        if !keys.insert(key) || is_list && !tokens.skip("]") {
            return Err(format!("{} has more than one value", quote(key)));
        }
        tokens.skip_separator();
    }
    Ok(block)
}
