//! The rules for dependencies between crates.

use std::collections::BTreeSet;

use super::workspace::{Package, Workspace};

/// The folders under `crates/`, from the bottom up. The crates beside these folders are the top layer.
const LAYERS: [&str; 4] = ["base", "engine", "boundary", "api"];
const TOP: usize = LAYERS.len();
const MOST_CRATES: usize = 24;
/// A crate belongs to a vendor if it is one of these, or depends on it by any route.
const VENDORS: [&str; 2] = ["ascend", "houmo"];

pub fn faults(workspace: &Workspace) -> Vec<String> {
    let mut faults = Vec::new();
    if workspace.packages.len() > MOST_CRATES {
        faults.push(format!("there are {} crates, and at most {MOST_CRATES} are allowed", workspace.packages.len()));
    }
    for package in &workspace.packages {
        let name = &package.name;
        let Some(own_layer) = layer(workspace, package) else {
            faults.push(format!("{name} is neither in crates/ nor in one of its layer folders {LAYERS:?}"));
            continue;
        };
        for used in workspace.used_by(package) {
            if layer(workspace, used).is_some_and(|used_layer| used_layer > own_layer) {
                faults.push(format!("{name} depends on {}, which is in a higher layer", used.name));
            }
        }
        let reached = reached_from(workspace, package);
        if own_layer != TOP && VENDORS.iter().all(|vendor| reached.contains(vendor)) {
            faults.push(format!("{name} joins {}, which only the top layer may do", VENDORS.join(" and ")));
        }
    }
    faults
}

fn layer(workspace: &Workspace, package: &Package) -> Option<usize> {
    let folder = package.manifest_path.ancestors().nth(2)?;
    let crates = workspace.workspace_root.join("crates");
    if folder == crates { Some(TOP) } else { LAYERS.iter().position(|layer| folder == crates.join(layer)) }
}

/// The names of `start` and of all that it depends on.
fn reached_from<'a>(workspace: &'a Workspace, start: &'a Package) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(package) = pending.pop() {
        if reached.insert(package.name.as_str()) {
            pending.extend(workspace.used_by(package));
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each crate is given as `FOLDER DEPENDENCY...`.
    fn faults_of(crates: &[&str]) -> Vec<String> {
        let package = |text: &&str| {
            let mut words = text.split(' ');
            let folder = words.next().unwrap();
            json!({
                "name": folder.rsplit('/').next(),
                "manifest_path": format!("/w/crates/{folder}/Cargo.toml"),
                "dependencies": words.map(|name| json!({ "name": name, "path": "/w" })).collect::<Vec<_>>(),
                "targets": [],
            })
        };
        let metadata = json!({ "workspace_root": "/w", "packages": crates.iter().map(package).collect::<Vec<_>>() });
        faults(&serde_json::from_value(metadata).unwrap())
    }

    #[test]
    fn a_crate_may_use_its_own_layer_and_those_below() {
        let crates = ["base/input", "engine/sim input", "engine/check sim", "api/acl check input", "cli acl"];
        assert_eq!(faults_of(&crates), [""; 0]);
    }

    #[test]
    fn a_dependency_that_points_up_is_a_fault() {
        let faults = faults_of(&["base/input sim", "engine/sim", "api/acl cli", "cli"]);
        assert_eq!(
            faults,
            ["input depends on sim, which is in a higher layer", "acl depends on cli, which is in a higher layer"]
        );
    }

    #[test]
    fn only_the_top_layer_joins_the_vendors() {
        let vendors = ["boundary/ascend", "boundary/houmo", "api/acl ascend", "api/tcim houmo", "npushim acl tcim"];
        assert_eq!(faults_of(&vendors), [""; 0]);
        let faults = faults_of(&[&vendors[..], &["api/hccl acl tcim"]].concat());
        assert_eq!(faults, ["hccl joins ascend and houmo, which only the top layer may do"]);
        let faults = faults_of(&["boundary/ascend", "boundary/houmo ascend"]);
        assert_eq!(faults, ["houmo joins ascend and houmo, which only the top layer may do"]);
    }

    #[test]
    fn a_crate_outside_the_layers_is_a_fault() {
        assert!(faults_of(&["misc/thing"])[0].starts_with("thing is neither in crates/"));
    }

    #[test]
    fn the_25th_crate_is_a_fault() {
        let names: Vec<_> = (0..25).map(|number| format!("base/c{number}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        assert_eq!(faults_of(&names[..24]), [""; 0]);
        assert_eq!(faults_of(&names), ["there are 25 crates, and at most 24 are allowed"]);
    }
}
