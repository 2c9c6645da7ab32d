//! Names with wildcards, and files of one rule a line.

/// Whether all of `text` matches `pattern`, in which `*` stands for any characters.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.is_some_and(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some())
}

/// The lines that say something, with their numbers. `#` starts a comment.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| line.split_once('#').map_or(line, |(rule, _)| rule).trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// Reads a file of rules. The bound keeps a device such as `/dev/zero` from filling the memory.
pub fn read(path: &std::path::Path) -> std::io::Result<String> {
    use std::io::{Error, Read};
    const LARGEST: u64 = 1 << 20;
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LARGEST + 1).read_to_end(&mut bytes)?;
    match bytes.len() as u64 {
        0..=LARGEST if bytes.contains(&0) => Err(Error::other("it is not UTF-8 text")),
        0..=LARGEST => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        _ => Err(Error::other("it is larger than 1 MiB")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_characters() {
        for pattern in ["*", "aclrtMalloc", "acl*", "*Malloc", "a*rt*M*c", "aclrtMalloc*"] {
            assert!(matches(pattern, "aclrtMalloc"), "{pattern}");
        }
        for pattern in ["", "aclrt", "*Host", "aclrtM*Malloc", "*M*rt*"] {
            assert!(!matches(pattern, "aclrtMalloc"), "{pattern}");
        }
    }

    #[test]
    fn comments_marks_and_line_ends_are_dropped() {
        assert_eq!(lines("\u{feff}a # one\r\n\n# two\n b\rc").collect::<Vec<_>>(), [(1, "a"), (4, "b"), (5, "c")]);
    }
}
