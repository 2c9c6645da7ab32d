//! What a run says on stderr at its end, where a test runner has not hidden it.

use std::collections::{BTreeMap, BTreeSet};

use check::{Severity, SourceRoot, annotation};
use input::{Size, name, show};

use super::groups::{self, Group};
use super::results::{Peak, Results, Verdict, name_of};
use crate::output::{counted, say};

const FINDINGS_SHOWN: usize = 20;
const STOPS_SHOWN: usize = 8;

/// `2 errors (1 fork, 1 race)`.
fn describe(noun: &str, counts: &BTreeMap<&str, usize>) -> Option<String> {
    let kinds = name::list(counts.iter().map(|(kind, count)| format!("{count} {}", kind.escape_debug())));
    (!counts.is_empty()).then(|| format!("{} ({kinds})", counted(counts.values().sum(), noun)))
}

/// One line, or nothing if there were no findings.
pub fn counts(results: &Results) -> Option<String> {
    let runs = results.runs();
    let findings = || runs.iter().flat_map(|run| &run.findings);
    let [mut errors, mut warnings, mut suppressed] = [(); 3].map(|()| BTreeMap::<&str, usize>::new());
    for (record, _) in findings() {
        let counts = if record.severity == Severity::Warning { &mut warnings } else { &mut errors };
        *counts.entry(&record.kind).or_default() += 1;
    }
    for (kind, count) in runs.iter().flat_map(|run| &run.suppressed) {
        *suppressed.entry(kind).or_default() += count;
    }
    let found = Vec::from_iter(describe("error", &errors).into_iter().chain(describe("warning", &warnings)));
    let mut clauses = Vec::new();
    if !found.is_empty() {
        let mut clause = format!("found {}", found.join(" and "));
        let processes = BTreeSet::from_iter(findings().map(|(record, _)| record.origin.pid)).len();
        if processes > 1 {
            clause += &format!(" in {processes} processes");
        }
        match findings().filter(|(_, verdict)| *verdict == Verdict::Counted).count() {
            0 => {}
            all if all == findings().count() => clause += ", which the program counted itself",
            some => clause += &format!(", of which the program counted {some} itself"),
        }
        clauses.push(clause);
    }
    clauses.extend(describe("finding", &suppressed).map(|counts| format!("suppressed {counts}")));
    (!clauses.is_empty()).then(|| clauses.join("; "))
}

/// A line for each server. Devices with the same peak are named together.
fn peaks(results: &Results) -> Vec<String> {
    let mut highest = BTreeMap::<_, u64>::new();
    for Peak { server, noun, number, bytes } in results.runs().into_iter().flat_map(|run| &run.peaks) {
        let peak = highest.entry((*server, noun, *number)).or_default();
        *peak = (*bytes).max(*peak);
    }
    let mut servers = BTreeMap::<_, BTreeMap<_, Vec<u32>>>::new();
    for ((server, noun, number), bytes) in highest {
        servers.entry(server).or_default().entry((std::cmp::Reverse(bytes), noun)).or_default().push(number);
    }
    let has_servers = servers.keys().any(|&server| server > 0);
    let lines = servers.into_iter().map(|(server, peaks)| {
        let peaks = peaks.into_iter().map(|((bytes, noun), numbers)| {
            format!(
                "{} on {noun}{} {}",
                Size(bytes.0),
                if numbers.len() == 1 { "" } else { "s" },
                name::ranges(numbers)
            )
        });
        let server = if has_servers { format!(" of server {server}") } else { String::new() };
        format!("peak memory{server}: {}", Vec::from_iter(peaks).join("; "))
    });
    lines.collect()
}

fn list(group: &Group, root: &SourceRoot) {
    if group.is_joint() {
        group.record.text().lines().for_each(|line| say(format_args!("  {line}")));
        return;
    }
    say(format_args!("  {}", group.record.headline()));
    let line = |frame: &check::stack::Frame| Some(format!("at {}:{}", root.shorten(frame.file.as_ref()?), frame.line?));
    let who = Some(group.who()).filter(|who| !who.is_empty()).map(|who| format!("in {who}"));
    let parts = Vec::from_iter(group.record.place(root).and_then(line).into_iter().chain(who));
    if !parts.is_empty() {
        say(format_args!("    {}", show::escape(&parts.join(", "))));
    }
}

/// Says nothing of a clean run, unless it is asked to be `complete`.
pub fn print(results: &Results, complete: bool) {
    let runs = results.runs();
    let stops = Vec::from_iter(runs.iter().flat_map(|run| &run.stops));
    for (origin, text) in stops.iter().take(STOPS_SHOWN) {
        let rank = origin.rank.map(|rank| format!(", rank {rank}")).unwrap_or_default();
        say(format_args!("{}{rank} was stopped:", show::escape(&name_of(origin))));
        // With the innermost frame of each stack.
        let is_brief = |line: &&str| !line.starts_with("    ") || line.starts_with("    #0 ");
        text.lines().skip(1).filter(is_brief).for_each(say);
    }
    if stops.len() > STOPS_SHOWN {
        say(format_args!("and {} more were stopped", stops.len() - STOPS_SHOWN));
    }
    counts(results).or(complete.then(|| "found nothing".to_owned())).iter().for_each(say);
    let groups = groups::of(results);
    let root = SourceRoot::find();
    groups.iter().take(FINDINGS_SHOWN).for_each(|group| list(group, &root));
    if groups.len() > FINDINGS_SHOWN {
        say(format_args!("  and {} more; --report FILE keeps them all", groups.len() - FINDINGS_SHOWN));
    }
    if complete || !groups.is_empty() {
        peaks(results).iter().for_each(say);
    }
}

/// On GitHub Actions, shows each finding at its line.
pub fn annotate(results: &Results) {
    if annotation::are_wanted() {
        let root = SourceRoot::find();
        groups::of(results).iter().for_each(|group| annotation::write(&group.record, group.level(), &root));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(kind: &str, severity: &str, pid: u32) -> String {
        format!("{}\n", serde_json::json!({"kind": kind, "severity": severity, "pid": pid}))
    }

    #[test]
    fn the_summary_counts_by_severity_and_kind() {
        let lines =
            [line("race", "error", 1), line("leak", "warning", 1), line("race", "error", 2), line("fork", "error", 2)];
        let summary = counts(&Results::read(lines.concat().as_bytes(), false)).unwrap();
        assert_eq!(summary, "found 3 errors (1 fork, 2 race) and 1 warning (1 leak) in 2 processes");
    }

    #[test]
    fn devices_with_one_peak_are_named_together() {
        let peak = |(number, bytes)| Peak { server: 0, noun: "device".into(), number, bytes };
        let results =
            Results { peaks: [(0, 1024), (1, 4096), (2, 1024), (3, 1024)].map(peak).into(), ..Results::default() };
        assert_eq!(peaks(&results), ["peak memory: 4 KiB on device 1; 1 KiB on devices 0, 2-3"]);
    }
}
