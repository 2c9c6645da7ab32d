//! What every command says, and how it ends.

use std::fmt::Display;
use std::process::ExitCode;

/// Writes one message to stderr, under our name.
pub fn say(message: impl Display) {
    check::stderr::say(&message.to_string());
}

/// The status of a command whose answer is yes or no.
pub fn verdict(good: bool) -> ExitCode {
    if good { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
