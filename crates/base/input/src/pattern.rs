//! Names with wildcards.

use std::fmt;

use wildmatch::WildMatchPattern;

/// A name in which `*` stands for any characters, and every other character for itself.
// The library also wants a wildcard for one character. It gets NUL, which no file or argument of ours can hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern(WildMatchPattern<'*', '\0'>);

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self(WildMatchPattern::new(text))
    }

    /// Whether all of `text` matches.
    pub fn matches(&self, text: &str) -> bool {
        self.0.matches(text)
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.pattern_chars().contains(&'*')
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_characters() {
        for pattern in ["*", "aclrtMalloc", "acl*", "*Malloc", "a*rt*M*c", "aclrtMalloc*", "acl**c"] {
            assert!(Pattern::new(pattern).matches("aclrtMalloc"), "{pattern}");
        }
        for pattern in ["", "aclrt", "*Host", "aclrtM*Malloc", "*M*rt*", "ACL*"] {
            assert!(!Pattern::new(pattern).matches("aclrtMalloc"), "{pattern}");
        }
    }

    #[test]
    fn no_other_character_is_special() {
        for text in ["a?c", "a.c", "a[b]c", "a{b,x}c", r"a\bc", "ab+c", "^abc$", "a%c", "a_c"] {
            let pattern = Pattern::new(text);
            assert!(pattern.matches(text) && !pattern.matches("abc") && !pattern.has_wildcard(), "{text}");
        }
    }
}
