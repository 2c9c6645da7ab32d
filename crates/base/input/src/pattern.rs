//! Names with wildcards.

/// Whether all of `text` matches `pattern`, in which `*` stands for any characters.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.is_some_and(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some())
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
}
