//! Cuts preprocessed C++ into tokens. It leaves out the system's headers, which are most of the text.

use std::collections::BTreeSet;
use std::ops::Range;

/// A system header is read after all if it has one of these.
const EXTENSIONS: [&str; 3] = ["__global__", "aicore]", "<<<"];

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub file: &'a str,
    pub line: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn ends_statement(&self) -> bool {
        [";", "{", "}"].contains(&self.text)
    }

    pub fn is_name(&self) -> bool {
        self.text.bytes().all(is_word) && !self.text.starts_with(|first: char| first.is_ascii_digit())
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of the quoted text that starts `rest`.
fn quoted(rest: &[u8]) -> usize {
    let mut len = 1;
    while let Some(&byte) = rest.get(len).filter(|&&byte| byte != b'\n') {
        len += if byte == b'\\' && rest.get(len + 1).is_some_and(u8::is_ascii) { 2 } else { 1 };
        if byte == rest[0] {
            break;
        }
    }
    len
}

fn token_len(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_number = bytes[0].is_ascii_digit();
    let word = bytes.iter().take_while(|&&byte| is_word(byte) || is_number && matches!(byte, b'\'' | b'.')).count();
    match bytes[0] {
        b'"' | b'\'' => quoted(bytes),
        _ if ["R", "LR", "uR", "UR", "u8R"].contains(&&rest[..word]) && bytes.get(word) == Some(&b'"') => {
            let end = rest.find('(').map(|open| format!("){}\"", &rest[word + 1..open]));
            end.and_then(|end| Some(rest.find(&end)? + end.len())).unwrap_or(word)
        }
        _ if word > 0 => word,
        _ => ["<<<", "...", "::", "->"].into_iter().find(|mark| rest.starts_with(mark)).map_or(1, str::len),
    }
}

pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut system_files) = (Vec::new(), BTreeSet::new());
    let (mut start, mut file, mut line) = (0, "", 1);
    while let Some(&first) = text.as_bytes().get(start) {
        let rest = &text[start..];
        if first == b'#' {
            let directive = rest.split('\n').next().unwrap_or(rest);
            start += directive.len();
            let Some((number, marked)) = directive[1..].trim_start().split_once(" \"") else { continue };
            let (Ok(number), Some((name, flags))) = (number.parse::<usize>(), marked.rsplit_once('"')) else {
                continue;
            };
            (file, line) = (name, number.saturating_sub(1));
            if flags.contains('1') && flags.contains('3') {
                system_files.insert(name);
            }
            let region = &text[start..start + text[start..].find("\n# ").unwrap_or(text.len() - start)];
            if system_files.contains(name) && !EXTENSIONS.iter().any(|mark| region.contains(mark)) {
                start += region.len();
            }
        } else if first.is_ascii_whitespace() {
            line = line.saturating_add(usize::from(first == b'\n'));
            start += 1;
        } else {
            let token = &rest[..token_len(rest)];
            tokens.push(Token { text: token, start, file, line });
            start += token.len();
        }
    }
    tokens
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0usize;
    let closes = |token: &Token| {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    };
    tokens.get(open..)?.iter().position(closes).map(|distance| open + distance)
}

/// The index of the name before `end`, and before its template arguments if it has some.
pub fn name_before(tokens: &[Token], end: usize) -> Option<usize> {
    let (mut angles, mut brackets) = (0, 0);
    (0..end).rev().find(|&index| {
        match tokens[index].text {
            ")" => brackets += 1,
            "(" => brackets -= 1,
            ">" if brackets == 0 => angles += 1,
            "<" if brackets == 0 => angles -= 1,
            _ => return angles <= 0 && brackets <= 0,
        }
        false
    })
}

/// Where the statement or declaration that has `index` starts.
pub fn statement_start(tokens: &[Token], index: usize) -> usize {
    tokens[..index].iter().rposition(Token::ends_statement).map_or(0, |end| end + 1)
}

/// The parts of `list` between its commas. Each `<` counts as a bracket.
pub fn split(tokens: &[Token], list: Range<usize>) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), list.start, 0);
    for index in list.clone() {
        match tokens[index].text {
            "(" | "[" | "{" | "<" => depth += 1,
            ")" | "]" | "}" | ">" => depth -= 1,
            "," if depth == 0 => parts.push(std::mem::replace(&mut start, index + 1)..index),
            _ => {}
        }
    }
    parts.push(start..list.end.max(start));
    parts
}

pub fn join(tokens: &[Token]) -> String {
    let spaced = |(index, token): (usize, &Token)| {
        let is_apart = index > 0 && tokens[index - 1].end() != token.start;
        format!("{}{}", if is_apart { " " } else { "" }, token.text)
    };
    tokens.iter().enumerate().map(spaced).collect()
}
