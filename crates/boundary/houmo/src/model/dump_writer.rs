//! Writes a dump directory. It replaces only the files of a dump of ours, since a card's cannot be made again here.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use input::{ensure, file, show};
use model::{digest, npy, recording};
use nix::fcntl::{Flock, FlockArg};
use serde_json::{Value, json};

use crate::model::dump::{self, INDEX};
use crate::model::{Manifest, ModelError, Port, PortDirection};

/// The section of our index that gives the hash of each array that we wrote in the directory.
const HASHES: &str = "Sha256";

/// Hashes by file name. Release 0.1.0 listed its files without them.
type OwnFiles = BTreeMap<String, Option<String>>;

/// Writes the dense data of some of a model's ports, and the index. If it is refused, nothing has changed.
pub fn write(directory: &Path, manifest: &Manifest, tensors: &[(&Port, Vec<u8>)]) -> Result<(), ModelError> {
    ensure!(directory != Path::new(""), "the name of the directory is empty");
    fs::create_dir_all(directory).map_err(|cause| ModelError::in_file(directory, cause))?;
    // Threads and ranks that dump to one directory take turns, where the file system lets them.
    let _turn = File::open(directory).ok().and_then(|opened| Flock::lock(opened, FlockArg::LockExclusive).ok());

    let mut own_files = match check_replaceable(directory, tensors) {
        Ok(own_files) => own_files,
        // The program that made a recording comes here when it replays it.
        Err(_) if holds(directory, tensors) => return Ok(()),
        Err(name) => {
            return Err(ModelError::Exists(format!(
                "{} was not written by npushim, or was changed since, so it may be a card's recording. Nothing was \
                 written; dump to another directory",
                show::path(&directory.join(name))
            )));
        }
    };
    let mut drafts = Vec::new();
    for (port, data) in tensors {
        let name = port.file_name();
        let path = directory.join(&name);
        let in_file = |cause| ModelError::in_file(&path, cause);
        let array = Draft::new(directory, |file| npy::write(file, port.info.element(), &port.array_shape(), data))
            .map_err(in_file)?;
        own_files.insert(name, Some(hash(&array.0).map_err(in_file)?));
        drafts.push((array, path));
    }
    let files = |direction| {
        let ports = tensors.iter().map(|(port, _)| port).filter(|port| port.direction == direction);
        ports.map(|port| json!({"name": port.name, "data_file": port.file_name()})).collect::<Value>()
    };
    let golden = json!({"inputs": files(PortDirection::Input), "outputs": files(PortDirection::Output)});
    let index = json!({"Golden": golden, "Model": dump::model_json(manifest), HASHES: own_files});
    let path = directory.join(INDEX);
    let index = Draft::new(directory, |file| file.write_all(format!("{index:#}\n").as_bytes()));
    drafts.push((index.map_err(|cause| ModelError::in_file(&path, cause))?, path));

    for (draft, path) in drafts {
        fs::rename(&draft.0, &path).map_err(|cause| ModelError::in_file(&path, cause))?;
    }
    Ok(())
}

/// A file under a temporary name, so that a full disk leaves the dump before as it was.
// `tempfile` leaves a block behind in the calling thread, which Valgrind reports as the program's leak.
struct Draft(PathBuf);

impl Draft {
    fn new(directory: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        loop {
            let path = directory.join(format!(
                ".npushim-draft-{}-{}",
                std::process::id(),
                COUNT.fetch_add(1, Ordering::Relaxed)
            ));
            let mut file = match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                created => created?,
            };
            let draft = Self(path);
            return fill(&mut file).map(|()| draft);
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

fn hash(path: &Path) -> io::Result<String> {
    let (file, length) = file::open(path, "an array")?;
    digest::of_range(&file, 0, length)
}

/// The arrays that we wrote in `directory`, or else the name of a file that is in the way.
fn check_replaceable(directory: &Path, tensors: &[(&Port, Vec<u8>)]) -> Result<OwnFiles, String> {
    let entry = |name: &str| fs::symlink_metadata(directory.join(name)).ok();
    let index = dump::read_index(directory).unwrap_or_default();
    let own_files = match entry(INDEX) {
        Some(entry) if entry.is_file() && index["Model"]["generator"] == "npushim" => listed_files(&index),
        Some(_) => return Err(INDEX.to_owned()),
        None => {
            // Our index would hide the arrays of a dump that has none.
            for direction in PortDirection::BOTH {
                if let Some(name) = dump::names(directory, direction).unwrap_or_default().first() {
                    return Err(recording::file_name(direction, name));
                }
            }
            OwnFiles::new()
        }
    };
    for name in tensors.iter().map(|(port, _)| port.file_name()) {
        let Some(entry) = entry(&name) else { continue };
        let is_unchanged = |written: &String| hash(&directory.join(&name)).is_ok_and(|found| found == *written);
        if !entry.is_file() || !own_files.get(&name).is_some_and(|written| written.as_ref().is_none_or(is_unchanged)) {
            return Err(name);
        }
    }
    Ok(own_files)
}

fn listed_files(index: &Value) -> OwnFiles {
    if let Some(hashes) = index[HASHES].as_object() {
        return hashes.iter().map(|(name, hash)| (name.clone(), hash.as_str().map(str::to_owned))).collect();
    }
    let entries = ["inputs", "outputs"].into_iter().filter_map(|key| index["Golden"][key].as_array()).flatten();
    entries.filter_map(|entry| Some((entry["data_file"].as_str()?.to_owned(), None))).collect()
}

/// Whether `directory` is already a recording of these tensors.
fn holds(directory: &Path, tensors: &[(&Port, Vec<u8>)]) -> bool {
    tensors.iter().all(|(port, data)| port.state || dump::read(directory, port).is_ok_and(|found| found == *data))
}
