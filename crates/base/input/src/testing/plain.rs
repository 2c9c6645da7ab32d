//! What every message about a user's file must be.

/// A message is one line of modest length, with nothing that a terminal would act on.
#[track_caller]
pub fn assert_plain(message: &str) {
    let is_plain = !message.contains(|c: char| c.is_control() || c == '\u{202e}');
    assert!(is_plain && (1..3000).contains(&message.chars().count()), "{message:?}");
}
