//! Checks the shape of the code: which crate may depend on which, and that no files of a crate import each other.

mod circles;
mod layers;
mod modules;
mod workspace;

use std::path::Path;

use anyhow::{Result, ensure};

use workspace::Workspace;

/// Circles are looked for in the crates that `only` names, or in all if it is empty.
pub fn check(root: &Path, only: &[String]) -> Result<()> {
    let workspace = Workspace::load(root)?;
    for name in only {
        ensure!(workspace.packages.iter().any(|package| package.name == *name), "there is no crate named {name}");
    }
    let mut faults = layers::faults(&workspace);
    for package in workspace.packages.iter().filter(|package| only.is_empty() || only.contains(&package.name)) {
        for target in package.targets.iter().filter(|target| target.is_product()) {
            faults.extend(circles::faults(&target.src_path, root)?);
        }
    }
    ensure!(faults.is_empty(), "the code breaks the rules of docs/internals/build.md:\n\n{}", faults.join("\n\n"));
    Ok(())
}
