//! JUnit's XML, which CI pages show as a list of tests. Each test or command that is known is one case.

use std::collections::BTreeMap;

use anyhow::Result;
use check::SourceRoot;
use serde::Serialize;
use serde_json::json;

use super::results::{Results, Verdict, name_of};
use super::{groups, template};

pub const MARK: &str = "<testsuites name=\"npushim\"";

#[derive(Default, Serialize)]
struct Case {
    seconds: f64,
    /// Of its first failure.
    kind: String,
    message: String,
    place: Option<(String, u32)>,
    /// The reports that fail it, and the others.
    failures: String,
    output: String,
}

impl Case {
    fn fail(&mut self, kind: &str, message: String, text: &str) {
        if self.failures.is_empty() {
            self.kind = kind.to_owned();
            self.message = message;
        }
        self.failures += text;
    }
}

pub fn render(results: &Results) -> Result<String> {
    let root = SourceRoot::find();
    let runs = results.runs();
    let mut cases = BTreeMap::<String, Case>::new();
    for test in runs.iter().flat_map(|run| &run.tests) {
        cases.entry(name_of(&test.origin)).or_default().seconds += test.seconds;
    }
    for group in groups::of(results) {
        let record = &group.record;
        let name = Some(name_of(&record.origin)).filter(|name| !name.is_empty());
        let case = cases.entry(name.unwrap_or_else(|| results.name().to_owned())).or_default();
        let ranks = if group.ranks.is_empty() { String::new() } else { groups::name_ranks(&group.ranks) + ": " };
        let text = format!("{ranks}{}: {}", record.severity.name(), record.text());
        if group.verdict == Verdict::Fails {
            case.place = case.place.take().or_else(|| {
                let frame = record.place(&root)?;
                Some((root.shorten(frame.file.as_ref()?), frame.line?))
            });
            case.fail(&record.kind, record.headline(), &text);
        } else {
            case.output += &text;
        }
    }
    for run in runs {
        for (origin, text) in &run.stops {
            cases.entry(name_of(origin)).or_default().output += text;
        }
        // A run that fails for a reason of its own must not look green.
        let trouble = match run.status {
            None => Some(("unfinished", "the run did not finish".to_owned())),
            Some(status @ 1..) if !run.runs().iter().any(|run| run.fails()) => {
                Some(("status", format!("the exit status was {status}")))
            }
            Some(_) => None,
        };
        if let Some((kind, message)) = trouble {
            cases.entry(run.name().to_owned()).or_default().fail(kind, message.clone(), &(message + "\n"));
        } else if run.status == Some(0) && run.tests.is_empty() && run.inner.is_empty() && !run.fails() {
            cases.entry(run.name().to_owned()).or_default();
        }
    }
    let failures = cases.values().filter(|case| !case.failures.is_empty()).count();
    let values = json!({"suite": results.name(), "failures": failures, "cases": Vec::from_iter(cases)});
    template::render(&[("junit.xml", include_str!("junit.xml"))], &values)
}
