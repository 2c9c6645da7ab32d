//! From a path to text, however an editor saved it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::Size;

/// The file's text with `\n` line ends and no byte order mark. `noun` is its kind, such as "a machine file".
pub fn read_text(path: &Path, noun: &str, max_bytes: u64) -> io::Result<String> {
    let bytes = read_bytes(path, noun, max_bytes)?;
    Ok(decode(&bytes)
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(WIDE_SPACES, " "))
}

/// Spaces that come with text copied from a web page, or typed with a Chinese input method.
const WIDE_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{3000}'];

fn read_bytes(path: &Path, noun: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
    // Checked before opening, since opening a FIFO waits for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other(format!("{noun} must be a regular file, not a directory, pipe or device")));
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(format!("{noun} holds at most {}", Size(max_bytes))));
    }
    Ok(bytes)
}

/// Keys and values are ASCII as a rule, so a legacy encoding such as GBK only spoils comments: decoding is lossy.
fn decode(bytes: &[u8]) -> String {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    let (pairs, odd_byte) = bytes.as_chunks();
    let text = String::from_utf16_lossy(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
    if odd_byte.is_empty() { text } else { text + "\u{fffd}" }
}
