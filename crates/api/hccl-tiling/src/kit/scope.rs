//! What an `npushim::ProductScope` stands for while it lives. Scopes nest, and each thread has its own.

use std::cell::RefCell;

use check::Finding;
use machine::Soc;

pub struct Scope {
    pub soc: &'static Soc,
    /// Rank counts that come before the process's table.
    pub groups: Vec<(Vec<u8>, i64)>,
    pub findings: Vec<String>,
}

thread_local!(static SCOPES: RefCell<Vec<Scope>> = const { RefCell::new(Vec::new()) });

/// `None` once the thread has begun to exit.
fn with_scopes<T>(access: impl FnOnce(&mut Vec<Scope>) -> Option<T>) -> Option<T> {
    SCOPES.try_with(|scopes| access(&mut scopes.borrow_mut())).ok().flatten()
}

pub fn enter(soc: &'static Soc) -> Option<usize> {
    with_scopes(|scopes| {
        scopes.push(Scope { soc, groups: Vec::new(), findings: Vec::new() });
        Some(scopes.len() - 1)
    })
}

pub fn leave(depth: usize) {
    with_scopes(|scopes| (depth < scopes.len()).then(|| scopes.truncate(depth)));
}

pub fn at<T>(depth: usize, access: impl FnOnce(&mut Scope) -> T) -> Option<T> {
    with_scopes(|scopes| scopes.get_mut(depth).map(access))
}

pub fn soc() -> Option<&'static Soc> {
    with_scopes(|scopes| Some(scopes.last()?.soc))
}

pub fn rank_count(group: &[u8]) -> Option<i64> {
    with_scopes(|scopes| Some(scopes.iter().flat_map(|scope| &scope.groups).rfind(|(name, _)| name == group)?.1))
}

pub fn note(finding: &Finding) {
    with_scopes(|scopes| {
        scopes.last_mut()?.findings.push(format!("{}: {}", finding.severity.name(), finding.message));
        Some(())
    });
}
