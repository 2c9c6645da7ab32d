//! The workspace's crates, as `cargo metadata` describes them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use crate::tools::{cargo, output};

#[derive(Deserialize)]
pub struct Workspace {
    pub workspace_root: PathBuf,
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    /// Those of its tests and its build script too.
    pub dependencies: Vec<Dependency>,
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Dependency {
    pub name: String,
    /// Only the workspace's own crates have one.
    pub path: Option<PathBuf>,
}

#[derive(Deserialize)]
pub struct Target {
    kind: Vec<String>,
    pub src_path: PathBuf,
}

impl Workspace {
    pub fn load(root: &Path) -> Result<Self> {
        let json = output(cargo().args(["metadata", "--no-deps", "--format-version=1"]).current_dir(root))?;
        Ok(serde_json::from_slice(&json)?)
    }

    /// The workspace's crates that `package` names as its dependencies.
    pub fn used_by<'a>(&'a self, package: &'a Package) -> impl Iterator<Item = &'a Package> {
        self.packages.iter().filter(|other| {
            package.dependencies.iter().any(|dependency| dependency.path.is_some() && dependency.name == other.name)
        })
    }
}

impl Target {
    /// Whether it is a library or a program.
    pub fn is_product(&self) -> bool {
        !self.kind.iter().any(|kind| matches!(kind.as_str(), "test" | "bench" | "example" | "custom-build"))
    }
}
