//! Findings that the user knows of, and wants no report for.

use std::path::Path;

use input::{Mistake, Pattern, file, quote, rules};

use crate::FindingKind;

const MAX_BYTES: u64 = 1 << 20;

/// Lines of `KIND:PATTERN`.
#[derive(Debug, Default, PartialEq)]
pub struct Suppressions(Vec<Rule>);

#[derive(Debug, PartialEq)]
struct Rule {
    kind: Option<FindingKind>,
    pattern: Pattern,
    /// Only a pattern with a slash sees a path's folders: a program may lie in any.
    sees_folders: bool,
}

impl Rule {
    fn matches_path(&self, path: &str) -> bool {
        let file_name = path.rsplit('/').next().unwrap_or(path);
        self.pattern.matches(if self.sees_folders { path } else { file_name })
    }
}

impl Suppressions {
    pub fn load(path: &Path) -> Result<Self, String> {
        let text = file::read_text(path, "a file of suppressions", MAX_BYTES)
            .map_err(|error| format!("cannot read the suppressions {path:?}: {error}"))?;
        Self::parse(&text).map_err(|mistake| mistake.in_file(path))
    }

    fn parse(text: &str) -> Result<Self, Mistake> {
        let rule = |line: &str| {
            let parts = line.split_once(':').map(|(kind, pattern)| (kind.trim(), pattern.trim()));
            let (kind, pattern) = parts
                .filter(|(_, pattern)| !pattern.is_empty())
                .ok_or_else(|| format!("{} is not KIND:PATTERN, as in race:upload_weights", quote(line)))?;
            let kind = if kind == "*" { None } else { Some(kind.parse()?) };
            Ok(Rule { kind, pattern: Pattern::new(&format!("*{pattern}*")), sees_folders: pattern.contains('/') })
        };
        rules::parse(text, rule).map(Self)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a rule for `kind` matches part of one of the `functions`, or of the files at `paths`.
    pub(crate) fn cover(&self, kind: FindingKind, functions: &[&str], paths: &[&str]) -> bool {
        let mut rules = self.0.iter().filter(|rule| rule.kind.is_none_or(|wanted| wanted == kind));
        rules.any(|rule| {
            functions.iter().any(|name| rule.pattern.matches(name)) || paths.iter().any(|path| rule.matches_path(path))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_needs_its_kind_and_part_of_a_name() {
        let rules = Suppressions::parse("# known\nRace : up*weights\n*:libold.so\n").unwrap();
        assert!(rules.cover(FindingKind::Race, &["main", "net::upload_weights(int)"], &[]));
        assert!(rules.cover(FindingKind::Leak, &[], &["/opt/libold.so.1"]));
        assert!(!rules.cover(FindingKind::Leak, &["upload_weights"], &[]));
    }

    #[test]
    fn only_a_pattern_with_a_slash_matches_folders() {
        let rules = Suppressions::parse("leak:cache\nrace:third_party/").unwrap();
        assert!(rules.cover(FindingKind::Leak, &[], &["/src/cache.c"]));
        assert!(!rules.cover(FindingKind::Leak, &["main"], &["/home/me/.cache/app"]));
        assert!(rules.cover(FindingKind::Race, &[], &["/src/third_party/a/b.c"]));
    }

    const SAMPLE: &str = "# known\nuse-after-free:net::upload\nleak:cache* # ours\n*:libold.so\n";

    #[test]
    fn a_lambda_is_told_from_its_neighbour() {
        let rules = Suppressions::parse("race:main::{lambda()#2} # the second").unwrap();
        assert!(rules.cover(FindingKind::Race, &["main::{lambda()#2}::operator()"], &[]));
        assert!(!rules.cover(FindingKind::Race, &["main::{lambda()#1}::operator()"], &[]));
    }

    #[test]
    fn only_the_star_is_a_wildcard() {
        let rules = Suppressions::parse("race:what?.c\nleak:operator[]").unwrap();
        assert!(
            rules.cover(FindingKind::Race, &[], &["/src/what?.c"])
                && !rules.cover(FindingKind::Race, &[], &["/src/whats.c"])
        );
        assert!(
            rules.cover(FindingKind::Leak, &["Pool::operator[](int)"], &[])
                && !rules.cover(FindingKind::Leak, &["operator()"], &[])
        );
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let kinds = ["USE_AFTER_FREE", "Use after free ", "UseAfterFree"];
        input::testing::assert_reads_alike(
            SAMPLE,
            &kinds.map(|it| SAMPLE.replace("use-after-free", it)),
            Suppressions::load,
        );
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = |text| input::testing::read(text, Suppressions::load).unwrap_err();
        assert!(error("\nrace").starts_with("FILE:2: \"race\" is not KIND:PATTERN"));
        assert!(error("rase:x").starts_with("FILE:1: \"rase\" is not a kind of finding"));
    }

    #[test]
    fn a_file_is_bounded() {
        input::testing::assert_bounded(1 << 20, "1 MiB", Suppressions::load);
    }

    #[test]
    fn damaged_rules_are_refused_or_match_their_own_text() {
        input::testing::fuzz(&[SAMPLE.as_bytes()], "race: leak *: ** {lambda()#2}", |path| {
            let rules = Suppressions::load(path)?;
            for Rule { kind, pattern, .. } in &rules.0 {
                assert!(rules.cover(
                    kind.unwrap_or(FindingKind::Fork),
                    &[&pattern.to_string().replace('*', "模")],
                    &[]
                ));
            }
            Ok(())
        });
    }
}
