//! The faults of a run: checked before it starts, and accounted for afterwards.

use anyhow::{Error, Result};
use check::fault::FaultRule;
use check::fault::journal::{JournalEntry, never_fired};
use input::options::Backend;

use crate::elf;
use crate::sdk::SdkTree;

/// Refuses rules that the library would refuse.
pub fn check(rules: &[FaultRule], backend: Backend, sdk: &SdkTree) -> Result<()> {
    if rules.is_empty() {
        return Ok(());
    }
    let symbols = elf::read(&sdk.core(), |elf| elf.exports())?;
    let functions = symbols.iter().filter_map(|symbol| symbol.rsplit("__").next());
    let functions: Vec<_> = functions.filter(|function| check::fault::can_target(function)).collect();
    check::fault::check(rules, &functions, backend).map_err(Error::msg)
}

/// The most calls that matched `wanted` in any one process, or `None` if it fired.
pub fn occasions(wanted: &FaultRule, journal: &[JournalEntry]) -> Option<u64> {
    journal.iter().try_fold(0, |most, entry| match entry {
        JournalEntry::Fired { rule, .. } if *rule == wanted.text => None,
        JournalEntry::Unfired { rule, matched } if *rule == wanted.text => Some(most.max(*matched)),
        _ => Some(most),
    })
}

/// A message for each rule that fired in no process.
pub fn unfired(rules: &[FaultRule], journal: &[JournalEntry]) -> Vec<String> {
    rules.iter().filter_map(|rule| Some(never_fired(&rule.text, occasions(rule, journal)?))).collect()
}
