//! Reporting, and the mistakes that `GetTiling` lets through.

use ascend::mc2::allocator::{self, TargetCommunicator};
use ascend::mc2::manual::{self, Configuration};
use ascend::mc2::{CcBlob, InitBlob};
use check::{Finding, FindingKind, Severity};
use ffi::{current_call, process};
use machine::Soc;

use crate::api::method;
use crate::kit::scope;

pub fn finding(severity: Severity, message: String) -> Finding {
    Finding::new(FindingKind::Tiling, severity, method(current_call().name), message)
}

pub fn report(finding: &Finding) {
    scope::note(finding);
    process::report(finding);
}

/// Warns of each rule of the manual that is broken, and says whether there was none.
pub fn check_manual(soc_name: &str, configuration: &Configuration) -> bool {
    let breaches = manual::breaches(soc_name, configuration);
    let documented = breaches.is_empty();
    for breach in breaches {
        report(&finding(Severity::Warning, breach.message));
    }
    documented
}

/// Warns if the launch would refuse this task as an init blob's `count`th. Nothing says that it will be launched.
pub fn check_launch(soc_name: &str, task: CcBlob, count: usize) {
    let Some(soc) = Soc::find(soc_name) else { return };
    if let Err(refusal) = allocator::check(soc.product, &vec![task; count], TargetCommunicator::default()) {
        report(&finding(Severity::Warning, format!("the launch will fail: {refusal}")));
    }
}

pub fn check_placement(init_blob: usize, cc_blob: usize) {
    let place = match cc_blob.checked_sub(init_blob) {
        Some(offset) if InitBlob::can_reach(offset as u64) => return,
        Some(offset) if offset < InitBlob::SIZE => "overlaps".to_owned(),
        Some(offset) => format!("lies {offset} bytes after"),
        None => format!("lies {} bytes before", init_blob - cc_blob),
    };
    let message = format!(
        "the Mc2CcTiling {place} its Mc2InitTiling; the launch takes the start of the tiling data as the init blob, \
         so keep both in one struct with Mc2InitTiling as its first member"
    );
    report(&finding(Severity::Error, message).whatever_the_numbers());
}
