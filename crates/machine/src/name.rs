//! Names as people type them.

/// Whether two names differ only in letter case, spaces, hyphens and underscores.
pub fn same(left: &str, right: &str) -> bool {
    letters(left).eq(letters(right))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| !c.is_whitespace() && c != '-' && c != '_').map(|c| c.to_ascii_lowercase())
}

/// The names, separated by commas.
pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().collect::<Vec<_>>().join(", ")
}

/// A user's text, made safe and short enough for one line of a terminal.
pub fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 200;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// `text` with its control characters spelled out.
pub fn escape(text: &str) -> String {
    let spell = |c: char| if "'\"\\".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    text.chars().map(spell).collect()
}
