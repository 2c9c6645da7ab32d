//! Following bytes that nothing wrote, through copies and arithmetic, to where they are used.

/// What is known of one byte. A value above [`UNWRITTEN`] means that it was computed from such bytes, and says where.
/// A result takes the greatest mark of what it depends on.
pub type Mark = u8;

pub const CLEAN: Mark = 0;
pub const UNWRITTEN: Mark = 1;

/// What memory holds before anything writes it: NaN in every float type, as in new device memory.
pub(crate) const FRESH_BYTE: u8 = 0xff;

/// `marks`, or none if all are clean.
#[inline]
pub(crate) fn unless_clean(marks: &[Mark]) -> &[Mark] {
    if marks.iter().fold(CLEAN, |all, mark| all | mark) == CLEAN { &[] } else { marks }
}

/// Bytes on their way from one place to another.
#[derive(Clone, Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// One for each byte, or none if all are clean.
    pub marks: Vec<Mark>,
}

impl Data {
    pub fn clean(bytes: Vec<u8>) -> Self {
        Self { bytes, marks: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8], marks: &[Mark]) {
        if !marks.is_empty() {
            self.marks.resize(self.bytes.len(), CLEAN);
            self.marks.extend_from_slice(marks);
        } else if !self.marks.is_empty() {
            self.marks.resize(self.bytes.len() + bytes.len(), CLEAN);
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// The bytes and marks of a part.
    #[inline]
    pub fn part(&self, start: usize, len: usize) -> (&[u8], &[Mark]) {
        (&self.bytes[start..][..len], self.marks.get(start..start + len).unwrap_or_default())
    }
}
