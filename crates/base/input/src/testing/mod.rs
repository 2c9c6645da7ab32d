//! For the tests of whatever reads a user's file. A reader takes a path, and gives what it read or its message.

mod fuzz;
mod plain;

use std::fmt::Debug;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

pub use fuzz::fuzz;
pub use plain::assert_plain;

/// What `reader` makes of a file with that content. A message calls the file `FILE`.
pub fn read<T>(content: impl AsRef<[u8]>, reader: impl FnOnce(&Path) -> Result<T, String>) -> Result<T, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    reader(file.path()).map_err(|message| message.replace(file.path().to_str().unwrap(), "FILE"))
}

/// `text` as editors save it in UTF-8.
pub fn resaved(text: &str) -> Vec<Vec<u8>> {
    let line_ends = ["\r\n", "\r", " \t\n", "\n\n", "\n\t"].map(|end| text.replace('\n', end));
    let others = [format!("\u{feff}{text}"), text.trim_end().to_owned()];
    line_ends.into_iter().chain(others).map(String::into_bytes).collect()
}

/// `text` as editors save it in UTF-16: in both byte orders, with a byte order mark.
pub fn in_utf16(text: &str) -> Vec<Vec<u8>> {
    in_unmarked_utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")))
}

fn in_unmarked_utf16(text: &str) -> Vec<Vec<u8>> {
    let encode = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    vec![encode(u16::to_le_bytes), encode(u16::to_be_bytes)]
}

/// For one of our own formats, in which `#` starts a comment: `clean` reads the same however it is saved, and so does
/// each of `retyped`.
#[track_caller]
pub fn assert_reads_alike<T: PartialEq + Debug>(
    clean: &str,
    retyped: &[String],
    reader: impl Fn(&Path) -> Result<T, String>,
) {
    let expected = Ok(read(clean, &reader).unwrap());
    let commented = [&b"# GBK: \xbb\xfa\xc6\xf7\n"[..], "# joined\n\u{feff}".as_bytes()];
    let commented = commented.map(|comment| [comment, clean.as_bytes()].concat());
    let retyped = retyped.iter().map(|text| text.clone().into_bytes());
    for content in [resaved(clean), in_utf16(clean)].concat().into_iter().chain(commented).chain(retyped) {
        assert_eq!(read(&content, &reader), expected, "{}", content.escape_ascii());
    }
    let utf32: Vec<_> = clean.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for content in in_unmarked_utf16(clean).into_iter().chain([utf32]) {
        let message = read(content, &reader).unwrap_err();
        assert!(message.ends_with("UTF-32, or UTF-16 with no byte order mark; save it as UTF-8"), "{message}");
    }
}

/// Only a regular file is read, and one beyond `max_bytes` is refused with `limit` in the message.
#[track_caller]
pub fn assert_bounded<T: Debug>(max_bytes: u64, limit: &str, reader: impl Fn(&Path) -> Result<T, String>) {
    let directory = tempfile::Builder::new().prefix("\x1b[2J\n").tempdir().unwrap();
    let fifo = directory.path().join("fifo");
    let large = directory.path().join("large");
    let refusal = |path: &Path, cause: &str| {
        let message = reader(path).unwrap_err();
        assert_plain(&message);
        assert!(message.contains(cause), "{message}");
    };
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    for path in [&fifo, directory.path(), Path::new("/dev/zero")] {
        refusal(path, "must be a regular file");
    }
    for length in [max_bytes + 1, 100 << 30] {
        File::create(&large).unwrap().set_len(length).unwrap();
        refusal(&large, &format!("holds at most {limit}"));
    }
}
