//! Texts of one rule a line.

use crate::{Mistake, room, show};

/// Gives `read` each line that is neither blank nor a comment.
pub fn parse<T>(text: &str, read: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, Mistake> {
    // A semicolon may part the rules of a line, and a pattern keeps four bytes for each character.
    let count = text.lines().filter(|line| !without_comment(line).is_empty()).count() + text.matches(';').count();
    room::for_tree(512 * count + 16 * text.len()).map_err(|error| Mistake::of_whole_file(&error.to_string()))?;
    let mut rules = Vec::new();
    for (line, rule) in (1..).zip(text.lines().map(without_comment)) {
        if !rule.is_empty() {
            rules.push(read(rule).map_err(|cause| Mistake { line, cause: cause + &show::lookalike(rule) })?);
        }
    }
    Ok(rules)
}

/// A `#` inside a word starts no comment, since C++ names such as `{lambda()#2}` have one.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    let comment = line.match_indices('#').map(|(at, _)| at).find(starts_word);
    line[..comment.unwrap_or(line.len())].trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_blank_lines_are_dropped_but_counted() {
        let text = "a # one\r\n\n#two\n\u{3000}b#2\nc：d";
        assert_eq!(parse(text, |rule| Ok(rule.to_owned())).unwrap(), ["a", "b#2", "c：d"]);
        let mistake = parse(text, |rule| if rule.is_ascii() { Ok(()) } else { Err("bad".to_owned()) }).unwrap_err();
        assert_eq!(mistake.in_file("f".as_ref()), "f:5: bad; ： is U+FF1A, not the ASCII character that it resembles");
    }
}
