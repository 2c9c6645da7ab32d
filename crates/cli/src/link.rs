//! `npushim link`: the vendor's installed layout, made of links into the tree.

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::output::say;
use crate::sdk::{LINK_RECORD, SdkTree};

const FORMAT: u32 = 1;
const MAX_RECORD_BYTES: u64 = 1 << 20;
const TOOLKIT: &str = "ascend-toolkit";
/// A real directory, so that `latest/../../driver` leads to ours.
const LATEST: &str = "ascend-toolkit/latest";

const AFTER_HELP: &str = "\
It makes DIR/ascend-toolkit/latest, DIR/driver and DIR/cann, and changes nothing if a file that it did not make is in
the way. Run it again after the tree has moved or has been upgraded.

Examples:
  sudo npushim link /usr/local/Ascend
  npushim link ~/Ascend && source ~/Ascend/ascend-toolkit/set_env.sh
  sudo npushim link --undo /usr/local/Ascend";

/// Lay the tree out as the vendor's installer would, for builds that look in /usr/local/Ascend
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Link {
    /// Remove what an earlier `npushim link DIR` made
    #[arg(long)]
    undo: bool,
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

/// What we made, by path in the directory.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    format: u32,
    /// The outer ones first. An empty path is the directory itself.
    directories: Vec<PathBuf>,
    /// With their targets.
    links: BTreeMap<PathBuf, PathBuf>,
}

impl Record {
    fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(LINK_RECORD);
        let parse = |text: Vec<u8>| {
            let record: Self = serde_json::from_slice(&text)?;
            ensure!(record.format == FORMAT, "it has format {}, and this npushim reads {FORMAT}", record.format);
            let mut parts = record.directories.iter().chain(record.links.keys()).flat_map(|path| path.components());
            ensure!(parts.all(|part| matches!(part, Component::Normal(_))), "it names a path outside the directory");
            Ok(record)
        };
        match input::file::read_bytes(&path, "a record of links", MAX_RECORD_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => text.map_err(Into::into).and_then(parse).map(Some).with_context(|| format!("cannot read {path:?}")),
        }
    }

    /// Whether `path` is still the link that we made.
    fn has_link(&self, root: &Path, path: &Path) -> bool {
        self.links.get(path).is_some_and(|target| fs::read_link(root.join(path)).is_ok_and(|now| now == *target))
    }

    fn remove_links(&self, root: &Path) -> Result<()> {
        for path in self.links.keys().filter(|path| self.has_link(root, path)).map(|path| root.join(path)) {
            fs::remove_file(&path).with_context(|| format!("cannot remove {path:?}"))?;
        }
        Ok(())
    }
}

impl Link {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let root = std::path::absolute(&self.directory).context("DIR is empty")?;
        let earlier = Record::read(&root)?;
        if self.undo {
            undo(&root, &earlier.with_context(|| format!("npushim link has made nothing in {root:?}"))?)?;
            writeln!(out, "Removed npushim's links from {}.", input::show::path(&root))?;
        } else {
            lay_out(&root, earlier.unwrap_or_default(), &SdkTree::locate()?)?;
            let script = input::show::path(&root.join(TOOLKIT).join("set_env.sh"));
            writeln!(out, "Linked the SDK. To build and run with it:\n  source {}", shlex::try_quote(&script)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn wanted_links(sdk: &SdkTree) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let mut links = BTreeMap::from([
        ("driver".into(), sdk.path("driver")),
        ("cann".into(), LATEST.into()),
        (Path::new(TOOLKIT).join("set_env.sh"), "latest/set_env.sh".into()),
    ]);
    for entry in fs::read_dir(sdk.path(""))? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            links.insert(Path::new(LATEST).join(entry.file_name()), entry.path());
        }
    }
    Ok(links)
}

fn lay_out(root: &Path, earlier: Record, sdk: &SdkTree) -> Result<()> {
    let existing = root.ancestors().find_map(|ancestor| ancestor.canonicalize().ok()).unwrap_or_default();
    ensure!(!existing.starts_with(sdk.path("")), "{root:?} is inside the SDK tree; choose a directory outside it");
    let kind = |path: &Path| fs::symlink_metadata(root.join(path)).map(|metadata| metadata.file_type()).ok();
    let links = wanted_links(sdk)?;

    // A `latest` that we did not make is another SDK's, even where it has none of our names.
    let may_use = |path: &Path| path == TOOLKIT || earlier.directories.iter().any(|ours| ours == path);
    let [toolkit, latest] = [TOOLKIT, LATEST].map(Path::new);
    let mut foreign: Vec<_> = [toolkit, latest]
        .into_iter()
        .filter(|path| kind(path).is_some_and(|kind| !kind.is_dir() || !may_use(path)))
        .collect();
    let is_foreign = |path: &&Path| kind(path).is_some() && !earlier.has_link(root, path);
    let others = links.keys().map(PathBuf::as_path).filter(|path| !foreign.iter().any(|outer| path.starts_with(outer)));
    foreign.extend(others.filter(is_foreign).collect::<Vec<_>>());
    ensure!(foreign.is_empty(), "{root:?} has {foreign:?}, which npushim did not make; nothing was changed");

    let mut directories = earlier.directories.clone();
    let missing = [Path::new(""), toolkit, latest].into_iter().filter(|path| kind(path).is_none());
    directories.extend(missing.filter(|path| !earlier.directories.iter().any(|ours| ours == path)).map(Path::to_owned));
    let record = Record { format: FORMAT, directories, links };
    let text = serde_json::to_string_pretty(&record).context("cannot note the tree's path; move the SDK tree")?;
    let make = || -> Result<()> {
        earlier.remove_links(root)?;
        fs::create_dir_all(root)?;
        // The record comes first, so that a run which is cut short can be undone.
        fs::write(root.join(LINK_RECORD), text + "\n")?;
        fs::create_dir_all(root.join(LATEST))?;
        Ok(record.links.iter().try_for_each(|(path, target)| symlink(target, root.join(path)))?)
    };
    make().with_context(|| format!("cannot make the links in {root:?}"))
}

fn undo(root: &Path, record: &Record) -> Result<()> {
    record.remove_links(root)?;
    fs::remove_file(root.join(LINK_RECORD)).with_context(|| format!("cannot remove {LINK_RECORD} from {root:?}"))?;
    for directory in record.directories.iter().rev().map(|path| root.join(path)) {
        if fs::remove_dir(&directory).is_err_and(|error| error.kind() == ErrorKind::DirectoryNotEmpty) {
            say(format_args!("{directory:?} stays, since it has files that npushim did not make"));
        }
    }
    Ok(())
}
