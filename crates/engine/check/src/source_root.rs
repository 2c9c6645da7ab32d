//! The top of the user's sources, from which code hosts count paths.

use std::env;
use std::path::{Path, PathBuf};

pub struct SourceRoot(pub PathBuf);

impl SourceRoot {
    /// The CI job's checkout, or else the Git work tree around the current directory, or else that directory.
    pub fn find() -> Self {
        let here = env::current_dir().unwrap_or_else(|_| "/".into());
        let named = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].into_iter().filter_map(env::var_os);
        let named = named.filter_map(|path| Path::new(&path).canonicalize().ok()).next();
        let work_tree = || here.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
        Self(named.or_else(work_tree).unwrap_or(here))
    }

    /// The path of a source file from here, if it lies below.
    pub fn relative(&self, file: &str) -> Option<String> {
        let real = Path::new(file).canonicalize().unwrap_or_else(|_| file.into());
        let inside = if real.is_relative() { &real } else { real.strip_prefix(&self.0).ok()? };
        Some(inside.to_string_lossy().into_owned())
    }

    /// As [`Self::relative`], or else the path as it is.
    pub fn shorten(&self, file: &str) -> String {
        self.relative(file).unwrap_or_else(|| file.to_owned())
    }
}
