//! How far a sweep has come: a bar on a terminal, and a line now and then in a log.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{counted, say};

/// A log gets a line for each tenth of the runs, and one after this long a silence.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub struct Progress {
    /// It is wiped when it is dropped.
    bar: ProgressBar,
    done: usize,
    total: usize,
    last_line: Instant,
}

impl Progress {
    pub fn start(total: usize, sites: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("[{bar:40}] {pos}/{len}")?.progress_chars("# ");
        let bar = ProgressBar::new(total as u64).with_style(style);
        if bar.is_hidden() {
            say(format_args!("{} to make, for {}", counted(total, "run"), counted(sites, "call site")));
        }
        bar.tick();
        Ok(Self { bar, done: 0, total, last_line: Instant::now() })
    }

    pub fn advance(&mut self) {
        self.bar.inc(1);
        self.done += 1;
        let is_due = self.done == self.total
            || self.done.is_multiple_of(self.total.div_ceil(10))
            || self.last_line.elapsed() > LONGEST_SILENCE;
        if self.bar.is_hidden() && is_due {
            say(format_args!("{} of {} done", self.done, counted(self.total, "run")));
            self.last_line = Instant::now();
        }
    }

    /// Takes the bar away while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}
