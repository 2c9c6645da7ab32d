//! A program whose `DT_RPATH` names another SDK ignores `LD_LIBRARY_PATH`, and would silently run on that SDK.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::output::say;
use crate::sdk::SdkTree;
use crate::{elf, files};

pub fn warn(program: &OsStr, sdk: &SdkTree) {
    // `$ORIGIN` is the directory of the real file, not of a link to it.
    let Some(path) = which::which(program).ok().and_then(|path| path.canonicalize().ok()) else { return };
    let Some((theirs, ours)) = bypass(&path, sdk) else { return };
    say(format_args!(
        "warning: the DT_RPATH of {program:?} leads to {theirs:?}, which the loader takes in place of npushim's; \
         relink with -Wl,--enable-new-dtags, or set LD_PRELOAD={ours:?}"
    ));
}

/// The first library that the loader would take from elsewhere, and ours of that name.
fn bypass(program: &Path, sdk: &SdkTree) -> Option<(PathBuf, PathBuf)> {
    // Scripts and the like have no DT_RPATH.
    let (rpath, needed) = elf::read(program, |elf| Ok((elf.rpath()?, elf.needed()?))).ok()?;
    let origin = program.parent()?.to_string_lossy();
    let expand = |entry: &String| PathBuf::from(entry.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin));
    let preloaded = env::var("LD_PRELOAD").unwrap_or_default();

    // DT_RPATH also steers dlopen, so a program that links none of our libraries may open any of them.
    let (linked, others): (Vec<_>, Vec<_>) =
        sdk.libraries().into_iter().partition(|ours| needed.iter().any(|name| ours.ends_with(name)));
    let candidates = if linked.is_empty() { others } else { linked };
    candidates.into_iter().find_map(|ours| {
        let name = ours.file_name()?;
        let theirs = rpath.iter().map(|entry| expand(entry).join(name)).find(|path| path.exists())?;
        let is_preloaded =
            preloaded.split([':', ' ']).any(|entry| name == entry || files::is_same(entry.as_ref(), &ours));
        (!is_preloaded && !files::is_same(&theirs, &ours)).then_some((theirs, ours))
    })
}
