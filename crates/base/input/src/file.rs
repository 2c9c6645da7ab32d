//! From a path to bytes or text. A `noun` is the kind of file, such as "a machine file".

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::Size;

/// A regular file, and its length.
pub fn open(path: &Path, noun: &str) -> io::Result<(File, u64)> {
    // Checked before opening, since opening a FIFO waits for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(format!("{noun} must be a regular file, not a directory, pipe or device")));
    }
    Ok((File::open(path)?, metadata.len()))
}

/// A file beyond `max_bytes` gives [`ErrorKind::FileTooLarge`].
pub fn read_bytes(path: &Path, noun: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
    let ((file, length), mut bytes) = (open(path, noun)?, Vec::new());
    // A file may grow, and those of /proc state no length.
    if length > max_bytes || file.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("{noun} holds at most {}", Size(max_bytes))));
    }
    Ok(bytes)
}

/// The file's text with `\n` line ends and no byte order marks, of which files that were joined have several.
pub fn read_text(path: &Path, noun: &str, max_bytes: u64) -> io::Result<String> {
    let text = decode(&read_bytes(path, noun, max_bytes)?);
    if text.contains('\0') {
        return Err(io::Error::other(format!("{noun} must be text, and this has NUL bytes; save it as UTF-8")));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n"))
}

/// How to read a pair of bytes, if the text is UTF-16.
pub(crate) fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Keys and values are ASCII as a rule, so a legacy encoding such as GBK only spoils comments: decoding is lossy.
fn decode(bytes: &[u8]) -> String {
    let Some(unit) = utf16_order(bytes) else { return String::from_utf8_lossy(bytes).into_owned() };
    let (pairs, odd_byte) = bytes.as_chunks();
    let text = String::from_utf16_lossy(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
    if odd_byte.is_empty() { text } else { text + "\u{fffd}" }
}
