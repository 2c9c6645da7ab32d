//! Files of JSON Lines that several processes add to.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use input::json;
use serde::Serialize;
use sim::host::descriptor::Descriptor;

use crate::timed_mutex::TimedMutex;

fn open(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).open(path)
}

fn text_of(line: &impl Serialize) -> io::Result<String> {
    Ok(json::escape(serde_json::to_string(line)?) + "\n")
}

/// One write to a file opened for appending, so that processes can share it and a crash loses nothing.
pub fn append_line(path: &Path, line: &impl Serialize) -> io::Result<()> {
    open(path)?.write_all(text_of(line)?.as_bytes())
}

/// Such a file, whose lines must not be lost to what the program does with its descriptors, its directory or its user.
pub struct LineFile {
    pub path: PathBuf,
    /// For when the path cannot be opened.
    spare: Option<Descriptor<File>>,
    /// Lines that found no way to the file yet.
    unsent: TimedMutex<String>,
}

impl LineFile {
    pub fn new(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        // Opening a pipe waits for its reader.
        let is_special = path.metadata().is_ok_and(|metadata| !metadata.is_file());
        let spare = if is_special { None } else { open(&path).and_then(Descriptor::new).ok() };
        Self { path, spare, unsent: TimedMutex::default() }
    }

    /// Fails if the file cannot be added to just now.
    pub fn check(&self) -> io::Result<()> {
        let is_pipe_or_device = self.path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        if is_pipe_or_device || self.spare.is_some() { Ok(()) } else { open(&self.path).map(drop) }
    }

    pub fn append(&self, line: &impl Serialize) -> io::Result<()> {
        self.send(&text_of(line)?)
    }

    /// Tries the unsent lines again.
    pub fn flush(&self) -> io::Result<()> {
        self.send("")
    }

    fn send(&self, text: &str) -> io::Result<()> {
        self.unsent.with(|unsent| {
            let mut only_these = String::new();
            let unsent = unsent.unwrap_or(&mut only_these);
            unsent.push_str(text);
            if unsent.is_empty() {
                return Ok(());
            }
            let opened = open(&self.path);
            let mut file = match (&opened, self.spare.as_ref().and_then(|spare| spare.get().ok())) {
                (Ok(file), _) | (Err(_), Some(file)) => file,
                (Err(_), None) => return opened.map(drop),
            };
            file.write_all(std::mem::take(unsent).as_bytes())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_waits_until_its_file_can_be_opened() {
        let folder = tempfile::tempdir().unwrap();
        let file = LineFile::new(&folder.path().join("later/report"));
        assert!(file.append(&1).is_err());
        std::fs::create_dir(folder.path().join("later")).unwrap();
        file.flush().unwrap();
        assert_eq!(std::fs::read_to_string(&file.path).unwrap(), "1\n");
    }

    #[test]
    fn any_text_stays_one_line_of_plain_json() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "\"}\n\x1b[2J\u{9b}1m\x7f\u{202e}模";
        append_line(file.path(), &text).unwrap();
        let line = std::fs::read_to_string(file.path()).unwrap();
        input::testing::assert_plain(line.strip_suffix('\n').unwrap());
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }
}
