//! Assembles the SDK tree, in the shape that the vendors' own have.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::libraries::Builder;
use crate::manifest::Manifest;
use crate::{exports, files, packages};

const CORE: &str = "libnpushim.so";

pub fn assemble(root: &Path, manifest: &Manifest, artifacts: &Path, cache: &Path, tree: &Path) -> Result<()> {
    fs::create_dir_all(cache)?;
    let mut copies = vec![(artifacts.join(CORE), tree.join("lib64").join(CORE))];
    copies.push((root.join("LICENSE"), tree.join("share/doc/npushim/LICENSE")));
    copies.extend(manifest.programs.iter().map(|name| (artifacts.join(name), tree.join("bin").join(name))));
    for (from, to) in [(root.join("include"), tree.join("include")), (root.join("sdk"), tree.to_owned())] {
        for path in files::files_below(&from)? {
            copies.push((path.clone(), to.join(path.strip_prefix(&from)?)));
        }
    }

    let mut wanted = BTreeSet::new();
    for (from, to) in copies {
        files::copy(&from, &to)?;
        wanted.insert(to);
    }
    for (path, target) in &manifest.links {
        let path = tree.join(path.replace("{arch}", std::env::consts::ARCH));
        files::link(&path, Path::new(target))?;
        wanted.insert(path);
    }
    let builder = Builder { tree, cache, exports: &exports::read(&artifacts.join(CORE))? };
    let mut scripts = Vec::new();
    for library in &manifest.libraries {
        builder.build(library)?;
        scripts.extend(builder.link_script(library)?);
        wanted.insert(tree.join(&library.path));
    }

    let core = Path::new("lib64").join(CORE);
    let packages = packages::files(manifest.libraries.iter().map(|library| &*library.path).chain([&*core]));
    for (path, text) in packages.into_iter().chain(scripts) {
        files::write(&tree.join(&path), text.as_bytes())?;
        wanted.insert(tree.join(path));
    }

    for leftover in files::files_below(tree)?.iter().filter(|path| !wanted.contains(*path)) {
        fs::remove_file(leftover)?;
    }
    Ok(())
}
