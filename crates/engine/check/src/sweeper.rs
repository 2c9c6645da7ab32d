//! When to clear a growing table of its dead entries.

/// Says when a table has doubled, so that sweeping it costs a constant for each entry.
#[derive(Default)]
pub struct Sweeper(usize);

impl Sweeper {
    pub fn is_due(&self, len: usize) -> bool {
        len > 2 * self.0 + 128
    }

    pub fn swept(&mut self, len: usize) {
        self.0 = len;
    }
}
