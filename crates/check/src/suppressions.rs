//! Findings that the user knows of, and wants no report for.

use std::path::Path;

use options::pattern;

use crate::Kind;

/// Lines of `KIND:PATTERN`.
#[derive(Debug, Default)]
pub struct Suppressions(Vec<(Option<Kind>, String)>);

impl Suppressions {
    pub fn load(path: &Path) -> Result<Self, String> {
        let text = pattern::read(path).map_err(|error| format!("cannot read the suppressions {path:?}: {error}"))?;
        Self::parse(&text).map_err(|error| format!("{}:{error}", path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let rule = |line: &str| {
            let parts = line.split_once(':').map(|(kind, pattern)| (kind.trim(), pattern.trim()));
            let (kind, pattern) = parts
                .filter(|(_, pattern)| !pattern.is_empty())
                .ok_or_else(|| format!("{line:.80?} is not KIND:PATTERN, as in race:upload_weights"))?;
            Ok((if kind == "*" { None } else { Some(kind.parse()?) }, format!("*{pattern}*")))
        };
        let rules =
            pattern::lines(text).map(|(number, line)| rule(line).map_err(|error: String| format!("{number}: {error}")));
        rules.collect::<Result<_, _>>().map(Self)
    }

    /// Whether a rule for `kind` matches part of any of `names`.
    pub(crate) fn cover(&self, kind: Kind, names: &[&str]) -> bool {
        let mut rules = self.0.iter().filter(|(wanted, _)| wanted.is_none_or(|wanted| wanted == kind));
        rules.any(|(_, pattern)| names.iter().any(|name| pattern::matches(pattern, name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_needs_its_kind_and_part_of_a_name() {
        let rules = Suppressions::parse("# known\nRace : up*weights\n*:libold.so\n").unwrap();
        assert!(rules.cover(Kind::Race, &["main", "net::upload_weights(int)"]));
        assert!(rules.cover(Kind::Leak, &["/opt/libold.so.1"]));
        assert!(!rules.cover(Kind::Leak, &["upload_weights"]));
    }

    #[test]
    fn a_bad_line_is_named() {
        assert!(Suppressions::parse("\nrace").unwrap_err().starts_with("2: \"race\" is not KIND:PATTERN"));
        assert!(Suppressions::parse("rase:x").unwrap_err().starts_with("1: \"rase\" is not a kind of finding"));
    }
}
