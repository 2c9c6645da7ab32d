//! A user's text inside our messages.

use std::path::Path;

/// Whether a terminal would act on `c`, or reorder the text around it.
pub(crate) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one line, with its control characters spelled out.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Without quotes. A very long one loses its start, since its end names the file.
pub fn path(path: &Path) -> String {
    const MAX_CHARS: usize = 400;
    let text = escape(&path.to_string_lossy());
    match text.char_indices().nth_back(MAX_CHARS) {
        Some((at, last_dropped)) => format!("...{}", &text[at + last_dropped.len_utf8()..]),
        None => text,
    }
}

/// In quotes, cut short, and with whatever cannot be seen spelled out.
pub fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 120;
    let (start, ellipsis) = cut(text, MAX_CHARS);
    format!("{start:?}{ellipsis}")
}

/// The start of `text`, and what to put after it.
pub(crate) fn cut(text: &str, max_chars: usize) -> (&str, &str) {
    text.char_indices().nth(max_chars).map_or((text, ""), |(end, _)| (&text[..end], "..."))
}

/// A clause for the end of a message, if `text` has punctuation from a word processor or a Chinese input method.
pub fn lookalike(text: &str) -> String {
    let found = text.chars().find(|c| matches!(c, '‐'..='‟' | '−' | '、' | '。' | '【' | '】' | '！'..='～'));
    found.map(|c| format!("; {c} is U+{:04X}, not the ASCII character that it resembles", c as u32)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_terminal_acts_on_is_spelled_out() {
        assert_eq!(escape("\x1b[2J\u{9b}1m\r\n\x7f\u{202e}"), r"\u{1b}[2J\u{9b}1m\r\n\u{7f}\u{202e}");
        assert_eq!(escape("模型 \"e\u{301}\" a\\b"), "模型 \"e\u{301}\" a\\b");
    }

    #[test]
    fn a_long_path_keeps_its_end() {
        let end = "模".repeat(398) + "/a";
        assert_eq!(path(end.as_ref()), end);
        assert_eq!(path(("../".repeat(3000) + &end).as_ref()), format!("...{end}"));
    }

    #[test]
    fn a_quotation_is_cut_between_characters() {
        assert_eq!(quote(&"模".repeat(121)), format!("\"{}\"...", "模".repeat(120)));
        assert_eq!(quote("a\"\u{200b}"), r#""a\"\u{200b}""#);
    }
}
