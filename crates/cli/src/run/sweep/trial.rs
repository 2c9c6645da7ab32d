//! Fails one call, and says what then went wrong.

use std::time::Duration;

use anyhow::Result;
use check::fault::journal::JournalEntry;

use super::found::{self, Found};
use super::plan::{ChosenCall, Plan, Site};
use super::process::{End, Outcome, Runner};

/// Failing one of these leaks by itself, whatever the program does.
const RELEASING: [&str; 4] = ["free", "destroy", "release", "unregister"];
/// How often a program runs before a call that it does not reach is given up.
pub const ATTEMPTS: usize = 3;

/// What all the rules of a sweep share.
pub struct FaultTemplate<'a> {
    pub function: &'a str,
    pub code: Option<&'a str>,
}

impl FaultTemplate<'_> {
    pub fn rule(&self, keys: &str) -> String {
        let code = self.code.map(|code| format!(",code={code}")).unwrap_or_default();
        format!("fail:{},{keys}{code}", self.function)
    }
}

/// A run that went wrong.
pub struct Trouble {
    pub pid: u32,
    pub end: End,
    pub hung_threads: Vec<String>,
    /// Those that the run with no fault had not.
    pub findings: Vec<Found>,
    pub has_fired: bool,
    /// The rule that repeats it.
    pub rule: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Failed,
    /// The site made fewer calls than in the first run, as a loop that polls may.
    FewerCalls,
    Missed,
}

pub struct Trial {
    pub reach: Reach,
    pub troubles: Vec<Trouble>,
}

pub struct Trials<'a> {
    pub runner: &'a Runner,
    pub template: FaultTemplate<'a>,
    pub plan: &'a Plan,
    pub first: &'a Outcome,
    pub timeout: Duration,
}

impl Trials<'_> {
    pub fn try_call(&self, site: &Site, call: &ChosenCall) -> Result<Trial> {
        let rank = if self.plan.has_ranks { format!(",rank={}", call.rank) } else { String::new() };
        let rule = self.template.rule(&format!("site={},nth={}{rank}", call.site, call.nth));
        let mut trial = Trial { reach: Reach::Missed, troubles: Vec::new() };
        for _ in 0..ATTEMPTS {
            let outcome = self.runner.run(&rule, Some(self.timeout))?;
            let mut position = None;
            for entry in &outcome.journal {
                match entry {
                    JournalEntry::Fired { rule: fired, position: at } if *fired == rule => position = Some(*at),
                    JournalEntry::Unfired { rule: unfired, matched: 1.. }
                        if *unfired == rule && outcome.end == self.first.end =>
                    {
                        trial.reach = Reach::FewerCalls;
                    }
                    _ => {}
                }
            }
            // A position outlasts a rebuild of the program, which a site's id does not.
            let by_position = position.filter(|_| self.plan.is_serial);
            let repeat = by_position.map_or_else(|| rule.clone(), |at| self.template.rule(&format!("nth={at}{rank}")));
            trial.troubles.extend(self.trouble(site, &outcome, position.is_some(), repeat));
            if position.is_some() {
                trial.reach = Reach::Failed;
                break;
            }
        }
        Ok(trial)
    }

    fn trouble(&self, site: &Site, outcome: &Outcome, has_fired: bool, rule: String) -> Option<Trouble> {
        let releases = RELEASING.iter().any(|word| site.function.to_lowercase().contains(word));
        let mut findings = found::new_ones(&outcome.findings, &self.first.findings);
        // The other ranks are bound to miss one that gives up.
        findings.retain(|found| !(has_fired && (found.kind() == "peer-lost" || (releases && found.kind() == "leak"))));
        let went_wrong = !findings.is_empty() || !matches!(outcome.end, End::Exited(_));
        let hung_threads = outcome.hung_threads();
        went_wrong.then_some(Trouble { pid: outcome.pid, end: outcome.end, hung_threads, findings, has_fired, rule })
    }
}
