//! Runs the commands of a build side by side, but for those whose results are up to date.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;
use std::{env, thread};

use anyhow::{Context, Result, anyhow};
use nix::fcntl::{Flock, FlockArg};

use crate::output::say;

pub struct Job {
    /// For the progress. A job without one is quick, and runs silently.
    pub label: Option<String>,
    pub command: Command,
    /// The command writes the files that it has read beside this, as `-MD` does, unless `inputs` has them all.
    pub output: PathBuf,
    pub inputs: Vec<PathBuf>,
    /// Whether the output's name already says all that it is made of.
    pub is_named_by_content: bool,
}

/// The folder of a build's intermediate files, which one build has at a time.
pub struct Workshop {
    folder: PathBuf,
    parallel: usize,
    is_verbose: bool,
    used: Mutex<BTreeSet<OsString>>,
    _lock: Flock<File>,
}

pub fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Not `CXX`, which projects set to `bisheng`.
pub fn compiler() -> OsString {
    env::var_os("NPUSHIM_CXX").filter(|name| !name.is_empty()).unwrap_or_else(|| "c++".into())
}

/// What changes when the file does.
pub fn identity(path: &Path) -> Option<(SystemTime, u64, u64)> {
    fs::metadata(path).ok().and_then(|file| Some((file.modified().ok()?, file.len(), file.ino())))
}

/// Leaves a file that has this text alone, so that nothing is rebuilt for it.
pub fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    // A package may have another link to the old one.
    _ = fs::remove_file(path);
    fs::write(path, text).with_context(|| format!("cannot write {path:?}"))
}

/// The prerequisites of the rules in a makefile that a compiler has written.
fn prerequisites(rules: &[u8]) -> Vec<PathBuf> {
    let (mut words, mut rest) = (vec![Vec::new()], rules);
    while let Some(word) = words.last_mut().filter(|_| !rest.is_empty()) {
        let (byte, len) = match rest {
            [b'\\', byte @ (b' ' | b'#'), ..] | [b'$', byte @ b'$', ..] => (Some(*byte), 2),
            [b'\\', b'\n', ..] | [b' ' | b'\n', ..] => (None, 1),
            _ => (Some(rest[0]), 1),
        };
        match byte {
            Some(byte) => word.push(byte),
            None => words.push(Vec::new()),
        }
        rest = &rest[len..];
    }
    words.retain(|word| word.last().is_some_and(|&last| last != b':'));
    words.into_iter().map(|word| OsString::from_vec(word).into()).collect::<BTreeSet<_>>().into_iter().collect()
}

impl Job {
    pub fn new(label: Option<String>, command: Command, output: PathBuf) -> Self {
        Self { label, command, output, inputs: Vec::new(), is_named_by_content: false }
    }

    fn all_inputs(&self) -> Vec<PathBuf> {
        let listed = prerequisites(&fs::read(self.output.with_extension("d")).unwrap_or_default());
        [listed, self.inputs.clone()].concat()
    }

    fn stamp(&self) -> String {
        if self.is_named_by_content {
            return hash(identity(&self.output));
        }
        let files: Vec<_> = self.all_inputs().iter().chain([&self.output]).map(|path| identity(path)).collect();
        hash((self.command.get_program(), self.command.get_args().collect::<Vec<_>>(), compiler(), files))
    }

    fn is_fresh(&self) -> bool {
        fs::read_to_string(self.output.with_extension("stamp")).is_ok_and(|stamp| stamp == self.stamp())
    }

    /// Gives what the command has said, and whether it has succeeded.
    fn run(&mut self) -> Result<(String, bool)> {
        let stamp = self.output.with_extension("stamp");
        _ = fs::remove_file(&self.output);
        fs::write(&stamp, "").with_context(|| format!("cannot write {stamp:?}"))?;
        let started = identity(&stamp).map(|(time, ..)| time);
        let ended = self.command.output().with_context(|| format!("cannot run {:?}", self.command.get_program()))?;
        // A file that was saved meanwhile may have been read before that.
        let is_older = |path: &PathBuf| identity(path).map(|(time, ..)| time) <= started;
        if ended.status.success() && self.all_inputs().iter().all(is_older) {
            fs::write(stamp, self.stamp())?;
        }
        Ok((String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned(), ended.status.success()))
    }
}

impl Workshop {
    pub fn open(folder: PathBuf, parallel: Option<usize>, is_verbose: bool) -> Result<Self> {
        let opened = fs::create_dir_all(&folder).and_then(|()| File::open(&folder));
        let file = opened.with_context(|| format!("cannot make {folder:?}"))?;
        let lock = Flock::lock(file, FlockArg::LockExclusive).map_err(|(_, error)| error)?;
        let parallel = parallel.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
        Ok(Self { folder, parallel, is_verbose, used: Mutex::default(), _lock: lock })
    }

    /// Files with one stem are kept, or removed, together.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.join(name);
        self.used.lock().unwrap().extend(path.file_stem().map(OsStr::to_owned));
        path
    }

    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.path(name);
        write_if_changed(&path, text).map(|()| path)
    }

    /// Removes what only earlier builds have used.
    pub fn tidy(&self) {
        let used = self.used.lock().unwrap();
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths
            .filter(|path| path.file_stem().is_some_and(|stem| !used.contains(stem)))
            .for_each(|path| _ = fs::remove_file(path));
    }

    /// After a failure it starts no more. Only the first is shown, since the others are most often the same.
    pub fn run(&self, mut jobs: Vec<Job>) -> Result<()> {
        let mut outputs = BTreeSet::new();
        jobs.retain(|job| outputs.insert(job.output.clone()) && !job.is_fresh());
        let (total, started) = (jobs.iter().filter(|job| job.label.is_some()).count(), AtomicUsize::new(0));
        let (workers, has_failed) = (self.parallel.min(jobs.len()), AtomicBool::new(false));
        let (queue, said) = (Mutex::new(jobs.into_iter()), Mutex::new(BTreeSet::new()));
        let work = || {
            while let Some(mut job) = { queue.lock().unwrap().next() }.filter(|_| !has_failed.load(Relaxed)) {
                if let Some(label) = &job.label {
                    say(format_args!("[{}/{total}] {label}", started.fetch_add(1, Relaxed) + 1));
                }
                if self.is_verbose {
                    eprintln!("{:?}", job.command);
                }
                let (text, has_succeeded) = job.run()?;
                if !has_succeeded && has_failed.swap(true, Relaxed) {
                    break;
                }
                if said.lock().unwrap().insert(hash(&text)) || !has_succeeded {
                    eprint!("{text}");
                }
                if !has_succeeded {
                    return Err(job.label.map_or(anyhow!("the build has failed"), |label| anyhow!("failed: {label}")));
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|_| Err(anyhow!("a job has panicked"))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prerequisites_keep_the_signs_that_make_escapes() {
        let rules = b"a.o: /x/my\\ op/a.cpp \\\n /x/\\#1/$$b.h c\\d.h\nb.o: /x/my\\ op/a.cpp\n";
        assert_eq!(prerequisites(rules), ["/x/#1/$b.h", "/x/my op/a.cpp", "c\\d.h"].map(PathBuf::from));
    }
}
