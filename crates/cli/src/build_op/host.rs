//! Shared libraries of host code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::jobs::{self, Job, Workshop};
use crate::sdk::SdkTree;

const DEEPEST: usize = 16;

/// The files below `folder`, the nearest first. Hidden ones are left out.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    for _ in 0..DEEPEST {
        let mut paths = Vec::new();
        for folder in std::mem::take(&mut folders) {
            let entries = fs::read_dir(&folder).with_context(|| format!("cannot read {folder:?}"))?.flatten();
            paths.extend(entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b".")).map(|it| it.path()));
        }
        paths.sort();
        for path in paths {
            // A link to a folder that holds it would give each file again and again.
            let is_loop = || {
                path.canonicalize().is_ok_and(|real| {
                    path.parent().and_then(|it| it.canonicalize().ok()).is_some_and(|it| it.starts_with(real))
                })
            };
            if !path.is_dir() {
                files.push(path);
            } else if !is_loop() {
                folders.push(path);
            }
        }
    }
    Ok(files)
}

pub fn is_cpp(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["cpp", "cc", "cxx"].iter().any(|known| extension == *known))
}

/// The files that `flags` may have the linker copy from: by path, or by `-L` and `-l`. Not all of them exist.
fn linked_files(flags: &[OsString]) -> Vec<PathBuf> {
    let flags = flags.iter().filter_map(|flag| flag.to_str());
    let words: Vec<_> =
        flags.flat_map(|flag| flag.strip_prefix("-Wl,").map_or(vec![flag], |rest| rest.split(',').collect())).collect();
    let values = |option: &str| -> Vec<&str> {
        let value = |index: usize| match words[index].strip_prefix(option)? {
            "" => words.get(index + 1).copied(),
            joined => Some(joined),
        };
        (0..words.len()).filter_map(value).collect()
    };
    let mut folders: Vec<_> = values("-L").into_iter().map(PathBuf::from).collect();
    folders.extend(env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths));
    let mut files: Vec<_> = words.iter().map(PathBuf::from).filter(|path| path.is_file()).collect();
    for name in values("-l") {
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), str::to_owned);
        files.extend(folders.iter().map(|folder| folder.join(&file)));
    }
    files
}

pub struct Library<'a> {
    pub name: &'a str,
    pub sources: &'a [PathBuf],
    /// For compiling, and for linking.
    pub flags: &'a [OsString],
    pub links: &'a [&'a str],
}

impl Library<'_> {
    pub fn build(&self, sdk: &SdkTree, workshop: &Workshop) -> Result<PathBuf> {
        let compile = |source: &PathBuf| {
            let (mut command, object) =
                (Command::new(jobs::compiler()), workshop.path(&format!("{}.o", jobs::hash(source))));
            command
                .args(["-std=gnu++17", "-g1", "-fPIC", "-fvisibility=hidden", "-MD", "-MT", "object"])
                .args(self.flags);
            command.arg("-I").arg(sdk.path("include")).arg("-c").arg(source).arg("-o").arg(&object);
            Job::new(Some(format!("compiling {}", source.file_name().unwrap_or_default().display())), command, object)
        };
        let jobs: Vec<_> = self.sources.iter().map(compile).collect();
        let mut inputs: Vec<_> = jobs.iter().map(|job| job.output.clone()).collect();
        workshop.run(jobs)?;

        let (mut command, library) = (Command::new(jobs::compiler()), workshop.path(self.name));
        command.args(["-shared", "-Wl,-z,defs", &format!("-Wl,-soname,{}", self.name)]).args(&inputs).args(self.flags);
        command.arg("-L").arg(sdk.path("lib64")).args(self.links).arg("-o").arg(&library);
        inputs.push(sdk.path("lib64/libtiling_api.a"));
        inputs.extend(linked_files(self.flags));
        workshop.run(vec![Job { inputs, ..Job::new(None, command, library.clone()) }]).map(|()| library)
    }
}
